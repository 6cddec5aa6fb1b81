"""Write docs/reference.md from the profile's schema: python -m tools.reference"""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from playglass.profile.fields import KEYS, Section
from playglass.profile.observing import BLOCK_SETTINGS, BlockSettings
from playglass.profile.schema import Profile

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
HEAD = """# Profile reference

Every key, from the schema; `python -m tools.reference` writes this page.
[Profiles](profiles.md) has the conventions. A key whose default is **required** must be given.
A key marked † also takes a table by source, such as `{{ sim = 2, window = 8 }}`.

In `[features]`, `[reward]` and `[endings]`, an entry that is named after its kind needs no `kind`.
Features are clipped to ±1, and all but `found` are 0 while the player is not seen. W and H are
the picture's sides, D its diagonal, and Δ is motion in one step. On a step that terminates, or
without a player, only the reward terms `gain`, `loss`, `net`, `environment`, `level`, `death`,
`ending` and `python` apply.

Key names, in any letter case: letters, digits, `f1` to `f12`, {keys}.
In a [Gymnasium environment](emulated.md#gymnasium), the key `action_N` stands for its action N.
"""


def flat(text):
    return " ".join(text.split()).replace("|", "\\|")


def descriptions(model):
    """Return the docstring under each field of a section and of its bases."""
    found = {}
    for base in model.__mro__[: model.__mro__.index(Section)]:
        for field, text in pairwise(ast.parse(inspect.getsource(base)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                found[field.target.id] = flat(text.value.value)
    return found


def sections_in(annotation, suffix="") -> Iterator[tuple[type[Section], str]]:
    if annotation is BlockSettings:
        yield from ((each, suffix) for each in dict.fromkeys(BLOCK_SETTINGS.values()))
    elif isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation, suffix
    for each in get_args(annotation):
        yield from sections_in(each, suffix + ".NAME" * (get_origin(annotation) is dict))


def shown(value):
    if isinstance(value, dict):
        return ", ".join(f"{source} {shown(each)}" for source, each in value.items())
    if isinstance(value, tuple) and value[1:] == (1e9,):
        return "any"
    if value in (1e9, 1e300):
        return "any"
    return "" if value in (None, (), "") else f"`{json.dumps(value)}`"


def row(name, field, meaning):
    by_source = get_origin(field.annotation) is dict and "'sim'" in str(field.annotation)
    optional = field.default_factory or name in ("name", "better")
    default = "" if optional else "**required**" if field.is_required() else shown(field.default)
    kinds = [field.annotation, *get_args(field.annotation)]
    choices = [c for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
    if len(choices) > 1 and not by_source:
        meaning += f" One of {', '.join(f'`{each}`' for each in choices)}."
    return f"| `{name}`{'†' * by_source} | {default} | {meaning} |"


def chapter(model, place, done) -> Iterator[str]:
    meanings, fields = descriptions(model), dict(model.model_fields)
    kinds = get_args(fields.pop("kind").annotation) if "kind" in fields else ()
    title = f"`[{place}]`" if place else "The top level"
    title = title.replace("actions.NAME", "actions.GROUP")
    title = title.replace(
        "`[window.restart]`", "A step of `window.restart`, or of a screen's `leave`"
    )
    title += f", kind {', '.join(f'`{each}`' for each in kinds)}" if kinds else ""
    level = "##" if "." not in place.replace(".NAME", "") else "###"
    text = inspect.cleandoc(model.__doc__).replace(".\n`", ".<br>\n`")
    yield f"\n{level} {title}\n\n{text}"
    nested = {name: list(sections_in(field.annotation)) for name, field in fields.items()}
    if plain := [name for name in fields if name in meanings or not nested[name]]:
        yield "\n| key | default | meaning |\n|---|---|---|"
        yield from (row(name, fields[name], meanings[name]) for name in plain)
    for name, sections in nested.items():
        for section, suffix in sections:
            if section not in done:
                done.add(section)
                yield from chapter(section, f"{place}.{name}{suffix}".lstrip("."), done)


def page():
    keys = ", ".join(f"`{key}`" for key in KEYS if len(key) > 1 and not key[1:].isdigit())
    return "\n".join([HEAD.format(keys=keys).rstrip(), *chapter(Profile, "", set())]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
