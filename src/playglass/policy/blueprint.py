"""What a profile tells a learner, which itself knows neither profiles nor sources."""

from typing import Any

from playglass.learn.contract import Learner, Model, Setup, Spaces
from playglass.pilot.mirrors import mirrors
from playglass.pilot.pilot import Pilot
from playglass.profile.fields import Section, SourceName
from playglass.profile.schema import Profile


def setup_of(profile: Profile, pace: SourceName = "sim", rows: int = 1) -> Setup:
    sections = [value for _, value in profile if isinstance(value, Section)]
    actions = [list(group.values()) for group in profile.actions.values()]
    return Setup(sections, pace, rows, profile.train.device, actions)


def blueprint(profile: Profile, learner: type[Learner]) -> tuple[Spaces, dict[str, Any]]:
    """Return the spaces and the layout from which a learner's model is made."""
    pilot = Pilot(profile, 1)
    images = mirrors(profile, pilot.tables) if "symmetries" in learner.sections else ()
    setup = setup_of(profile)
    if name := profile.found_block:
        box = profile.box(getattr(profile.features[name], "region", None))
        setup = setup._replace(found=pilot.block_columns[name], found_box=box)
    layout = learner.layout(setup, pilot.block_columns)
    return pilot.spaces._replace(mirrors=images), layout


def new_model(profile: Profile, learner: type[Learner], seed: int = 0) -> Model:
    return learner.model_class(*blueprint(profile, learner), seed)


def policy_facts(profile: Profile, learner: type[Learner]) -> dict[str, Any]:
    """Return what a checkpoint must say for `load` and `resolve` to play it."""
    spaces, layout = blueprint(profile, learner)
    facts: dict[str, Any] = {"profile": profile.name, "game_size": profile.game.size}
    facts["algo"] = learner.name
    if profile.found_block:
        facts["found_at"] = Pilot(profile, 1).block_columns[profile.found_block].start
    return facts | spaces._asdict() | {"layout": layout, "pilot": profile.pilot_settings()}
