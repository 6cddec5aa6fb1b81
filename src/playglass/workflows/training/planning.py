"""Settle what a training will do: its learner, its copies, and what it starts from."""

import json
import os
from collections.abc import Sequence
from typing import Any

from playglass.errors import PlayglassError
from playglass.learn.algorithms import algorithm
from playglass.machine import require_memory
from playglass.pilot.pilot import Pilot
from playglass.profile.fields import SourceName
from playglass.profile.loader import load_profile
from playglass.profile.schema import Profile
from playglass.sources.choose import check_copies
from playglass.workflows.policies import Policy, PolicyLike, load, require_fit
from playglass.workflows.training.messages import HeadStart, Plan

FEW_STEPS = 200_000
"""Up to here, reusing each step beats playing more."""

_STEPS_PER_COPY = 6000
_STEP_BYTES = 32  # beside the observation
_HEAD_START_EPSILON = 0.1


def default_algo(profile: Profile, source: SourceName, steps: int | None) -> str:
    scarce = source == "window" or profile.picture or (steps is not None and steps <= FEW_STEPS)
    return profile.train.algo or ("dqn" if scarce and not profile.selfplay.enabled else "ppo")


def default_copies(
    profile: Profile, source: SourceName, algo: str, steps: int | None
) -> int | None:
    """Return None where it depends on how many windows this machine carries."""
    copies = profile.train.instances.get(source)
    if copies is None or steps is None:
        return copies
    if algo == "dqn" and source != "window":  # it makes so many updates for each step of them all
        return max(1, min(copies, steps // _STEPS_PER_COPY))
    return fewer_copies(profile, source, algo, steps, copies)


def fewer_copies(
    profile: Profile, source: SourceName, algo: str, steps: int | None, copies: int
) -> int:
    """Leave room for a few updates in a very small budget."""
    needed = algorithm(algo).cycle_steps(profile, source, copies)
    return copies if steps is None or steps >= needed else max(1, copies * steps // (4 * needed))


def check_memory(plan: Plan) -> None:
    """A rollout is held as it grows, as one array, and once more by the learner."""
    check_copies(plan.profile, plan.source, plan.instances)
    steps = algorithm(plan.algo).cycle_steps(plan.profile, plan.source, plan.instances)
    step_bytes = Pilot(plan.profile, 1).step.observation.nbytes + _STEP_BYTES
    fix = "Use fewer --instances, or fewer steps in a cycle"
    require_memory(3 * steps * step_bytes, f"A cycle of {steps:,} steps", fix)


def starting_policy(
    wanted: PolicyLike, profile: Profile, algo: str | None
) -> tuple[Policy, Profile, str]:
    """Return a policy to fine-tune, the profile with its network's sizes, and its learner."""
    policy = wanted if isinstance(wanted, Policy) else load(wanted, profile=profile)
    if policy.facts is None or algo not in (None, policy.facts["algo"]):
        raise PlayglassError(
            f"--init {policy.name}: give a trained policy, and leave --algo out: it goes on with "
            "the learner that made it."
        )
    ours, algo = profile.pilot_settings(), policy.facts["algo"]
    for section in ("features", "actions", "picture"):
        if json.dumps(ours[section]) != json.dumps(policy.facts["pilot"].get(section)):
            raise PlayglassError(
                f"{policy.name} was trained with other [{section}] than {profile.name} has. Use "
                "the profile.toml of its run, with --set for what must differ."
            )
    require_fit(policy, profile)
    layout = policy.facts["layout"]
    sizes: dict[str, Any] = {"network": layout} if algo == "ppo" else {}
    if "hidden" in layout:
        sizes[f"{algo}.hidden"] = layout["hidden"]
    return policy, load_profile(profile, sizes), str(algo)


def head_start(
    profile: Profile, policy: Policy | None, demos: Sequence[str | os.PathLike[str]]
) -> tuple[HeadStart, Profile]:
    """Return what the training starts from, and the profile, set to explore less if need be."""
    weights, shown, origins = None, None, []
    if policy is not None and policy.model is not None and policy.facts is not None:
        weights, facts = policy.model.weights(), policy.facts
        earlier = [facts.get("pretraining"), facts.get("clock_control")]
        origins += [f"a policy trained on {facts.get('source')}", *filter(None, earlier)]
    if demos:
        from playglass.workflows.training.demos import load_demos

        shown = load_demos(profile, demos)
        origins.append(f"{shown.valid.sum():,} steps of recorded play")
    if origins and profile.dqn.first_epsilon == 1:
        profile = load_profile(profile, {"dqn.first_epsilon": _HEAD_START_EPSILON})
    return HeadStart(weights, shown, "; ".join(origins) or None), profile
