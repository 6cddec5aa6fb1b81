"""Settle what a training will do: its learner, its copies, and what it starts from."""

import json
import os
from collections.abc import Sequence

from playglass.errors import PlayglassError, ProfileError
from playglass.learn.contract import Learner
from playglass.learn.registry import FOR_FEW_STEPS, FOR_FOUND_OBJECTS, FOR_MANY_STEPS, LEARNERS
from playglass.machine import require_memory
from playglass.pilot.pilot import Pilot
from playglass.policy.blueprint import setup_of
from playglass.policy.loading import Policy, PolicyLike, load, require_fit
from playglass.profile.departures import is_tuned
from playglass.profile.loader import Overrides, load_profile, override_keys
from playglass.profile.schema import Profile
from playglass.profile.scoring import NO_REWARD
from playglass.sources.contract import Kind
from playglass.sources.registry import SOURCES
from playglass.training.messages import HeadStart, Plan

FEW_STEPS = 200_000
"""Up to here, reusing each step beats playing more."""

_STEPS_PER_COPY = 6000
_STEP_BYTES = 32  # beside the observation


def choose_learner(
    profile: Profile, name: str | None, source: Kind, steps: int | None, overrides: Overrides = ()
) -> type[Learner]:
    """Return the learner that is named, or else one that feels the settings that were changed."""
    if name := name or profile.train.algo:
        return LEARNERS.find(name)
    few = source.real_time or profile.picture or (steps is not None and steps <= FEW_STEPS)
    usual = FOR_FEW_STEPS if few and not profile.selfplay.enabled else FOR_MANY_STEPS
    if profile.found_block:
        return FOR_FOUND_OBJECTS
    asked = {path[0] for path in override_keys(overrides)}
    own = {key for each in LEARNERS.values() for key in each.sections}
    tuned = {key for key in own - {"symmetries"} if is_tuned(profile, key)}
    feeling = [each for each in LEARNERS.values() if ((asked & own) or tuned) & {*each.sections}]
    return usual if usual in feeling or not feeling else feeling[0]


def require_felt(
    profile: Profile, overrides: Overrides, source: Kind, learner: type[Learner]
) -> None:
    """Refuse a training that would ignore one of its overrides, or could learn nothing."""
    if not profile.reward:
        raise ProfileError(f"{profile.name}: {NO_REWARD}")
    for path in override_keys(overrides):
        owners = [name for name, each in LEARNERS.items() if path[0] in each.sections]
        if owners and learner.name not in owners:
            fix = f"by {learner.name}. Leave it out, or give --algo {owners[0]}"
        elif path[0] == "selfplay" and path[1:] != ("enabled",) and not profile.selfplay.enabled:
            fix = "without self-play. Leave it out, or give --self-play"
        else:
            continue
        raise PlayglassError(f"{'.'.join(path)} would have no effect on a training {fix}.")
    by_source: dict[tuple[str, ...], set[str]] = {}
    for path in override_keys(overrides):
        if len(path) == 3 and path[2] in SOURCES and path[0] in (*learner.sections, "train"):
            by_source.setdefault(path[:2], set()).add(path[2])
    for key, sources in by_source.items():
        if source.pace not in sources:
            raise PlayglassError(
                f"{'.'.join(key)} is set for {', '.join(sorted(sources))} only, and this training "
                f"is on {source.name}. Set {'.'.join(key)}.{source.pace}, or give --source."
            )


def default_copies(
    profile: Profile, source: Kind, learner: type[Learner], steps: int | None
) -> int | None:
    """Return None where it depends on how many windows this machine carries."""
    copies = profile.train.instances.get(source.pace)
    if copies is None or steps is None:
        return copies
    if learner.replays and not source.real_time:  # fewer copies get more updates for each step
        return max(1, min(copies, steps // _STEPS_PER_COPY))
    return fewer_copies(profile, source, learner, steps, copies)


def fewer_copies(
    profile: Profile, source: Kind, learner: type[Learner], steps: int | None, copies: int
) -> int:
    """Leave room for a few updates in a very small budget."""
    needed = learner.cycle_steps(setup_of(profile, source.pace, copies))
    return copies if steps is None or steps >= needed else max(1, copies * steps // (4 * needed))


def check_memory(plan: Plan) -> None:
    """A rollout is held as it grows, as one array, and once more by the learner."""
    plan.source.check_copies(plan.profile, plan.instances)
    steps = plan.learner.cycle_steps(plan.setup)
    step_bytes = Pilot(plan.profile, 1).step.observation.nbytes + _STEP_BYTES
    fix = "Use fewer --instances, or fewer steps in a cycle"
    require_memory(3 * steps * step_bytes, f"A cycle of {steps:,} steps", fix)


def starting_policy(wanted: PolicyLike, profile: Profile, algo: str | None) -> tuple[Policy, str]:
    """Return a policy to fine-tune, and the name of its learner."""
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
    return policy, str(algo)


def head_start(
    profile: Profile,
    learner: type[Learner],
    policy: Policy | None,
    demos: Sequence[str | os.PathLike[str]],
) -> tuple[HeadStart, Profile]:
    """Return what the training starts from, and the profile with the settings that suit that."""
    weights, demonstrations, origins = None, None, []
    known = policy.known if policy else {}
    if policy is not None and policy.model is not None and policy.facts is not None:
        weights, facts = policy.model.weights(), policy.facts
        earlier = [facts.get("pretraining"), facts.get("clock_control")]
        origins += [f"a policy trained on {facts.get('source')}", *filter(None, earlier)]
    if demos:
        from playglass.training.demonstrations import load_demos, study_demos

        if profile.found_block and not known:
            known = study_demos(profile, demos)
        demonstrations = load_demos(profile.knowing(known), demos)
        origins.append(f"{demonstrations.valid.sum():,} steps of recorded play")
    if origins:
        layout = policy.facts["layout"] if policy and policy.facts else None
        profile = load_profile(profile, learner.head_start_settings(setup_of(profile), layout))
    return HeadStart(weights, demonstrations, "; ".join(origins) or None, known), profile
