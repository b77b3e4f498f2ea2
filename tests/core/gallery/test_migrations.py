import itertools
import json
import shutil
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import Column, Integer, String, insert, inspect, select, update
from support.crashes import get_fork_server_context, upgrade_until_killed
from support.future_schema import FUTURE_SCHEMA, check_ins, people, teams
from support.gallery import FORMAT1_DIRECTORY, PatchMethod, dump_tables, enroll_person

from eigenblock.core.gallery.archive import export_archive, import_archive
from eigenblock.core.gallery.errors import GalleryError, InvalidArchiveError
from eigenblock.core.gallery.migrations import MIGRATIONS, Migration
from eigenblock.core.gallery.schema import PRIVATE, header
from eigenblock.core.gallery.store import Gallery


@pytest.fixture
def format1_gallery(gallery, gallery_location):
    """The format 1 fixture file, or its archive on a server with the additions of later formats dropped."""
    if "://" not in gallery_location:
        Path(gallery_location).parent.mkdir()
        shutil.copy(FORMAT1_DIRECTORY / "gallery.db", gallery_location)
        return gallery
    import_archive(gallery, FORMAT1_DIRECTORY / "archive.zip")
    with gallery.change() as transaction:
        execute_sql = transaction.connection.exec_driver_sql
        for migration in reversed(MIGRATIONS):
            for index in migration.indexes:
                index.drop(transaction.connection)
            for column in migration.columns:
                execute_sql(f'ALTER TABLE "{column.table.name}" DROP COLUMN "{column.name}"')
            for table in migration.tables:
                execute_sql(f'DROP TABLE "{table.name}" CASCADE')
        transaction.connection.execute(update(header).values(format=1))
    return gallery


@pytest.fixture
def future_gallery(format1_gallery, gallery_location):
    """The format 1 gallery, opened by a version that has the test-only migrations."""
    with Gallery(gallery_location, schema=FUTURE_SCHEMA) as opened_gallery:
        yield opened_gallery


def get_stored_format(gallery):
    with gallery.read() as repositories:
        return repositories.connection.scalar(select(header.c.format))


def reflect_structure(gallery):
    """Return the stored columns, indexes and foreign keys of each table."""
    with gallery.read() as repositories:
        inspector = inspect(repositories.connection)
        return {
            name: (
                {(column["name"], str(column["type"]), column["nullable"]) for column in inspector.get_columns(name)},
                {(index["name"], *index["column_names"], index["unique"]) for index in inspector.get_indexes(name)},
                {(*key["constrained_columns"], key["referred_table"]) for key in inspector.get_foreign_keys(name)},
            )
            for name in inspector.get_table_names()
        }


def commit_empty_transaction(gallery):
    with gallery.change():
        pass


def test_upgraded_structure_equals_new_structure(future_gallery, gallery_location):
    """Fails if schema.py has a table, column or index that no migration lists."""
    commit_empty_transaction(future_gallery)
    upgraded_structure = reflect_structure(future_gallery)
    if "://" in gallery_location:
        with future_gallery.change() as transaction:
            FUTURE_SCHEMA.metadata.drop_all(transaction.connection)
    else:
        Path(gallery_location).unlink()
    commit_empty_transaction(future_gallery)
    assert upgraded_structure == reflect_structure(future_gallery)


def test_reads_before_upgrade_equal_reads_after(future_gallery):
    def read_everything():
        with future_gallery.read() as repositories:
            entries = repositories.check_ins.list_entries(date(2020, 1, 1), date(2030, 1, 1))
            overdue_ids = sorted(repositories.members.list_overdue_ids(4e9))
            added_values = repositories.connection.execute(select(check_ins.c.test_flag, check_ins.c.test_note)).all()
        assert added_values == [(False, "it's 100%")] * 2
        names = sorted(future_gallery.roster(PatchMethod(), update_cache=False).names)
        return dump_tables(future_gallery), future_gallery.people(), sorted(entries), overdue_ids, names

    emulated_results = read_everything()
    assert all(emulated_results)
    assert get_stored_format(future_gallery) == 1
    commit_empty_transaction(future_gallery)
    assert get_stored_format(future_gallery) == FUTURE_SCHEMA.latest_format
    assert read_everything() == emulated_results


