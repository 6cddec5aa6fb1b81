"""Play a fixed list of whole episodes on copies that run side by side."""

from collections import Counter, deque
from collections.abc import Callable, Sequence

import numpy as np

from playglass.envs.arena import Arena
from playglass.errors import GameError
from playglass.pilot.episode import LOST_COPY, Episode
from playglass.workflows.policies import Policy

MAX_TRIES = 3


def play_episodes(
    arena: Arena,
    policies: Sequence[Policy],
    seeds: Sequence[int],
    on_episode: Callable[[], None] = lambda: None,
) -> list[list[Episode]]:
    """Return each policy's episode on each seed, in the order of the seeds.

    The list is fixed beforehand and every episode is played to its end. Taking the first that
    finish would favour short ones. An episode whose copy is lost is played again.
    """
    waiting = deque((p, s) for s in range(len(seeds)) for p in range(len(policies)))
    playing: dict[int, tuple[int, int]] = {}
    done: dict[tuple[int, int], Episode] = {}
    tries: Counter[tuple[int, int]] = Counter()
    owners = np.full(arena.rows, -1)
    actions = np.zeros((arena.rows, len(arena.profile.actions)), np.int64)

    def assign(row: int) -> None:
        owners[row], actions[row] = -1, 0
        if waiting:
            owners[row], seed = playing[row] = waiting.popleft()
            arena.restart(row, seeds[seed])
        else:
            arena.park(row)

    for row in range(arena.rows):
        assign(row)
    while playing:
        step = arena.step(actions)
        for episode in arena.ended:
            job = playing.pop(episode.row)
            tries[job] += 1
            if episode.ending != LOST_COPY:
                done[job] = episode
                on_episode()
            elif tries[job] < MAX_TRIES:
                waiting.appendleft(job)
            else:
                raise GameError(
                    f"The game crashed or froze in the same episode {MAX_TRIES} times, so there "
                    "is no whole episode to judge. Run it by hand to see why."
                )
            assign(episode.row)
        for index, policy in enumerate(policies):
            if (rows := (owners == index) & step.live).any():
                actions[rows] = policy.act(step.observation[rows])
    return [[done[p, s] for s in range(len(seeds))] for p in range(len(policies))]
