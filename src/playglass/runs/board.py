"""Mirror a run's logs to TensorBoard."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

_BOOKKEEPING = ("cycle", "epoch", "episode", "copy", "step", "train_seconds", "ending")


class Board:
    def __init__(self, run: Path, steps_done: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # Points past the checkpoint that a run resumes from are hidden, as in the CSV logs.
        self._writer = SummaryWriter(run / "tensorboard", purge_step=steps_done + 1)

    def add(self, log: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Write each column's mean over the rows, at the step of the last."""
        step = rows[-1][columns.index("step")]
        for column, values in zip(columns, zip(*rows, strict=True), strict=True):
            if column not in _BOOKKEEPING:
                self._writer.add_scalar(f"{log}/{column}", fmean(values), step)

    def close(self) -> None:
        self._writer.close()
