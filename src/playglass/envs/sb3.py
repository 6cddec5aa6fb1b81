"""Several copies of a game as a stable-baselines3 vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.envs import spaces
from playglass.envs.arena import TRAINING, Arena, seed_stream
from playglass.errors import PlayglassError, require_extra
from playglass.pilot.episode import Episode
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.sources.registry import choose_source

require_extra("sb3", "make_sb3", "stable_baselines3")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402


class Sb3Env(VecEnv):
    """A step that ends a life returns the first observation of the next, as that library wants.

    On `window` it waits for that. The other copies keep their action, and their reward is summed.
    """

    def __init__(self, arena: Arena) -> None:
        self.arena, self.profile, self.render_mode = arena, arena.profile, "rgb_array"
        self._actions = np.zeros((arena.rows, len(self.profile.actions)), np.int64)
        pilot = arena.pilot
        super().__init__(arena.rows, spaces.observation_space(pilot), spaces.action_space(pilot))

    def reset(self) -> Any:
        drawn = seed_stream(int(np.random.default_rng().integers(2**62)), TRAINING, self.num_envs)
        for row, seed in enumerate(self._seeds):
            self.arena.restart(row, drawn[row] if seed is None else seed % 2**63)
        self._reset_seeds()
        self._actions[:] = 0
        while not self.arena.catch_up(self._actions).live.all():
            pass
        return spaces.to_gymnasium(self.arena.pilot.step.observation.copy())

    def step_async(self, actions: Array) -> None:
        self._actions[:] = np.reshape(actions, self._actions.shape)

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        rewards, dones = np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, bool)
        step = self.arena.step(self._actions)
        while True:
            rewards += step.reward * ~dones
            for episode in self.arena.ended:
                if not dones[episode.row]:
                    infos[episode.row], dones[episode.row] = self._result(episode), True
                    self._actions[episode.row] = 0
            if step.live.all():
                return spaces.to_gymnasium(step.observation.copy()), rewards, dones, infos
            self.arena.catch_up(self._actions)

    def get_images(self) -> Sequence[Array]:
        frames = map(self.arena.source.frame, range(self.num_envs))
        return [spaces.as_rgb(frame, self.profile.game.size) for frame in frames]

    def close(self) -> None:
        self.arena.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise PlayglassError("The copies are one batch. Give make_sb3 overrides instead.")

    def env_method(self, method_name: str, *_: Any, **__: Any) -> list[Any]:
        raise PlayglassError(f"The copies are one batch, so none has its own {method_name}().")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Each ending carries what a Monitor would add."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _result(self, episode: Episode) -> dict[str, Any]:
        step, row = self.arena.pilot.step, episode.row
        last = spaces.to_gymnasium(step.observation[row : row + 1].copy())
        return {
            "terminal_observation": spaces.one_row(last, 0),
            "TimeLimit.truncated": bool(step.truncated[row]),
            "episode": {"r": sum(episode.terms.values()), "l": episode.steps},
            "ending": episode.ending,
            "metrics": episode.metrics(self.profile),
        }


def make_sb3(
    profile: ProfileLike, num_envs: int, source: str | None = None, overrides: Overrides = ()
) -> Sb3Env:
    """Return `num_envs` copies of a profile's game for stable-baselines3."""
    game = load_profile(profile, overrides)
    return Sb3Env(Arena(game, choose_source(game, source, overrides), num_envs))
