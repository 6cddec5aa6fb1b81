"""Run playglass, or its tests, from a fresh clone with nothing but Python 3.11 or newer.

    python run.py train spaceprox    any playglass command
    python run.py test               the tests; further arguments go to pytest

The first call makes .venv from the pinned versions in requirements.txt.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements):
    """Bring .venv up to date, unless it was made here from these very files."""
    inputs = [*sorted(ROOT.glob("requirements*.txt")), ROOT / "pyproject.toml"]
    digest = hashlib.sha256(bytes(ROOT) + b"".join(p.read_bytes() for p in inputs)).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {requirements} into {ENVIRONMENT}. This is done once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-r", requirements, "-e", "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed, as pip says above. Mend that and run this again.")
    stamp.write_text(digest)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is run before anything checks
        sys.exit(f"playglass needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install("requirements-dev.txt" if testing else "requirements.txt")
    command = [
        PYTHON,
        "-m",
        *(["pytest", *arguments[1:]] if testing else ["playglass", *arguments]),
    ]
    if testing:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the child gets Ctrl-C too, and saves its run
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main(sys.argv[1:])
