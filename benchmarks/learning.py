"""How fast the learners are, beside stable-baselines3 with the same networks."""

import tempfile
import time

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from threadpoolctl import threadpool_limits

import playglass
from benchmarks.peers import as_policy, sb3_dqn, sb3_ppo
from benchmarks.strength import SEEDS
from playglass.learn.registry import LEARNERS, warm_up
from playglass.learn.rollout import Rollout
from playglass.machine import side_by_side
from playglass.policy.blueprint import new_model, setup_of
from playglass.runs.snapshots import Snapshots

THREADS = (1, 2)
GOAL, LONGEST_S, LOOK_S = 28_500, 30, 0.25
CHOOSING_SEEDS = (98, 99)
TRIED = [
    {},
    {"ppo.learning_rate": 5e-3},
    {"ppo.rollout_steps": 32, "ppo.epochs": 1, "ppo.learning_rate": 4e-3},
    {"ppo.rollout_steps": 32, "ppo.minibatch": 1024, "ppo.entropy": 0.08},
    {"train.instances": 1024, "ppo.rollout_steps": 32, "ppo.minibatch": 4096},
    {"network.shared": [64, 64], "ppo.learning_rate": 4e-3},
]
"""Both sides choose among these changes to the profile."""


def our_rate(profile, steps):
    with tempfile.TemporaryDirectory() as folder:
        options = {"algo": "ppo", "steps": steps, "seed": SEEDS[0], "evaluate": False}
        summary = playglass.train(profile, out=folder, **options).summary
    return summary["recorded_interactions"] / summary["train_seconds"]


def their_ppo(profile, seed, threads):
    torch.set_num_threads(threads)
    env = playglass.make_sb3(profile, profile.train.instances["sim"])
    return sb3_ppo(profile, env, "sim", seed)


def their_rate(profile, steps, threads):
    model = their_ppo(profile, SEEDS[0], threads).learn(1)
    start = time.perf_counter()
    return model.learn(steps).num_timesteps / (time.perf_counter() - start)


def beside(ours, theirs, unit):
    each = ", ".join(f"{rate:,.0f} on {n}" for n, rate in zip(THREADS, theirs, strict=True))
    return f"{ours:,.0f} {unit}; stable-baselines3 {each} threads: {ours / max(theirs):.1f}×"


def ppo_classic():
    """the classic network and settings, on one copy"""
    profile, steps = playglass.load_profile("spaceprox-classic"), 10_240
    theirs = [their_rate(profile, steps, threads) for threads in THREADS]
    yield beside(our_rate(profile, steps), theirs, "steps a second")


def matrix_rate():
    """Return the float32 operations a second of both cores, each on its own large product."""
    square = np.ones((2048, 2048), np.float32)
    with threadpool_limits(1, "blas"):
        start = time.perf_counter()
        side_by_side(lambda _: [square @ square for _ in range(8)], 2)
    return 2 * 8 * 2 * 2048**3 / (time.perf_counter() - start)


def ppo_steps():
    """our settings, with equal arithmetic, on the same batched simulator"""
    profile, steps = playglass.load_profile("spaceprox"), 2_000_000
    theirs = [their_rate(profile, steps, threads) for threads in THREADS]
    yield beside(ours := our_rate(profile, steps), theirs, "steps a second")
    arrays = new_model(profile, LEARNERS["ppo"]).arrays
    sizes = [each.size for each in arrays.values() if each.ndim == 2]
    # One pass to act. To learn, one forward and two backward, but none into the observation.
    needed = 2 * sum(sizes) + profile.ppo.epochs["sim"] * (6 * sum(sizes) - 2 * sizes[0])
    shares = needed * np.array([ours, max(theirs)]) / (rate := matrix_rate())
    yield "of this machine's {:.0f} GFLOP/s, we use {:.0%} and they {:.0%}".format(
        rate / 1e9, *shares
    )


def has_arrived(profile, policy):
    result = playglass.evaluate(profile, policy, episodes=32, seconds=60, seed=100)
    return result["results"][0]["metrics"]["score_per_min"]["mean"] >= GOAL


def our_time(profile, seed):
    """Train a few seconds at a time, with a snapshot after every cycle."""
    profile, looked_s = playglass.load_profile(profile, {"train.keep_snapshots": 1000}), 0
    with tempfile.TemporaryDirectory() as folder:
        run = playglass.train(profile, out=folder, seed=seed, minutes=0.04, evaluate=False)
        while looked_s < LONGEST_S:
            for entry in Snapshots(run.path).entries:
                if entry["train_seconds"] >= looked_s + LOOK_S:
                    looked_s = entry["train_seconds"]
                    if has_arrived(profile, run.path / entry["file"]):
                        return looked_s
            playglass.resume(run, minutes=0.04, evaluate=False)
    return LONGEST_S


class Race(BaseCallback):
    """The clock stands still while the policy is judged."""

    def __init__(self, profile):
        super().__init__()
        self.profile, self.looked_s, self.going = profile, 0, True

    def _on_training_start(self):
        self.zero_s = time.perf_counter()

    def _on_rollout_start(self):
        if (now_s := time.perf_counter() - self.zero_s) >= self.looked_s + LOOK_S:
            self.looked_s = now_s
            self.going = now_s < LONGEST_S and not has_arrived(self.profile, as_policy(self.model))
            self.zero_s = time.perf_counter() - now_s

    def _on_step(self):
        return self.going


def their_time(profile, seed):
    their_ppo(profile, seed, THREADS[-1]).learn(10**9, race := Race(profile))
    return min(race.looked_s, LONGEST_S)


def ppo_race():
    """seconds of training until spaceprox scores 28,500, each side with its best of 6 settings"""
    profiles, means = [playglass.load_profile("spaceprox", each) for each in TRIED], []
    for side, seconds in (("playglass", our_time), ("stable-baselines3", their_time)):
        tried = [np.mean([seconds(each, seed) for seed in CHOOSING_SEEDS]) for each in profiles]
        times = [seconds(profiles[np.argmin(tried)], seed) for seed in (*SEEDS, 104, 105)]
        means.append(np.mean(times))
        yield f"{side} tried {np.round(tried, 1)}; best: {TRIED[np.argmin(tried)]}"
        yield f"{side}: {means[-1]:.2f} s, the mean of {np.round(times, 1)}"
    yield f"{means[1] / means[0]:.1f}×"


def dqn():
    """updates with the same layers and batch, drawn from a replay of 50,000 steps"""
    updates, theirs, rng = 3000, [], np.random.default_rng(0)
    profile = playglass.load_profile("spaceprox", {"dqn.cycle_updates": updates})
    for threads in THREADS:
        torch.set_num_threads(threads)
        model = sb3_dqn(profile, playglass.make_sb3(profile, 100)).learn(50_000)
        model.set_logger(Logger(None, []))
        start = time.perf_counter()
        model.train(updates, profile.dqn.batch)
        theirs.append(updates / (time.perf_counter() - start))
    kept, ours = model.replay_buffer, LEARNERS["dqn"]
    shape, setup = (499, 100), setup_of(profile, "sim", 100)
    nothing, ended = np.zeros(shape, np.float32), np.zeros(shape, bool)
    steps = kept.actions[:499], nothing, nothing, kept.rewards[:499], ended, ~ended
    with threadpool_limits(1, "blas"):
        warm_up(ours, new_model(profile, ours), setup)
        learner = ours(new_model(profile, ours), setup)
        start = time.perf_counter()
        learner.update(Rollout(kept.observations[:500], *steps), 0, rng)
    yield beside(updates / (time.perf_counter() - start), theirs, "updates a second on 1 thread")
