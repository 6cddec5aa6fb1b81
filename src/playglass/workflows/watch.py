"""Watch a policy play."""

import contextlib
import os
from pathlib import Path

import cv2
import numpy as np

from playglass.desktop.screen import require_screen
from playglass.envs.arena import EVALUATION, Arena, seed_stream
from playglass.errors import check_range
from playglass.evaluation.values import ValueMap
from playglass.policy.loading import BOT, PolicyLike, opponents_of, resolve
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.reports.overlay import draw_found, draw_scene, draw_values
from playglass.reports.video import VideoFile
from playglass.reports.viewer import Viewer
from playglass.sources.registry import choose_source
from playglass.threads import quiet_libraries

VIDEO_S = 20.0


def watch(
    profile: ProfileLike,
    policy: PolicyLike,
    *,
    source: str | None = None,
    seconds: float | None = None,
    seed: int = 0,
    stochastic: bool = False,
    overlay: bool = False,
    values: bool = False,
    vs: PolicyLike = BOT,
    video: str | os.PathLike[str] | None = None,
    overrides: Overrides = (),
) -> None:
    """Show play in a window until it is closed, or write it to an .mp4 or .gif file instead."""
    check_range("seconds", seconds, 0.001, 1e7)
    check_range("seed", seed, 0, 2**63 - 1)
    game = load_profile(profile, overrides)
    where = choose_source(game, source, overrides)
    player, game = resolve(policy, game, np.random.default_rng(seed), stochastic)
    opponents = opponents_of(vs, game, seed, stochastic)
    value_map = ValueMap(player, game) if values else None
    with contextlib.ExitStack() as stack:
        screen: Viewer | VideoFile
        if video is None:
            require_screen("Write a file instead, with --video play.mp4.")
            caption = f"{player.name} plays {game.name} ({where.name})"
            screen = Viewer(game.game.size, caption, paced=not where.real_time)
            stack.callback(screen.close)
        else:
            screen, seconds = stack.enter_context(VideoFile(Path(video))), seconds or VIDEO_S
        stack.enter_context(quiet_libraries())
        arena = stack.enter_context(Arena(game.without_merged_lives(), where, 1, opponents))
        step, shown_s = arena.reset(seed_stream(seed, EVALUATION, 1)), 0.0

        def show(lasts_s: float) -> None:
            nonlocal shown_s
            if (frame := arena.source.frame(0)) is None:
                return
            if overlay:
                seat = arena.pilot.memory.seats[0]
                picture = draw_scene(frame, game, arena.source.scene, 0, seat)
                if finder := arena.pilot.finder:
                    draw_found(picture, finder.things(0), game.game.size)
            else:
                picture = cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR)
            if value_map is not None:
                draw_values(picture, value_map.values, value_map.moves)
            screen.show(picture, lasts_s)
            shown_s += lasts_s

        arena.source.on_frame = show
        while screen.open and (seconds is None or shown_s < seconds - 1e-9):
            if value_map is not None:
                value_map.update(arena, 0)
            step = arena.step(player.act(step.observation))
