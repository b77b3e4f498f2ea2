"""Skeletons of visually confusable strings, after Unicode Technical Standard 39."""

import unicodedata
from functools import cache

lazy from confusable_homoglyphs import confusables

# Letters and symbols that render as blank space: the Hangul fillers and the empty Braille pattern.
BLANK_CHARACTERS = "\u115f\u1160\u3164\uffa0\u2800"
LEFT_TO_RIGHT_MARK = "\u200e"  # surrounds each right-to-left character in the library's data


def compute_skeleton(text: str) -> str:
    """Return a key that is equal for texts that look alike.

    It ignores case, diacritics, spacing, punctuation and invisible characters, and maps each homoglyph to a prototype.
    """
    prototypes = "".join(map(_get_prototype, unicodedata.normalize("NFKD", text)))
    # The second pass maps the result of case folding. The prototype of "I" is "l", so "i" must follow it.
    folded = "".join(map(_get_prototype, unicodedata.normalize("NFKD", prototypes.casefold())))
    return folded.casefold().replace("i", "l")


@cache
def _get_prototype(character: str) -> str:
    """Return the representative of the homoglyphs of `character`, or "" if it is ignored."""
    # The data is a star graph: a prototype lists all its homoglyphs, and each of them lists only the prototype.
    graph = confusables.confusables_data
    homoglyphs = graph.get(character) or graph.get(f"{LEFT_TO_RIGHT_MARK}{character}{LEFT_TO_RIGHT_MARK}", ())
    prototype = character
    if len(homoglyphs) == 1:
        other = homoglyphs[0]["c"]
        is_pair = len(graph.get(other, ())) <= 1
        other = other.strip(LEFT_TO_RIGHT_MARK)
        prototype = min(character, other) if is_pair else other
    if unicodedata.category(character)[0] in "MCZ" or character in BLANK_CHARACTERS:
        return ""
    return "".join(part for part in prototype if unicodedata.category(part)[0] in "LNS")
