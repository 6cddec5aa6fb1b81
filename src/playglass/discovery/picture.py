"""One picture of what discovery found: play with its numbers boxed, and the screens beside it."""

from pathlib import Path

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery.draft import Draft
from playglass.vision.frames import read_image

_SURE, _UNSURE, _PLAIN = (80, 220, 80, 255), (0, 170, 255, 255), (230, 230, 230, 255)
_PANEL_PX, _LINE_PX = 420, 22


def draw_findings(draft: Draft, frame: Array) -> Path:
    """Green is sure, and orange is not."""
    rows, marked = [], frame.copy()
    for each in draft.findings.values():
        colour = _SURE if each.sure else _UNSURE
        value = ", ".join(map(str, each.value)) if isinstance(each.value, list) else each.value
        rows.append(_line(f"{each.name}: {value}", colour))
        if each.box is not None:
            x, y, width, height = map(int, each.box)
            cv2.rectangle(marked, (x - 2, y - 2), (x + width + 1, y + height + 1), colour, 2)
    for name, screen in draft.section("screens").items():
        for test in screen.get("picture", ()):
            part = read_image(draft.path.parent / test["image"])[:, : _PANEL_PX - 8]
            rows += [_line(f"screen {name}:", _PLAIN), _padded(part, _PANEL_PX, len(part) + 4)]
    panel = np.vstack(rows or [_line("", _PLAIN)])
    height = max(len(panel), len(marked))
    sides = [_padded(each, each.shape[1] + 8, height) for each in (marked, panel)]
    return draft.keep_picture("found", np.hstack(sides))


def _line(text: str, colour: tuple[int, ...]) -> Array:
    row = np.zeros((_LINE_PX, _PANEL_PX, 4), np.uint8)
    cv2.putText(row, text, (0, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)
    return row


def _padded(picture: Array, width: int, height: int) -> Array:
    return np.pad(picture, ((0, height - len(picture)), (0, width - picture.shape[1]), (0, 0)))
