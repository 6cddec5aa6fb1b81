"""Run playglass, or its tests, from a fresh clone with nothing but Python 3.11 or newer.

    python run.py train spaceprox    any playglass command
    python run.py test               the tests; further arguments go to pytest

The first call makes .venv from the pinned versions in requirements.txt, or from other versions
if those have no wheels for this Python and system.
"""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"requirements.txt": "studio", "requirements-dev.txt": "dev"}


def pip(*wanted):
    """Install wheels only: a build from source takes long, and mostly fails."""
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:"]
    return not subprocess.call([*command, *wanted], cwd=ROOT, stdout=sys.stderr)


def install(requirements):
    """Bring .venv up to date, unless it was made here from these very files."""
    inputs = [*sorted(ROOT.glob("requirements*.txt")), ROOT / "pyproject.toml"]
    digest = hashlib.sha256(bytes(ROOT) + b"".join(p.read_bytes() for p in inputs)).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {requirements} into {ENVIRONMENT}. This is done once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if not pip("-r", requirements, "-e", "."):
        print("The pinned versions cannot be installed. Trying others.", file=sys.stderr)
        if not pip("-e", f".[{EXTRAS[requirements]}]"):
            sys.exit(
                "The installation failed, as pip says above. If it found no matching distribution "
                "though the network works, that package has no ready-made wheel for Python "
                f"{platform.python_version()} on {platform.system()} {platform.machine()}, and "
                f"playglass builds nothing from source. Delete {ENVIRONMENT} and try Python 3.12."
            )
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
