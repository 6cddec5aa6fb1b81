"""stable-baselines3 with the network and settings of a profile."""

from itertools import pairwise

import numpy as np
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from playglass.learn.adam import decayed
from playglass.policy.loading import Policy
from playglass.profile.training import PpoNetwork

ACTIVATIONS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh}


class Trunk(BaseFeaturesExtractor):
    def __init__(self, observation_space, layout):
        widths = [observation_space.shape[0], *layout.shared]
        super().__init__(observation_space, widths[-1])
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise(widths):
            norm = [nn.LayerNorm(outputs)] if layout.layer_norm else []
            self.layers.extend(
                [nn.Linear(inputs, outputs), *norm, ACTIVATIONS[layout.activation]()]
            )

    def forward(self, observations):
        return self.layers(observations)


def sb3_ppo(profile, env, source, seed):
    layout, ppo = profile.network, profile.ppo
    model = None

    def rate(_):
        return decayed(
            ppo.learning_rate[source], ppo.halving_steps, model.num_timesteps if model else 0
        )

    model = PPO(
        "MlpPolicy",
        env,
        learning_rate=rate,
        n_steps=ppo.rollout_steps[source],
        batch_size=ppo.minibatch[source],
        n_epochs=ppo.epochs[source],
        gamma=ppo.gamma,
        gae_lambda=ppo.gae_lambda,
        clip_range=ppo.clip,
        ent_coef=ppo.entropy,
        vf_coef=ppo.value,
        max_grad_norm=ppo.max_grad_norm,
        target_kl=ppo.target_kl,
        policy_kwargs={
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": {"layout": layout},
            "net_arch": {"pi": list(layout.actor), "vf": list(layout.critic)},
            "activation_fn": ACTIVATIONS[layout.activation],
        },
        seed=seed,
        device="cpu",
    )
    return model


def sb3_dqn(profile, env):
    """It only gathers steps until it is told to train."""
    layout = PpoNetwork(shared=profile.dqn.hidden, layer_norm=True)
    trunk = {"features_extractor_class": Trunk, "features_extractor_kwargs": {"layout": layout}}
    options = {"buffer_size": 60_000, "learning_starts": 10**9, "seed": 0, "device": "cpu"}
    return DQN("MlpPolicy", env, policy_kwargs=trunk | {"net_arch": []}, **options)


def as_policy(model):
    choices = np.arange(model.action_space.n)

    def log_probs(seen):
        best = model.predict(seen, deterministic=True)[0]
        return [np.where(choices == best[:, None], 0, -np.inf)]

    return Policy("peer", model.observation_space.shape[0], (len(choices),), log_probs)
