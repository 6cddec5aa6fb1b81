"""Turn a failed validation into one message that names the file, the key and the fix."""

import re
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from playglass.errors import suggest
from playglass.profile.fields import KeyProblem
from playglass.profile.schema import KeyPath

_SECTIONS_WITH_KINDS = ("reward", "endings", "metrics")
_WORDS = {"valid tuple": "list", "valid dictionary": "table", "Tuple": "It", "Dictionary": "It"}


class Fragment(NamedTuple):
    """One file or override, of those that are merged into a profile."""

    origin: str
    table: dict[str, Any]


def explain(error: ValidationError, layers: list[Fragment]) -> str:
    path, message = _describe(error.errors()[0])
    # The last layer that reaches furthest along the path is the one that wrote the value.
    layer = max(reversed(layers), key=lambda each: _reach(each.table, path))
    depth, plain = _follow(layer.table, path)
    path = path[:depth] if plain else path  # one value may stand for a list or a table
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return f"{layer.origin}: {key.lstrip('.')}: {message}"


def _describe(detail: ErrorDetails) -> tuple[KeyPath, str]:
    path = tuple(part for part in detail["loc"] if part != "[key]")
    if len(path) > 2 and path[0] in _SECTIONS_WITH_KINDS:
        path = path[:2] + path[3:]  # pydantic puts the entry's kind in the path
    context = detail.get("ctx", {})
    cause, given = context.get("error"), detail["input"]
    if isinstance(cause, KeyProblem):
        return path + cause.path, str(cause)
    if isinstance(cause, ValueError):
        return path, str(cause)
    if path == ("format",):
        return path, f"format {given!r} is not one that this playglass reads. Upgrade playglass."
    if detail["type"] == "missing":
        if isinstance(path[-1], int):
            return path[:-1], f"{given!r} is too short. Add the missing values."
        return path, "this key is required. Add it."
    if detail["type"] in ("union_tag_invalid", "literal_error"):
        if "tag" in context:
            path, given = (*path, "kind"), context["tag"]
        choices = re.findall(r"'(.*?)'", context.get("expected_tags") or context["expected"])
        return path, f"{given!r} is not a choice here. {suggest(str(given), choices)}"
    wanted = re.sub(r" or (instance|object).*| after validation", "", detail["msg"])
    for theirs, ours in _WORDS.items():
        wanted = wanted.replace(theirs, ours)
    return path, f"{given!r:.80} will not do. {wanted.replace('Input', 'It')}."


def _reach(table: dict[str, Any], path: KeyPath) -> int:
    depth, plain = _follow(table, path)
    return len(path) if plain else depth


def _follow(node: Any, path: KeyPath) -> tuple[int, bool]:
    """Return how much of a path is in a table, and whether that much leads to a plain value."""
    for depth, part in enumerate(path):
        if isinstance(node, list | tuple) and isinstance(part, int):
            node = dict(enumerate(node))
        if not isinstance(node, dict) or part not in node:
            return depth, not isinstance(node, dict)
        node = node[part]
    return len(path), False
