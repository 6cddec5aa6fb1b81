"""After training: play the policy beside `random`, through the black-box path too."""

from collections.abc import Callable

from playglass.desktop.display import has_xvfb
from playglass.profile.fields import SourceName
from playglass.runs.folder import Run
from playglass.workflows.evaluate import evaluate

_EPISODES = 3
_SHORTEST_S, _LONGEST_S = 2.0, 20.0


def close_run(run: Run, announce: Callable[[str], None]) -> None:
    """Add the evaluations to the run's summary. They stay short beside the training."""
    summary, profile = run.summary, run.profile
    if summary["last_optimized_checkpoint"] is None:
        return
    policies, evaluations = ["random", str(run.path)], []
    if profile.default_source == "sim":
        announce("in the simulator")
        evaluations.append(evaluate(profile, policies, source="sim"))
    source: SourceName = "window" if has_xvfb() or profile.default_source == "window" else "pixels"
    announce(
        "in real windows on private displays"
        if source == "window"
        else "on drawn pixels, since there is no Xvfb for real windows"
    )
    seconds = round(min(max(summary["train_seconds"] / 3, _SHORTEST_S), _LONGEST_S))
    seconds = min(seconds, profile.game.episode_s)
    evaluations.append(
        evaluate(
            profile,
            policies,
            source=source,
            episodes=_EPISODES,
            seconds=seconds,
            instances=2 * _EPISODES,
        )
    )
    run.write_summary(summary | {"evaluations": evaluations})
