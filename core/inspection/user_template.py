"""A template cropped from a frame by the user, and its selective matching at one scale (QCEB, section 5)."""

from dataclasses import dataclass
from typing import Self

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.frames import downscale_to_gray
from eigenblock.core.methods.paper import PaperMethod
from eigenblock.core.numeric.pyramid import build_single_level_pyramid
from eigenblock.core.qceb.blocks import compute_block_features
from eigenblock.core.qceb.template_matching import Template, TemplateDetectionResult

type Box = tuple[float, float, float, float]  # x, y, width and height, in pixels of `Frame.gray`

MIN_SIDE_PIXELS = 16
MAX_SIDE_PIXELS = 128  # the cost of matching is the template's area times the image's area
GRID_STEP_PIXELS = 4  # half a block


@dataclass(frozen=True, eq=False)
class UserTemplate:
    image: UInt8Array  # (height, width)
    scale: float  # at most 1; frames are downscaled by it before matching

    @classmethod
    def from_box(cls, gray: UInt8Array, box: Box) -> Self | None:
        """Crop `box` from `gray`, enlarged to MIN_SIDE_PIXELS and shifted into the image if necessary.

        Return None if a side of the downscaled image is shorter than MIN_SIDE_PIXELS.
        """
        x, y, width, height = box
        scale = min(1.0, MAX_SIDE_PIXELS / max(width, height, 1))
        image = _downscale_image(gray, scale)
        if min(image.shape) < MIN_SIDE_PIXELS:
            return None
        rows = _snap_to_grid(y * scale, height * scale, image.shape[0])
        columns = _snap_to_grid(x * scale, width * scale, image.shape[1])
        return cls(image[rows, columns].copy(), scale)

    def find_best_match(self, gray: UInt8Array, method: PaperMethod) -> TemplateDetectionResult | None:
        """Match the template against `gray`. Return None if the downscaled image is too small."""
        image = _downscale_image(gray, self.scale)
        if min(image.shape) < MIN_SIDE_PIXELS:
            return None
        settings, eigenblocks = method.detector.block_settings, method.detector.eigenblocks
        return TemplateDetectionResult(
            compute_block_features(build_single_level_pyramid(image), settings, eigenblocks),
            Template.from_image(self.image, settings, eigenblocks),
            method.parameters.sigma,
            method.parameters.peak_threshold,
            max_peaks=1,
        )


def _snap_to_grid(start: float, length: float, image_side: int) -> slice:
    length = min(max(round(length / GRID_STEP_PIXELS) * GRID_STEP_PIXELS, MIN_SIDE_PIXELS), image_side)
    start = min(max(round(start / GRID_STEP_PIXELS) * GRID_STEP_PIXELS, 0), image_side - length)
    return slice(start, start + length)


def _downscale_image(gray: UInt8Array, scale: float) -> UInt8Array:
    return downscale_to_gray(gray, max(1, round(gray.size * scale**2)))
