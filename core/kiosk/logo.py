"""The organization's logo, which all stations of a gallery show."""

import base64
import hashlib
import io
from pathlib import Path

from PIL import Image, ImageOps, ImageStat

from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.services import KioskServices

LOGO_KEY = "logo"  # a PNG file in Base64
LOGO_DIGEST_KEY = "logo_digest"  # stations poll this instead of the image
LOGO_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
MAX_LOGO_SIZE = (640, 160)  # pixels; a larger image is scaled down
MAX_SOURCE_PIXEL_COUNT = 50_000_000
MIN_MEAN_LUMINANCE = 100  # of 255; a darker logo with transparency would vanish on the dark screen


def import_logo(services: KioskServices, path: Path) -> None:
    """Store the image at `path` as the logo. Raise `ValidationError` if it cannot be decoded."""
    try:
        with Image.open(path, formats=LOGO_FORMATS) as source:
            if source.width * source.height > MAX_SOURCE_PIXEL_COUNT:
                raise ValueError(f"it has more than {MAX_SOURCE_PIXEL_COUNT:,} pixels")
            image = ImageOps.exif_transpose(source).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValidationError(f"Cannot use {path} as a logo ({', '.join(LOGO_FORMATS)}): {error}") from error
    image.thumbnail(MAX_LOGO_SIZE)
    buffer = io.BytesIO()
    _add_background(image).save(buffer, "PNG")
    _save_logo(services, buffer.getvalue())


def erase_logo(services: KioskServices) -> None:
    _save_logo(services, None)


def load_logo(services: KioskServices) -> bytes | None:
    """Return the logo as a PNG file, or None if there is none."""
    with services.gallery.read() as repositories:
        return read_logo(repositories)


def read_logo(repositories: Repositories) -> bytes | None:
    """Like `load_logo`, within a transaction."""
    encoded = repositories.settings.get_value(LOGO_KEY)
    return base64.b64decode(encoded) if encoded else None


def _save_logo(services: KioskServices, png: bytes | None) -> None:
    with services.begin_transaction() as transaction:
        transaction.settings.set_value(LOGO_KEY, base64.b64encode(png).decode() if png else None)
        transaction.settings.set_value(LOGO_DIGEST_KEY, hashlib.sha256(png).hexdigest() if png else None)


def _add_background(image: Image.Image) -> Image.Image:
    """Return `image` on a white plate if it is dark and has transparency, and otherwise unchanged."""
    alpha = image.getchannel("A")
    if ImageStat.Stat(alpha).mean[0] in (0, 255):
        return image
    if ImageStat.Stat(image.convert("L"), alpha).mean[0] >= MIN_MEAN_LUMINANCE:
        return image
    padded = ImageOps.expand(image, image.height // 8)
    return Image.alpha_composite(Image.new("RGBA", padded.size, "white"), padded)
