"""Gallery fixtures for both backends, and a fake method. Import the fixtures into a conftest.py to use them."""

import os
import select
import shutil
import socket
import socketserver
import threading
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import create_engine, make_url

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.faces.geometry import MEAN_SHAPE
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.matching.policy import MatchPolicy
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method, MethodName
lazy from eigenblock.core.gallery.archive import import_archive
lazy from eigenblock.core.gallery.archive.layout import list_archived_tables

FORMAT1_DIRECTORY = Path(__file__).parents[1] / "core" / "gallery" / "format1"
LANDMARKS = (MEAN_SHAPE * 30 + (48, 32)).astype(np.float32)


@contextmanager
def create_postgres_schema():
    """Yield the URL of an empty, temporary schema on the test server."""
    server_url = os.environ.get("EIGENBLOCK_TEST_POSTGRES")
    if not server_url:
        pytest.skip("no PostgreSQL server: run the tests through scripts/with_postgres.sh")
    url, schema_name = make_url(server_url), f"test_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {schema_name}")
        yield url.update_query_dict({"options": f"-csearch_path={schema_name}"}).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP SCHEMA {schema_name} CASCADE")
    engine.dispose()


@pytest.fixture
def postgres_url():
    with create_postgres_schema() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def gallery_location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "data" / "gallery.db")
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def gallery(gallery_location):
    with Gallery(gallery_location) as opened_gallery:
        yield opened_gallery


def create_stored_gallery_fixture(format_directory):
    """Return a fixture that opens the directory's gallery.db, and imports its archive.zip into each backend."""

    @pytest.fixture(params=["gallery.db", "archive.zip", "archive.zip on PostgreSQL"])
    def stored_gallery(request, tmp_path):
        is_postgres = request.param.endswith("PostgreSQL")
        location = request.getfixturevalue("postgres_url") if is_postgres else tmp_path / "gallery.db"
        with Gallery(location) as opened_gallery:
            if request.param == "gallery.db":
                shutil.copy(format_directory / "gallery.db", tmp_path)
            else:
                import_archive(opened_gallery, format_directory / "archive.zip")
            yield opened_gallery

    return stored_gallery


class TcpProxy(socketserver.ThreadingTCPServer):
    """Forwards a loopback port to the test server while `is_connected` is true.

    While `is_responsive` is cleared, it keeps connections open and withholds their data, like a suspended server.
    """

    daemon_threads = True

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.server_url, self.is_connected = make_url(server_url), True
        self.is_responsive = threading.Event()
        self.is_responsive.set()
        self.url = self.server_url.set(host="127.0.0.1", port=self.server_address[1]).render_as_string(False)

    def finish_request(self, client, _):
        address = self.server_url.host, self.server_url.port or 5432
        with suppress(ConnectionError), socket.create_connection(address) as server:
            while self.is_connected:
                for sender in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := sender.recv(65536)) or not self.is_connected:
                        return
                    self.is_responsive.wait()
                    (server if sender is client else client).sendall(data)


@pytest.fixture
def tcp_proxy(postgres_url):
    with TcpProxy(postgres_url) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        yield proxy
        proxy.shutdown()


def make_texture(person_seed, sample_index=0):
    """Return (96, 96) noise whose correlation is about 0.8 between one person's samples and 0 between people."""
    person_noise = np.random.default_rng([person_seed]).normal(size=(96, 96))
    sample_noise = np.random.default_rng([person_seed, sample_index + 1]).normal(size=(96, 96))
    return np.clip(128 + 30 * person_noise + 15 * sample_noise, 0, 255).astype(np.uint8)


def make_crop(person_seed, sample_index=0):
    return FaceCrop(make_texture(person_seed, sample_index), LANDMARKS)


def enroll_person(gallery, name, person_seed=0, sample_count=2):
    with gallery.change() as transaction:
        return transaction.add_person(name, [make_crop(person_seed, index) for index in range(sample_count)])


class PatchEmbedder:
    """Uses the normalized patch below the left eye as the descriptor, and counts the descriptors that it computes."""

    def __init__(self, model_version, patch_size):
        self.model_version, self.patch_size, self.descriptor_size = model_version, patch_size, patch_size**2
        self.descriptor_count = 0

    def compute_descriptor(self, image, landmarks):
        self.descriptor_count += 1
        x, y = np.round(landmarks[0]).astype(int)
        patch = image[y : y + self.patch_size, x : x + self.patch_size].ravel() - np.float32(128)
        return patch / np.linalg.norm(patch)

    def compute_similarity(self, descriptor, references):
        return references @ descriptor

    def is_reliable(self, descriptor):
        return True

    def compute_person_similarities(self, descriptor, snapshot):
        similarities = descriptor @ snapshot.descriptors.reshape(-1, self.descriptor_size).T
        return np.maximum.reduceat(similarities, snapshot.row_offsets[:-1], axis=-1)


class PatchMethod(Method):
    """A method without a detector: a similarity of 0.6 is a match, and 0.4 is plausible."""

    def __init__(self, model_version="first", name=MethodName.LEARNED, patch_size=16):
        policy = MatchPolicy(lambda similarities: similarities, dict.fromkeys(Strictness, 0.6), 0.4, 0.0, 0.5)
        super().__init__(name, None, PatchEmbedder(model_version, patch_size), policy)

    @property
    def descriptor_count(self):
        return self.embedder.descriptor_count


def dump_tables(gallery):
    """Return the set of rows of each archived table, by table name."""
    tables = list_archived_tables(gallery.schema, gallery.schema.latest_format)
    with gallery.read() as repositories:
        return {table.name: set(map(tuple, repositories.connection.execute(table.select()))) for table in tables}
