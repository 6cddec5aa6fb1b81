"""The pilot's two halves of a step: take in a Scene, and turn actions into Controls."""

from collections.abc import Callable
from functools import cache

import numpy as np

from playglass.compiled import Array, Record, clamp, inline, kernel, length, rebound
from playglass.pilot import gauges, rays, rewards, tracking
from playglass.pilot.blocks.contract import Block
from playglass.pilot.blocks.registry import BUILT_IN, dispatcher
from playglass.pilot.endings import find_ending
from playglass.pilot.gunner import aiming
from playglass.pilot.state import COPY_LOST, NOT_ENDED, TIME_LIMIT, Memory, Step, Tables
from playglass.scene import PLAYING, SUSPENDED, TERMINATED, TRUNCATED, Scene

_ONE = np.float32(1)
write_block = dispatcher(BUILT_IN)


@cache
def observer(blocks: tuple[type[Block], ...]) -> Callable[..., int]:
    """Return `observe` for these kinds of block. The cache on disk knows the built-in ones only."""
    return observe if blocks == BUILT_IN else rebound(observe, write_block=dispatcher(blocks))


@kernel
def observe(
    tables: Tables, memory: Memory, scene: Scene, step: Step, old_tracks: Array, changes: Array
) -> int:
    """Fill step from scene, and return how many episodes ended. The last two are scratch space."""
    settings, ended = tables.settings[0], 0
    for n in range(len(scene.rows)):
        seat, row = memory.seats[n], scene.rows[n]
        acted = step.live[n] or (seat.waiting and seat.in_episode)
        valid = acted and row.status == PLAYING
        seat.waiting = acted and row.status == SUSPENDED and row.bridged
        ending = NOT_ENDED
        if row.status == PLAYING:
            resumed = seat.in_episode
            if not resumed:
                _begin(settings, memory, n)
            dt_s = row.time_s - seat.time_s if step.live[n] else 0.0
            seat.time_s = row.time_s
            seat.elapsed_s += settings.step_s if valid and not step.live[n] else dt_s
            seat.steps += valid
            _track(tables, memory, scene, n, old_tracks, dt_s)
            gauges.take_readings(tables, memory, scene, n, dt_s, changes)
            seat.own_return += row.reward if valid else 0.0
            if resumed:
                ending = find_ending(tables.endings, row, scene.counts[n], memory, n, changes, dt_s)
            late = seat.elapsed_s > settings.episode_s - min(dt_s, settings.step_s) / 2
            if ending == NOT_ENDED and (late or row.outcome in (TERMINATED, TRUNCATED)):
                ending = TIME_LIMIT
            if ending != NOT_ENDED:
                gauges.settle(tables, memory, n, changes)
            out = step.observation[n]
            for i in range(len(out)):
                out[i] = 0.0
            at = 0
            for rule in tables.blocks[: len(tables.blocks) * seat.found]:  # else all stay 0
                write_block(rule, tables, memory, scene, n, out[at : at + rule.size])
                at += rule.size
            for i in range(len(out)):
                out[i] = clamp(out[i], -_ONE, _ONE)
        elif seat.in_episode and row.status != SUSPENDED:
            ending = COPY_LOST
        step.valid[n], step.ending[n] = valid, ending
        died = ending >= 0 and not tables.endings[ending].truncates
        step.terminated[n], step.truncated[n] = died, ending != NOT_ENDED and not died
        step.live[n] = row.status == PLAYING and ending == NOT_ENDED
        _pay(tables.terms, memory, step, n, row, changes)
        if ending != NOT_ENDED:
            seat.in_episode = False
            ended += 1
    return ended


@kernel
def act(tables: Tables, memory: Memory, live: Array, actions: Array, controls: Array) -> bool:
    """Fill controls from actions (int64 [N, groups]). False if an action does not exist."""
    settings, gun = tables.settings[0], tables.gun[0]
    for n in range(len(controls)):
        for group in range(len(tables.action_sizes)):
            if not 0 <= actions[n, group] < tables.action_sizes[group]:
                return False
    for n in range(len(controls)):
        seat, held = memory.seats[n], controls[n]
        held.keys, held.pointing, seat.target, seat.ambush = 0, False, -1, -1
        held.shift_x = held.shift_y = 0.0
        if not live[n]:
            continue
        _remember_action(memory.earlier_actions[n], memory.actions[n])
        move_x = move_y = shift_x = shift_y = 0.0
        for group in range(len(tables.action_sizes)):
            action = tables.actions[group, actions[n, group]]
            memory.actions[n, group] = actions[n, group]
            if not _point(action, seat, settings, memory.tracks[n], memory.track_counts[n], held):
                continue
            held.keys |= action.keys
            move_x += action.move_x
            move_y += action.move_y
            shift_x += action.shift_x
            shift_y += action.shift_y
        _note_move(seat, tables.directions, memory.clearances[n], move_x, move_y)
        if gun.target >= 0 and seat.found:
            aiming.aim(tables, memory, n, held)
        if held.pointing or shift_x or shift_y:
            _move_pointer(seat, settings, shift_x, shift_y, held)
    return True


@inline
def _remember_action(earlier: Array, last: Array) -> None:
    for step in range(len(earlier) - 1, -1, -1):
        for group in range(len(last)):
            earlier[step, group] = earlier[step - 1, group] if step else last[group]


