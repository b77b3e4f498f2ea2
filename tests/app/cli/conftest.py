import pytest
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.enrollment.batch import Enroller
from eigenblock.core.gallery.store import Gallery


@pytest.fixture(scope="session")
def gallery_path(tmp_path_factory):
    """A gallery of two people, one of whose names is valid Rich and HTML markup."""
    path = tmp_path_factory.mktemp("enrolled") / "gallery.db"
    subject_by_name = {"Ada": "s05", "[red]<b>:smile:": "s10"}
    files = {
        name: sorted((IMAGE_DIRECTORY / "orl" / subject).iterdir())[:3] for name, subject in subject_by_name.items()
    }
    with Gallery(path) as gallery:
        assert all(result.person for result in Enroller(gallery).enroll(files))
    return path
