"""Everything that needs no window."""

lazy from eigenblock.core.api import FaceRecognizer

__all__ = ["FaceRecognizer"]
