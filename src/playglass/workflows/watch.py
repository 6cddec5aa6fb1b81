"""Watch a policy play."""

import contextlib

import cv2
import numpy as np

from playglass.desktop.screen import require_screen
from playglass.envs.arena import EVALUATION, Arena, seed_stream
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.report.overlay import draw_scene
from playglass.report.viewer import Viewer
from playglass.sources.choose import source_name
from playglass.workflows.limits import check_range
from playglass.workflows.policies import PolicyLike, resolve


def watch(
    profile: ProfileLike,
    policy: PolicyLike,
    *,
    source: str | None = None,
    seconds: float | None = None,
    seed: int = 0,
    stochastic: bool = False,
    overlay: bool = False,
    overrides: Overrides = (),
) -> None:
    """Show play in a window until it is closed, or for `seconds` of game time."""
    check_range("seconds", seconds, 0.001, 1e7)
    check_range("seed", seed, 0, 2**63 - 1)
    game = load_profile(profile, overrides)
    player, game = resolve(policy, game, np.random.default_rng(seed), stochastic)
    require_screen("Watch on a machine with a desktop.")
    with contextlib.ExitStack() as stack:
        arena = stack.enter_context(Arena(game, source_name(game, source), 1))
        step = arena.reset(seed_stream(seed, EVALUATION, 1))
        caption = f"{player.name} plays {game.name} ({arena.source_name})"
        viewer = Viewer(game.game.size, caption, paced=not arena.real_time)
        stack.callback(viewer.close)
        shown_s = 0.0

        def show(lasts_s: float) -> None:
            nonlocal shown_s
            shown_s += lasts_s
            if (frame := arena.source.frame(0)) is None:
                return
            if overlay:
                picture = draw_scene(
                    frame, game, arena.source.scene, 0, arena.pilot.memory.seats[0]
                )
            else:
                picture = cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR)
            viewer.show(picture, lasts_s)

        arena.source.on_frame = show
        while viewer.open and (seconds is None or shown_s < seconds):
            step = arena.step(player.act(step.observation))
