"""Read a profile: follow `extends`, apply overrides, and check the result."""

import contextlib
import copy
import json
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError

from playglass.emulators import names_emulator, open_emulator
from playglass.errors import ProfileError, suggest
from playglass.profile.catalogue import FOLDER, bundled_names
from playglass.profile.fields import SOURCES, for_each_source, listed
from playglass.profile.files import local_path, relocate, resolved
from playglass.profile.problems import Fragment, explain
from playglass.profile.schema import PILOT_SECTIONS, Profile, named_entries

ProfileLike: TypeAlias = str | os.PathLike[str] | Profile
Overrides: TypeAlias = Iterable[str] | Mapping[str, Any]
"""Strings such as "ppo.gamma=0.9", or a mapping from dotted keys to values."""

MAX_BYTES = 1_000_000
MAX_EXTENDS = 16


def load_profile(
    profile: ProfileLike,
    overrides: Overrides = (),
    *,
    hooks: Mapping[str, Callable[..., Any]] | None = None,
    origin: str = "--set",
    folder: Path = Path(),
) -> Profile:
    """Load a bundled name or a TOML file, with overrides that were written in `folder` on top."""
    if isinstance(profile, Profile):
        hooks = {**profile.hooks, **(hooks or {})}
        layers = [Fragment(profile.name, profile.as_table())]
    else:
        place = locate(profile, Path())
        layers = _read_chain(place, ())
        layers[-1].table.setdefault("name", place if isinstance(place, str) else place.stem)
        layers[-1].table.setdefault("description", "")
    built = _build([*layers, *_override_layers(overrides, origin, folder)], hooks or {})
    return built.knowing(profile.known) if isinstance(profile, Profile) else built


def read_table(profile: str | os.PathLike[str] | None, overrides: Overrides = ()) -> dict[str, Any]:
    """Return what a profile and its overrides say, unchecked, since it may still be incomplete."""
    layers = [] if profile is None else _read_chain(locate(profile, Path()), ())
    layers += _override_layers(overrides, "--set", Path())
    return reduce(_merge, (layer.table for layer in layers), {})


def with_pilot(profile: Profile, settings: Mapping[str, Any], origin: str) -> Profile:
    """Return the profile with a checkpoint's pilot settings in place of its own."""
    theirs = {section: settings.get(section) for section in PILOT_SECTIONS}
    # As text, since the order of features and actions matters and dicts compare without it.
    if json.dumps(theirs) == json.dumps(profile.pilot_settings()):
        return profile
    lacking: dict[str, list[str]] = {}
    for section, name in dict.fromkeys(named_entries(theirs)):
        if name not in getattr(profile, section):
            lacking.setdefault(section, []).append(name)
    if lacking:
        difference = "; ".join(
            f"{section}: {', '.join(names)}" for section, names in lacking.items()
        )
        raise ProfileError(
            f"{origin} needs what the profile {profile.name} lacks ({difference}). Add these to "
            "the profile, or use the one that it was trained with."
        )
    # Reward terms, gates and tables may lean on the profile's own controls.
    dropped = (*PILOT_SECTIONS, "reward", "gates", "qtable", "symmetries")
    ours = {key: value for key, value in profile.as_table().items() if key not in dropped}
    played = _build([Fragment(profile.name, ours), Fragment(origin, theirs)], profile.hooks)
    measures = played.probe_measures + played.metric_names
    gates = {name: gate for name, gate in profile.gates.items() if name in measures}
    return played.model_copy(update={"gates": gates})


def _build(layers: list[Fragment], hooks: Mapping[str, Callable[..., Any]]) -> Profile:
    table: dict[str, Any] = {}
    for layer in layers:
        table = _merge(table, layer.table)
    try:
        profile = Profile.model_validate(table)
    except ValidationError as error:
        raise ProfileError(explain(error, layers)) from None
    profile.hooks.update(hooks)
    return profile


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        old = merged.get(key)
        if isinstance(value, dict) and value.keys() & SOURCES and isinstance(old, int | float):
            old = for_each_source(old)
        if value is False and key in merged and not isinstance(old, bool):
            del merged[key]
        elif isinstance(value, dict) and isinstance(old, dict):
            same_kind = value.get("kind", old.get("kind", key)) == old.get("kind", key)
            merged[key] = _merge(old, value) if same_kind else value
        else:
            merged[key] = value
    return merged


