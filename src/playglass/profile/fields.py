"""The base class and the value types that every part of a profile is built from."""

import os
import re
import string
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    model_validator,
)

from playglass.errors import suggest
from playglass.profile import patterns

T = TypeVar("T")

SourceName: TypeAlias = Literal["sim", "pixels", "window"]
SOURCES: tuple[SourceName, ...] = get_args(SourceName)

KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *("up", "down", "left", "right", "space", "enter", "escape", "tab", "backspace"),
    *("shift", "ctrl", "alt", "insert", "delete", "home", "end", "page_up", "page_down"),
    *("comma", "period", "slash", "semicolon", "minus", "equal", "apostrophe", "grave"),
    *("backslash", "bracket_left", "bracket_right", "right_shift", "right_ctrl"),
    *(f"numpad_{key}" for key in (*string.digits, "plus", "minus", "multiply", "divide")),
    *("numpad_period", "numpad_enter"),
    *("mouse_left", "mouse_middle", "mouse_right"),
)
_KEY_ALIASES = {"return": "enter", "esc": "escape", "control": "ctrl", "spacebar": "space"}


class KeyProblem(ValueError):
    """A problem with a key at or below the section that raises it."""

    def __init__(self, path: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.path = path


class Section(
    BaseModel,
    frozen=True,
    extra="forbid",
    allow_inf_nan=False,
    validate_default=True,
    coerce_numbers_to_str=True,
):
    """A table of a profile."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        checked = {}
        for key, value in table.items():
            if (field := cls.model_fields.get(key)) is None:
                raise KeyProblem((key,), f"there is no such key. {suggest(key, cls.model_fields)}")
            if isinstance(value, bool) and field.annotation not in (bool, bool | None):
                if value:  # pydantic would take it for the number 1
                    raise KeyProblem((key,), "this is not a switch. Give it a value.")
            elif isinstance(value, int) and abs(value) >= 2**63:
                raise KeyProblem((key,), "this is too large for a whole number. Lower it.")
            elif _PER_SOURCE in field.metadata and isinstance(value, dict):
                checked[key] = for_each_source(field.default) | value
            else:
                checked[key] = value
        return checked


def require_one(section: Section, *keys: str) -> None:
    given = [key for key in keys if getattr(section, key) is not None]
    if sum(getattr(section, key) is not False for key in given) != 1:
        names = ", ".join(f"`{key}`" for key in keys)
        raise ValueError(f"give exactly one of {names}. Drop an inherited one with `= false`.")


def _image_file(path: str) -> str:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on over-long names
        raise ValueError(f"there is no file {path}. Give its path from the profile's folder.")
    return path


def _key_name(written: str) -> str:
    name = written.strip().lower()
    name = re.sub("^(kp|keypad|numpad|num)_?", "numpad_", _KEY_ALIASES.get(name, name))
    if name not in KEYS and not re.fullmatch("action_[0-9]{1,10}", name):
        raise ValueError(f"there is no key named {written!r}. {suggest(name, KEYS)}")
    return name


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w+-]*", name):
        raise ValueError(f"{name!r} is not a name. Use letters, digits, '_', '+' and '-'.")
    return name


def _pattern(pattern: str) -> str:
    patterns.compiled(pattern)
    return pattern


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("write the smaller number first, as [least, most].")
    return pair


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def for_each_source(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else dict.fromkeys(SOURCES, value)


_PER_SOURCE = BeforeValidator(for_each_source)


def kind_from_name(entries: Any) -> Any:
    """Let an entry that is named after its kind leave `kind` out."""
    if not isinstance(entries, dict):
        return entries
    return {
        name: {"kind": name} | entry if isinstance(entry, dict) else entry
        for name, entry in entries.items()
    }


Name = Annotated[str, AfterValidator(_name)]
ColourName = Annotated[Name, AfterValidator(str.lower)]
Key = Annotated[str, AfterValidator(_key_name)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Share = Annotated[float, Field(ge=0, le=1)]
Span = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], AfterValidator(_ordered)]
"""[least, most]"""
ImageFile = Annotated[str, AfterValidator(_image_file)]
Point = tuple[NonNegativeFloat, NonNegativeFloat]
Cells = tuple[Annotated[int, Field(ge=1, le=64)], Annotated[int, Field(ge=1, le=64)]]
Region = tuple[NonNegativeFloat, NonNegativeFloat, PositiveFloat, PositiveFloat]
"""[x, y, width, height] in the profile's pixels."""
Several = Annotated[tuple[T, ...], BeforeValidator(listed)]
"""A list, or one item without the brackets."""
PerSource = Annotated[dict[SourceName, T], _PER_SOURCE]
"""One value for all sources, or a table by source."""
