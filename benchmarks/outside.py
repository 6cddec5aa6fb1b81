"""Whether the three outside games are read and reset rightly, life after life.

The true score comes by another route than our digit reader: each game's own font, drawn anew and
compared exactly. While something lies over the digits it is known only if it did not change.
"""

import contextlib
import functools
from collections import Counter
from itertools import pairwise

import cv2
import numpy as np
import pygame

from playglass import load_profile
from playglass.desktop.display import PrivateDisplay
from playglass.envs.arena import Arena
from playglass.envs.calibration import true_speed
from playglass.sources.registry import SOURCES

EPISODES, COPIES, SPEED = 200, 6, 4
CIRCUS_FONT = "/usr/share/games/circuslinux/data/images/status/numbers-0.png"


def where(picture, bgr):
    return (picture[..., :3] == bgr).all(axis=2)


@functools.cache
def aliens_font():
    pygame.font.init()
    font, table = pygame.Font(None, 20), {}
    font.set_italic(True)
    for score in range(1000):
        page = pygame.Surface((640, 480))
        page.blit(font.render(f"Score: {score}", False, "white"), (10, 450))
        table[(pygame.surfarray.array_red(page).T[448:466, 10:110] > 0).tobytes()] = score
    return table


@functools.cache
def circus_font():
    red = where(cv2.imread(CIRCUS_FONT), (0, 0, 255))
    return {cell.tobytes(): str(digit) for digit, cell in enumerate(np.hsplit(red, 10))}


@functools.cache
def xgalaga_font():
    from playglass.desktop.x11_capture import OwnedX11

    with contextlib.closing(PrivateDisplay((100, 40), ["-fp", "built-ins"])) as display:
        x11 = OwnedX11(display.name, display.authority)
        pen = x11._root.create_gc(foreground=255, font=x11._display.open_font("fixed"))
        x11._root.image_text(pen, 0, 10, b"0123456789")
        data = x11._root.get_image(0, 0, 60, 11, 2, 0xFFFFFF).data
        x11.close()
    ink = np.frombuffer(data, np.uint8).reshape(11, 60, 4)[..., 0] == 255
    return {cell.tobytes(): str(digit) for digit, cell in enumerate(np.hsplit(ink, 10))}


def by_cells(mask, count, font):
    digits = [font.get(cell.tobytes(), "?") for cell in np.hsplit(mask, count) if cell.any()]
    return int("".join(digits)) if digits and "?" not in digits else None


def xgalaga_truth(frame):
    ink = where(frame[468:479, 110:134], (255, 192, 192))
    whole = all(cell.any() for cell in np.hsplit(ink, 4))
    return by_cells(ink, 4, xgalaga_font()) if whole else None


TRUTHS = {
    "aliens": lambda f: aliens_font().get(where(f[448:466, 10:110], (255, 255, 255)).tobytes()),
    "circuslinux": lambda f: by_cells(where(f[:32, :192], (0, 0, 255)), 6, circus_font()),
    "xgalaga++": xgalaga_truth,
}


def steer(name, arena, actions):
    """Copy 0 of circuslinux plays well for a minute, to reach the prompt for initials.

    All but copy 0 of xgalaga++ run into bullets after 15 s, since its lives are long.
    """
    seats, memory = arena.pilot.memory.seats, arena.pilot.memory
    classes = list(arena.profile.objects)
    for row, seat in enumerate(seats):
        if name == "circuslinux" and row == 0 and seat.elapsed_s < 60:
            clown, rider = (memory.tracks[row, classes.index(n), 0] for n in ("clown", "rider"))
            gap = clown.x + 0.15 * clown.speed_x - (2 * seat.x - rider.x)
            actions[row] = np.abs(gap - np.array([0, -24, 24, -72, 72])).argmin()
        if name == "xgalaga++" and row > 0 and seat.elapsed_s > 15:
            gap = memory.tracks[row, classes.index("bullet"), 0].x - seat.x
            actions[row, 0] = 0 if abs(gap) < 8 else 1 if gap < 0 else 2


def judge(life, paid, tally):
    """life holds (true score or None, what vision read) for each frame."""
    known = [(i, true) for i, (true, _) in enumerate(life) if true is not None]
    truths = dict(known)
    for (i, before), (j, after) in pairwise(known):
        tally["merged lives"] += after < before
        tally["greatest rise"] = max(tally["greatest rise"], after - before)
        truths |= dict.fromkeys(range(i, j), before) if before == after else {}
    for i, (clear, read) in enumerate(life):
        kind = "clear" if clear is not None else "covered" if i in truths else "unknown"
        outcome = "unreadable" if np.isnan(read) else "right" if read == truths.get(i) else "wrong"
        tally[f"frames {kind}" + (f", {outcome}" if i in truths else "")] += 1
    tally["lives that began above 0"] += known[0][1] > 0
    tally["lives paid less than their last known score"] += paid < known[-1][1]
    tally["lives paid more than their last known score"] += paid > known[-1][1]
    tally["best score"] = max(tally["best score"], known[-1][1])


def lives(names=tuple(TRUTHS)):
    """200 lives of each outside game on 6 copies, sped up: resets, and every frame's score"""
    for name in names:
        profile, rng, tally = load_profile(name), np.random.default_rng(2027), Counter()
        speed, seen = true_speed(profile, COPIES, SPEED), [[] for _ in range(COPIES)]
        with Arena(profile, SOURCES["window"], COPIES, speed=speed) as arena:
            step, source = arena.reset(range(COPIES)), arena.source
            while tally["lives"] < EPISODES:
                actions = rng.integers(profile.action_sizes, size=(COPIES, len(profile.actions)))
                steer(name, arena, actions)
                arena.step(actions)
                for row in np.flatnonzero(step.live | step.valid):
                    if (frame := source.frame(row)) is not None:
                        if source.scene.rows["screen"][row] < 0 or name == "xgalaga++":
                            seen[row].append((TRUTHS[name](frame), source.scene.readings[row, 0]))
                        if name == "circuslinux" and step.terminated[row]:
                            tally["prompts for initials"] += int(frame[:30, :, 1].max() > 120)
                for episode in arena.ended:
                    tally.update(["lives", f"ended by {episode.ending}"])
                    judge(seen[episode.row], episode.amounts["score"], tally)
                    seen[episode.row] = []
            tally["launches"] = sum(copy.launches for copy in source.copies)
            tally["copies given up"] = sum(len(copy.troubles) for copy in source.copies)
        yield f"{name} at {speed.measured}×: {dict(sorted(tally.items()))}"
