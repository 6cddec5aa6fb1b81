"""Everything that can be named as a POLICY."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from playglass.compiled import Array
from playglass.errors import PlayglassError, RunError, suggest
from playglass.learn.choice import choose
from playglass.pilot.pilot import Pilot
from playglass.profile.loader import with_pilot
from playglass.profile.schema import Profile
from playglass.profile.training import Network
from playglass.runs.checkpoint import load_checkpoint
from playglass.runs.folder import Run

if TYPE_CHECKING:
    from playglass.learn.network import ActorCritic

BUILT_IN = ("random", "idle", "untrained")


@dataclass(frozen=True)
class Policy:
    """Call it with one observation, or with a batch of them."""

    name: str
    observation_size: int
    action_sizes: tuple[int, ...]
    log_probabilities: Callable[[Array], list[Array]]
    """From observations [B, F], each action group's log-probabilities [B, A]."""
    rng: np.random.Generator | None = None
    """Draws the actions. Without one, the likeliest is taken."""
    facts: dict[str, Any] | None = None
    """A checkpoint's header: its pilot settings, and how it was trained."""

    def __call__(self, observation: ArrayLike) -> Any:
        given = np.array(observation, np.float32)
        if given.ndim not in (1, 2) or given.shape[-1] != self.observation_size:
            raise PlayglassError(
                f"{self.name} takes {self.observation_size} values, not shape {given.shape}. Make "
                "the environment from the profile that it was trained with."
            )
        actions = self.act(given.reshape(-1, self.observation_size))
        actions = actions[:, 0] if len(self.action_sizes) == 1 else actions
        if given.ndim == 2:
            return actions
        return actions[0] if actions.ndim == 2 else int(actions[0])

    def act(self, observations: Array) -> Array:
        """Return actions [B, groups] for float32 observations [B, F]."""
        return choose(self.log_probabilities(observations), self.rng)[0]


PolicyLike: TypeAlias = str | os.PathLike[str] | Policy


def load(path: str | os.PathLike[str], stochastic: bool = False, seed: int | None = None) -> Policy:
    """Load the policy of a run folder or a checkpoint."""
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on over-long names
        raise RunError(
            f"{str(path)!r} is not a run folder, a checkpoint or a built-in policy. "
            + suggest(str(path), [*BUILT_IN, *map(str, Path("runs").glob("*"))][:20])
        )
    from playglass.learn.network import ActorCritic  # random and idle need no torch

    file = Run(path).checkpoint if Path(path).is_dir() else Path(path)
    checkpoint = load_checkpoint(file)
    facts = checkpoint.facts
    try:
        layout = Network.model_validate(facts["network"])
        network = ActorCritic(facts["observation_size"], facts["action_sizes"], layout)
        network.set_weights(checkpoint.group("network"))
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise RunError(f"{file} is damaged: its weights do not match its header.") from None
    policy = _of_network(os.fspath(path), network)
    if Path(path).is_dir():
        facts["passed_gates"] = (Run(path).promotion or {}).get("passed")
    return replace(policy, facts=facts, rng=np.random.default_rng(seed) if stochastic else None)


def policy_facts(profile: Profile, network: "ActorCritic") -> dict[str, Any]:
    """Return what a checkpoint must say for `load` and `resolve` to play it."""
    return {
        "profile": profile.name,
        "game_size": profile.game.size,
        "observation_size": network.observation_size,
        "action_sizes": network.action_sizes,
        "network": profile.network.model_dump(),
        "pilot": profile.pilot_settings(),
    }


def resolve(
    wanted: PolicyLike, profile: Profile, rng: np.random.Generator, stochastic: bool
) -> tuple[Policy, Profile]:
    """Return a policy, and the profile with the pilot settings that it is played with."""
    if isinstance(wanted, str) and wanted in BUILT_IN:
        policy = _built_in(wanted, profile, rng)
    else:
        policy = wanted if isinstance(wanted, Policy) else load(wanted)
    if stochastic:
        policy = replace(policy, rng=rng)
    if policy.facts is None:
        return policy, profile
    if tuple(policy.facts["game_size"]) != profile.game.size:
        raise RunError(
            f"{policy.name} was trained on a game of size {policy.facts['game_size']}, and "
            f"{profile.name} has {list(profile.game.size)}. Use a profile of the same game."
        )
    return policy, with_pilot(profile, policy.facts["pilot"], policy.name)


def _of_network(name: str, network: "ActorCritic") -> Policy:
    sizes = tuple(network.action_sizes)
    return Policy(name, network.observation_size, sizes, lambda seen: network.assess(seen)[0])


def _built_in(name: str, profile: Profile, rng: np.random.Generator) -> Policy:
    size, sizes = Pilot(profile, 1).observation_size, profile.action_sizes
    if name == "untrained":
        from playglass.learn.network import ActorCritic

        return _of_network(
            name, ActorCritic(size, sizes, profile.network, int(rng.integers(2**31)))
        )
    groups = [np.full(count, -np.log(count), np.float32) for count in sizes]
    if name == "idle":
        for odds, group in zip(groups, profile.actions.values(), strict=True):
            presses = [len(action.keys) for action in group.values()]
            odds[:] = np.where(np.arange(len(odds)) == np.argmin(presses), 0, -np.inf)

    def log_probabilities(observations: Array) -> list[Array]:
        return [np.broadcast_to(odds, (len(observations), len(odds))) for odds in groups]

    return Policy(name, size, sizes, log_probabilities, rng)