def locate(name: str | os.PathLike[str], folder: Path) -> Path | str:
    """Return a profile's file, or the name of an emulated game as it is."""
    if names_emulator(name):
        return str(name)
    if isinstance(name, str) and name in (path.stem for path in FOLDER.glob("*.toml")):
        return FOLDER / f"{name}.toml"
    path = folder / local_path(name).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on over-long names
        names = bundled_names() + [each.name for each in folder.glob("*.toml")]
        raise ProfileError(
            f"{str(name)!r} is neither a bundled profile nor a file. {suggest(str(name), names)}"
        )
    return path


def _read_chain(path: Path | str, children: tuple[Path, ...]) -> list[Fragment]:
    """Return the layers of a file and of all that it extends, the base first."""
    if isinstance(path, str):
        return [Fragment(path, copy.deepcopy(_emulated(path)))]
    if path.resolve() in children or len(children) > MAX_EXTENDS:
        raise ProfileError(
            f"{path}: extends: the files extend each other in a circle, or over {MAX_EXTENDS} "
            "deep. Remove one `extends`."
        )
    table = read_toml(path)
    relocate(table, partial(resolved, folder=path.parent))
    layer = Fragment(path.name, table)
    if path.parent != FOLDER:
        layer = Fragment(str(path), _anchored(table, path.parent))
    if isinstance(saved_in := table.pop("saved_in", None), str):
        _follow_move(table.get("game"), Path(saved_in), path.parent.resolve())
    parent = table.pop("extends", None)
    if parent is None:
        return [layer]
    if not isinstance(parent, str):
        raise ProfileError(f'{path}: extends: give one name or path, as in extends = "base.toml".')
    try:
        parent_path = locate(parent, path.parent)
    except ProfileError as error:
        raise ProfileError(f"{path}: extends: {error}") from None
    return [*_read_chain(parent_path, (*children, path.resolve())), layer]


@cache
def _emulated(name: str) -> dict[str, Any]:
    with contextlib.closing(open_emulator(name)) as game:
        table = game.profile()
    table["game"]["environment"] = name
    return table | {"train": {"instances": {"pixels": 1}}}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ProfileError(f"{path} is over {MAX_BYTES:,} bytes. Is it the right file?")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ProfileError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ProfileError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    except OSError as error:
        raise ProfileError(f"{path} cannot be read: {error.strerror}.") from None


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make a launch command run in the folder where it was written."""
    game = table.get("game")
    if isinstance(game, dict) and game.keys() & {"command", "url", "folder"}:
        game.setdefault("folder", ".")
    for key in ("folder", "home") if isinstance(game, dict) else ():
        if isinstance(given := table["game"].get(key), str) and not given.startswith("{home}"):
            table["game"][key] = resolved(given, folder)
    return table


def _follow_move(game: Any, saved_in: Path, now_in: Path) -> None:
    """A game's folder that has gone is looked for where it would be, had it moved with the run."""
    for key in ("folder", "home") if isinstance(game, dict) else ():
        if isinstance(old := game.get(key), str) and not old.startswith("{home}"):
            with contextlib.suppress(ValueError, OSError):  # as between two drives
                if not Path(old).exists():
                    game[key] = resolved(os.path.relpath(old, saved_in), now_in)


def override_keys(overrides: Overrides) -> list[tuple[str, ...]]:
    """Return the path of each value that overrides set."""

    def paths(node: Any) -> list[tuple[str, ...]]:
        if not (isinstance(node, dict) and node):
            return [()]
        return [(key, *rest) for key, value in node.items() for rest in paths(value)]

    return [
        path for layer in _override_layers(overrides, "", Path()) for path in paths(layer.table)
    ]


def _override_layers(overrides: Overrides, origin: str, folder: Path) -> list[Fragment]:
    if isinstance(overrides, Mapping):
        pairs = copy.deepcopy(list(overrides.items()))
    else:
        pairs = [_parse_override(each) for each in listed(overrides)]
    layers = []
    for key, value in pairs:
        for part in reversed(key.split(".")):
            value = {part.strip(): value}
        relocate(value, partial(resolved, folder=folder))
        layers.append(Fragment(origin, _anchored(value, folder)))
    return layers


def _parse_override(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise ProfileError(f"--set {text}: write KEY=VALUE, as in --set ppo.gamma=0.95.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        if value.lstrip().startswith(("[", "{")) and not value.lstrip().startswith("{python}"):
            raise ProfileError(
                f"--set {text}: the value is not a TOML list or table. Put text in quotes, and "
                """quote the whole for your shell: --set 'game.command=["./game", "-x"]'."""
            ) from None
        return key, value.strip()  # the shell has taken the quotes off a string
