"""How much is learned from few steps, beside stable-baselines3.

Each side tries its settings on one seed, and its best is then trained on three others.
"""

import tempfile

import numpy as np
import stable_baselines3
import torch

import playglass
from benchmarks.peers import as_policy
from benchmarks.strength import SEEDS
from playglass import stats

PROFILES = ("spaceprox-hard", "lavaduel-dodge")
CHOOSING_SEED = 100
WIDE = {"policy_kwargs": {"net_arch": [128, 128]}}
QUICK_PPO = {"n_steps": 512, "learning_rate": 1e-3, "gamma": 0.95, "gae_lambda": 0.9}
QUICK_DQN = WIDE | {
    "learning_rate": 5e-4,
    "learning_starts": 1000,
    "batch_size": 128,
    "train_freq": 2,
    "target_update_interval": 250,
    "exploration_fraction": 0.2,
    "gamma": 0.95,
}
THEIRS = {
    "PPO": [
        {},
        QUICK_PPO,
        QUICK_PPO | WIDE,
        QUICK_PPO | {"gamma": 0.9, "gae_lambda": 0.8},
        QUICK_PPO | {"gamma": 0.98, "ent_coef": 0.01},
        QUICK_PPO | WIDE | {"n_steps": 256, "learning_rate": 3e-4},
        QUICK_PPO | {"n_steps": 1024, "learning_rate": 2e-3, "batch_size": 128, "n_epochs": 20},
        QUICK_PPO | {"policy_kwargs": {"net_arch": [128, 128], "activation_fn": torch.nn.ReLU}},
    ],
    "DQN": [
        {},
        QUICK_DQN,
        QUICK_DQN | {"n_steps": 3},
        QUICK_DQN | {"n_steps": 8},
        QUICK_DQN | {"n_steps": 3, "gamma": 0.9},
        QUICK_DQN | {"n_steps": 5, "gamma": 0.98},
        QUICK_DQN | {"n_steps": 3, "train_freq": 1, "learning_rate": 3e-4},
        QUICK_DQN | {"n_steps": 3, "train_freq": 4, "learning_rate": 1e-3, "batch_size": 256},
    ],
}


def survival(profile, policy, seed):
    result = playglass.evaluate(profile, policy, episodes=200, seed=seed)["results"][0]
    return result["metrics"]["survival_s"]["mean"]


def their_survival(name, profile, settings, seed, steps=50_000):
    env = playglass.make(profile)
    model = getattr(stable_baselines3, name)("MlpPolicy", env, seed=seed, **settings).learn(steps)
    return survival(profile, as_policy(model), seed)


def our_survival(profile, settings, seed, steps=25_000):
    with tempfile.TemporaryDirectory() as folder:
        options = {"steps": steps, "seed": seed, "overrides": settings, "evaluate": False}
        return survival(profile, playglass.train(profile, out=folder, **options), seed)


def over_seeds(values):
    figures = stats.mean_interval(np.array(values)).as_json()
    each = ", ".join(f"{value:,.1f}" for value in values)
    return "{mean:,.1f} ({low:,.1f} to {high:,.1f})".format(**figures) + f"; each: {each}"


def theirs():
    """seconds of life after 50,000 steps of stable-baselines3, the best of 8 settings each"""
    torch.set_num_threads(1)
    for profile in PROFILES:
        for name, choices in THEIRS.items():
            tried = [their_survival(name, profile, each, CHOOSING_SEED) for each in choices]
            best = choices[np.argmax(tried)]
            yield f"{profile} {name} tried: {np.round(tried, 1)}; best: {best}"
            yield over_seeds([their_survival(name, profile, best, seed) for seed in SEEDS])


def ours():
    """seconds of life after 25,000 steps of the default learner, with its default settings"""
    for profile in PROFILES:
        yield f"{profile}: {over_seeds([our_survival(profile, {}, seed) for seed in SEEDS])}"
