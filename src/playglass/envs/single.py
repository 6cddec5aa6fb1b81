"""One copy of a game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from playglass.envs.spaces import one_row
from playglass.envs.vector import GameVectorEnv
from playglass.profile.loader import Overrides, ProfileLike


class GameEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self,
        profile: ProfileLike,
        source: str | None = None,
        overrides: Overrides = (),
        render_mode: str | None = None,
    ) -> None:
        self._envs = envs = GameVectorEnv(profile, 1, source, overrides, render_mode)
        self.profile, self.arena, self.render_mode = envs.profile, envs.arena, render_mode
        self.metadata = self.metadata | {"render_fps": envs.metadata["render_fps"]}
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space
        self._ended = False
        if self.profile.found_block and not self.profile.known:  # its finder learns as it goes
            options = {"profile": self.profile, "source": source}
            self.spec = EnvSpec(
                "playglass/found-v0", f"{__name__}:GameEnv", nondeterministic=True, kwargs=options
            )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._ended = False
        return one_row(self._envs.reset(seed=seed)[0], 0), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise ResetNeeded("The episode has ended. Call reset() before the next step().")
        observations, rewards, terminated, truncated, infos = self._envs.step(np.asarray([action]))
        self._ended = bool(terminated[0] or truncated[0])
        info = _first_row(infos)
        return (
            one_row(observations, 0),
            float(rewards[0]),
            bool(terminated[0]),
            bool(truncated[0]),
            info,
        )

    def render(self) -> Any:
        frames = self._envs.render()
        return frames and frames[0]

    def close(self) -> None:
        self._envs.close()


def _first_row(infos: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _first_row(value) if isinstance(value, dict) else value.item(0)
        for key, value in infos.items()
        if not (key.startswith("_") and key[1:] in infos)  # masks that say which rows have a value
    }


def make(
    profile: ProfileLike,
    source: str | None = None,
    overrides: Overrides = (),
    render_mode: str | None = None,
) -> GameEnv:
    """Return a profile's game as a Gymnasium environment."""
    return GameEnv(profile, source, overrides, render_mode)
