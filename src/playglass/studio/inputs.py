"""A browser's names for keys, and a person's input as menu steps."""

import math
import re
from typing import Any

from playglass.desktop.contract import BUTTONS
from playglass.profile.fields import KEYS
from playglass.studio.stage import Input

_CODES = {
    **{f"{key.replace('ctrl', 'control').title()}Left": key for key in ("shift", "ctrl", "alt")},
    **{"ShiftRight": "right_shift", "ControlRight": "right_ctrl"},
    **{"NumpadAdd": "numpad_plus", "NumpadSubtract": "numpad_minus"},
    **{"NumpadDecimal": "numpad_period"},
    **{"Quote": "apostrophe", "Backquote": "grave"},
    **{f"Mouse{index}": button for index, button in enumerate(BUTTONS)},
}
_MODIFIERS, _DRAG_PX = {"shift", "ctrl", "alt"}, 8


def key_names(codes: list[str]) -> frozenset[str]:
    def name(code: str) -> str:
        return re.sub(
            r"(?<=[a-z])(?=[A-Z0-9])", "_", re.sub("^(Key|Digit|Arrow)", "", code)
        ).lower()

    return frozenset(_CODES.get(code) or name(code) for code in codes).intersection(KEYS)


class StepRecorder:
    def __init__(self, screen: str, size: tuple[int, int]) -> None:
        self.screen, self.steps = screen, list[Any]()
        self._size, self._held = size, frozenset[str]()
        self._pressed_at: dict[str, list[int]] = {}

    @property
    def at_rest(self) -> bool:
        return not self._held

    def add(self, held: Input) -> None:
        shares = zip(held.pointer or (0, 0), self._size, strict=True)
        place = [min(side - 1, max(0, round(share * side))) for share, side in shares]
        for key in sorted(held.keys - self._held - _MODIFIERS):
            if key in BUTTONS:
                self._pressed_at[key] = place
            else:
                self.steps.append("+".join([*sorted(held.keys & _MODIFIERS), key]))
        for button in (self._held - held.keys).intersection(BUTTONS):
            start = self._pressed_at[button]
            step: dict[str, Any] = (
                {"drag": [start, place]} if math.dist(start, place) > _DRAG_PX else {"click": start}
            )
            self.steps.append(step | ({} if button == BUTTONS[0] else {"button": button}))
        self._held = held.keys
