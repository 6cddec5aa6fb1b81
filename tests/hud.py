"""Frames with writing in them, for the tests of numbers."""

import cv2
import numpy as np
import pygame

PAPER = (20, 30, 70)
_BLOCKS = [
    "### .#. ### ### #.# ### #.. ### ### ###",
    "#.# .#. ..# ..# #.# #.. #.. ..# #.# #.#",
    "#.# .#. ### .## ### ### ### ..# ### ###",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#",
    "### .#. ### ### ..# ### ### ..# ### ..#",
]


def hud(*texts, shadow=0, size=(200, 120)):
    """Each text is (words, x, y), and perhaps which of its corners is there."""
    pygame.font.init()
    font, page = pygame.Font(None, 24), pygame.Surface(size)
    page.fill(PAPER)
    for words, x, y, *corner in texts:
        for colour, shift in [("black", shadow)] * bool(shadow) + [("white", 0)]:
            line = font.render(words, True, colour)
            page.blit(line, line.get_rect(**{(*corner, "topleft")[0]: (x + shift, y + shift)}))
    return cv2.cvtColor(pygame.surfarray.array3d(page).swapaxes(0, 1), cv2.COLOR_RGB2BGRA)


def blocks(digits, bgr=(255, 255, 255), at=(12, 10), frame=None):
    """Draw digits of 3 by 5 blocks."""
    frame = hud() if frame is None else frame
    for place, digit in enumerate(digits):
        cells = np.array([[cell == "#" for cell in line.split()[int(digit)]] for line in _BLOCKS])
        y, x = np.nonzero(cells.repeat(3, 0).repeat(3, 1))
        frame[at[1] + y, at[0] + 12 * place + x, :3] = bgr
    return frame
