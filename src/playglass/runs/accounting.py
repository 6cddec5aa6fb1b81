"""Where every step of a run went."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass
class Accounting:
    optimized_transitions: int = 0
    partial_rollout_interactions: int = 0
    """Gathered for a cycle that had not begun when the run stopped."""
    discarded_interactions: int = 0
    """Never learned from: the learner fell behind, or a real-time run was resumed."""
    completed_cycles: int = 0
    optimizer_epochs_total: int = 0
    completed_episodes: int = 0
    train_seconds: float = 0.0
    disbelieved_readings: int = 0
    total_score: float = 0.0
    """The sum of the metric `score` over the episodes."""

    @property
    def recorded_interactions(self) -> int:
        unused = self.partial_rollout_interactions + self.discarded_interactions
        return self.optimized_transitions + unused

    def as_json(self) -> dict[str, Any]:
        return {"recorded_interactions": self.recorded_interactions, **asdict(self)}
