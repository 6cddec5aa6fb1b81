"""Make a game's clock run fast, with libfaketime."""

from pathlib import Path

from playglass.errors import GameError

_FOLDERS = (
    "usr/lib/*/faketime",
    "usr/lib*/faketime",
    "usr/lib*/libfaketime",
    "usr/local/lib/faketime",
)


def library() -> Path | None:
    found = (path for each in _FOLDERS for path in Path("/").glob(f"{each}/libfaketimeMT.so.1"))
    return max(found, key=lambda path: "64" in str(path), default=None)


def environment(speed: float) -> dict[str, str]:
    if (path := library()) is None:
        raise GameError(
            "--speed needs libfaketime, which was not found. Install it (Debian and Ubuntu: "
            "sudo apt install faketime), or leave --speed out."
        )
    return {
        "LD_PRELOAD": str(path),
        "FAKETIME": f"+0 x{speed:g}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "0",
        "FAKETIME_NO_CACHE": "0",
        "NO_FAKE_STAT": "1",
    }


def leftovers(pid: int) -> list[str]:
    """Return the files that the library leaves behind when its process is killed."""
    return [f"/dev/shm/faketime_shm_{pid}", f"/dev/shm/sem.faketime_sem_{pid}"]
