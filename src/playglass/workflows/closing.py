"""After training: promote a snapshot, play it beside `random`, and write the report."""

from collections.abc import Callable
from typing import Any

from playglass.desktop.display import has_xvfb
from playglass.profile.fields import SourceName
from playglass.profile.loader import load_profile
from playglass.reports.pages import write_run_report
from playglass.runs import folder
from playglass.runs.files import write_json
from playglass.workflows.evaluate import contest, line_up
from playglass.workflows.judging.budget import affordable
from playglass.workflows.judging.clip import Clip
from playglass.workflows.judging.league import league, points_metric
from playglass.workflows.judging.meter import Meter, metered
from playglass.workflows.judging.promotion import promote
from playglass.workflows.judging.values import ValueMap, has_value_map

_WHERE = {
    "sim": "in the simulator",
    "pixels": "on drawn pixels, since there are no private displays here",
    "window": "in real windows",
}


def close_run(run: folder.Run, announce: Callable[[str], None], hurry: bool) -> None:
    """In a hurry, only what the simulator can do quickly is done."""
    claim = folder.lock(run.path)
    try:
        can_judge = not hurry or run.facts["source"] == "sim"
        if can_judge and run.summary["last_optimized_checkpoint"] is not None:
            announce("Validating the snapshots")
            promote(run)
            _judge(run, announce, hurry)
            metric = points_metric(run.profile)
            if run.profile.selfplay.enabled and metric and not hurry:
                announce("Playing the snapshots against each other")
                run.write_summary(run.summary | {"league": league(run, metric)})
        write_run_report([run], run.path / folder.REPORT)
    finally:
        claim.release()


def _judge(run: folder.Run, announce: Callable[[str], None], hurry: bool) -> None:
    bundled = run.profile.plays_bundled_game
    sources: list[SourceName] = ["sim"] if bundled and run.facts["source"] == "sim" else []
    if not hurry:
        real = has_xvfb() or run.facts["source"] == "window" or not bundled
        sources.append("window" if real else "pixels")
    evaluations: list[dict[str, Any]] = []
    for source in sources:
        announce(f"Playing the policy beside random {_WHERE[source]}")
        budget = affordable(run, source, 2, share=1 / 2, sim_episodes=100)
        game = metered(load_profile(run.profile, {"game.episode_s": budget.seconds}))
        players = line_up(game, ["random", run], seed=0, stochastic=False)
        meter, clip = Meter(game), Clip()
        players[1].observers += [meter, clip] if source == sources[-1] else [meter]
        value_map = None
        if source == sources[0] and has_value_map(players[1].policy, game):
            players[1].observers.append(value_map := ValueMap(players[1].policy, game))
        evaluations.append(contest(game, players, source, budget.episodes, budget.copies, seed=0))
        clip.save(run.path)
        if source == sources[0]:
            play: dict[str, Any] = {"source": source, "steps": meter.steps}
            play |= {"action_counts": meter.action_counts(), "visits": meter.visits.tolist()}
            play["value_map"] = value_map and value_map.mean()
            write_json(run.path / folder.PLAY, {"format": folder.FORMAT, **play}, indent=None)
        run.write_summary(run.summary | {"evaluations": evaluations})
