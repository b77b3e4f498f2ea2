"""Offscreen export of every panel as PNG and of the arrays as .npz. The file names are public."""

from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from eigenblock.app.inspector.canvas import Canvas
from eigenblock.app.inspector.legend import Legend
from eigenblock.app.inspector.panels.registry import create_panels
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.images import save_qimage
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.common.atomic_file import PRIVATE_DIRECTORY_MODE
from eigenblock.core.errors import EigenblockError
from eigenblock.core.inspection.array_export import save_arrays
from eigenblock.core.inspection.scene import Scene

CLASSES_LONG_SIDE = 1200
CLASSES_MIN_WIDTH = 640  # for the legend


def export_scene(scene: Scene, output_directory: Path) -> list[Path]:
    """Write the files into `output_directory`, overwriting an earlier export, and return their paths."""
    try:
        output_directory.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
    except OSError as error:
        raise EigenblockError(f"Cannot create the directory {output_directory}: {error.strerror}.") from error
    images = {output_directory / "classes.png": _render_classes(scene)}
    for name, panel in create_panels().items():
        panel.set_scene(scene)
        images[output_directory / f"{name}.png"] = panel.render_image()
    source_path = Path(scene.inspection.source_name)
    if source_path.is_file() and any(path.exists() and path.samefile(source_path) for path in images):
        raise EigenblockError(f"The export would overwrite its source, {source_path}. Choose another directory.")
    for path, image in images.items():
        save_qimage(image, path)
    arrays_path = output_directory / "arrays.npz"
    save_arrays(scene.inspection, arrays_path)
    return [*images, arrays_path]


def _render_classes(scene: Scene) -> QImage:
    canvas, legend, container = Canvas(), Legend(), QWidget()
    height, width = scene.blocks.pyramid.shape
    scale = CLASSES_LONG_SIDE / max(height, width)
    canvas.setFixedSize(max(round(width * scale), CLASSES_MIN_WIDTH), round(height * scale))
    canvas.set_scene(scene)
    legend.set_scene(scene)
    container.setLayout(create_column(canvas, legend, margin=theme.GAP))
    container.adjustSize()
    return container.grab().toImage()
