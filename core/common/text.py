"""Normalization, search keys and sort keys for names of people and files."""

import re
import unicodedata

from eigenblock.core.errors import EigenblockError

MAX_NAME_LENGTH = 200
DIGITS_PATTERN = re.compile(r"\d+")


class InvalidNameError(EigenblockError):
    """The text is not valid as a person's name. The kiosk shows the message to visitors."""


def normalize_name(text: str) -> str:
    """Return the form in which a name is stored and compared: NFC, without surrounding whitespace."""
    name = text.strip()
    # No character decomposes into more than four, so a longer text is rejected without normalizing it.
    if len(name) > 4 * MAX_NAME_LENGTH or len(name := unicodedata.normalize("NFC", name)) > MAX_NAME_LENGTH:
        raise InvalidNameError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    categories = set(map(unicodedata.category, name))
    if categories <= {"Cf", "Zs"}:
        raise InvalidNameError("A name cannot be empty.")
    if "Cs" in categories:
        raise InvalidNameError("The name holds bytes that are not valid UTF-8 text.")
    if categories & {"Cc", "Zl", "Zp"}:
        raise InvalidNameError("A name cannot hold line breaks, tabs or other control characters.")
    return name


def get_search_key(text: str) -> str:
    """Fold case and strip diacritics, so that "zoe" matches "Zoë"."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    if decomposed.isascii():
        return decomposed
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def get_natural_sort_key(text: str) -> str:
    """Return a key that sorts "Guest 2" before "Guest 10", and "Émile" under E."""
    return DIGITS_PATTERN.sub(lambda digits: digits[0].zfill(20), get_search_key(text))
