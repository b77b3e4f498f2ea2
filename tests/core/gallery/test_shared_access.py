"""Watchers, several processes on one gallery, and server outages."""

import queue
import subprocess
import sys

import pytest
from sqlalchemy import make_url
from support.gallery import PatchMethod, enroll_person
from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.gallery import descriptor_cache
from eigenblock.core.gallery.errors import GalleryError, GalleryUnavailableError
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.watcher import GalleryWatcher, SnapshotWatcher

FORGET_SCRIPT = """
import sys
from eigenblock.core.gallery.store import Gallery

with Gallery(sys.argv[1]) as gallery:
    person = gallery.find(sys.argv[2])
    with gallery.change() as transaction:
        transaction.forget(person.id)
"""


def test_watcher_detects_change_in_another_process(gallery, gallery_location):
    loaded_names = queue.Queue()
    watcher = SnapshotWatcher(gallery, PatchMethod(), on_change=lambda: loaded_names.put(list(watcher.value.names)))
    watcher.start()
    try:
        assert loaded_names.get(timeout=TIMEOUT_SECONDS) == []
        enroll_person(gallery, "Ada")
        assert loaded_names.get(timeout=TIMEOUT_SECONDS) == ["Ada"]
        subprocess.run([sys.executable, "-c", FORGET_SCRIPT, gallery_location, "Ada"], check=True)
        assert loaded_names.get(timeout=TIMEOUT_SECONDS) == []
    finally:
        watcher.stop()


def test_watcher_does_not_reload_unchanged_gallery(gallery):
    enroll_person(gallery, "Ada")
    watcher = SnapshotWatcher(gallery, PatchMethod())
    watcher.refresh()
    first = watcher.value
    watcher.refresh()
    assert watcher.value is first


def test_watcher_detects_replaced_file(tmp_path):
    gallery = Gallery(tmp_path / "gallery.db")
    enroll_person(gallery, "Ada")
    watcher = SnapshotWatcher(gallery, PatchMethod())
    watcher.refresh()
    enroll_person(Gallery(tmp_path / "other.db"), "Other")
    (tmp_path / "other.db").replace(tmp_path / "gallery.db")
    watcher.refresh()
    assert watcher.value.names == ("Other",)


def test_stop_cancels_rebuild(gallery, monkeypatch):
    monkeypatch.setattr(descriptor_cache, "REBUILD_BATCH_SIZE", 1)
    for person_seed in range(5):
        enroll_person(gallery, "Ada", person_seed, sample_count=1)
    watcher = SnapshotWatcher(gallery, PatchMethod(), progress=lambda *_: watcher.stop())
    watcher.refresh()
    assert not watcher.is_ready


def test_watcher_reports_outage_and_reconnects(tcp_proxy, postgres_url):
    with Gallery(tcp_proxy.url) as station, Gallery(postgres_url) as other_station:
        enroll_person(station, "Ada")
        watcher = SnapshotWatcher(station, PatchMethod())
        watcher.refresh()
        with pytest.raises(GalleryUnavailableError), station.change() as transaction:
            transaction.add_person("Cut off")
            tcp_proxy.is_connected = False
        with pytest.raises(GalleryUnavailableError):
            enroll_person(station, "Refused")
        watcher.refresh()
        assert "Cannot reach" in watcher.error_message
        assert tcp_proxy.server_url.password not in watcher.error_message
        assert watcher.value.names == ("Ada",)

        enroll_person(other_station, "Meanwhile", 1)
        tcp_proxy.is_connected = True
        watcher.refresh()
        assert watcher.error_message is None
        assert sorted(watcher.value.names) == ["Ada", "Meanwhile"]
        assert enroll_person(station, "Back") in other_station.people()


def test_authentication_error_hides_password(postgres_url):
    url = make_url(postgres_url).set(password="hunter2").render_as_string(hide_password=False)
    with Gallery(url) as gallery, pytest.raises(GalleryError, match="password authentication failed") as exception_info:
        gallery.people()
    assert "hunter2" not in str(exception_info.value)


def test_unrecognized_server_database_is_rejected(postgres_url):
    with Gallery(postgres_url) as gallery:
        with gallery.change() as transaction:
            transaction.connection.exec_driver_sql("ALTER TABLE eigenblock RENAME TO invoices")
        with pytest.raises(GalleryError, match="not an Eigenblock gallery"):
            enroll_person(gallery, "Ada")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://desk:hunter2@127.0.0.1/faces",
        "postgres://desk@127.0.0.1/faces?password=hunter2",
        "postgresql://desk:my@hunter2@127.0.0.1/faces",
        "postgresql://desk:a/hunter2@127.0.0.1/faces",
        "postgresql://desk:hunter2/faces",
        "postgresql:/desk:hunter2@127.0.0.1/faces",
        "mysql://desk:hunter2@127.0.0.1/faces",
    ],
)
def test_password_is_hidden_for_any_url(url):
    try:
        message = Gallery(url).label
    except GalleryError as error:
        message = str(error)
    assert "hunter2" not in message


def test_poll_loads_once_per_revision_and_raises_errors(tmp_path):
    path = tmp_path / "gallery.db"
    gallery = Gallery(path)
    watcher = GalleryWatcher(gallery, gallery.people, None)
    assert (watcher.poll(), watcher.poll(), watcher.value) == (True, False, [])
    ada = enroll_person(gallery, "Ada")
    assert (watcher.poll(), watcher.poll(), watcher.poll(force=True)) == (True, False, True)
    path.write_bytes(b"not a database")
    with pytest.raises(GalleryError):
        watcher.poll()
    assert watcher.value == [ada]
