"""Storage of the logo."""

import io

import pytest
from PIL import Image
from support.kiosk import get_validation_message

from eigenblock.core.kiosk.logo import import_logo, load_logo
from eigenblock.core.kiosk.row_validation import validate_kiosk_row


@pytest.mark.parametrize(("color", "expected_alpha"), [("black", 255), ("white", 0)])
def test_only_dark_transparent_logo_gets_background(sqlite_services, tmp_path, color, expected_alpha):
    path, image = tmp_path / "logo.png", Image.new("RGBA", (80, 40))
    image.paste(color, (20, 10, 60, 30))
    image.save(path)
    import_logo(sqlite_services, path)
    stored_logo = load_logo(sqlite_services)
    assert Image.open(io.BytesIO(stored_logo)).getpixel((0, 0))[3] == expected_alpha
    path.write_bytes(path.read_bytes()[:60])
    assert "logo.png" in get_validation_message(import_logo, sqlite_services, path)
    assert load_logo(sqlite_services) == stored_logo


def test_archived_logo_must_be_base64():
    validate_kiosk_row("station_settings", {"key": "logo", "value": '"AAAA"'})
    with pytest.raises(ValueError, match="logo"):
        validate_kiosk_row("station_settings", {"key": "logo", "value": '"AAAAA"'})
