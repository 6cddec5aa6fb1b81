"""Let a person play a bundled game."""

import secrets

import numpy as np

from playglass.desktop.screen import require_screen
from playglass.envs.versus import Rival
from playglass.games import new_game
from playglass.games.app import App
from playglass.games.contract import INPUT
from playglass.policy.loading import BOT, PolicyLike, resolve
from playglass.profile.loader import load_profile


def play(game: str, vs: PolicyLike = BOT, seed: int | None = None) -> None:
    """Open a bundled game's window, and return when it is closed."""
    seed = secrets.randbits(31) if seed is None else seed % 2**62
    simulation, rival = new_game(game), None
    if vs != BOT:
        policy, profile = resolve(vs, load_profile(game), np.random.default_rng(seed), False)
        rival = Rival(profile, policy.act)
        simulation = rival.game
        rival(np.zeros((2, 1), INPUT), first_frame=True)  # compiles, before the window opens
    require_screen("Play on a machine with a desktop.")
    App(simulation, seed, rival).run()
