"""Play a fixed list of whole episodes on copies that run side by side."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from playglass.compiled import Array
from playglass.desktop.pacing import Timing
from playglass.envs.arena import Arena
from playglass.envs.versus import Opponents
from playglass.errors import GameError
from playglass.pilot.episode import LOST_COPY, Episode
from playglass.policy.loading import Policy
from playglass.profile.schema import Profile
from playglass.sources.contract import NORMAL, Kind, Speed
from playglass.threads import quiet_libraries

MAX_TRIES, LEAST_EPISODES = 3, 3
_FEW_EPISODES = 8


class Observer(Protocol):
    def observe(self, arena: Arena, rows: Array, log_probs: list[Array], actions: Array) -> None:
        """See a step just played. log_probs and actions are what the policy gave for rows
        (indices)."""


@dataclass
class Player:
    """A policy, the profile that it is played with, and what came of that."""

    policy: Policy
    profile: Profile
    opponents: Opponents | None = None
    observers: list[Observer] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    """In the order of the seeds."""
    lost_episodes: int = 0
    """How many were played again, since their game crashed or froze."""
    baseline: "Player | None" = None
    """Who it is compared with, if the first policy must be played again with its gunner."""


def play_step(arena: Arena, players: Sequence[Player], owners: Array) -> None:
    """Step an arena in which row n belongs to players[owners[n]]."""
    step, turns = arena.pilot.step, []
    actions = np.zeros(arena.pilot.memory.actions.shape, np.int64)
    for index, player in enumerate(players):
        if len(rows := np.flatnonzero((owners == index) & step.live)):
            log_probs = player.policy.log_probs(step.observation[rows])
            actions[rows] = player.policy.pick(log_probs, arena.pilot.step_keys(arena.seeds, rows))
            turns.append((player, rows, log_probs))
    arena.step(actions)
    for player, rows, log_probs in turns:
        for observer in player.observers:
            observer.observe(arena, rows, log_probs, actions[rows])


def play_episodes(
    players: Sequence[Player],
    source: Kind,
    seeds: Sequence[int],
    copies: int,
    on_progress: Callable[[int, int], None] | None = None,
    speed: Speed = NORMAL,
    wait_s: float = math.inf,
) -> Timing | None:
    """Give each player an episode on each seed. Returns how well real time was kept.

    The list is fixed beforehand and every episode is played to its end. Taking the first that
    finish would favour short ones. An episode whose copy is lost is played again. After
    `wait_s` no further seed is begun, once there are enough for an interval. So few seldom give a
    verdict, so the wait is twice as long while there are not many more.
    """
    # In real time, policies with the same pilot play side by side, under the same load.
    groups: dict[object, list[Player]] = {}
    for index, player in enumerate(players):
        pilot = player.profile.model_dump_json(), player.profile.known.fingerprint
        key = pilot if source.real_time else index
        groups.setdefault(key, []).append(player)
    finished, timing = 0, None

    def count() -> None:
        nonlocal finished
        finished += 1
        if on_progress is not None:
            on_progress(finished, len(players) * len(seeds))

    for group in reversed(groups.values()):  # the last is seldom the baseline, and plays longest
        rows = min(copies, len(group) * len(seeds))
        with (
            Arena(group[0].profile, source, rows, group[0].opponents, speed) as arena,
            quiet_libraries(),
        ):
            _play_in(arena, group, seeds, count, wait_s)
            seeds, wait_s = seeds[: len(group[0].episodes)], math.inf
            if arena.source.timing is not None:
                timing = arena.source.timing.plus(timing)
    return timing


def _play_in(
    arena: Arena,
    players: list[Player],
    seeds: Sequence[int],
    on_episode: Callable[[], None],
    wait_s: float,
) -> None:
    start_s = time.perf_counter()
    waiting = deque((p, s) for s in range(len(seeds)) for p in range(len(players)))
    playing: dict[int, tuple[int, int]] = {}
    done: dict[tuple[int, int], Episode] = {}
    tries: Counter[tuple[int, int]] = Counter()
    owners = np.full(arena.rows, -1)

    def assign(row: int) -> None:
        begins_seed = waiting and waiting[0][0] == 0 and not tries[waiting[0]]
        if begins_seed and (played := waiting[0][1]) >= LEAST_EPISODES:
            patience = 2 if played < _FEW_EPISODES else 1
            if time.perf_counter() - start_s > patience * wait_s:
                waiting.clear()
        if waiting:
            owners[row], seed = playing[row] = waiting.popleft()
            arena.restart(row, seeds[seed])
        else:
            arena.park(row)

    for row in range(arena.rows):
        assign(row)
    while playing:
        play_step(arena, players, owners)
        for episode in arena.ended:
            job = playing.pop(episode.row)
            tries[job] += 1
            if episode.ending != LOST_COPY:
                done[job] = episode
                on_episode()
            elif tries[job] < MAX_TRIES:
                players[job[0]].lost_episodes += 1
                waiting.appendleft(job)
            else:
                raise GameError(
                    f"The game crashed or froze in the same episode {MAX_TRIES} times, so there "
                    "is no whole episode to judge. Run it by hand to see why."
                )
            assign(episode.row)
    for index, player in enumerate(players):
        player.episodes = [done[index, s] for s in range(len(done) // len(players))]
