"""Any Gymnasium environment with discrete actions and a picture."""

import contextlib
import importlib
import math
import warnings
from collections.abc import Iterator
from typing import Any

import cv2
import gymnasium
import numpy as np
from gymnasium import spaces

from playglass.emulators.contract import MOST_STEPS, joystick_keys, joystick_tables
from playglass.errors import GameError, require_extra
from playglass.scene import GOES_ON, TERMINATED, TRUNCATED

_DIGIT, _MOST_ACTIONS, _SMALLEST_PX, _USUAL_FPS = 32, 1024, 16, 30


class Game:
    """Its keys are named `action_N`. The action is the sum of the N of those that are held."""

    def __init__(self, name: str, step_s: float | None, sticky: float) -> None:
        self._name, self._sticky = name, sticky
        if name.startswith("ALE/"):
            require_extra("atari", f"gym:{name}", "ale_py")
            importlib.import_module("ale_py")  # registers its environments
        with self._telling("cannot be made"):
            self._env = env = gymnasium.make(name, disable_env_checker=True)
        self._sizes = _action_sizes(name, env.action_space)
        space = env.observation_space
        self._renders = not (isinstance(space, spaces.Box) and _is_picture(space))
        if self._renders:
            env.close()
            if "rgb_array" not in env.metadata.get("render_modes", ()):
                raise self._no_picture()
            with self._telling("cannot be made"):
                self._env = gymnasium.make(name, render_mode="rgb_array", disable_env_checker=True)
        self._own_step_s = min(1, max(0.001, 1 / (env.metadata.get("render_fps") or _USUAL_FPS)))
        self._repeats = 1 if step_s is None else max(1, round(step_s / self._own_step_s))
        meanings: list[str] = getattr(env.unwrapped, "get_action_meanings", list)()
        self._joystick = {joystick_keys(each): i for i, each in enumerate(meanings)}
        self._meanings = (
            meanings if [len(self._joystick)] == self._sizes and "NOOP" in meanings else []
        )

    def profile(self) -> dict[str, Any]:
        self.reset(0)
        if self._meanings:
            tables = joystick_tables(self._meanings)
        else:
            strides = [math.prod(self._sizes[i + 1 :]) for i in range(len(self._sizes))]
            names = (
                ["action"] if len(strides) == 1 else [f"action_{i}" for i in range(len(strides))]
            )
            groups = {
                name: {str(i): _keys(i, stride) for i in range(size)}
                for name, size, stride in zip(names, self._sizes, strides, strict=True)
            }
            tables = {"actions": groups, "controls": {}}
        tables["controls"]["step_s"] = self._own_step_s
        steps = (self._env.spec and self._env.spec.max_episode_steps) or MOST_STEPS
        game = {"size": self.frame.shape[1::-1], "episode_s": steps * self._own_step_s}
        return tables | {"game": game}

    def action(self, keys: frozenset[str]) -> int:
        if self._meanings:
            return self._joystick.get(keys, self._meanings.index("NOOP"))
        numbers = (int(key.removeprefix("action_")) for key in keys if key.startswith("action_"))
        return sum(numbers) % math.prod(self._sizes)

    def reset(self, seed: int) -> None:
        self._rng, self._last = np.random.default_rng(seed), 0
        with self._telling("failed as it was reset"):
            self._show(self._env.reset(seed=seed)[0])

    def step(self, action: int) -> tuple[float, int]:
        space, total = self._env.action_space, 0.0
        try:
            for _ in range(self._repeats):
                if not (self._sticky and self._rng.random() < self._sticky):
                    self._last = action
                seen, reward, terminated, truncated, _ = self._env.step(self._in(space, self._last))
                total += float(reward)
                if terminated or truncated:
                    break
            self._show(seen)
        except Exception as error:
            raise self._fault("failed in a step", error) from error
        if not math.isfinite(total):
            raise GameError(f"gym:{self._name} gave the reward {total}. Mend the environment.")
        return total, TERMINATED if terminated else TRUNCATED if truncated else GOES_ON

    def close(self) -> None:
        self._env.close()

    def _in(self, space: Any, action: int) -> Any:
        if isinstance(space, spaces.Discrete):
            return int(space.start) + action
        parts = np.reshape(np.unravel_index(action, self._sizes), space.shape)
        return (parts + getattr(space, "start", 0)).astype(space.dtype)

    def _show(self, observation: Any) -> None:
        picture = np.asarray(self._env.render() if self._renders else observation)
        if picture.ndim != 3 or picture.shape[2] not in (3, 4):
            raise self._no_picture()
        picture = np.ascontiguousarray(picture[..., :3], np.uint8)
        if (scale := math.ceil(_SMALLEST_PX / min(picture.shape[:2]))) > 1:
            picture = picture.repeat(scale, axis=0).repeat(scale, axis=1)
        self.frame = cv2.cvtColor(picture, cv2.COLOR_RGB2BGRA)

    def _no_picture(self) -> GameError:
        return GameError(
            f"gym:{self._name} has no picture: its observation is not an RGB image, and it does "
            'not render one. Give it the render mode "rgb_array".'
        )

    def _fault(self, what: str, error: Exception) -> GameError:
        if isinstance(error, GameError):
            return error
        return GameError(f"gym:{self._name} {what}: {str(error).rstrip('.') or repr(error)}.")

    @contextlib.contextmanager
    def _telling(self, what: str) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except Exception as error:
            raise self._fault(what, error) from error


def _is_picture(space: spaces.Box) -> bool:
    return len(space.shape) == 3 and space.shape[2] == 3 and space.dtype == np.uint8


def _action_sizes(name: str, space: spaces.Space[Any]) -> list[int]:
    if isinstance(space, spaces.Discrete):
        sizes = [int(space.n)]
    elif isinstance(space, spaces.MultiDiscrete):
        sizes = space.nvec.ravel().tolist()
    elif isinstance(space, spaces.MultiBinary):
        sizes = [2] * math.prod(space.shape)
    else:
        raise GameError(
            f"gym:{name} has the actions {space}, and playglass takes discrete ones only. Use a "
            "discrete variant, or register one that is wrapped in DiscretizeAction."
        )
    if max(sizes) > _MOST_ACTIONS or math.prod(sizes) >= 2**31:
        raise GameError(f"gym:{name} has over {_MOST_ACTIONS:,} actions. Wrap it to have fewer.")
    return sizes


def _keys(value: int, stride: int) -> list[str]:
    """A long list of actions is spelled with two keys each, since a profile has at most 64."""
    parts = value % _DIGIT, value - value % _DIGIT
    return [f"action_{part * stride}" for part in parts if part]
