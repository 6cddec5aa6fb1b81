"""What one life came to, in the game's own terms."""

from typing import NamedTuple

from playglass.profile.schema import Profile

OUT_OF_TIME, LOST_COPY = "time limit", "lost copy"
"""The two ways to be truncated. No ending of a profile can have such a name."""


class Episode(NamedTuple):
    row: int
    steps: int
    elapsed_s: float
    ending: str
    amounts: dict[str, float]
    """For each metric of a reading, how far its reading moved; not yet per minute."""
    terms: dict[str, float]
    """The total of each reward term."""
    disbelieved: int
    """How many readings were refused as misreads."""
    peaks: dict[str, float]
    """For each metric of a reading, the greatest size that its reading had."""
    frozen_steps: int = 0
    """If its copy was lost, for how many of its last steps the picture had stood still."""

    def fractions(self, profile: Profile) -> dict[str, tuple[float, float]]:
        """Return each metric as (amount, what it is divided by), so that episodes can be pooled."""
        fractions = {}
        for name, metric in profile.metrics.items():
            if metric.kind == "ending":
                fractions[name] = metric.points(self.ending), 1.0
            elif metric.kind == "environment":
                fractions[name] = self.amounts[name], 1.0
            else:
                fractions[name] = (
                    self.amounts[name] * metric.scale,
                    self.elapsed_s / 60 if metric.per_minute else 1,
                )
        # Steps overshoot the limit by a varying hair, which must not count as living longer.
        limit_s = profile.game.episode_s
        at_limit = self.ending == OUT_OF_TIME and self.elapsed_s > limit_s - profile.controls.step_s
        survival_s = limit_s if at_limit else self.elapsed_s
        return fractions | {"survival_s": (survival_s, 1.0)}

    def metrics(self, profile: Profile) -> dict[str, float]:
        fractions = self.fractions(profile).items()
        return {name: amount / per if per else 0.0 for name, (amount, per) in fractions}
