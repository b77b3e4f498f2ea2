"""Export and import of a gallery, or of some of its people, as one ZIP file of JSON Lines and PNG images."""

from eigenblock.core.gallery.archive.exporting import export_archive
from eigenblock.core.gallery.archive.importing import ImportResult, import_archive

__all__ = ["ImportResult", "export_archive", "import_archive"]
