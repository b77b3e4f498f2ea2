"""Run mypy on a copy of the source laid out as it installs, since mypy cannot follow the package mapping."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "build" / "typecheck"


def main() -> int:
    shutil.rmtree(COPY, ignore_errors=True)
    sources_only = shutil.ignore_patterns("__pycache__")
    for package in ("app", "core", "resources"):
        shutil.copytree(ROOT / package, COPY / "eigenblock" / package, ignore=sources_only)
    shutil.copytree(ROOT / "scripts", COPY, ignore=sources_only, dirs_exist_ok=True)
    options = ["--config-file", str(ROOT / "pyproject.toml"), "--cache-dir", str(ROOT / ".mypy_cache")]
    return subprocess.run([sys.executable, "-m", "mypy", *options, "."], cwd=COPY, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
