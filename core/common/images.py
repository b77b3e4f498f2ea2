"""Conversion of a caller's image to the one array layout that all other code expects."""

import cv2
import numpy as np
from PIL import Image, ImageOps

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.bit_depth import estimate_white_level, scale_to_uint8

type ImageLike = UInt8Array | Image.Image

STRIP_PIXELS = 100_000
EXPECTED_ARRAY = "a uint8 array, gray (height, width) or BGR (height, width, 3)"


def convert_to_array(image: ImageLike) -> UInt8Array:
    """Return `image` upright, as gray (h, w) or BGR (h, w, 3). A valid array is not copied; alpha is dropped.

    Raise TypeError for another type or dtype, and ValueError for another shape.
    """
    if isinstance(image, Image.Image):
        image = convert_pillow_image(ImageOps.exif_transpose(image))
    if not isinstance(image, np.ndarray):
        hint = " Read a file with read_picture(path)." if hasattr(image, "__fspath__") or isinstance(image, str) else ""
        raise TypeError(f"Expected a Pillow image or {EXPECTED_ARRAY}, not {type(image).__name__}.{hint}")
    if image.dtype != np.uint8:
        raise TypeError(
            f"Expected {EXPECTED_ARRAY}, not {image.dtype}. Scale the values to 0-255, then call astype('uint8')."
        )
    if not image.size or not (image.ndim == 2 or image.shape[2:] in ((3,), (4,))):
        raise ValueError(f"Expected {EXPECTED_ARRAY}, not the shape {image.shape}.")
    return np.ascontiguousarray(image[..., :3]) if image.shape[2:] == (4,) else image


def convert_pillow_image(image: Image.Image) -> UInt8Array:
    """Return an image of any mode as uint8, gray (h, w) or BGR (h, w, 3)."""
    if image.mode.startswith(("I", "F")):  # Pillow's `convert` would clip these instead of scaling them
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0).clip(min=0)
        return scale_to_uint8(values, estimate_white_level(values))
    if image.has_transparency_data:  # composited as in a viewer, because transparent pixels may contain anything
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "L":
        return np.array(image)
    # Converted in strips, because Pillow's export would make three full copies of a large image.
    bgr = np.empty((image.height, image.width, 3), np.uint8)
    rows_per_strip = max(1, STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows_per_strip):
        strip = image.crop((0, top, image.width, min(top + rows_per_strip, image.height)))
        strip = strip if strip.mode == "RGB" else strip.convert("RGB")
        cv2.cvtColor(np.asarray(strip), cv2.COLOR_RGB2BGR, dst=bgr[top : top + rows_per_strip])
    return bgr
