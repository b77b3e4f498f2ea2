import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.common.urls import redact_credentials


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("rtsp://camera.example/live?channel=1", "rtsp://camera.example/live?channel=***"),
        ("rtsp://admin:hunter2@camera.example:554/live", "rtsp://***@camera.example:554/live"),
        ("rtsp://admin:h@n/t#r?2@camera.example/live", "rtsp://***@camera.example/live"),
        ("http://camera.example/v?user=ada&pwd=hunter2&size=2", "http://camera.example/v?user=***&pwd=***&size=***"),
        ("rtsp://camera.example/user=ada_password=hunter2", "rtsp://camera.example/user=***"),
        ("http://camera.example/v?Password=hun@ter2", "http://***@***"),
        ("http://camera.example/v?hunter2", "http://camera.example/v?***"),
        ("http://camera.example/v?pw=hun&ter2", "http://camera.example/v?pw=***&***"),
        ("rtsp:/admin:hunter2@camera.example/v", "rtsp:/***@camera.example/v"),
        ("rtsp//admin:hunter2@camera.example/v", "rtsp//***@camera.example/v"),
        (" rtsp://admin:hunter2@camera.example/v", "***@camera.example/v"),
        ("admin:hunter2@camera.example", "***@camera.example"),
        ("camera.example/v?pw=hunter2", "camera.example/v?pw=***"),
        ("host=db.example user=ada password='hun ter2'", "host=***"),
        (r"C:\photos\ada@home.jpg", r"C:\photos\ada@home.jpg"),
        ("run=3/ada.jpg", "run=3/ada.jpg"),
        ("photos/ada@home.jpg", "photos/ada@home.jpg"),
    ],
)
def test_redact_credentials(url, expected):
    assert redact_credentials(url) == expected


@given(st.text("XYZ@:/?#&= %\n", min_size=1))
def test_no_password_character_is_exposed(password):
    redacted = redact_credentials(f"rtsp://admin:{password}@camera.example/live")
    assert redacted in ("rtsp://***@camera.example/live", "rtsp://***@***")


def test_existing_file_is_not_redacted(tmp_path):
    path = tmp_path / "12:30@home.jpg"
    path.touch()
    assert redact_credentials(str(path)) == str(path)
