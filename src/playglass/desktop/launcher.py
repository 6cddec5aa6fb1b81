"""Start one copy of a game, again and again, each time with a fresh home folder."""

import os
import shutil
import site
import stat
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from playglass.desktop import faketime, saves
from playglass.desktop.contract import Area
from playglass.desktop.process import Process, guardian
from playglass.desktop.wine import WinePrefix, needs_wine
from playglass.errors import GameError
from playglass.profile.files import local_word
from playglass.profile.schema import Profile

_X11_ENV = {  # Left to choose, toolkits would open on a Wayland desktop.
    **dict.fromkeys(
        ("SDL_VIDEODRIVER", "SDL_VIDEO_DRIVER", "GDK_BACKEND", "XDG_SESSION_TYPE"), "x11"
    ),
    "QT_QPA_PLATFORM": "xcb",
}
_HOMES = {"HOME": "", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share"}
_HOMES |= {"XDG_STATE_HOME": ".local/state"}
if sys.platform == "win32":
    _HOMES = {"HOME": "", "USERPROFILE": "", "APPDATA": "AppData/Roaming"}
    _HOMES |= {"LOCALAPPDATA": "AppData/Local"}
_KNOWN_FOLDERS = ("AppData/LocalLow", "Documents", "Saved Games", "Desktop", "Pictures")
"""Windows looks for these under USERPROFILE, and does not make them."""


class Launcher:
    def __init__(self, profile: Profile, command: Sequence[str], speed: float = 1) -> None:
        self._name, self._settings, self._command = profile.name, profile.game, command
        self._clock_env = faketime.environment(speed) if speed != 1 else {}
        if self._settings.home is not None and not Path(self._settings.home).is_dir():
            raise GameError(f"{profile.name}: game.home: there is no folder {self._settings.home}.")
        cwd = Path(self._settings.folder or ".")
        own = [local_word(word, cwd) for word in self._settings.command or ()]
        self._exposed = saves.game_folders(own, cwd) if own else ()
        self._wine = WinePrefix() if needs_wine(command[0]) else None
        self._game: Process | None = None
        self._folders: list[Path] = []
        self._killed: list[Process] = []

    def start(self, seed: int, defaults: Mapping[str, str], fixed: Mapping[str, str]) -> None:
        """The profile's `env` overrides `defaults`, and `fixed` overrides that."""
        self.kill()
        self._clear(keep=0 if self._wine else 1)  # a prefix can be restored only once it is idle
        self._folders.append(folder := Path(tempfile.mkdtemp(prefix="playglass-")))
        guardian().watch(str(folder))
        try:
            home = self._new_home(folder)

            def filled(text: str, cwd: str = ".") -> str:
                text = text.replace("{seed}", str(seed % 2**31)).replace("{python}", sys.executable)
                if text.startswith("{home}\\") and not self._wine:
                    text = text.replace("\\", os.sep)
                return local_word(text.replace("{home}", str(home)), Path(cwd))

            cwd = filled(self._settings.folder or ".")
            env = self._environment(folder / "home") | dict(defaults)
            env |= {name: filled(text, cwd) for name, text in self._settings.env.items()}
            command = [filled(word, cwd) for word in self._command]
            if self._wine:
                command = self._wine.command(command, cwd)
            else:
                command[0] = _program(command[0], cwd, env["PATH"], folder)
            command = saves.guarded(command, self._exposed, folder)
            self._game = Process(command, env | dict(fixed), cwd=cwd)
        except (OSError, ValueError) as error:
            raise GameError(
                f"The game of {self._name} cannot be started: {error}. Check that it is installed, "
                f"and game.command, which runs in {self._settings.folder or Path.cwd()}."
            ) from None
        if self._clock_env:
            self._game.leaves(faketime.leftovers(self._game.pid))

    def exit_code(self) -> int | None:
        return self._game.exit_code() if self._game else None

    def error_output(self) -> str:
        return self._game.error_output() if self._game else ""

    def owns(self, pid: int) -> bool:
        return self._game is not None and self._game.includes(pid)

    def members(self) -> list[int]:
        return self._game.members() if self._game else []

    def shown_in(self, window: Area) -> Area | None:
        """Return which part of its window shows the game, or None if none does yet."""
        return window

    def pause(self, paused: bool) -> None:
        if self._game is not None:
            self._game.pause(paused)

    def kill(self) -> None:
        """Waiting for the game to go would cost the other copies part of their step."""
        if self._game is not None:
            self._game.kill()
            self._killed.append(self._game)
            self._game = None

    def stop(self) -> None:
        """End everything that is tied to the display."""
        self.kill()
        self._clear(keep=0)

    def close(self) -> None:
        self.stop()
        if self._wine:
            self._wine.close()

    def _clear(self, keep: int) -> None:
        while len(self._killed) > keep:
            self._killed.pop(0).close()
        while len(self._folders) > keep:
            shutil.rmtree(folder := self._folders.pop(0), ignore_errors=True)
            guardian().forget(str(folder))

    def _new_home(self, folder: Path) -> Path:
        for place in [*_HOMES.values(), *_KNOWN_FOLDERS * (sys.platform == "win32")]:
            (folder / "home" / place).mkdir(parents=True, exist_ok=True)
        home = self._wine.begin() if self._wine else folder / "home"
        if self._settings.home is not None:
            shutil.copytree(self._settings.home, home, dirs_exist_ok=True)
        return home

    def _environment(self, home: Path) -> dict[str, str]:
        env = {**os.environ, **self._clock_env, "OPENBLAS_NUM_THREADS": "1"}
        env["PYTHONUSERBASE"] = site.getuserbase()  # a Python game keeps the user's packages
        env.setdefault("PATH", os.defpath)
        env["PLAYGLASS_CACHE"] = str(user_cache_path("playglass"))  # a bundled game compiles once
        if sys.platform == "linux":
            env["APPIMAGE_EXTRACT_AND_RUN"] = "1"  # it cannot mount itself inside a scratch view
            env = {name: value for name, value in env.items() if name not in _X11_ENV}
            env |= {} if self._wine else _X11_ENV  # a Windows toolkit has no X11 driver
            env |= {"PATH": f"{env['PATH']}:/usr/games"}
            env["XDG_CACHE_HOME"] = str(user_cache_path())  # fonts and shaders are slow to make
            env.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
        env |= {name: str(home / place) for name, place in _HOMES.items()}
        return env | (self._wine.environment if self._wine else {})


def _program(name: str, cwd: str, path: str, scratch: Path) -> str:
    """Find a program. One that is setgid is run from a plain copy.

    Such a game would write the agent's scores into the machine's table, and ignore clock control.
    """
    beside = Path(cwd, name).absolute()
    found = shutil.which(name, path=path) if Path(name).name == name else None
    found = found or shutil.which(str(beside)) or shutil.which(f"{beside}.exe")
    if found is None:
        raise OSError(f"{beside} may not be run" if beside.exists() else f"{name} was not found")
    if Path(found).stat().st_mode & (stat.S_ISGID | stat.S_ISUID):
        copy = Path(shutil.copyfile(found, scratch / Path(found).name))
        copy.chmod(0o700)
        return str(copy)
    return found
