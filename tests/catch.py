"""Small Gymnasium environments of every sort, as `gym:catch:NAME-v0`."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Catch(gymnasium.Env):
    """A red ball falls, and a green paddle catches it. With `menu`, action 1 must start it."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, render_mode=None, vector=False, actions=None, menu=False, balls=5):
        self.render_mode, self.vector, self.has_menu, self.balls = render_mode, vector, menu, balls
        self.action_space = actions or spaces.Discrete(3)
        picture = spaces.Box(0, 255, (96, 96, 3), np.uint8)
        self.observation_space = spaces.Box(0, 96, (3,)) if vector else picture

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.paddle, self.left, self.menu = 48, self.balls, self.has_menu
        self.x, self.y = self.np_random.integers(2, 23) * 4, 8
        return self.seen(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.last_action, reward = action, 0
        if self.menu:
            self.menu = action != 1
            return self.seen(), 0, False, False, {}
        self.paddle = np.clip(self.paddle + (0, -4, 4)[int(np.sum(action)) % 3], 8, 88)
        self.y += 4
        if self.y >= 84:
            reward, self.left = 10 if abs(self.x - self.paddle) <= 8 else -1, self.left - 1
            self.x, self.y = self.np_random.integers(2, 23) * 4, 8
        return self.seen(), reward, self.left == 0, False, {}

    def seen(self):
        return np.array([self.x, self.y, self.paddle], np.float32) if self.vector else self.render()

    def render(self):
        picture = np.full((96, 96, 3), (0, 0, 255) if self.menu else (20, 20, 40), np.uint8)
        picture[self.y - 2 : self.y + 2, self.x - 2 : self.x + 2] = 255, 0, 0
        picture[88:92, self.paddle - 6 : self.paddle + 6] = 0, 255, 0
        return picture


class Blind(Catch):
    metadata = {}  # noqa: RUF012


class Unseeded(Catch):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=int(np.random.default_rng().integers(2**31)))


for name, kind, options in [
    ("Catch", Catch, {}),
    ("Vector", Catch, {"vector": True}),
    ("Menu", Catch, {"menu": True}),
    ("Many", Catch, {"actions": spaces.Discrete(100, start=-5)}),
    ("Multi", Catch, {"actions": spaces.MultiDiscrete([2, 3])}),
    ("Blind", Blind, {"vector": True}),
    ("Unseeded", Unseeded, {}),
]:
    gymnasium.register(f"{name}-v0", kind, kwargs=options)
