"""Everything that can be named as a POLICY."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from playglass import found
from playglass.compiled import Array
from playglass.envs.spaces import from_gymnasium
from playglass.envs.versus import Opponents
from playglass.errors import PlayglassError, RunError, suggest
from playglass.learn.choice import Luck, choose
from playglass.learn.contract import Model, Spaces
from playglass.learn.registry import FOR_MANY_STEPS, LEARNERS
from playglass.pilot.pilot import Pilot
from playglass.policy.blueprint import new_model
from playglass.profile.acting import Action
from playglass.profile.catalogue import pretrained_file, pretrained_names
from playglass.profile.files import local_path
from playglass.profile.loader import ProfileLike, load_profile, with_pilot
from playglass.profile.schema import Profile
from playglass.runs.checkpoint import load_checkpoint
from playglass.runs.folder import Run
from playglass.runs.shapes import PolicyFacts

BUILT_IN = ("random", "idle", "untrained")
PRETRAINED, BOT = "pretrained", "bot"


@dataclass(frozen=True)
class Policy:
    """Call it with one observation, or with a batch of them."""

    name: str
    observation_size: int
    action_sizes: tuple[int, ...]
    log_probs: Callable[[Array], list[Array]]
    """From observations [B, F], each action group's log-probabilities [B, A]."""
    rng: np.random.Generator | None = None
    """Draws the actions. Without one, the likeliest is taken."""
    facts: dict[str, Any] | None = None
    """A checkpoint's header: its pilot settings, and how it was trained."""
    model: Model | None = None
    luck: int = 0
    """The seed of its draws in an evaluation."""
    known: Mapping[str, Array] = field(default_factory=dict, repr=False, compare=False)
    """What its finder had learned, if it has one."""

    def __call__(self, observation: Any) -> Any:
        spaces = self.model.spaces if self.model else Spaces(self.observation_size, ())
        try:
            given, batched = from_gymnasium(observation, spaces)
        except ValueError as error:
            raise PlayglassError(
                f"{self.name} takes {error}. Make the environment from the profile that it was "
                "trained with."
            ) from None
        if self.known and self.facts and not found.is_settled(given, self.facts["found_at"]):
            raise PlayglassError(
                f"{self.name} knows objects by the classes of its own training, and this "
                "environment finds others. Make it with playglass.make(policy.profile(PROFILE))."
            )
        actions = self.act(given)
        actions = actions[:, 0] if len(self.action_sizes) == 1 else actions
        if batched:
            return actions
        return actions[0] if actions.ndim == 2 else int(actions[0])

    def profile(self, game: ProfileLike) -> Profile:
        """Return a game's profile with the features, actions and classes that this policy knows."""
        return resolve(self, load_profile(game), np.random.default_rng(0), False)[1]

    def act(self, observations: Array, keys: Array | None = None) -> Array:
        """Return actions [B, groups] for observations [B]."""
        return self.pick(self.log_probs(observations), keys)

    def pick(self, log_probs: list[Array], keys: Array | None) -> Array:
        """With a key for each row, from `Pilot.step_keys`, its draw depends on nothing else."""
        luck = self.rng if self.rng is None or keys is None else Luck(self.luck, keys)
        return choose(log_probs, luck)[0]


PolicyLike: TypeAlias = str | os.PathLike[str] | Policy


def load(
    path: str | os.PathLike[str],
    stochastic: bool = False,
    seed: int | None = None,
    *,
    profile: ProfileLike | None = None,
) -> Policy:
    """Load the policy of a run folder or a checkpoint, or a profile's "pretrained" one."""
    name, run = os.fspath(path), None
    if path == PRETRAINED:
        file = _shipped(profile)
    elif not os.path.exists(path := local_path(path)):  # noqa: PTH110 - it takes any name
        raise RunError(
            f"{name!r} is not a run folder, a checkpoint or a built-in policy. "
            + suggest(name, [*BUILT_IN, PRETRAINED, *map(str, Path("runs").glob("*"))][:20])
        )
    else:
        run = Run(path) if path.is_dir() else None
        file = run.checkpoint if run else path
    checkpoint = load_checkpoint(file, PolicyFacts)
    facts, weights = checkpoint.facts, checkpoint.group("network")
    try:
        size, sizes, picture, images = (facts[key] for key in Spaces._fields)
        spaces = Spaces(size, tuple(sizes), picture and tuple(picture), images)
        model = LEARNERS[facts["algo"]].model_class(spaces, facts["layout"], 0)
        model.set_weights({key: np.asarray_chkfinite(each) for key, each in weights.items()})
        model.assess(spaces.blank(1))
    except (LookupError, TypeError, ValueError, OverflowError, RuntimeError):
        raise RunError(
            f"{file} is damaged: its weights do not match its header. Restore it from a copy."
        ) from None
    if run:
        facts["passed_gates"] = run.passed_gates
    rng = np.random.default_rng(seed) if stochastic else None
    return replace(_of_model(name, model), facts=facts, rng=rng, known=checkpoint.group("finder"))