def test_first_write_can_use_added_tables_and_columns(future_gallery):
    with future_gallery.change() as transaction:
        connection = transaction.connection
        connection.execute(insert(teams).values(id="a", title="Juniors"))
        connection.execute(update(people).values(test_team_id="a"))
        assert connection.execute(select(teams)).all() == [("a", "Juniors", 7)]
        connection.execute(teams.delete())
        assert connection.scalars(select(people.c.test_team_id)).all() == [None] * 3


def test_older_version_rejects_upgraded_gallery(format1_gallery, future_gallery):
    commit_empty_transaction(future_gallery)
    with pytest.raises(GalleryError, match="newer Eigenblock"):
        format1_gallery.people()


def test_rollback_undoes_upgrade(future_gallery):
    original_structure = reflect_structure(future_gallery)
    with pytest.raises(GalleryError), future_gallery.change() as transaction:
        transaction.forget("missing")
    assert (get_stored_format(future_gallery), reflect_structure(future_gallery)) == (1, original_structure)


def test_concurrent_writers_upgrade_once(future_gallery):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: enroll_person(future_gallery, name), "ABCD"))
    assert len(future_gallery.people()) == 3 + 4


def test_kill_after_any_statement_leaves_format1_intact(future_gallery, gallery_location):
    original_structure, original_rows = reflect_structure(future_gallery), dump_tables(future_gallery)
    context = get_fork_server_context()
    for statement_count in itertools.count(1):
        process = context.Process(target=upgrade_until_killed, args=(gallery_location, statement_count))
        process.start()
        process.join()
        assert dump_tables(future_gallery) == original_rows
        if process.exitcode != -signal.SIGKILL:
            break
        assert (get_stored_format(future_gallery), reflect_structure(future_gallery)) == (1, original_structure)
    assert process.exitcode == 0
    assert statement_count > 8
    assert get_stored_format(future_gallery) == FUTURE_SCHEMA.latest_format


def test_format1_archive_imports_with_defaults(gallery_location, tmp_path):
    shutil.copy(FORMAT1_DIRECTORY / "gallery.db", tmp_path / "expected.db")
    with Gallery(gallery_location, schema=FUTURE_SCHEMA) as gallery:
        import_archive(gallery, FORMAT1_DIRECTORY / "archive.zip")
        assert dump_tables(gallery) == dump_tables(Gallery(tmp_path / "expected.db", schema=FUTURE_SCHEMA))


@pytest.mark.parametrize("person_name", [None, "Subject 5"])
def test_format1_gallery_exports_latest_format_without_upgrade(future_gallery, person_name, tmp_path):
    path = tmp_path / "archive.zip"
    row_counts = export_archive(future_gallery, path, person_name and [future_gallery.find(person_name).id])
    assert get_stored_format(future_gallery) == 1
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("eigenblock.json"))["format"] == FUTURE_SCHEMA.latest_format
    assert import_archive(Gallery(tmp_path / "restored.db", schema=FUTURE_SCHEMA), path).inserted == row_counts
    assert row_counts["people"] == (1 if person_name else 3)
    with pytest.raises(InvalidArchiveError, match="newer Eigenblock"):
        import_archive(Gallery(tmp_path / "older.db"), path)


@pytest.mark.parametrize(
    "column",
    [
        Column("required", Integer, nullable=False),
        Column("computed", Integer, nullable=False, default=lambda: 1),
        Column("unique", String, unique=True),
        Column("private", String, info=PRIVATE),
    ],
    ids=str,
)
def test_unsupported_added_column_is_rejected(column):
    with pytest.raises(ValueError, match=column.name):
        Migration(columns={column})


def test_descriptor_cache_does_not_upgrade(future_gallery):
    method = PatchMethod("uncached")
    snapshots = [future_gallery.roster(method) for _ in range(2)]
    assert method.descriptor_count == len(snapshots[1].descriptors) == 4
    assert get_stored_format(future_gallery) == 1
