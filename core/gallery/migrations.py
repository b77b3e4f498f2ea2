"""The ordered gallery formats, and what each one added.

To add a format, declare its tables, columns and indexes in `schema.py` and append one entry to `MIGRATIONS`:

    Migration(tables={schema.groups}, columns={schema.people.c.group_id})

That entry upgrades databases, presents older databases to readers, and defines what an older archive contains.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import (
    CTE,
    Column,
    ColumnDefault,
    ColumnElement,
    CompoundSelect,
    Connection,
    Index,
    MetaData,
    Select,
    Table,
    cast,
    event,
    false,
    insert,
    literal,
    null,
    select,
    sql,
    update,
)

from eigenblock.core.gallery import schema


def _get_default(column: Column[Any]) -> object:
    return column.default.arg if isinstance(column.default, ColumnDefault) and column.default.is_scalar else None


@dataclass(frozen=True)
class Migration:
    """What one format adds to the previous one.

    `tables` are created with their columns and indexes; `columns` and `indexes` are those added to existing tables.
    An added column is nullable or has a constant `default=`, which is its value in existing rows.
    """

    tables: Set[Table] = frozenset()
    columns: Set[Column[Any]] = frozenset()
    indexes: Set[Index] = frozenset()

    def __post_init__(self) -> None:
        for column in self.columns:
            if not column.nullable and _get_default(column) is None:
                raise ValueError(f"The added column {column} must be nullable or have a constant default.")
            if column.primary_key or (column.unique and not column.index) or column.info.get("private"):
                raise ValueError(f"SQLite cannot add {column} as a primary key, UNIQUE or PRIVATE column.")


# Entry i upgrades format i + 1 to format i + 2. Never edit an entry that has been released.
MIGRATIONS: tuple[Migration, ...] = (
    Migration(
        tables={
            schema.tombstones,
            schema.amendments,
            schema.event_outputs,
            schema.outbox_events,
            schema.pending_registrations,
            schema.pending_registration_samples,
            schema.merged_people,
        },
        columns={
            schema.people.c.member_id,
            schema.people.c.group_name,
            schema.people.c.imported_at,
            schema.people.c.face_withdrawn_at,
            schema.people.c.claim_code,
            schema.members.c.longest_gap_seconds,
            schema.pending_samples.c.age_seconds,
            schema.pending_samples.c.longest_gap_seconds,
            schema.check_ins.c.direction,
            schema.check_ins.c.live,
        },
        indexes={schema.check_ins_by_person_and_time},
    ),
)


@dataclass(frozen=True, eq=False)
class VersionedSchema:
    """The tables of the latest format, and the migrations that lead to it from format 1."""

    metadata: MetaData
    migrations: Sequence[Migration]

    @property
    def latest_format(self) -> int:
        return len(self.migrations) + 1

    def list_tables(self, format_version: int) -> list[Table]:
        """Return the tables that exist in `format_version`, each after the tables that it references."""
        added_later = {table for migration in self._list_pending(format_version) for table in migration.tables}
        return [table for table in self._sorted_tables if table not in added_later]

    def list_columns(self, table: Table, format_version: int) -> list[Column[Any]]:
        """Return the columns that `table` has in `format_version`."""
        added_later = {column for migration in self._list_pending(format_version) for column in migration.columns}
        return [column for column in table.columns if column not in added_later]

    def create_tables(self, connection: Connection) -> None:
        """Initialize an empty database in the latest format."""
        self.metadata.create_all(connection, checkfirst=False)
        connection.execute(insert(schema.header).values(format=self.latest_format, revision=0))

    def upgrade_database(self, connection: Connection, stored_format: int) -> None:
        """Apply the migrations after `stored_format` in the caller's transaction. DDL is transactional."""
        pending = self._list_pending(stored_format)
        # A new table is created in its latest form, which includes what later migrations add to it.
        new_tables = {table for migration in pending for table in migration.tables}
        self.metadata.create_all(connection, list(new_tables), checkfirst=False)
        for migration in pending:
            for table in self.list_tables(stored_format):
                for column in table.columns:
                    if column in migration.columns:
                        _add_column(connection, column)
            for index in migration.indexes:
                if index.table not in new_tables:
                    index.create(connection)
        connection.execute(update(schema.header).values(format=self.latest_format))

    def emulate_latest_format(self, connection: Connection, stored_format: int) -> None:
        """Make queries on `connection` see a `stored_format` database as if it were upgraded, without writing to it.

        Each SELECT gets common table expressions that shadow the changed tables. Unlike temporary views, these also
        work in a read-only PostgreSQL transaction.
        """
        pending = self._list_pending(stored_format)
        changed_tables = {table for migration in pending for table in migration.tables}
        changed_tables |= {column.table for migration in pending for column in migration.columns}
        views = [self._build_view(connection, table, stored_format) for table in changed_tables]

        @event.listens_for(connection, "before_execute", retval=True)
        def attach_views(_: Connection, statement: Any, many: Any, parameters: Any, options: Any) -> tuple[Any, ...]:
            is_query = isinstance(statement, Select | CompoundSelect)
            return statement.add_cte(*views) if is_query else statement, many, parameters

    @cached_property
    def _sorted_tables(self) -> list[Table]:
        return self.metadata.sorted_tables  # a topological sort, which every transaction would otherwise repeat

    def _list_pending(self, format_version: int) -> Sequence[Migration]:
        return self.migrations[format_version - 1 :]

    def _build_view(self, connection: Connection, table: Table, stored_format: int) -> CTE:
        """Return `table` in its latest form: empty if it is not stored, else with defaults for the added columns."""
        query: Select[*tuple[Any, ...]]
        if table in self.list_tables(stored_format):
            stored_columns = set(self.list_columns(table, stored_format))
            query = select(
                *(sql.column(each.name) if each in stored_columns else _select_default(each) for each in table.columns)
            ).select_from(sql.table(table.name, schema=connection.dialect.default_schema_name))
        else:
            query = select(*map(_select_default, table.columns)).where(false())
        # Inlining lets the planner use the indexes of the stored table.
        return query.cte(table.name).prefix_with("NOT MATERIALIZED")


def _select_default(column: Column[Any]) -> ColumnElement[Any]:
    default = _get_default(column)
    return cast(null() if default is None else literal(default, column.type), column.type).label(column.name)


def _add_column(connection: Connection, column: Column[Any]) -> None:
    dialect = connection.dialect
    quote = dialect.identifier_preparer.quote
    clauses = [f"ALTER TABLE {quote(column.table.name)} ADD COLUMN {quote(column.name)} {column.type.compile(dialect)}"]
    if (default := _get_default(column)) is not None:
        value = literal(default, column.type).compile(dialect=dialect, compile_kwargs={"literal_binds": True})
        clauses.append(f"DEFAULT {value}")
    if not column.nullable:
        clauses.append("NOT NULL")
    for key in column.foreign_keys:
        clauses.append(f"REFERENCES {quote(key.column.table.name)} ({quote(key.column.name)})")
        clauses.append(f"ON DELETE {key.ondelete or 'NO ACTION'}")
    connection.exec_driver_sql(" ".join(clauses))


CURRENT_SCHEMA = VersionedSchema(schema.metadata, MIGRATIONS)
