import os
from pathlib import Path

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from eigenblock.core.gallery.backends import get_default_path


@pytest.mark.skipif(os.name == "nt", reason="requires POSIX paths")
@pytest.mark.parametrize("platform", [Unix, MacOS])
def test_user_directories_are_redirected_on_posix(platform, isolate_user_directories):
    directories = platform("eigenblock", appauthor=False)
    for path in (directories.user_data_dir, directories.user_config_dir, get_default_path()):
        assert Path(path).is_relative_to(isolate_user_directories)


def test_user_directories_are_redirected_on_windows(isolate_user_directories, monkeypatch):
    drive = "" if os.name == "nt" else "C:"  # platformdirs ignores an override without a drive
    for variable in [name for name in os.environ if name.startswith("WIN_PD_OVERRIDE_")]:
        monkeypatch.setenv(variable, drive + os.environ[variable])
    directories = Windows("eigenblock", appauthor=False)
    for path in (directories.user_data_dir, directories.user_config_dir):
        assert Path(path.removeprefix(drive)).is_relative_to(isolate_user_directories)
