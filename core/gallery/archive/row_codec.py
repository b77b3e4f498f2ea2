"""Conversion between database rows and an archive's JSON records, with validation in both directions."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypedDict

import numpy as np
from PIL import Image
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError
from sqlalchemy import Column

from eigenblock.core.common.text import InvalidNameError, normalize_name
from eigenblock.core.faces.geometry import LANDMARK_NAMES, compute_eye_distance
from eigenblock.core.gallery.archive.layout import MAX_IMAGE_SIDE, Row
from eigenblock.core.gallery.crop_codec import decode_image
from eigenblock.core.gallery.records import SampleOrigin
from eigenblock.core.gallery.schema import MAX_TIMESTAMP, MAX_UTC_OFFSET_SECONDS, MIN_TIMESTAMP

MAX_KEY_LENGTH = 200  # PostgreSQL cannot index a long value


def _validate_name(name: str) -> str:
    try:
        return normalize_name(name)
    except InvalidNameError as error:
        raise ValueError(str(error)) from None


def _validate_landmarks(pairs: list[list[float]]) -> list[list[float]]:
    points = np.array(pairs, np.float64)
    is_in_range = points.shape == (len(LANDMARK_NAMES), 2) and (abs(points) <= 2 * MAX_IMAGE_SIDE).all()
    if not is_in_range or compute_eye_distance(points.astype(np.float32)) < 1:
        raise ValueError(f"expected {len(LANDMARK_NAMES)} points on a face in the image")
    return pairs


def _validate_json(text: str) -> str:
    try:
        json.dumps(json.loads(text), allow_nan=False)
    except ValueError:
        raise ValueError("expected JSON") from None
    return text


def _validate_image(png: bytes) -> bytes:
    with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
        if image.mode != "L" or max(image.size) > MAX_IMAGE_SIDE:
            raise ValueError(f"an image must be 8-bit gray and at most {MAX_IMAGE_SIDE} pixels per side")
    decode_image(png)
    return png


# The pattern excludes NUL, which PostgreSQL cannot store. Matching it also rejects unpaired surrogates.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Key = Annotated[Text, Field(min_length=1, max_length=MAX_KEY_LENGTH)]
SequenceNumber = Annotated[int, Field(ge=0, lt=2**30)]  # the next number must also fit in 32 bits
UtcOffset = Annotated[int, Field(ge=-MAX_UTC_OFFSET_SECONDS, le=MAX_UTC_OFFSET_SECONDS)]
Landmarks = Annotated[list[list[float]], AfterValidator(_validate_landmarks)]

# The JSON type of a column, by its Python type.
DEFAULT_FIELD_TYPES: dict[type, Any] = {
    str: Text,
    bool: bool,
    int: Annotated[int, Field(gt=-(2**31), lt=2**31)],
    float: Annotated[float, Field(gt=MIN_TIMESTAMP, lt=MAX_TIMESTAMP)],  # a timestamp or a duration
}
# Columns with further constraints or another representation. A `picture` is the name of an archive member.
FIELD_TYPE_BY_COLUMN: dict[str, Any] = {
    "people.name": Annotated[Text, AfterValidator(_validate_name)],
    **{f"amendments.{prefix}utc_offset": UtcOffset for prefix in ("", "old_", "new_")},
    **dict.fromkeys(
        ("check_ins.direction", "amendments.old_direction", "amendments.new_direction"), Literal["in", "out"]
    ),
    "check_ins.utc_offset": UtcOffset,
    "notices.version": SequenceNumber,
    "station_settings.value": Annotated[Text, AfterValidator(_validate_json)],
    "samples.number": SequenceNumber,
    "samples.origin": Annotated[Text, AfterValidator(lambda origin: SampleOrigin(origin).value)],
    "samples.landmarks": Landmarks,
    "samples.picture": Text,
    "waiting_faces.landmarks": Landmarks,
    "waiting_faces.picture": Text,
}


class RowCodec:
    """Converts the rows of one table, given its `columns` in the archive's format.

    Both directions raise one of CORRUPTION_ERRORS for a value that the gallery would not have written.
    """

    def __init__(self, columns: Sequence[Column[Any]]) -> None:
        # The names become every row's keys, and SQLAlchemy's subclass of str is several times slower to pickle.
        field_types = {str(column.name): _get_field_type(column) for column in columns}
        record_type = TypedDict("record_type", field_types, closed=True)  # type: ignore[misc]
        record_type.__pydantic_config__ = ConfigDict(strict=True)  # type: ignore[attr-defined]
        self._adapter: TypeAdapter[Any] = TypeAdapter(record_type)
        self._field_names = list(field_types)

    def encode_row(self, row: Row) -> Row:
        """Return the JSON record of `row`, for `ArchiveWriter`: a `picture` remains a PNG."""
        if "picture" not in row:
            return self._validate_record(row)
        Image.open(io.BytesIO(row["picture"]), formats=["PNG"]).verify()
        landmarks = np.frombuffer(row["landmarks"], "<f4").reshape(-1, 2).tolist()
        return self._validate_record(row | {"picture": "", "landmarks": landmarks}) | {"picture": row["picture"]}

    def decode_record(self, record: object, read_image: Callable[[str], bytes]) -> Row:
        """Return the column values of a JSON `record`. `read_image` returns the PNG with a member name."""
        row = self._validate_record(record)
        if "picture" in row:
            row["picture"] = _validate_image(read_image(row["picture"]))
            row["landmarks"] = np.array(row["landmarks"], "<f4").tobytes()
        return row

    def _validate_record(self, record: object) -> Row:
        try:
            row: Row = self._adapter.validate_python(record)
        except ValidationError as error:
            # Not str(error), which spans several lines and quotes the record's personal data.
            details = error.errors()[0]
            if not details["loc"] or details["type"] in ("missing", "extra_forbidden"):
                raise ValueError(f"a row must have exactly the fields {', '.join(self._field_names)}") from None
            reason = details["msg"].removeprefix("Value error, ")
            raise ValueError(f"the field {details['loc'][0]} is invalid: {reason}") from None
        return row


def _get_field_type(column: Column[Any]) -> Any:
    if column.primary_key and column.type.python_type is str:
        return Key
    field_type = FIELD_TYPE_BY_COLUMN.get(str(column)) or DEFAULT_FIELD_TYPES[column.type.python_type]
    return field_type | None if column.nullable else field_type
