"""Keep steps on a fixed grid of deadlines, and count those that are missed."""

import time
from dataclasses import dataclass, field
from operator import add
from typing import Any, Protocol

LATE_SHARE = 0.125
"""A deadline is missed if the capture starts more than this share of a step after it."""

MAX_BIN_MS = 100


class Clock(Protocol):
    """Game time."""

    speed: float
    """Seconds of it in a real second."""

    def now(self) -> float: ...

    def sleep_until(self, time_s: float) -> None: ...

    def set_back(self, by_s: float) -> None: ...


class RealClock:
    def __init__(self, speed: float = 1) -> None:
        self.speed, self._lost_s = speed, 0.0

    def now(self) -> float:
        return self.speed * time.perf_counter() - self._lost_s  # monotonic is coarse on Windows

    def sleep_until(self, time_s: float) -> None:
        time.sleep(max(0.0, time_s - self.now()) / self.speed)

    def set_back(self, by_s: float) -> None:
        self._lost_s += by_s


@dataclass
class Timing:
    """Totals over the steps in which some copy was playing. Histograms have 1 ms bins."""

    steps: int = 0
    missed: int = 0
    work_s: float = 0.0
    work_ms: list[int] = field(default_factory=lambda: [0] * (MAX_BIN_MS + 1))
    """From the start of the capture until the input was sent."""
    late_ms: list[int] = field(default_factory=lambda: [0] * (MAX_BIN_MS + 1))
    """From the deadline until the start of the capture."""

    def add(self, work_s: float, late_s: float, missed: bool) -> None:
        self.steps += 1
        self.missed += missed
        self.work_s += work_s
        self.work_ms[min(int(work_s * 1000), MAX_BIN_MS)] += 1
        self.late_ms[min(int(late_s * 1000), MAX_BIN_MS)] += 1

    def plus(self, other: "Timing | None") -> "Timing":
        other = other or Timing()
        return Timing(
            self.steps + other.steps,
            self.missed + other.missed,
            self.work_s + other.work_s,
            list(map(add, self.work_ms, other.work_ms)),
            list(map(add, self.late_ms, other.late_ms)),
        )

    def summary(self, histograms: bool = False) -> dict[str, Any]:
        steps = max(1, self.steps)
        summary: dict[str, Any] = {
            "steps": self.steps,
            "missed_deadlines": self.missed,
            "missed_share": self.missed / steps,
            "mean_work_ms": 1000 * self.work_s / steps,
        }
        if histograms:
            for name, bins in (("work_ms_counts", self.work_ms), ("late_ms_counts", self.late_ms)):
                summary[name] = bins[: 1 + max((i for i, n in enumerate(bins) if n), default=0)]
        return summary


class Pacer:
    def __init__(self, step_s: float, clock: Clock) -> None:
        self.timing = Timing()
        self._step_s, self._clock = step_s, clock
        self.start_afresh()

    def start_afresh(self) -> None:
        self._deadline_s = self._woke_s = self._clock.now()

    def wait(self, work_done_s: float, counts: bool) -> None:
        """Sleep until the next deadline. Time spent working comes out of the step."""
        self._deadline_s += self._step_s
        self._clock.sleep_until(self._deadline_s)
        now_s = self._clock.now()
        late_s = max(0.0, now_s - self._deadline_s)
        missed = late_s > LATE_SHARE * self._step_s
        if counts:
            speed = self._clock.speed
            self.timing.add((work_done_s - self._woke_s) / speed, late_s / speed, missed)
        if missed:
            self._deadline_s = now_s  # short steps to catch up would be worse than a shifted grid
        self._woke_s = now_s