@inline
def _point(
    action: Record, seat: Record, settings: Record, tracks: Array, counts: Array, held: Record
) -> bool:
    """Put the pointer where an action says. False if that is on an object which is not there."""
    if action.onto >= 0:
        if action.rank > counts[action.onto]:
            return False
        track = tracks[action.onto, action.rank - 1]
        held.x, held.y, held.pointing = track.x, track.y, True
    elif not np.isnan(action.point_x):
        held.x, held.y, held.pointing = action.point_x, action.point_y, True
    elif (action.aim_x or action.aim_y) and seat.found:
        _point_along(seat, settings, action.aim_x, action.aim_y, held)
    return True


@inline
def _point_along(seat: Record, settings: Record, dx: float, dy: float, controls: Record) -> None:
    """Point from the player along a unit vector, as far as the picture goes."""
    reach_x = (settings.width - 1 - seat.x if dx > 0 else seat.x) / max(abs(dx), 1e-9)
    reach_y = (settings.height - 1 - seat.y if dy > 0 else seat.y) / max(abs(dy), 1e-9)
    reach = max(0.0, min(reach_x, reach_y))
    controls.x, controls.y, controls.pointing = seat.x + dx * reach, seat.y + dy * reach, True


@inline
def _move_pointer(seat: Record, settings: Record, dx: float, dy: float, held: Record) -> None:
    if not held.pointing:
        held.x, held.y, held.pointing = seat.pointer_x, seat.pointer_y, True
        if seat.has_pointed:  # the first move of a life starts from the centre
            held.shift_x, held.shift_y = dx, dy
    held.x = seat.pointer_x = clamp(held.x + dx, 0.0, settings.width - 1)
    held.y = seat.pointer_y = clamp(held.y + dy, 0.0, settings.height - 1)
    seat.has_pointed = True


@inline
def _begin(settings: Record, memory: Memory, n: int) -> None:
    seat = memory.seats[n]
    seat.in_episode, seat.found = True, False
    seat.elapsed_s = seat.own_return = seat.spread = seat.camera_x = seat.camera_y = 0.0
    seat.pointer_x, seat.pointer_y = settings.width / 2, settings.height / 2
    seat.has_pointed = False
    seat.steps = seat.positions = 0
    aiming.begin(memory, n)
    for i in range(memory.actions.shape[1]):
        memory.actions[n, i] = 0
        for step in range(memory.earlier_actions.shape[1]):
            memory.earlier_actions[n, step, i] = 0
    gauges.begin(memory, n)
    for i in range(memory.totals.shape[1]):
        memory.totals[n, i] = 0.0
    for i in range(memory.holding_s.shape[1]):
        memory.holding_s[n, i] = 0.0


@inline
def _track(
    tables: Tables, memory: Memory, scene: Scene, n: int, old_tracks: Array, dt_s: float
) -> None:
    settings, gun, seat = tables.settings[0], tables.gun[0], memory.seats[n]
    slots, counts, tracks = scene.objects[n], scene.counts[n], memory.tracks[n]
    row = scene.rows[n]
    pan = (float(row.camera_x), float(row.camera_y)) if dt_s > 0 else (0.0, 0.0)
    tracking.follow_player(seat, settings, slots, counts, pan, dt_s)
    for kind in tables.tracked:
        old = old_tracks[: memory.track_counts[n, kind] if dt_s > 0 else 0]
        for i in range(len(old)):
            old[i] = tracks[kind, i]
            old[i].x, old[i].y = old[i].x - pan[0], old[i].y - pan[1]
        seen = slots[kind, : counts[kind]]
        tracking.follow_objects(seat, settings, seen, old, tracks[kind], dt_s)
        memory.track_counts[n, kind] = counts[kind]
        if kind == gun.target:
            aiming.follow_up(tables, memory, scene, n, old, dt_s)
    if not seat.found:
        return
    if settings.keeps_trail:
        tracking.extend_trail(seat, memory.trail[n])
    grid = scene.terrain[row.map]
    for i in range(len(tables.directions) if settings.casts_rays else 0):
        dx, dy = tables.directions[i, 0], tables.directions[i, 1]
        memory.clearances[n, i] = rays.clearance(settings, grid, seat.x, seat.y, dx, dy)


@inline
def _pay(terms: Array, memory: Memory, step: Step, n: int, row: Record, changes: Array) -> None:
    total = 0.0
    for i in range(len(terms)):
        part = 0.0
        if step.valid[n]:
            ending, died = step.ending[n], step.terminated[n]
            part = terms[i].weight * rewards.amount(terms[i], memory, n, row, changes, ending, died)
        step.terms[n, i] = part
        memory.totals[n, i] += part
        total += part
    step.reward[n] = total


@inline
def _note_move(seat: Record, directions: Array, clearances: Array, x: float, y: float) -> None:
    """Remember whether the player means to move, and the room that it has that way."""
    seat.moving, seat.chosen_clearance = x != 0 or y != 0, 1.0
    if seat.moving and seat.found:
        nearly_along = 0.9999 * length(x, y)
        for i in range(len(directions)):
            if directions[i, 0] * x + directions[i, 1] * y > nearly_along:
                seat.chosen_clearance = clearances[i]
