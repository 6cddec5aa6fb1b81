"""The sections of a profile that say how play is judged."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from playglass.profile.fields import Name, Region, Section

PROBE_MEASURES = {
    "distinct_actions": "",
    "entropy": "",
    "top_action_probability": "",
    "engaged_share": "gunner",
    "player_found_share": "player",
    "x_range_px": "player",
    "y_range_px": "player",
    "corner_share": "player",
    "stagnant_share": "player",
    "blocked_share": "moves",
    "low_clearance_share": "moves",
}
"""The probe's single figures, each with what a profile must have for it to apply."""


class Described(Section, frozen=True):
    description: str | None = None
    """What it measures, for the readers of a report."""


class ReadingMetric(Described, frozen=True):
    """How far a reading rose in an episode, how far it fell, or the first less the second."""

    kind: Literal["gain", "loss", "net"]
    reading: str
    """Its name."""
    per_minute: bool = False
    """Divide by the minutes played."""
    scale: PositiveFloat = 1
    """Multiply by this."""
    better: Literal["higher", "lower"]
    """The default is `lower` for a loss, and else `higher`."""

    @model_validator(mode="before")
    @classmethod
    def _gains_are_good(cls, table: Any) -> Any:
        if isinstance(table, dict):
            return {"better": "lower" if table.get("kind") == "loss" else "higher"} | table
        return table


class EndingMetric(Described, frozen=True):
    """The share of episodes with one ending. If `against` names another, the rest count half."""

    kind: Literal["ending"]
    ending: str
    """The one that counts 1."""
    against: str | None = None
    """The one that counts 0."""
    better: Literal["higher", "lower"]
    """Which way is good."""

    def points(self, ending: str) -> float:
        return 1.0 if ending == self.ending else 0.0 if self.against in (None, ending) else 0.5


class EnvironmentMetric(Described, frozen=True):
    """The return of `game.environment`: the sum of its own rewards."""

    kind: Literal["environment"]
    better: Literal["higher", "lower"] = "higher"
    """Which way is good."""


Metric = ReadingMetric | EndingMetric | EnvironmentMetric
Metrics = dict[Name, Annotated[Metric, Field(discriminator="kind")]]


class Probe(Section, frozen=True):
    """The thresholds of `probe`'s measures."""

    blocked_px: PositiveFloat = 3
    """A move that gets less far than this is blocked."""
    stagnant_px: PositiveFloat = 35
    """A spread under this is stagnant."""
    low_clearance: float = Field(default=0.3, gt=0, le=1)
    """A ray with less free than this share."""
    region: Region | None = None
    """Whose corners count."""
    corner_px: tuple[PositiveFloat, PositiveFloat] = (40, 40)
    """How far a corner reaches, across and down."""


class Gate(Section, frozen=True):
    """A bound on a probe measure or a metric, which a promoted policy should keep."""

    at_least: float | None = None
    """The lower bound."""
    at_most: float | None = None
    """The upper bound."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give `at_least`, `at_most` or both.")
        return self

    def admits(self, value: float) -> bool:
        above = self.at_least is None or value >= self.at_least
        return above and (self.at_most is None or value <= self.at_most)

    def __str__(self) -> str:
        bounds = [f"{key.replace('_', ' ')} {value:g}" for key, value in self if value is not None]
        return " and ".join(bounds)
