import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

lazy from eigenblock.app.runtime.process_settings import collect_garbage

CORE_TEST_DIRECTORY = Path(__file__).parent / "core"
# What platformdirs reads. On Windows it queries the shell and ignores APPDATA, so only its overrides take effect.
USER_DIRECTORY_VARIABLES = (
    "XDG_DATA_HOME",  # Linux and macOS
    "XDG_CONFIG_HOME",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA",
    "WIN_PD_OVERRIDE_APPDATA",
)

os.environ["QT_QPA_PLATFORM"] = "offscreen"

# No deadline, because the first call of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def collect_garbage_on_main_thread(request):
    """Disable automatic collection, as the app does: Qt can crash if another thread destroys its objects.

    Core tests must not import the app. If they follow an app test, they inherit the disabled collector, so they
    collect that test's objects here before enabling it.
    """
    if not request.path.is_relative_to(CORE_TEST_DIRECTORY):
        gc.disable()
        collect_garbage()
    elif not gc.isenabled():
        gc.collect()
        gc.enable()


@pytest.fixture(autouse=True)
def isolate_user_directories(tmp_path_factory, monkeypatch):
    """Redirect the default gallery and settings, in this process and its children, to the returned directory."""
    home_directory = tmp_path_factory.mktemp("home")
    for variable in USER_DIRECTORY_VARIABLES:
        monkeypatch.setenv(variable, str(home_directory / variable))
    for variable in list(os.environ):
        if variable.startswith("EIGENBLOCK_") and not variable.startswith("EIGENBLOCK_TEST_"):
            monkeypatch.delenv(variable)
    return home_directory
