"""The profile that is being edited. The file is the truth: each change is saved at once."""

import codecs
import contextlib
import re
import tomllib
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from playglass.checkup.loading import load_profile
from playglass.errors import PlayglassError, ProfileError
from playglass.profile.loader import MAX_BYTES
from playglass.profile.schema import Profile
from playglass.runs.files import draft_of, write_atomically, writing
from playglass.runs.folder import slug

_UNDO_STEPS, _SEARCHED_LINES = 100, 1000


class Problem(NamedTuple):
    message: str
    line: int | None


class Edit:
    """One change to a draft, which keeps its comments and order."""

    def __init__(self, text: str, path: Path) -> None:
        self.document, self._path, self._before = tomlkit.parse(text), path, text
        self.written: list[Path] = []

    def set(self, key: str, value: Any) -> None:
        *tables, last = key.split(".")
        node: Any = self.document
        for depth, name in enumerate(tables, 1):
            if not isinstance(node.get(name), MutableMapping):
                inline = isinstance(node, tomlkit.items.InlineTable)
                node[name] = (
                    tomlkit.inline_table() if inline else tomlkit.table(depth < len(tables))
                )
            node = node[name]
        node[last] = _inline(value)

    def remove(self, key: str) -> bool:
        """Return whether this file had the key."""
        *tables, last = key.split(".")
        node: Any = self.document
        for name in tables:
            node = node.get(name, {})
        return node.pop(last, None) is not None

    def add_picture(self, folder: str, name: str, png: bytes) -> str:
        """Save a picture beside the profile, under a name not yet taken, and return its path."""
        home = self._path.parent
        place = (home / folder).resolve()
        if not place.is_relative_to(home):
            raise PlayglassError(
                f"{place} is not beside the profile, so the studio will not write there."
            )
        names = (f"{name}{f' {number}' * (number > 1)}.png" for number in range(1, 10_000))
        path = next(place / each for each in names if not (place / each).exists())
        with writing(place):
            place.mkdir(parents=True, exist_ok=True)
        write_atomically(path, png)
        self.written.append(path)
        return path.relative_to(home).as_posix()

    def text(self) -> str:
        """A table that is added between two others needs a blank line after it."""
        text = tomlkit.dumps(self.document)
        for line, header in re.findall(r"(?m)^(.+\n)(?=(\[[\w.]+\]\n))", text):
            if line not in self._before:
                text = text.replace(line + header, f"{line}\n{header}")
        return text

    @property
    def pictures(self) -> str:
        return f"{slug(self._path.stem)}-pictures"


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.text, self.version = "", 0
        self.profile: Profile | None = None
        """The latest that was valid."""
        self.problem: Problem | None = None
        self._data = b""
        self._history: list[tuple[str, list[Path]]] = []
        self.refresh()

    def refresh(self, always: bool = False) -> None:
        """Take up whatever the user's own editor has saved."""
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError:
            return  # there is none yet, or an editor is replacing it
        if data != self._data or always:
            self._data, self.version, self.problem = data, self.version + 1, None
            self.text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
            try:
                self.profile = load_profile(self.path)
            except PlayglassError as error:
                message = str(error).replace(f"{self.path}: ", "").replace(str(self.path), "This")
                self.problem = Problem(message, _line_of(message, self.text))

    def write(self, text: str, version: int) -> None:
        """Save what was typed into the page, whether or not it is valid."""
        self.refresh()
        if version != self.version:
            raise PlayglassError(
                "The file has changed since you began typing. Copy your text, and press Revert."
            )
        self._history.append((self.text, []))
        self._save(text)

    @contextlib.contextmanager
    def edit(self) -> Iterator[Edit]:
        """Make a change that is saved only if the profile is then valid."""
        self.refresh()
        if self.problem is not None:
            raise PlayglassError(f"Mend the profile first: {self.problem.message}")
        edit, trial = Edit(self.text, self.path), draft_of(self.path.with_suffix(".trial"))
        try:
            yield edit
            write_atomically(trial, (text := edit.text()).encode())
            load_profile(trial)
        except Exception as error:
            for path in edit.written:
                path.unlink()
            if isinstance(error, ProfileError):
                raise ProfileError(str(error).replace(f"{trial}: ", "")) from None
            raise
        finally:
            trial.unlink(missing_ok=True)
        self._history = [*self._history[-_UNDO_STEPS:], (self.text, edit.written)]
        self._save(text)

    def undo(self) -> None:
        self.refresh()
        if not self._history or not self._history[-1][0] or self._data != self._saved:
            raise PlayglassError(
                "There is nothing to undo since the file was last saved elsewhere."
            )
        text, pictures = self._history.pop()
        for path in pictures:
            path.unlink(missing_ok=True)
        self._save(text)

    def _save(self, text: str) -> None:
        text = text.replace("\n", "\r\n") if b"\r\n" in self._data else text
        self._saved = codecs.BOM_UTF8 * self._data.startswith(codecs.BOM_UTF8) + text.encode()
        write_atomically(self.path, self._saved)
        self.refresh(always=True)  # its pictures may have changed


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(each) for key, each in value.items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def _line_of(message: str, text: str) -> int | None:
    """Return the first line by which the file has as much of the faulty key as it ever has."""
    lines = text.splitlines(keepends=True)
    if named := re.search(r"\(at (?:line (\d+)|end of)", message):
        return int(named[1] or len(lines))
    keys, found, deepest = re.sub(r"\[\d+\]", "", message.partition(": ")[0]).split("."), None, 0
    for count in range(1, min(len(lines), _SEARCHED_LINES) + 1):
        with contextlib.suppress(tomllib.TOMLDecodeError, RecursionError):
            node, depth = tomllib.loads("".join(lines[:count])), 0
            while depth < len(keys) and isinstance(node, dict) and keys[depth] in node:
                node, depth = node[keys[depth]], depth + 1
            if depth > deepest:
                found, deepest = count, depth
    return found
