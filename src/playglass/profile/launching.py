"""The sections of a profile that say how a game is started and which window is its own."""

import os
import re
import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    model_validator,
)

from playglass.emulators import names_emulator
from playglass.profile.fields import Key, KeyProblem, Pattern, Region, Section, Share, Span
from playglass.profile.menus import Script
from playglass.profile.pictures import MAX_SIDE

Side = Annotated[int, Field(ge=16, le=MAX_SIDE)]


def _words(command: Any) -> Any:
    if not isinstance(command, str):
        return command
    # A backslash in a path is no escape. On Linux, one before a space or a quote still is.
    in_path = r"\\" if os.name == "nt" else r"(\\\\)|\\(?=[\w.{])"
    hidden = re.sub(in_path, lambda found: found[0] if found.lastindex else "\0", command)
    return [word.replace("\0", "\\") for word in shlex.split(hidden)]


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]


def is_address(url: str) -> bool:
    return re.match(r"(?i)(https?|file|chrome|edge)://", url) is not None


def _names_page(command: Any) -> bool:
    """Whether a command is nothing but a web page."""
    words = [command] if isinstance(command, str) else command
    if not (isinstance(words, list | tuple) and len(words) == 1 and isinstance(words[0], str)):
        return False
    page = is_address(words[0]) or re.search(r"(?i)\.html?$", words[0])
    return bool(page) and (words is command or len(_words(command)) == 1)


def _environment(name: str) -> str:
    if not names_emulator(name):
        raise ValueError(f"{name!r} is neither atari:ROM nor gym:ID.")
    return name


class GameSettings(Section, frozen=True):
    """Which game it is."""

    size: tuple[Side, Side]
    """`[width, height]` of the picture that the profile describes."""
    command: Annotated[Words, Field(min_length=1)] | None = None
    """A list of words, or one string split as a shell would. It never passes through a shell.
    `{python}` is this Python, `{seed}` the life's seed and `{home}` the copy's home folder. On
    Linux, an `.exe` is run through Wine. Setting it makes `window` the default source."""
    url: Annotated[str, Field(min_length=1)] | None = None
    """Or else, a [browser game](profiles.md#browser-games): an HTML file, an `https://` address or
    `chrome://dino`. It may hold `{seed}`. A `command` that is only such a page means the same."""
    browser: Annotated[Words, Field(min_length=1)] | None = None
    """The command that starts the browser. The default is your Chromium, Chrome or Edge."""
    folder: str | None = None
    """The game's working folder. The default is where `command` or `url` was written."""
    env: dict[str, str] = Field(default_factory=dict)
    """Extra environment variables."""
    home: str | None = None
    """A folder of saves and settings, copied into each copy's scratch home at every launch."""
    simulator: str | None = None
    """A bundled game, for `sim` and `pixels`, and for `window` if there is no `command`."""
    environment: Annotated[str, AfterValidator(_environment)] | None = None
    """`atari:ROM` or `gym:ID`: an [emulated game](emulated.md), played on `pixels`. Extending
    that name sets this, with its size, actions and step."""
    sticky_actions: Share = 0
    """The chance that such a game repeats the last action in place of the new, in each frame."""
    pointer: Literal["scaled", "unscaled"] = "scaled"
    """`unscaled` for a game that stretches its picture but reads the cursor as if it did not."""
    episode_s: PositiveFloat = 120
    """Game time after which a life is truncated."""

    @model_validator(mode="before")
    @classmethod
    def _page_from_command(cls, table: Any) -> Any:
        if isinstance(table, dict) and not table.get("url") and _names_page(table.get("command")):
            return table | {"command": None, "url": _words(table["command"])[0]}
        return table

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.environment and (self.command or self.url or self.simulator):
            raise KeyProblem(
                ("environment",), "it is a game of its own. Drop `command`, `url` and `simulator`."
            )
        if self.url and self.command:
            raise KeyProblem(("url",), "give it or `command`. To name a browser, set `browser`.")
        if self.browser and not self.url:
            raise KeyProblem(("browser",), "say which page it should open: set game.url.")
        if self.sticky_actions and not self.environment:
            raise KeyProblem(("sticky_actions",), "only an `environment` has them. Leave this out.")
        return self

    @property
    def takes_seed(self) -> bool:
        if words := self.command or (self.url and [self.url]):
            return any("{seed}" in word for word in words)
        return self.simulator is not None or self.environment is not None


class Window(Section, frozen=True):
    """Which window is the game's, and how long to wait for it. Otherwise the largest is taken."""

    title: Pattern | None = None
    """A regular expression that the window's title must match."""
    class_name: Pattern | None = None
    """Likewise for its window class."""
    process: Pattern | None = None
    """Likewise for the file name of its program."""
    region: Region | None = None
    """The part of the window or page that is the picture, in its own pixels. Nothing outside it is
    seen or clicked."""
    element: Annotated[str, Field(min_length=1)] | None = None
    """Or else, a CSS selector such as `"canvas"`: the first such element's box is the picture."""
    page_size: tuple[Side, Side] | None = None
    """`[width, height]` of a browser's page. The default is `game.size`; with a `region` or an
    `element`, it is at least 1024×720."""
    attach: bool = False
    """Play a game that is already open on your own desktop, and launch nothing."""
    stop_key: Key = "f8"
    """On your own desktop, this key stops everything."""
    start: Script = ()
    """Steps that are played after each launch, as soon as there is a picture, whatever it shows."""
    last_menu: str | None = None
    """A screen. After a launch no life begins until it has shown, so that a logo or a loading
    picture is not taken for play."""
    restart: Script = ()
    """Steps that give up a life and start the next. Without them the game is launched again."""
    display_size: tuple[Side, Side] | None = None
    """The private display's size. The default is 1280×1024, or `game.size` if that is larger."""
    display_options: Words = ()
    """More arguments for Xvfb."""
    launch_s: PositiveFloat = 20
    """The longest wait from launch to play."""
    menu_s: PositiveFloat = 5
    """The longest wait on one screen, or on a blank picture, before the game is launched again."""
    settle_s: NonNegativeFloat = 0
    """How long the game must look playable before a life starts."""
    frozen_s: NonNegativeFloat = 3
    """The game has hung if its picture stays the same for this long, and it ignores the window
    system or every key. The check is off at 0, with `controls.turn`, and with a `still` ending."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.attach and not (self.title or self.class_name or self.process):
            raise KeyProblem(
                ("attach",),
                "say which window is the game's: set window.title, window.class_name or "
                "window.process.",
            )
        if self.region and self.element:
            raise KeyProblem(("element",), "give it or `region`, not both.")
        return self


class Lockstep(Section, frozen=True):
    """What `sim` and `pixels` borrow from real time."""

    latency_s: Span = (0, 0)
    """The span from which each step's input lag is drawn."""
    jitter_s: NonNegativeFloat = 0
    """Each look comes late by up to this, so steps vary in length. It is cut to half a step."""
