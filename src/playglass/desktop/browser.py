"""Open a game's page in the user's Chromium, Chrome or Edge, as if it were a program of its own."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from playglass.desktop import page
from playglass.desktop.contract import Area
from playglass.desktop.launcher import Launcher
from playglass.desktop.process import guardian
from playglass.errors import GameError
from playglass.profile.files import resolved
from playglass.profile.launching import is_address
from playglass.profile.schema import Profile

_PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
_PROGRAMS += ["microsoft-edge", "microsoft-edge-stable", "msedge"]
_WINDOWS_FOLDERS = ("Chromium", "Google/Chrome", "Microsoft/Edge")

_BARE = """
    --app=data:text/html, --test-type --no-first-run --no-default-browser-check --noerrdialogs
    --disable-search-engine-choice-screen --disable-default-apps --disable-extensions
    --deny-permission-prompts --hide-scrollbars --password-store=basic --disable-breakpad
    --log-level=3
"""
_SAME_EVERYWHERE = """
    --force-device-scale-factor=1 --force-color-profile=srgb --disable-lcd-text --lang=en-US
    --autoplay-policy=no-user-gesture-required --disable-background-timer-throttling
    --disable-renderer-backgrounding --disable-backgrounding-occluded-windows
"""
_NO_TRAFFIC = """
    --disable-background-networking --disable-component-update --disable-sync --no-pings
    --disable-component-extensions-with-background-pages --disable-domain-reliability
    --disable-client-side-phishing-detection --disable-field-trial-config
    --component-updater=url-source=data:, --gaia-url=http://localhost:1
"""
"""The last keeps sign-in from calling through a proxy: a browser refuses to use port 1."""
_OWN_SERVERS = """
    accounts.google.com *.clients.google.com clients?.google.com *mtalk.google.com
    *.gvt1.com *.gvt2.com update.googleapis.com *-pa.googleapis.com safebrowsing.googleapis.com
    content-autofill.googleapis.com clientservices.googleapis.com edge.microsoft.com
    *.edge.skype.com *.data.microsoft.com *.smartscreen.microsoft.com
"""
"""No option stops every call home, so these names are not looked up."""
_FEATURES_OFF = """
    Translate MediaRouter OptimizationHints NetworkTimeServiceQuerying AutofillServerCommunication
    SpareRendererForSitePerProcess
"""


class BrowserLauncher(Launcher):
    """Each launch has a new browser profile, in the copy's home folder."""

    def __init__(self, profile: Profile, speed: float = 1) -> None:
        url, size = page_address(profile), profile.window_size
        browser = [*browser_command(profile), *_options(url), "--window-size={},{}".format(*size)]
        self._scratch = tempfile.mkdtemp(prefix="playglass-")
        guardian().watch(self._scratch)
        self._view_file = Path(self._scratch, "view")
        given = ["{home}", str(self._view_file), url, json.dumps(size)]
        command = [sys.executable, "-I", "-S", page.__file__, *given]
        super().__init__(profile, [*command, profile.window.element or "", *browser], speed)

    def start(self, seed: int, defaults: Mapping[str, str], fixed: Mapping[str, str]) -> None:
        self.kill()
        self._view_file.write_bytes(b"")
        super().start(seed, defaults, fixed)

    def shown_in(self, window: Area) -> Area | None:
        """The page lies under any title bar, and between any borders."""
        if len(written := self._view_file.read_bytes()) < page.VIEW.size:
            return None
        width, height, left, top, *size = map(round, page.VIEW.unpack(written))
        return Area(left + (window.width - width) // 2, top + window.height - height, *size)

    def close(self) -> None:
        super().close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        guardian().forget(self._scratch)


def page_address(profile: Profile) -> str:
    if is_address(url := str(profile.game.url)):
        return url
    folder = Path(profile.game.folder or ".")
    for name in (url, re.split("[?#]", url)[0]):
        if os.path.isfile(path := resolved(name, folder)):  # noqa: PTH113 - it takes any name
            return Path(path).as_uri() + url.removeprefix(name)
    raise GameError(
        f"{profile.name}: game.url: there is no file {path}. Give its path from the profile's "
        "folder, or a whole address that starts with https://."
    )


def browser_command(profile: Profile) -> list[str]:
    roots = filter(None, map(os.environ.get, ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")))
    folders = [str(Path(root, each, "Application")) for root in roots for each in _WINDOWS_FOLDERS]
    path = os.pathsep.join([*os.get_exec_path(), *folders])
    named, *arguments = profile.game.browser or [None]
    for name in [named, resolved(named, Path(profile.game.folder or "."))] if named else _PROGRAMS:
        if program := shutil.which(name, path=path):
            return [program, *map(str, arguments)]
    if named:
        raise GameError(
            f"{profile.name}: game.browser: {named} was not found. Give its whole path."
        )
    raise GameError(
        f"{profile.name} is a browser game, and no Chromium, Chrome or Edge was found. Install one "
        "(Debian: sudo apt install chromium), or set game.browser to its path."
    )


def _options(url: str) -> list[str]:
    options = (_BARE + _SAME_EVERYWHERE + _NO_TRAFFIC).split()
    options.append(f"--disable-features={','.join(_FEATURES_OFF.split())}")
    unknown = ["*"] if url.lower().startswith(page.BUILT_IN) else _OWN_SERVERS.split()
    options.append(f"--host-resolver-rules={','.join(f'MAP {name} ~NOTFOUND' for name in unknown)}")
    if url.lower().startswith("file:"):
        options.append("--allow-file-access-from-files")  # for modules, and a game's own data
    if sys.platform == "linux":
        options += ["--ozone-platform=x11", "--mute-audio", "--enable-unsafe-swiftshader"]
        options += ["--no-sandbox"] * (os.geteuid() == 0)  # as root, it starts no other way
    return options
