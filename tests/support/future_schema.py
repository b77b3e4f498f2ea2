"""The current schema followed by two test-only migrations, which use every kind of addition."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, MetaData, String, Table

from eigenblock.core.gallery import schema
from eigenblock.core.gallery.migrations import MIGRATIONS, Migration, VersionedSchema

metadata = MetaData()
for table in schema.metadata.sorted_tables:
    table.to_metadata(metadata)
people, check_ins = metadata.tables["people"], metadata.tables["check_ins"]

teams = Table(
    "test_teams",
    metadata,
    Column("id", String, primary_key=True),
    Column("title", String, nullable=False, info=schema.PRIVATE),
    Column("size", Integer, nullable=False, default=7),  # added by the second migration
)
people.append_column(Column("test_team_id", String, ForeignKey("test_teams.id", ondelete="SET NULL")))
check_ins.append_column(Column("test_flag", Boolean, nullable=False, default=False))
check_ins.append_column(Column("test_note", String, nullable=False, default="it's 100%"))
team_index = Index("ix_test_team", people.c.test_team_id)


def copy_migration(migration):
    """Return `migration` with the objects of the copied metadata."""
    index_names = {index.name for index in migration.indexes}
    return Migration(
        {metadata.tables[table.name] for table in migration.tables},
        {metadata.tables[column.table.name].c[column.name] for column in migration.columns},
        {index for table in metadata.tables.values() for index in table.indexes if index.name in index_names},
    )


FUTURE_SCHEMA = VersionedSchema(
    metadata,
    (
        *map(copy_migration, MIGRATIONS),
        Migration(tables={teams}, columns={people.c.test_team_id, check_ins.c.test_flag}),
        Migration(columns={teams.c.size, check_ins.c.test_note}, indexes={team_index}),
    ),
)
