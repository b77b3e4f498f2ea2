"""Writes the members of an archive with bounded memory."""

import json
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched, count
from pathlib import Path

from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.gallery.archive.layout import MANIFEST_NAME, MAX_ARCHIVE_BYTES, SIZE_LIMIT_MESSAGE, Manifest, Row
from eigenblock.core.gallery.errors import GalleryError

MAX_BUFFER_BYTES = 2**22  # of a table's lines; more go to an anonymous file
BATCH_LINE_COUNT = 100
JSON_ENCODER = json.JSONEncoder(ensure_ascii=False)  # `json.dumps` would construct one per row


class ArchiveWriter:
    def __init__(self, archive: zipfile.ZipFile, directory: Path) -> None:
        self.row_counts = Counter[str]()
        self._archive = archive
        self._directory = directory
        self._image_numbers = count(1)

    def write_table(self, table_name: str, records: Iterable[Row | bytes]) -> None:
        """Write JSON records or encoded lines. A record's `picture` holds a PNG, which becomes a member of its own."""
        self.row_counts[table_name] = 0
        # Buffered, because a ZIP file accepts one member at a time.
        with tempfile.SpooledTemporaryFile(MAX_BUFFER_BYTES, dir=str(self._directory)) as lines:
            for batch in batched(map(self._encode_record, records), BATCH_LINE_COUNT, strict=False):
                lines.write(b"".join(batch))
                self.row_counts[table_name] += len(batch)
            needs_zip64 = lines.tell() > zipfile.ZIP64_LIMIT // 2
            lines.seek(0)
            with self._archive.open(f"{table_name}.jsonl", "w", force_zip64=needs_zip64) as member:
                shutil.copyfileobj(lines, member)

    def _encode_record(self, record: Row | bytes) -> bytes:
        if isinstance(record, bytes):
            return record
        if "picture" in record:
            image_name = f"pictures/{next(self._image_numbers)}.png"
            self._archive.writestr(image_name, record["picture"], zipfile.ZIP_STORED)
            record["picture"] = image_name
        return f"{JSON_ENCODER.encode(record)}\n".encode()


@contextmanager
def create_archive(path: Path, format_version: int) -> Iterator[ArchiveWriter]:
    """Yield a writer. If the block succeeds, the archive replaces `path` atomically, with mode 0600."""
    try:
        with write_private_file(path) as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                yield (writer := ArchiveWriter(archive, path.parent))
                manifest = Manifest(format=format_version, rows=writer.row_counts)
                archive.writestr(MANIFEST_NAME, json.dumps(manifest.model_dump()))
            if max(file.tell(), sum(member.file_size for member in archive.infolist())) > MAX_ARCHIVE_BYTES:
                raise GalleryError(f"Cannot write {path}: {SIZE_LIMIT_MESSAGE}.")
    except OSError as error:
        raise GalleryError(f"Cannot write {path}: {error.strerror}.") from error
