"""The pilot's two halves of a step: take in a Scene, and turn actions into Controls."""

import math

import numpy as np

from playglass.compiled import Array, Record, inline, kernel, length
from playglass.pilot import gunner, rays, rewards, tracking
from playglass.pilot.endings import find_ending
from playglass.pilot.features import write_features
from playglass.pilot.state import COPY_LOST, NOT_ENDED, TIME_LIMIT, Memory, Step, Tables
from playglass.scene import NO_SCREEN, PLAYING, SUSPENDED, Scene


@kernel
def observe(
    tables: Tables, memory: Memory, scene: Scene, step: Step, old_tracks: Array, changes: Array
) -> int:
    """Fill step from scene, and return how many episodes ended. The last two are scratch space."""
    settings, ended = tables.settings[0], 0
    for n in range(len(scene.rows)):
        seat, row = memory.seats[n], scene.rows[n]
        valid = step.live[n] and row.status == PLAYING
        ending = NOT_ENDED
        if row.status == PLAYING:
            resumed = seat.in_episode
            if not resumed:
                _begin(memory, n)
            dt_s = row.time_s - seat.time_s if valid else 0.0
            seat.time_s = row.time_s
            seat.elapsed_s += dt_s
            seat.steps += valid
            _follow(tables, memory, scene, n, old_tracks, dt_s)
            _take_readings(tables.implied, memory, scene, n, changes)
            if resumed:
                counts, readings = scene.counts[n], memory.readings[n]
                ending = find_ending(
                    tables.endings, row, counts, readings, memory.missing_s[n], dt_s
                )
            if ending == NOT_ENDED and seat.elapsed_s > settings.episode_s - dt_s / 2:
                ending = TIME_LIMIT
            out = step.observation[n]
            write_features(tables, memory, n, out)
        elif seat.in_episode and row.status != SUSPENDED:
            ending = COPY_LOST
        step.valid[n], step.ending[n] = valid, ending
        step.terminated[n], step.truncated[n] = ending >= 0, ending < NOT_ENDED
        step.live[n] = row.status == PLAYING and ending == NOT_ENDED
        _pay(tables.terms, memory, step, n, changes)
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
        held.keys, held.pointing, seat.target = 0, False, -1
        if not live[n]:
            continue
        move_x = move_y = 0.0
        for group in range(len(tables.action_sizes)):
            action = tables.actions[group, actions[n, group]]
            memory.actions[n, group] = actions[n, group]
            held.keys |= action.keys
            move_x += action.move_x
            move_y += action.move_y
            if (action.aim_x or action.aim_y) and seat.found:
                gunner.point_along(seat, settings, action.aim_x, action.aim_y, held)
        _note_move(seat, tables.directions, memory.clearances[n], move_x, move_y)
        if gun.target >= 0 and seat.found:
            tracks = memory.tracks[n, gun.target, : memory.track_counts[n, gun.target]]
            gunner.aim(seat, settings, gun, tracks, held)
    return True


@inline
def _begin(memory: Memory, n: int) -> None:
    seat = memory.seats[n]
    seat.in_episode, seat.found, seat.target = True, False, -1
    seat.elapsed_s = seat.spread = 0.0
    seat.steps = seat.positions = 0
    for i in range(memory.actions.shape[1]):
        memory.actions[n, i] = 0
    for i in range(memory.readings.shape[1]):
        memory.readings[n, i], memory.gains[n, i], memory.losses[n, i] = np.nan, 0.0, 0.0
    for i in range(memory.totals.shape[1]):
        memory.totals[n, i] = 0.0
    for i in range(memory.missing_s.shape[1]):
        memory.missing_s[n, i] = 0.0


@inline
def _follow(
    tables: Tables, memory: Memory, scene: Scene, n: int, old_tracks: Array, dt_s: float
) -> None:
    settings, gun, seat = tables.settings[0], tables.gun[0], memory.seats[n]
    slots, counts, tracks = scene.objects[n], scene.counts[n], memory.tracks[n]
    tracking.follow_player(seat, settings, slots, counts, dt_s)
    for kind in tables.tracked:
        old = old_tracks[: memory.track_counts[n, kind] if dt_s > 0 else 0]
        for i in range(len(old)):
            old[i] = tracks[kind, i]
        seen = slots[kind, : counts[kind]]
        tracking.follow_objects(seat, settings, seen, old, tracks[kind], dt_s)
        memory.track_counts[n, kind] = counts[kind]
    if not seat.found:
        return
    tracking.extend_trail(seat, memory.trail[n])
    grid = scene.terrain[scene.rows[n].map]
    for i in range(len(tables.directions) if settings.casts_rays else 0):
        dx, dy = tables.directions[i, 0], tables.directions[i, 1]
        memory.clearances[n, i] = rays.clearance(settings, grid, seat.x, seat.y, dx, dy)
    if gun.shot >= 0 and seat.target >= 0:
        shots, targets = (
            slots[gun.shot, : counts[gun.shot]],
            tracks[gun.target, : counts[gun.target]],
        )
        gunner.note_shot(seat, settings, gun, shots, targets, dt_s)


@inline
def _take_readings(implied: Array, memory: Memory, scene: Scene, n: int, changes: Array) -> None:
    """Note how far each reading has moved since it was last readable."""
    screen = scene.rows[n].screen
    for i in range(len(changes)):
        value, last = scene.readings[n, i], memory.readings[n, i]
        if screen != NO_SCREEN and not math.isnan(implied[screen, i]):
            value = implied[screen, i]
        changes[i] = 0.0 if math.isnan(value - last) else value - last
        memory.gains[n, i] += max(0.0, changes[i])
        memory.losses[n, i] += max(0.0, -changes[i])
        if not math.isnan(value):
            memory.readings[n, i] = value


@inline
def _pay(terms: Array, memory: Memory, step: Step, n: int, changes: Array) -> None:
    total = 0.0
    for i in range(len(terms)):
        part = 0.0
        if step.valid[n]:
            part = terms[i].weight * rewards.amount(terms[i], memory, n, changes, step.ending[n])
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
