"""The profile while it is being worked out, with what was found and how sure that is."""

import contextlib
import json
import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from playglass.compiled import Array
from playglass.desktop.contract import UNKNOWN_SIZE
from playglass.discovery.looks import Landmark
from playglass.discovery.scouts import Steps
from playglass.discovery.text import Box
from playglass.errors import PlayglassError
from playglass.profile.loader import load_profile
from playglass.profile.schema import Profile
from playglass.runs.files import write_atomically, writing
from playglass.vision.frames import as_png

Table = dict[str, Any]

_ORDER = ("game", "window", "screens", "controls", "actions", "colours", "objects", "readings")
_ORDER_OF_ALL = (*_ORDER, "reward", "endings")
_NOTED_AT = {"start": "window", "keys": "actions", "step": "controls", "endings": "endings"}
_NOTED_AT |= {"score": "readings", "lives": "readings", "reward": "reward"}
_GO_TOGETHER = {"controls": "actions"}
_STAND_INS = {
    "size": ("game.size", list(UNKNOWN_SIZE)),
    "actions": ("actions.none.idle", []),
    "reward": ("endings", {"exit": {}, "still": {"for_s": 3}}),
}


class Finding(NamedTuple):
    name: str
    value: Any
    sure: bool
    detail: str
    box: Box | None = None
    """Where it is in the picture."""


class Draft:
    """`given` is what the user's own profile says, which `extends` names and nothing overrides."""

    def __init__(self, path: Path, tables: Table, given: Table | None = None) -> None:
        self.path, self.folder = path, path.with_name(f"{path.stem}-files")
        self.tables, self.given = tables, given or {}
        self._made_parent = not path.parent.exists()
        self.findings: dict[str, Finding] = {}

    def note(self, name: str, value: Any, sure: bool, detail: str, box: Box | None = None) -> None:
        self.findings.pop(name, None)  # the latest comes last
        self.findings[name] = Finding(name, value, bool(sure), detail, box)

    def section(self, name: str) -> Table:
        return self.tables.setdefault(name, {})

    def keep_picture(self, name: str, picture: Array) -> Path:
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path := self.folder / f"{name}.png", as_png(picture))
        return path

    def add_screen(self, name: str, landmark: Landmark, leave: Steps = ()) -> None:
        """A screen other than play is also the end of any life that meets it."""
        image = self.keep_picture(name, landmark.picture).relative_to(self.path.parent).as_posix()
        test = {"image": image, "region": list(landmark.box), "outlines": True}
        screen = {"picture": [test | {"share": [landmark.share, 1]}]}
        self.section("screens")[name] = screen | ({"leave": list(leave)} if leave else {})
        self.section("endings")[name] = {"kind": "screen", "screen": name}

    def drop_screen(self, name: str) -> None:
        del self.tables["screens"][name], self.tables["endings"][name]
        (self.folder / f"{name}.png").unlink(missing_ok=True)

    def save(self) -> None:
        with writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, self._text().encode())

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        for folder in (self.folder, *[self.path.parent] * self._made_parent):
            with contextlib.suppress(OSError):  # unless it is empty
                folder.rmdir()

    @contextlib.contextmanager
    def discarded_on_error(self) -> Iterator[None]:
        """An error that comes before any finding leaves no file behind."""
        try:
            yield
        except PlayglassError:
            if not self.findings:
                self.discard()
            raise

    def profile(self, overrides: Table | None = None) -> Profile:
        """Save it, and load it as a training would, with stand-ins for what is not known yet."""
        self.save()
        known = {
            key for each in (self.tables, self.given) for key in (*each, *each.get("game", ()))
        }
        stand_ins = {key: value for need, (key, value) in _STAND_INS.items() if need not in known}
        return load_profile(self.path, stand_ins | (overrides or {}))

    def unsized_profile(self) -> Profile:
        """While the picture's size is not known, clicks are in the window's own pixels."""
        profile = self.profile()
        unsized = profile.game.size == UNKNOWN_SIZE
        return load_profile(profile, {"game.pointer": "unscaled"}) if unsized else profile

    def _text(self) -> str:
        unsure = [each.name for each in self.findings.values() if not each.sure]
        head = "Written by `playglass discover`. Correct whatever is wrong."
        parts = [_comment(head + (f" It is unsure of: {', '.join(unsure)}." if unsure else ""))]
        parts += [_entry(*each) for each in self.tables.items() if each[0] not in _ORDER_OF_ALL]
        for name in _ORDER_OF_ALL:
            notes = [f for f in self.findings.values() if _NOTED_AT.get(f.name) == name]
            body = "".join(_section(name, self._left_out(name)))
            said = "".join(_comment(f"{'Unsure. ' * (not f.sure)}{f.detail}") for f in notes)
            parts += ["\n", said, body.lstrip("\n")] * bool(said or body)
        return "".join(parts)

    def _left_out(self, name: str) -> Table:
        ours, theirs = self.tables.get(name, {}), self.given.get(name, {})
        if name in ("actions", "controls", "reward") and self.given.get(
            _GO_TOGETHER.get(name, name)
        ):
            return {}
        return {key: value for key, value in ours.items() if key not in theirs}


def path_from(folder: Path, path: Path) -> str:
    """Write a path as a profile in that folder should."""
    near = path.resolve().is_relative_to(folder.resolve())
    return Path(
        os.path.relpath(path.resolve(), folder.resolve()) if near else path.resolve()
    ).as_posix()


def _section(name: str, table: Table) -> list[str]:
    if name in ("screens", "actions", "readings"):
        return [line for key in table for line in _section(f"{name}.{_key(key)}", table[key])]
    return [f"\n[{name}]\n", *(_entry(*each) for each in table.items())] if table else []


def _entry(key: str, value: Any) -> str:
    return f"{_key(key)} = {_value(value)}\n"


def _key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _value(value: Any) -> str:
    if isinstance(value, dict):
        inner = ", ".join(_entry(*each).strip() for each in value.items())
        return f"{{ {inner} }}" if inner else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return tomlkit.item(value).as_string() if isinstance(value, str) else json.dumps(value)


def _comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(re.sub(r"[\0-\x1f\x7f]", " ", text), 98))
