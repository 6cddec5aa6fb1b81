"""What a step in a real window costs, and whether windows keep time while a learner runs."""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch

import playglass
from benchmarks import plain_vision
from benchmarks.peers import sb3_ppo
from benchmarks.plain_pilot import ReferenceController
from playglass.envs.arena import Arena
from playglass.policy.loading import resolve
from playglass.sources.registry import SOURCES
from playglass.threads import quiet_libraries

MOVES = ("", "w", "s", "a", "d", "wa", "wd", "sa", "sd")


def plain_step(source, controller, model):
    """Look, decide and press as the reference controller does, with our capture and input."""
    copy = source.copies[0]
    sight, _ = plain_vision.look(copy.desktop.grab()), copy.desktop.title()
    player = sight.player or (480, 520)
    seen = controller.see(player, sight.enemies, plain_vision.clearances(sight.walls, player))[0]
    controller.action = int(model.predict(seen)[0])
    if (aim := controller.aim()) is not None:
        copy.point(*aim)
    copy.hold(frozenset(MOVES[controller.action]) | ({"space"} if aim is not None else set()))


def step():
    """from the capture to the last input, at 80 ms a step, with the classic features and network"""
    torch.set_num_threads(1)
    profile, rng = playglass.load_profile("spaceprox-classic"), np.random.default_rng(0)
    policy, theirs = resolve("untrained", profile, rng, stochastic=True)[0], []
    model, controller = sb3_ppo(profile, playglass.make(profile), "sim", 0), ReferenceController()
    with quiet_libraries(), Arena(profile, SOURCES["window"], 1) as arena:
        policy.act(arena.pilot.step.observation)
        seen = arena.reset([101]).observation
        for _ in range(300):
            arena.step(policy.act(seen))
        ours = arena.source.timing.summary()["mean_work_ms"]
        arena.reset([101])
        with arena.source.lock:
            for _ in range(300):
                start = time.perf_counter()
                plain_step(arena.source, controller, model)
                theirs.append(time.perf_counter() - start)
                time.sleep(max(0, 0.08 - theirs[-1]))
    plain = 1000 * np.mean(theirs[10:])
    yield f"{ours:.2f} ms; plain vision and stable-baselines3 {plain:.1f} ms: {plain / ours:.1f}×"


def copies():
    """30 s of the default learner on N windows: missed deadlines, and the slowest game's rate"""
    for count, step_s in ((1, 1 / 60), (4, 0.08), (8, 0.08), (12, 0.08)):
        with tempfile.TemporaryDirectory() as folder:
            game = ["{python}", "-m", "benchmarks.counted_game", folder, "{seed}"]
            sets = {"game.command": game, "controls.step_s": step_s}
            options = {"instances": count, "minutes": 0.5, "evaluate": False}
            run = playglass.train("spaceprox", out=f"{folder}/run", overrides=sets, **options)
            slowest = min(
                float(path.read_text().split()[-1]) for path in Path(folder).glob("*.fps")
            )
            cycles, timing = run.summary["completed_cycles"], run.summary["timing"]
            yield (
                f"{count} copies at {1000 * step_s:.0f} ms, {cycles} cycles: "
                f"{timing['missed_deadlines']} of {timing['steps']} late, "
                f"{timing['mean_work_ms']:.1f} ms of work, {slowest:.1f} frames a second"
            )


def classic():
    """train spaceprox-classic --source window --minutes 5"""
    with tempfile.TemporaryDirectory() as folder:
        run = playglass.train(
            "spaceprox-classic", source="window", minutes=5, out=folder, evaluate=False
        )
        yield from (f"{key}: {value}" for key, value in run.summary.items())
