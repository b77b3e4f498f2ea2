import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("statement", "excluded_module"),
    [
        ("import eigenblock.core.results", "numba"),
        ("from eigenblock.core.methods import MethodName", "numpy"),
        ("import eigenblock.core.matching.strictness", "numpy"),
        ("from eigenblock.core.methods.paper import PaperMethod", "eigenblock.core.sources"),
    ],
)
def test_import_does_not_load_module(statement, excluded_module):
    program = f"import sys; {statement}; print({excluded_module!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
