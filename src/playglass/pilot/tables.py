"""Turn a profile into the typed tables that the pilot's compiled code reads."""

import cmath
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.pilot import endings, rewards
from playglass.pilot.blocks.contract import RAYS, TRACKS, TRAIL
from playglass.pilot.blocks.registry import BLOCKS
from playglass.pilot.state import ACTION, GUN, LIMIT, RULE, SETTINGS, Tables
from playglass.profile.fields import Section
from playglass.profile.observing import BlockSettings
from playglass.profile.schema import Profile
from playglass.profile.scoring import Ending, Term

_SUBJECTS = {
    "terrain": "terrain",
    **{key: f"{key}s" for key in ("object", "reading", "screen", "ending")},
}
_SCALES = (
    "scale",
    "distance_px",
    "threshold",
    "at_most",
    "at_least",
    "for_s",
    "range_px",
)


def build_tables(profile: Profile) -> Tables:
    terms = profile.reward.values()
    actions = _actions(profile)
    directions = _directions(actions)
    blocks = _rules(profile, profile.features.values(), tuple(BLOCKS))
    needs = {need for term in terms for need in rewards.NEEDS.get(term.kind, ())}
    followers: list[Section] = list(terms)
    for rule, entry in zip(blocks, profile.features.values(), strict=True):
        block = BLOCKS[entry.kind]
        rule["size"] = block.size(entry, profile, len(directions))
        block.fill(entry, rule)
        needs.update(block.needs)
        followers += [entry] * (TRACKS in block.needs)
    tracked = {getattr(each, key, None) for each in followers for key in ("object", "near")}
    tracked |= {action.onto for group in profile.actions.values() for action in group.values()}
    tracked.add(profile.gunner.target if profile.gunner else None)
    implied = [
        [screen.implies.get(name, math.nan) for name in profile.readings]
        for screen in profile.screens.values()
    ]
    return Tables(
        settings=_settings(profile, needs),
        gun=_gun(profile),
        tracked=np.array(
            [i for i, name in enumerate(profile.objects) if name in tracked], np.int32
        ),
        actions=actions,
        action_sizes=np.array(profile.action_sizes, np.int32),
        directions=np.array(directions, np.float64).reshape(len(directions), 2),
        blocks=blocks,
        terms=_rules(profile, terms, rewards.KINDS),
        endings=_rules(profile, profile.endings.values(), endings.KINDS),
        implied=np.array(implied, np.float64).reshape(len(profile.screens), len(profile.readings)),
        limits=_limits(profile),
    )


def _limits(profile: Profile) -> Array:
    limits = []
    for reading in profile.readings.values():
        wraps_at = reading.bar.full if reading.bar and reading.bar.wraps else 0
        steady_steps = reading.steady_steps or (3 if reading.count else 1)
        limits.append((*(reading.change or (-math.inf, math.inf)), wraps_at, steady_steps))
    return np.array(limits, LIMIT)


def _index(section: dict[str, Any], name: str | None) -> int:
    return -1 if name is None else list(section).index(name)


def _one(dtype: np.dtype[Any], **fields: Any) -> Array:
    table = np.zeros(1, dtype)
    for name, value in fields.items():
        table[name] = value
    return table


def _settings(profile: Profile, needs: set[str]) -> Array:
    left, top, right, bottom = profile.box(profile.rays.region)
    return _one(
        SETTINGS,
        step_s=profile.controls.step_s,
        episode_s=profile.game.episode_s,
        width=profile.game.size[0],
        height=profile.game.size[1],
        player=_index(profile.objects, profile.tracking.player),
        match_px=profile.tracking.match_px,
        smoothing_steps=profile.tracking.smoothing_steps,
        wraps=profile.tracking.wraps,
        casts_rays=RAYS in needs,
        keeps_trail=TRAIL in needs,
        ray_layers=sum({1 << _index(profile.terrain, name) for name in profile.rays.terrain}),
        ray_step_px=profile.rays.step_px,
        ray_length_px=profile.rays.length_px,
        ray_left=left,
        ray_top=top,
        ray_right=right,
        ray_bottom=bottom,
        cell_px=profile.terrain_cell_px,
    )


def _gun(profile: Profile) -> Array:
    gunner = profile.gunner
    if gunner is None:
        return _one(GUN, target=-1, shot=-1, ammo=-1)
    return _one(
        GUN,
        target=_index(profile.objects, gunner.target),
        shot=_index(profile.objects, gunner.shot),
        ammo=_index(profile.readings, gunner.ammo),
        fire=profile.key_bits((gunner.fire,)),
        **gunner.model_dump(exclude={"target", "shot", "fire", "ammo"}),
    )


def _actions(profile: Profile) -> Array:
    table = np.zeros((len(profile.actions), max(profile.action_sizes)), ACTION)
    first_bit = len(profile.keys)
    drags = {each: number << first_bit for number, each in enumerate(profile.drags)}
    for g, group in enumerate(profile.actions.values()):
        for a, action in enumerate(group.values()):
            move = sum(
                complex(*profile.controls.moves.get(key, (0, 0))) for key in set(action.keys)
            )
            aim = 0 if action.aim_deg is None else cmath.rect(1, math.radians(action.aim_deg))
            keys = profile.key_bits(action.keys) | drags[action.drag_by]
            table[g, a] = (
                *(keys, move.real, move.imag, aim.real, aim.imag),
                *(action.point or (math.nan, math.nan)),
                *(action.shift or (0, 0)),
                *(_index(profile.objects, action.onto), action.rank),
            )
    return table


def _directions(actions: Array) -> list[tuple[float, float]]:
    """Return the distinct directions in which the actions move, in the order of the actions."""
    moves = actions[["move_x", "move_y"]].ravel().tolist()
    units = [(x / math.hypot(x, y), y / math.hypot(x, y)) for x, y in moves if x or y]
    return list(dict.fromkeys(units))


def _rules(
    profile: Profile, entries: Iterable[BlockSettings | Term | Ending], kinds: tuple[str, ...]
) -> Array:
    rules = [np.zeros(0, RULE)]
    for entry in entries:
        given = {key: value for key, value in entry if value is not None}
        rule = _one(RULE, kind=kinds.index(entry.kind), weight=given.get("weight", 0))
        for key in _SUBJECTS.keys() & given:
            rule["subject"] = _index(getattr(profile, _SUBJECTS[key]), given[key])
        for key in given.keys() & _SCALES:
            rule["scale"] = given[key]
        rule["other"] = _index(profile.objects, given.get("near"))
        for key in given.keys() & {"truncates", "speed", "horizon_s", "turned", "headings"}:
            rule[key] = given[key]
        rule["cap"] = given.get("at_most", math.inf)
        rule["rises"] = "at_least" in given
        rule[["left", "top", "right", "bottom"]] = profile.box(given.get("region"))
        rule[["fade_x", "fade_y"]] = given.get("fade_px", (1, 1))

        rules.append(rule)
    return np.concatenate(rules, dtype=RULE)
