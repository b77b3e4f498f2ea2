"""Detection and marking of people whose names are equal or look alike."""

import re
from collections import defaultdict
from collections.abc import Mapping

from eigenblock.core.common.confusables import compute_skeleton
from eigenblock.core.common.text import get_search_key
lazy from eigenblock.core.gallery.store import Gallery

ID_PREFIX_LENGTH = 8
# The skeleton of a typed imitation of the mark, such as "Ada (id 1a2b3c4d)".
IMITATED_MARK_PATTERN = re.compile(f"(?:ld[0-9a-flo]{{{ID_PREFIX_LENGTH}}})+$")
BIDI_CONTROL_PATTERN = re.compile("[\u202a-\u202e\u2066-\u2069]")


def group_namesakes(names_by_id: Mapping[str, str]) -> list[list[str]]:
    """Return the groups of two or more ids whose names look alike. An id can be in two groups."""
    ids_by_key = defaultdict(list)
    for person_id, name in names_by_id.items():
        for key in compute_name_keys(name):
            ids_by_key[key].append(person_id)
    return [person_ids for person_ids in ids_by_key.values() if len(person_ids) > 1]


def compute_name_keys(name: str) -> set[str]:
    """Return the keys of `name`. Two names look alike if they share one.

    There can be two, because a letter's upper and lower case can have unrelated homoglyphs, as in Cyrillic.
    """
    return {IMITATED_MARK_PATTERN.sub("", compute_skeleton(text)) for text in (name, get_search_key(name))}


def mark_namesakes(names_by_id: Mapping[str, str]) -> dict[str, str]:
    """Return the display name by id: the name, with an id prefix if it can be mistaken for another.

    `names_by_id` must cover the whole gallery, because a namesake need not be among the displayed rows.
    """
    namesake_ids = {person_id for group in group_namesakes(names_by_id) for person_id in group}
    display_names = {}
    for person_id, name in names_by_id.items():
        # A bidirectional control can reorder the letters into any other name, and would reverse the mark too.
        plain_name = BIDI_CONTROL_PATTERN.sub("", name)
        is_marked = person_id in namesake_ids or plain_name != name
        display_names[person_id] = f"{plain_name} (id {person_id[:ID_PREFIX_LENGTH]})" if is_marked else name
    return display_names


def load_display_names(gallery: Gallery) -> dict[str, str]:
    """Return the display name of every person, by id."""
    with gallery.read() as repositories:
        names_by_id = repositories.people.list_names()
    return mark_namesakes(names_by_id)
