"""Run a Windows game on Linux. Copies that shared a Wine prefix would share their keys."""

import contextlib
import getpass
import itertools
import json
import logging
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
from platformdirs import user_cache_path

from playglass.desktop.guardian import remove
from playglass.desktop.process import Process
from playglass.errors import GameError

_MAKING_S = 300
_SETTINGS = (".reg", ".ini")
_QUIET = "mshtml=;winemenubuilder.exe,winedbg.exe=d"
"""No prompt for Gecko, no entries in the user's menus, and no crash dialog."""


def needs_wine(program: str) -> bool:
    return sys.platform == "linux" and program.lower().endswith(".exe")


class WinePrefix:
    """The first free one of those that are kept in the user's cache; it is made if need be."""

    def __init__(self) -> None:
        if not shutil.which("wine"):
            raise GameError(
                "A Windows game needs Wine, which was not found. Install it. On Debian and Ubuntu: "
                "sudo dpkg --add-architecture i386 && sudo apt update && sudo apt install wine "
                "wine64 wine32:i386"
            )
        root = user_cache_path("playglass") / "wine"
        root.mkdir(parents=True, exist_ok=True)
        for number in itertools.count():
            self._claim = filelock.FileLock(root / f"{number}.lock", thread_local=False)
            try:
                self._claim.acquire(timeout=0)
                break
            except filelock.Timeout:
                continue
        self._path, self._originals = root / str(number), root / f"{number}.originals"
        self.environment = {
            "WINEPREFIX": str(self._path),
            "WINEDEBUG": "fixme-all",
            "WINEDLLOVERRIDES": _QUIET,
        }
        # Debian's wine says here if it lacks its 32-bit half, which a prefix is made with too.
        said = subprocess.run(["wine", "--version"], capture_output=True, text=True, check=False)
        self._version = said.stdout + said.stderr
        try:
            self.begin()
        except BaseException:
            self.close()
            raise

    def begin(self) -> Path:
        """Put the prefix back as it was made, and return the Windows user's folder. No program
        may be running in it."""
        if not self._restore():
            self._make()
        return self._path / "drive_c" / "users" / getpass.getuser()

    def command(self, words: list[str], cwd: str) -> list[str]:
        if not (program := Path(cwd, words[0]).absolute()).is_file():
            raise FileNotFoundError(f"there is no file {program}")
        return ["wine", str(program), *words[1:]]

    def close(self) -> None:
        self._claim.release()

    def _contents(self) -> dict[str, list[int]]:
        """Return each file's size and time, and nothing for a folder or a link."""
        found: dict[str, list[int]] = {}
        waiting = [str(self._path)]
        for folder in waiting:
            for entry in os.scandir(folder):
                facts = entry.stat() if entry.is_file(follow_symlinks=False) else None
                found[entry.path] = [facts.st_size, facts.st_mtime_ns] if facts else []
                waiting += [entry.path] * entry.is_dir(follow_symlinks=False)
        found.pop(str(self._path / "wineserver"), None)  # where Debian's Wine keeps its socket
        return found

    def _restore(self) -> bool:
        """Return False if it cannot be done, as when a game has replaced a part of Windows."""
        try:
            version, made = json.loads((self._originals / "contents.json").read_bytes())
            now = self._contents()
            for path in now.keys() - made.keys():
                remove(path)
            for path in (each for each in made if made[each] != now.get(each)):
                if made[path]:
                    shutil.copy2(self._original(path), path)
                elif Path(path).parent.name != "dosdevices":  # Wine lists the drives at each start
                    Path(path).mkdir()
        except (OSError, ValueError):
            return False
        return bool(version == self._version)

    def _original(self, path: str) -> Path:
        return self._originals / Path(path).relative_to(self._path)

    def _make(self) -> None:
        logging.getLogger("playglass").warning("Making a Wine prefix in %s, once.", self._path)
        remove(str(self._originals))
        remove(str(self._path))
        (home := self._path / "home").mkdir(parents=True)  # or Documents would link to the user's
        env = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "XDG_" not in k}
        # A .NET game needs mscoree, but here it would offer to download Mono.
        env |= self.environment | {"HOME": str(home), "WINEDLLOVERRIDES": f"mscoree,{_QUIET}"}
        with contextlib.closing(Process(["wine", "wineboot", "--init"], env)) as boot:
            give_up_s = time.monotonic() + _MAKING_S
            while (code := boot.exit_code()) is None and time.monotonic() < give_up_s:
                time.sleep(0.2)
            if code != 0:
                raise GameError(f"Wine could not make its prefix. It said:\n{boot.error_output()}")
        contents = self._contents()
        for path in (each for each in contents if each.endswith(_SETTINGS)):
            self._original(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, self._original(path))
        (self._originals / "contents.json").write_text(json.dumps([self._version, contents]))
