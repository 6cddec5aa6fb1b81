"""Atari 2600 games through ale-py, by the Atari 100k protocol."""

from typing import Any

import numpy as np

from playglass.compiled import Array, kernel
from playglass.emulators.contract import MOST_STEPS, joystick_keys, joystick_tables
from playglass.errors import GameError, require_extra, suggest
from playglass.scene import GOES_ON, LIFE_LOST, TERMINATED

require_extra("atari", "An atari: game", "ale_py")

import ale_py  # noqa: E402
import ale_py.roms  # noqa: E402

FRAME_S, FRAME_SKIP, MOST_NOOPS = 1 / 60, 4, 30
_MOST_IDLE_FRAMES, _BLOCK = 128, 16  # a screen's width is a multiple of the block
_ACTIONS = {joystick_keys(name): each for name, each in ale_py.Action.__members__.items()}
_BY_NUMBER = {each.value: each for each in _ACTIONS.values()}


class Game:
    def __init__(self, name: str, step_s: float | None, sticky: float) -> None:
        roms = {rom.replace("_", ""): rom for rom in ale_py.roms.get_all_rom_ids()}
        if (rom := roms.get(name.lower().replace("_", "").replace("-", ""))) is None:
            raise GameError(
                f"There is no Atari game named {name!r}. {suggest(name, roms.values())}"
            )
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        path = ale_py.roms.get_rom_path(rom)
        if ale_py.ALEInterface.isSupportedROM(path) is None:  # loading it would end the process
            raise GameError(f"The emulator has no one-player rules for {rom}. Choose another game.")
        self._ale = ale = ale_py.ALEInterface()
        ale.setFloat("repeat_action_probability", 0)  # done here, by the episode's own seed
        ale.loadROM(path)
        self._switched_on, self._sticky = ale.cloneState(include_rng=True), sticky
        self._skip = FRAME_SKIP if step_s is None else max(1, round(step_s / FRAME_S))
        self._screens = np.zeros((2, *ale.getScreenDims()), np.uint8)
        self._palette, self._counts = np.zeros(256, np.uint32), np.zeros((2, 256), np.int32)

    def profile(self) -> dict[str, Any]:
        tables = joystick_tables([each.name for each in self._ale.getMinimalActionSet()])
        tables["controls"]["step_s"] = step_s = FRAME_SKIP * FRAME_S
        size = self._screens.shape[:0:-1]
        return tables | {"game": {"size": size, "episode_s": MOST_STEPS * step_s}}

    def action(self, keys: frozenset[str]) -> int:
        for pair in ({"up", "down"}, {"left", "right"}):
            keys = keys - pair if pair <= keys else keys
        return _ACTIONS[keys.intersection(("up", "down", "left", "right", "space"))].value

    def reset(self, seed: int) -> None:
        ale, self._last = self._ale, ale_py.Action.NOOP
        self._rng = np.random.default_rng(seed)
        ale.restoreState(self._switched_on)
        # Some games carry their luck over a reset, so they must not all come from the same state.
        for _ in range(self._rng.integers(_MOST_IDLE_FRAMES)):
            ale.act(self._last)
        ale.reset_game()
        for _ in range(self._rng.integers(1, MOST_NOOPS + 1)):
            ale.act(self._last)
        self._lives = ale.lives()
        self._look(0)
        self._show()

    def step(self, action: int) -> tuple[float, int]:
        ale, wanted, reward = self._ale, _BY_NUMBER[action], 0
        for left in range(self._skip, 0, -1):
            if left == 1:
                self._look(0)
            if not (self._sticky and self._rng.random() < self._sticky):
                self._last = wanted
            reward += ale.act(self._last)
        self._show()
        before, self._lives = self._lives, ale.lives()
        return (
            reward,
            TERMINATED if ale.game_over() else LIFE_LOST if self._lives < before else GOES_ON,
        )

    def close(self) -> None:
        pass

    def _look(self, which: int) -> None:
        """Take the screen as palette numbers, which is much quicker than as colours."""
        screen = self._screens[which]
        self._ale.getScreen(screen)
        if _count(screen.reshape(-1), self._palette, self._counts[which]):
            red, green, blue = np.moveaxis(self._ale.getScreenRGB().astype(np.uint32), 2, 0)
            self._palette[screen] = 255 << 24 | red << 16 | green << 8 | blue

    def _show(self) -> None:
        self._look(1)
        pixels = np.empty(self._screens[1].size, np.uint32)
        _merge(self._screens.reshape(2, -1), self._counts, self._palette, pixels)
        self.frame = pixels.view(np.uint8).reshape(*self._screens[1].shape, 4)


@kernel
def _count(screen: Array, palette: Array, counts: Array) -> bool:
    """Count the pixels of each colour, and return whether the palette lacks one."""
    for colour in range(len(counts)):
        counts[colour] = 0
    for start in range(0, len(screen), _BLOCK):
        first, mixed = screen[start], np.uint8(0)
        for i in range(_BLOCK):
            mixed = np.uint8(mixed | screen[np.uintp(start + i)] ^ first)
        counts[first] += 0 if mixed else _BLOCK
        for i in range(_BLOCK if mixed else 0):
            counts[screen[np.uintp(start + i)]] += 1
    lacks = False
    for colour in range(len(counts)):
        lacks |= (counts[colour] > 0) & (palette[colour] == 0)
    return lacks


@kernel
def _merge(screens: Array, counts: Array, palette: Array, pixels: Array) -> None:
    """Join two frames, since some sprites are drawn in every other one only.

    Where they differ, the rarer colour is taken. The usual maximum would lose dark sprites.
    """
    earlier, later = screens[0], screens[1]
    for i in range(len(later)):
        a, b = earlier[i], later[i]
        if a != b and counts[0, a] + counts[1, a] < counts[0, b] + counts[1, b]:
            b = a
        pixels[i] = palette[b]
