"""Several copies of a game as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from playglass.compiled import Array
from playglass.envs import spaces
from playglass.envs.arena import Arena
from playglass.errors import PlayglassError
from playglass.machine import side_by_side, stretch, thread_count
from playglass.pilot.episode import Episode
from playglass.pilot.state import Step
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.sources.registry import choose_source

_SEEDS, _ROWS_PER_THREAD = 2**31, 128


class GameVectorEnv(VectorEnv[Any, Array, Array]):
    """Autoreset is NEXT_STEP: the step after an ending ignores its action and starts a new life.

    On `window` a step waits for copies that are in a menu. The others keep their action
    meanwhile, and their reward for that time is summed.
    """

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        profile: ProfileLike,
        num_envs: int = 1,
        source: str | None = None,
        overrides: Overrides = (),
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise PlayglassError(f"render_mode is 'rgb_array' or None, not {render_mode!r}.")
        self.profile = load_profile(profile, overrides)
        kind, parts = choose_source(self.profile, source, overrides), 1
        kind.check_copies(self.profile, num_envs)
        if not (kind.has_frames or self.profile.hooks):  # a user's function may not expect threads
            parts = max(1, min(thread_count(), num_envs // _ROWS_PER_THREAD))
        stretches = [stretch(index, parts, num_envs) for index in range(parts)]
        self._parts = [
            (rows, Arena(self.profile, kind, rows.stop - rows.start)) for rows in stretches
        ]
        self._places = [(arena, row) for _, arena in self._parts for row in range(arena.rows)]
        self.arena = self._parts[0][1]
        """Has every copy, unless there are enough on `sim` to split between threads."""
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = self.metadata | {"render_fps": 1 / self.profile.controls.step_s}
        self.single_observation_space = spaces.observation_space(self.arena.pilot)
        self.single_action_space = spaces.action_space(self.arena.pilot)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._term_names = list(self.profile.reward)
        self._all = np.ones(num_envs, bool)
        self._ended: Array | None = None
        self._untold: tuple[Step, list[Episode]] | None = None
        """What befell the other copies, in real time, while some were reset."""

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Begin a life in every copy, or in those of options["reset_mask"]. Copy i takes seed + i,
        or seed[i] unless that is None."""
        chosen, ended = self._chosen(options), self._ended
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else list(seed)
        if len(seeds) != self.num_envs:
            raise ValueError(f"Give one seed, or one for each of the {self.num_envs} copies.")
        drawn: Any = self.np_random.integers(_SEEDS, size=len(seeds)) if None in seeds else seeds
        for index in np.flatnonzero(chosen).tolist():
            # A copy that has just ended is already on its way, by the game's own menu.
            if (given := seeds[index]) is not None or ended is None or not ended[index]:
                arena, row = self._places[index]
                arena.restart(row, int(drawn[index] if given is None else given) % 2**63)
        self._ended = self._all if ended is None else ended | chosen
        idle = np.zeros((self.num_envs, len(self.profile.actions)), np.int64)
        step, episodes = self._play(idle, self._ended, resting=None if chosen.all() else ~chosen)
        self._ended = self._ended & ~chosen
        self._untold = (step, episodes) if self.arena.real_time else None
        return spaces.to_gymnasium(step.observation.copy()), {}

    def step(self, actions: Array) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        if self._ended is None:
            raise ResetNeeded("Call reset() before step().")
        actions = np.reshape(actions, (self.num_envs, len(self.profile.actions)))
        step, episodes = self._play(actions, self._ended)
        self._ended = step.terminated | step.truncated
        info: dict[str, Any] = {
            "reward_terms": dict(zip(self._term_names, step.terms.T, strict=True)),
            "_reward_terms": self._all,
        }
        if episodes:
            info |= self._results(episodes)
        return (
            spaces.to_gymnasium(step.observation),
            step.reward,
            step.terminated,
            step.truncated,
            info,
        )

    def render(self) -> tuple[Array, ...] | None:
        if self.render_mode is None:
            return None
        size = self.profile.game.size
        return tuple(spaces.as_rgb(arena.source.frame(row), size) for arena, row in self._places)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "arena"):  # Gymnasium also closes an environment that failed to open
            self.arena.close()

    def _chosen(self, options: dict[str, Any] | None) -> Array:
        chosen = np.asarray((options or {}).get("reset_mask", self._all))
        if chosen.shape != self._all.shape or chosen.dtype != bool:
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if self._ended is None and not chosen.all():
            raise ResetNeeded("Reset all copies once before giving a reset_mask.")
        return chosen

    def _play(
        self, actions: Array, starting: Array, resting: Array | None = None
    ) -> tuple[Step, list[Episode]]:
        """Step all copies but those that are `resting`, which only a real game cannot do."""

        def play(index: int) -> Step:
            rows, arena = self._parts[index]
            if resting is None:
                return arena.step(actions[rows])
            return arena.catch_up(actions[rows], resting[rows])

        step = Step(*map(np.concatenate, zip(*side_by_side(play, len(self._parts)), strict=True)))
        if self.arena.real_time:
            return step, self._wait_for_all(step, actions, starting)
        return step, [
            each._replace(row=rows.start + each.row) if rows.start else each
            for rows, arena in self._parts
            for each in arena.ended
        ]

    def _results(self, episodes: list[Episode]) -> dict[str, Any]:
        """Give each figure as an array over the copies, beside a mask of those that have it."""
        figures = [episode.metrics(self.profile) for episode in episodes]
        rows, endings = np.array([each.row for each in episodes]), np.empty(self.num_envs, object)
        mask, table = np.zeros(self.num_envs, bool), np.zeros((len(figures[0]), self.num_envs))
        mask[rows], endings[rows] = True, [each.ending for each in episodes]
        table.T[rows] = [list(each.values()) for each in figures]
        metrics = dict(zip(figures[0], table, strict=True)) | {f"_{n}": mask for n in figures[0]}
        return {"metrics": metrics, "_metrics": mask, "ending": endings, "_ending": mask}

    def _wait_for_all(self, result: Step, actions: Array, starting: Array) -> list[Episode]:
        """Step on until each row is live or has ended, folding the steps into `result`."""
        step, episodes = self.arena.pilot.step, []
        ended = np.zeros(self.num_envs, bool)
        result.reward[:], result.terms[:] = 0, 0
        if self._untold is not None:
            (before, told), self._untold = self._untold, None
            for array, earlier in zip(result, before, strict=True):
                array[~starting] = earlier[~starting]
            ended = (before.terminated | before.truncated) & ~starting
            episodes = [each for each in told if ended[each.row]]
        actions = np.where(starting[:, None], 0, actions)
        while True:
            running = ~ended & ~starting
            result.observation[~ended] = step.observation[~ended]
            result.reward[running] += step.reward[running]
            result.terms[running] += step.terms[running]
            result.terminated[~ended] = (step.terminated & running)[~ended]
            result.truncated[~ended] = (step.truncated & running)[~ended]
            episodes += [episode for episode in self.arena.ended if running[episode.row]]
            ended = result.terminated | result.truncated
            if (ended | step.live).all():
                return episodes
            actions[ended] = 0
            self.arena.step(actions)


def make_vec(
    profile: ProfileLike,
    num_envs: int,
    source: str | None = None,
    overrides: Overrides = (),
    render_mode: str | None = None,
) -> GameVectorEnv:
    """Return `num_envs` copies of a profile's game as a Gymnasium vector environment."""
    return GameVectorEnv(profile, num_envs, source, overrides, render_mode)
