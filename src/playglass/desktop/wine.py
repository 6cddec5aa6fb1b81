"""Run a Windows game on Linux. Copies that shared a Wine prefix would share their keys."""

import getpass
import itertools
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
from platformdirs import user_cache_path

from playglass.desktop.process import guardian
from playglass.errors import GameError

_MAKING_S = 300


def needs_wine(program: str) -> bool:
    return sys.platform == "linux" and program.lower().endswith(".exe")


class WinePrefix:
    """The first free one of those that are kept in the user's cache; it is made if need be."""

    HELPERS = ("explorer.exe",)

    def __init__(self) -> None:
        if not (shutil.which("wine") and shutil.which("wineserver")):
            raise GameError(
                "A Windows game needs Wine, which was not found. Install it (Debian and Ubuntu: "
                "sudo apt install wine wine64)."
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
        self._path = root / str(number)
        self.environment = {
            "WINEPREFIX": str(self._path),
            "WINEDEBUG": "fixme-all",
            # No prompts for Mono or Gecko, no entries in the user's menus, and no crash dialog.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d",
        }
        self._stopper = ("env", f"WINEPREFIX={self._path}", "wineserver", "-k")
        self._running = False
        try:
            self._make()
        except BaseException:
            self.close()
            raise

    def begin(self) -> Path:
        """Note that Wine is about to run, and return the Windows user's folder."""
        if not self._running:
            self._running = True
            guardian().watch(self._stopper)  # Wine's own processes leave the game's group
        return self._path / "drive_c" / "users" / getpass.getuser()

    def command(self, words: list[str], cwd: str) -> list[str]:
        if not (program := Path(cwd, words[0]).absolute()).is_file():
            raise FileNotFoundError(f"there is no file {program}")
        return ["wine", str(program), *words[1:]]

    def stop(self) -> None:
        if self._running:
            self._server("-k")
            self._server("-w")
            self._running = False
            guardian().forget(self._stopper)

    def close(self) -> None:
        self.stop()
        self._claim.release()

    def _server(self, option: str) -> None:
        subprocess.run(["wineserver", option], env=os.environ | self.environment, check=False)

    def _make(self) -> None:
        if (done := self._path / "made-by-playglass").exists():
            return
        logging.getLogger("playglass").warning("Making a Wine prefix in %s, once.", self._path)
        shutil.rmtree(self._path, ignore_errors=True)
        (home := self._path / "home").mkdir(parents=True)  # or Documents would link to the user's
        env = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "XDG_" not in k}
        self.begin()
        with (self._path / "wineboot.log").open("w") as log:
            made = subprocess.run(
                ["wine", "wineboot", "--init"],
                env=env | self.environment | {"HOME": str(home)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=_MAKING_S,
                check=False,
            )
        self.stop()
        if made.returncode:
            raise GameError(f"Wine could not make its prefix. See {log.name} for the cause.")
        done.touch()
