"""The tables of the current gallery format. Timestamps are Unix time in seconds; ids are UUID strings.

Table and column names are the storage and archive format, so they never change. List each added table, column or
index in `migrations.MIGRATIONS`.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
)

# Column info: this column and all later ones must leave no trace in the file once the row is deleted. One per table.
PRIVATE = {"private": True}
# Table info: the table is omitted from archives.
NOT_ARCHIVED = {"archived": False}

MIN_TIMESTAMP, MAX_TIMESTAMP = -6e10, 2.5e11  # within the range of `datetime`
MAX_UTC_OFFSET_SECONDS = 86399

metadata = MetaData()


class CorruptValueError(Exception):
    """A stored value has the wrong type or range. SQLite returns whatever a corrupt row contains."""


class CheckedString(TypeDecorator[str]):
    impl, cache_ok, python_type = String, True, str

    def process_result_value(self, value: object, _: object) -> str:
        if not isinstance(value, str):
            raise CorruptValueError
        return value


class CheckedTimestamp(TypeDecorator[float]):
    impl, cache_ok, python_type = Double, True, float

    def process_result_value(self, value: object, _: object) -> float:
        if not (isinstance(value, float) and MIN_TIMESTAMP < value < MAX_TIMESTAMP):
            raise CorruptValueError
        return value


class CheckedUtcOffset(TypeDecorator[int]):
    """Reads an impossible offset, which a format 1 gallery may hold, as UTC. The timestamp is still correct."""

    impl, cache_ok, python_type = Integer, True, int

    def process_result_value(self, value: object, _: object) -> int | None:
        return value if value is None or (isinstance(value, int) and abs(value) <= MAX_UTC_OFFSET_SECONDS) else 0


def create_person_id_column(primary_key: bool = False) -> Column[str]:
    """Return a `person_id` column whose rows are deleted with the person."""
    foreign_key = ForeignKey("people.id", ondelete="CASCADE")
    return Column("person_id", String, foreign_key, primary_key=primary_key, nullable=False, index=not primary_key)


# One row. Every format has this table and its `format` column.
header = Table(
    "eigenblock",
    metadata,
    Column("format", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False),  # a new random value after each change to people or samples
    info=NOT_ARCHIVED,
)

people = Table(
    "people",
    metadata,
    Column("id", CheckedString, primary_key=True),
    Column("name", CheckedString, nullable=False, info=PRIVATE),
    Column("enrolled_at", CheckedTimestamp, nullable=False),
    Column("member_id", String),  # the organization's own identifier
    Column("group_name", String),
    Column("imported_at", Double),  # set if the person was created from a membership list
    Column("face_withdrawn_at", Double),  # if set, importing the list again does not restore the photo
    Column("claim_code", String),  # not hashed, so that it can be exported again; deleted on use
)

samples = Table(
    "samples",
    metadata,
    Column("id", String, primary_key=True),
    create_person_id_column(),
    Column("number", Integer, nullable=False),  # orders a person's samples independently of the clock
    Column("origin", String, nullable=False),
    Column("added_at", CheckedTimestamp, nullable=False),
    Column("landmarks", LargeBinary, nullable=False, info=PRIVATE),  # (12, 2) little-endian float32
    Column("picture", LargeBinary, nullable=False),  # 8-bit gray PNG
)

# A cache. One row holds all of a person's descriptors for one method, and is deleted when their samples change.
descriptors = Table(
    "descriptors",
    metadata,
    create_person_id_column(primary_key=True),
    Column("method", String, primary_key=True),
    Column("tag", String, nullable=False),  # the embedder's model version
    Column("count", Integer, nullable=False),
    Column("data", LargeBinary, nullable=False, info=PRIVATE),  # (count, descriptor_size) little-endian float32
    info=NOT_ARCHIVED,
)

# Append-only, so that each consent refers to the text that was accepted.
notices = Table(
    "notices",
    metadata,
    Column("id", String, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("text", String, nullable=False),
    Column("keep_days", Integer, nullable=False),  # the retention period
    Column("created_at", Double, nullable=False),
)

# A person enrolled outside the kiosk has no row, or a row with a passcode and no consent.
members = Table(
    "members",
    metadata,
    create_person_id_column(primary_key=True),
    Column("notice_id", String, ForeignKey("notices.id")),
    Column("consented_at", Double),
    Column("absent_seconds", Double, nullable=False),  # since the last check-in; sums plausible clock steps only
    Column("code_hash", String, nullable=False, info=PRIVATE),  # of the passcode
    Column("longest_gap_seconds", Double, nullable=False, default=0.0),  # the longest unverified step in the absence
)

check_ins = Table(
    "check_ins",
    metadata,
    Column("id", String, primary_key=True),
    create_person_id_column(),
    Column("at", Double, nullable=False, index=True),
    Column("utc_offset", CheckedUtcOffset, nullable=False),  # seconds, at the station at that time
    Column("way", String, nullable=False),  # the check-in method: "face", "code" or "enrollment"
    Column("station", String, nullable=False),
    Column("live", Boolean),  # whether the face passed the liveness check; NULL if logged in format 1
    Column("direction", String),  # "in" or "out"; NULL for a plain check-in
)
# Finds a person's latest entries without reading their older ones.
check_ins_by_person_and_time = Index("ix_check_ins_person_id_at", check_ins.c.person_id, check_ins.c.at)

# Crops submitted with the correct passcode, but too dissimilar to become samples without the operator's approval.
pending_samples = Table(
    "waiting_faces",
    metadata,
    Column("id", String, primary_key=True),
    create_person_id_column(),
    Column("at", Double, nullable=False),
    Column("landmarks", LargeBinary, nullable=False, info=PRIVATE),  # both encoded as in `samples`
    Column("picture", LargeBinary, nullable=False),
    Column("age_seconds", Double, nullable=False, default=0.0),  # accumulated like `members.absent_seconds`
    Column("longest_gap_seconds", Double, nullable=False, default=0.0),
)

# Registrations that await the operator's approval. They are not people yet, so they cannot check in.
pending_registrations = Table(
    "pending_registrations",
    metadata,
    Column("id", String, primary_key=True),
    Column("at", Double, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("station", String, nullable=False),
    Column("notice_id", String, ForeignKey("notices.id"), nullable=False),
    Column("consented_at", Double, nullable=False),
    Column("age_seconds", Double, nullable=False, default=0.0),
    Column("longest_gap_seconds", Double, nullable=False, default=0.0),
    Column("name", String, nullable=False, info=PRIVATE),
    Column("code_hash", String, nullable=False),
    info=NOT_ARCHIVED,
)

pending_registration_samples = Table(
    "pending_registration_samples",
    metadata,
    Column("registration_id", String, ForeignKey("pending_registrations.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("landmarks", LargeBinary, nullable=False, info=PRIVATE),  # both encoded as in `samples`
    Column("picture", LargeBinary, nullable=False),
    info=NOT_ARCHIVED,
)

# The id of each merged duplicate and the person who replaced it, for check-ins that a station delivers later.
merged_people = Table(
    "merged_people",
    metadata,
    Column("id", String, primary_key=True),
    create_person_id_column(),
    info=NOT_ARCHIVED,
)

station_settings = Table(
    "station_settings",
    metadata,
    Column("key", String, primary_key=True),
    Column("value", String, nullable=False),  # JSON
)

# Recent passcode and PIN attempts. A scope holds a short checksum that many names share, never a name.
attempts = Table(
    "guesses",
    metadata,
    Column("id", String, primary_key=True),
    Column("scope", String, nullable=False),
    Column("at", Double, nullable=False),
    info=NOT_ARCHIVED,
)

# The ids of deleted rows, so that importing an older archive does not restore them. The ids are random.
tombstones = Table("tombstones", metadata, Column("id", String, primary_key=True))

# The columns of `check_ins` that an amendment copies.
ENTRY_VERSION_COLUMNS = ("id", "at", "utc_offset", "direction", "way", "station")

# The audit trail of `check_ins`. The `old_` columns are NULL for an added entry, and the `new_` ones for a voided one.
amendments = Table(
    "amendments",
    metadata,
    Column("id", String, primary_key=True),
    create_person_id_column(),
    Column("at", Double, nullable=False, index=True),
    Column("utc_offset", Integer, nullable=False),
    Column("station", String, nullable=False),
    *(Column(f"{side}_{name}", check_ins.c[name].type) for side in ("old", "new") for name in ENTRY_VERSION_COLUMNS),
    Column("reason", String, nullable=False, info=PRIVATE),
)

# The outputs with which each station last ran. Events are queued only for these.
event_outputs = Table(
    "event_outputs",
    metadata,
    Column("station", String, primary_key=True),
    Column("output", String, primary_key=True),  # "webhook" or "mqtt"; never the URL, which may contain a token
    info=NOT_ARCHIVED,
)

# Unacknowledged events. Writers are serialized, so `sequence` is the commit order.
outbox_events = Table(
    "outbox_events",
    metadata,
    Column("sequence", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("station", String, nullable=False),
    Column("output", String, nullable=False),
    Column("event_id", String, nullable=False, index=True),
    Column("person_id", String, ForeignKey("people.id", ondelete="CASCADE"), index=True),  # NULL for an erasure
    Column("record", String, nullable=False, info=PRIVATE),  # JSON
    Index("ix_outbox_events_queue", "station", "output", "sequence"),
    info=NOT_ARCHIVED,
)
