"""The live display of a training, on standard error."""

from typing import Any, Self

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from playglass.cli import printing
from playglass.cli.terminal import console
from playglass.evaluation.metrics import Metrics
from playglass.reports.wording import number
from playglass.sources.desktops import shares_desktop
from playglass.training.actor import Progress
from playglass.training.messages import Plan
from playglass.training.session import Listener

_LOG_EVERY_S = 10.0
_HEADLINES = ("entropy_loss", "kl", "td_loss", "mean_q", "epsilon", "cost")


class TrainingDisplay(Listener):
    """Redraws in place on a terminal, and writes a line now and then to anything else."""

    def __init__(self) -> None:
        self._out = console(stderr=True)
        self._live = Live(console=self._out, auto_refresh=False, transient=True)
        self._logged_s = 0.0

    def __enter__(self) -> Self:
        if self._out.is_terminal:
            self._live.start()
            self._live.update(Text("Starting..."), refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def started(self, plan: Plan) -> None:
        self._profile = plan.profile
        copies = f"{plan.instances} {'copy' if plan.instances == 1 else 'copies'}"
        clock = plan.help_given["clock_control"]
        shared = plan.source.real_time and shares_desktop(plan.profile)
        self._out.print(
            f"Training {plan.profile.name} by {plan.learner.name} on {plan.source.name} "
            f"with {copies}"
            f"{f', {clock}' if clock else ''}, into {plan.path}. "
            f"{f'{plan.profile.window.stop_key.upper()} or ' * shared}Ctrl-C saves and stops."
        )
        if self._out.is_terminal:
            self._live.start()

    def progressed(self, progress: Progress) -> None:
        if self._out.is_terminal:
            bar = ProgressBar(total=1, completed=progress.share, width=60)
            self._live.update(Group(bar, Text(), *map(Text, self._lines(progress))), refresh=True)
        elif progress.seconds - self._logged_s >= _LOG_EVERY_S:
            self._logged_s = progress.seconds
            self._out.print(" | ".join(self._lines(progress)), soft_wrap=True)

    def checking(self, what: str) -> None:
        self._live.stop()
        self._out.print(f"{what}...")

    def discovered(self, result: dict[str, Any]) -> None:
        if result["ok"]:
            self._out.print(*printing.finding_lines(result), sep="\n")

    def _lines(self, progress: Progress) -> list[str]:
        lines = [f"{progress.share:.0%}  {progress.seconds:.0f} s  {progress.steps:,} steps"]
        if progress.missed_share is not None:
            lines[0] += f"  {progress.missed_share:.1%} of deadlines missed"
        if progress.result is not None:
            shown = [(k, v) for k, v in progress.result.figures.items() if k in _HEADLINES]
            figures = "  ".join(f"{name} {value:.3g}" for name, value in shown)
            lines.append(f"cycle {progress.result.accounting.completed_cycles}  {figures}")
        if progress.recent:
            means = Metrics(self._profile, progress.recent).means()
            figures = "  ".join(f"{name} {number(mean)}" for name, mean in means.items())
            lines.append(f"last {len(progress.recent)} episodes: {figures}")
        return lines
