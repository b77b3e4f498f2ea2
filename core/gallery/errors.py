"""Gallery exceptions. Importing this module does not load SQLAlchemy."""

from eigenblock.core.errors import EigenblockError


class GalleryError(EigenblockError):
    """The gallery cannot be read or written."""


class GalleryUnavailableError(GalleryError):
    """The server is unreachable or another process holds the lock. A retry may succeed."""


class NotFoundError(GalleryError):
    """The person or sample does not exist; another station may have just deleted it."""


class AmbiguousNameError(GalleryError):
    def __init__(self, name: str, person_ids: list[str]) -> None:
        super().__init__(f'{len(person_ids)} people are named "{name}". Give an id instead: {", ".join(person_ids)}')


class CorruptGalleryError(GalleryError):
    def __init__(self, label: str) -> None:
        super().__init__(f"The gallery {label} is corrupt. It was not modified; restore a backup.")


class UnrecognizedDatabaseError(GalleryError):
    def __init__(self, label: str) -> None:
        super().__init__(f"{label} is not an Eigenblock gallery. It was not modified.")


class CorruptImageError(GalleryError):
    """A stored face crop cannot be decoded."""


class InvalidArchiveError(GalleryError):
    """The archive is corrupt, unrecognized, of a newer format or too large."""
