"""The study file, and the trials that it stands for. docs/studies.md describes it."""

import contextlib
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from playglass.errors import PlayglassError, ProfileError, suggest
from playglass.evaluation.contest import MAX_EPISODES
from playglass.learn.registry import LEARNERS
from playglass.profile.departures import only_vision_feels
from playglass.profile.fields import KeyProblem, Section, SourceName
from playglass.profile.loader import load_profile, locate, override_keys, read_toml
from playglass.profile.problems import Fragment, explain
from playglass.profile.schema import Profile
from playglass.runs.folder import slug
from playglass.sources.registry import Pixels, choose_source, default_source
from playglass.training.planning import choose_learner, require_felt

MAX_SEEDS = 1000


def _seeds(given: Any) -> Any:
    return list(range(min(given, MAX_SEEDS + 1))) if isinstance(given, int) else given


class Variant(Section, frozen=True):
    """Whatever it leaves out is taken from the top of the file."""

    profile: str | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    algo: str | None = None
    steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None
    instances: PositiveInt | None = None
    policy: Literal["promoted", "last", "random", "idle", "untrained", "pretrained"] | None = None
    stochastic: bool | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.steps is not None and self.minutes is not None:
            raise KeyProblem(("minutes",), "give `steps` or `minutes`, not both.")
        if self.algo not in (None, *LEARNERS):
            raise KeyProblem(
                ("algo",), f"there is no such learner. {suggest(str(self.algo), LEARNERS)}"
            )
        return self


class Study(Variant, frozen=True):
    format: Literal[1] = 1
    title: str | None = None
    profile: str
    source: SourceName | None = None
    seeds: Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_seeds)] = Field(
        default=(0, 1, 2, 3, 4), min_length=1, max_length=MAX_SEEDS
    )
    episodes: int | None = Field(default=None, ge=1, le=MAX_EPISODES)
    seconds: PositiveFloat | None = None
    variants: dict[str, Variant] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _check_seeds(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise KeyProblem(("seeds",), "a seed that is listed twice would count twice. Drop one.")
        return self


class Trial(NamedTuple):
    """One variant on one seed. It needs no other file, so that it can run on any machine."""

    variant: str
    folder: str
    """Within the study's folder."""
    seed: int
    profile: Profile
    source: str
    policy: str
    training: dict[str, Any]
    """Options for `train`."""
    judging: dict[str, Any]
    """Options for `evaluate`."""

    def settings(self) -> dict[str, Any]:
        """Return, as JSON, all that decides the outcome."""
        return self._asdict() | {"profile": self.profile.as_table()}


def load_study(path: Path) -> tuple[str, list[Trial]]:
    """Return the title and the trials, having checked every variant."""
    table = read_toml(path)
    try:
        study = Study.model_validate(table)
    except ValidationError as error:
        raise ProfileError(explain(error, [Fragment(str(path), table)])) from None
    trials, folders = [], set()
    with contextlib.suppress(PlayglassError):  # it is told below, with the variant's name
        study = _felt_by_all(study, path.parent)
    for name, variant in study.variants.items():
        folder = slug(name)
        while not folder or folder.casefold() in folders:
            folder += "_"
        folders.add(folder.casefold())
        try:
            trials += _trials(study, name, variant, folder, path.parent)
        except PlayglassError as error:
            raise ProfileError(f"{path}: variants.{name}: {error}") from None
    return study.title or path.stem, trials


def _profile_of(study: Study, variant: Variant, home: Path) -> Profile:
    profile = load_profile(locate(variant.profile or study.profile, home))
    for overrides in (study.set, variant.set):
        profile = load_profile(profile, overrides, origin="set", folder=home)
    return profile


def _felt_by_all(study: Study, home: Path) -> Study:
    """Where one variant's settings call for a learner or a source, give that to the others too."""
    learners, needs_frames = set(), False
    for variant in study.variants.values():
        paths = override_keys(variant.set)
        needs_frames |= any(map(only_vision_feels, paths))
        if not (variant.algo or "train.algo" in map(".".join, paths)):
            for key in {path[0] for path in paths} - {"symmetries"}:
                learners |= {name for name, each in LEARNERS.items() if key in each.sections}
    first = _profile_of(study, Variant(), home)
    changes: dict[str, Any] = {}
    if len(learners) == 1 and not (study.algo or first.train.algo):
        (wanted,) = learners
        source = choose_source(first, study.source)
        if wanted != choose_learner(first, None, source, study.steps, study.set).name:
            changes["algo"] = wanted
    if needs_frames and not (study.source or default_source(first).has_frames):
        changes["source"] = Pixels.name
    return study.model_copy(update=changes)


def _trials(study: Study, name: str, variant: Variant, folder: str, home: Path) -> list[Trial]:
    profile = _profile_of(study, variant, home)
    budget = variant if variant.steps or variant.minutes else study
    training = {
        "algo": variant.algo or study.algo,
        "steps": budget.steps,
        "minutes": budget.minutes,
        "instances": variant.instances or study.instances,
    }
    stochastic = study.stochastic if variant.stochastic is None else variant.stochastic
    judging = {"episodes": study.episodes, "seconds": study.seconds, "stochastic": bool(stochastic)}
    kind = choose_source(profile, study.source, variant.set)
    source, policy = kind.name, variant.policy or study.policy or "promoted"
    if policy in ("promoted", "last"):
        learner = choose_learner(profile, variant.algo or study.algo, kind, budget.steps)
        require_felt(profile, variant.set, kind, learner)
    return [
        Trial(name, f"{folder}/seed-{seed}", seed, profile, source, policy, training, judging)
        for seed in study.seeds
    ]