def _shipped(profile: ProfileLike | None) -> Path:
    if profile is None:
        raise RunError('Say whose policy it is: load("pretrained", profile=PROFILE).')
    if (game := load_profile(profile)).pretrained is None:
        raise RunError(
            f"No pretrained policy is shipped for {game.name}. Train one, or use one of these "
            f"profiles: {', '.join(pretrained_names())}."
        )
    return pretrained_file(game.pretrained)


def require_fit(policy: Policy, profile: Profile) -> None:
    try:
        fits = (
            not policy.model
            or policy.model.spaces[:3] == Pilot(profile.knowing(policy.known), 1).spaces[:3]
        )
    except (LookupError, ValueError):
        fits = False
    if not fits:
        raise RunError(
            f"{policy.name} is damaged: its network does not fit its own features and actions. "
            "Restore it from a copy."
        )


def opponents_of(
    wanted: PolicyLike, profile: Profile, seed: int, stochastic: bool
) -> Opponents | None:
    """Return who plays the other seat, or None for the game's own bot."""
    if wanted == BOT:
        return None
    policy, theirs = resolve(wanted, profile, np.random.default_rng([seed, 2**32]), stochastic)
    return Opponents(theirs, [policy.act])


def resolve(
    wanted: PolicyLike, profile: Profile, rng: np.random.Generator, stochastic: bool
) -> tuple[Policy, Profile]:
    """Return a policy, and the profile with the pilot settings that it is played with."""
    if isinstance(wanted, str) and wanted in BUILT_IN:
        profile = _with_idle(profile) if wanted == "idle" else profile
        policy = _built_in(wanted, profile, rng)
    else:
        policy = wanted if isinstance(wanted, Policy) else load(wanted, profile=profile)
    policy = replace(policy, rng=rng if stochastic else policy.rng, luck=int(rng.integers(2**62)))
    if policy.facts is None:
        return policy, profile
    if tuple(policy.facts["game_size"]) != profile.game.size:
        raise RunError(
            f"{policy.name} was trained on a game of size {policy.facts['game_size']}, and "
            f"{profile.name} has {list(profile.game.size)}. Use a profile of the same game."
        )
    played = with_pilot(profile, policy.facts["pilot"], policy.name).knowing(policy.known)
    require_fit(policy, played)
    return policy, played


def _of_model(name: str, model: Model) -> Policy:
    return Policy(name, *model.spaces[:2], lambda seen: model.assess(seen)[0], model=model)


def _with_idle(profile: Profile) -> Profile:
    """Give each group of actions one that does nothing, if it has none."""
    lacking = [name for name, group in profile.actions.items() if Action() not in group.values()]
    return load_profile(profile, {f"actions.{name}._idle": [] for name in lacking})


def _built_in(name: str, profile: Profile, rng: np.random.Generator) -> Policy:
    if name == "untrained":
        return _of_model(name, new_model(profile, FOR_MANY_STEPS, int(rng.integers(2**31))))
    size, sizes = Pilot(profile, 1).spaces[:2]
    groups = [np.full(count, -np.log(count), np.float32) for count in sizes]
    if name == "idle":
        for each, group in zip(groups, profile.actions.values(), strict=True):
            each[:] = -np.inf
            each[list(group.values()).index(Action())] = 0

    def log_probs(observations: Array) -> list[Array]:
        return [np.broadcast_to(each, (len(observations), len(each))) for each in groups]

    return Policy(name, size, sizes, log_probs, rng)
