"""After training: promote a snapshot, play it beside `random`, and write the report."""

from collections.abc import Callable
from typing import Any

from playglass.desktop.display import has_xvfb
from playglass.errors import NoNewLife
from playglass.evaluation.budget import for_whole_episodes
from playglass.evaluation.contest import contest, line_up
from playglass.evaluation.league import league, points_metric
from playglass.evaluation.meter import Meter, metered
from playglass.evaluation.metrics import Cutting
from playglass.evaluation.promotion import promote
from playglass.evaluation.values import ValueMap, has_value_map
from playglass.profile.loader import load_profile
from playglass.reports.clip import Clip
from playglass.reports.pages import write_run_report
from playglass.runs import folder
from playglass.runs.files import write_json
from playglass.sources.contract import Kind
from playglass.sources.registry import SOURCES, Pixels, Windows


def close_run(run: folder.Run, announce: Callable[[str], None], hurry: bool) -> None:
    """In a hurry, only what the simulator can do quickly is done."""
    claim = folder.lock(run.path)
    try:
        can_judge = not hurry or not SOURCES[run.facts["source"]].has_frames
        if can_judge and run.summary["last_optimized_checkpoint"] is not None:
            announce("Choosing a snapshot")
            try:
                promote(run)
                _judge(run, announce, hurry)
            except NoNewLife as error:  # the training is whole, and so must its report be
                run.write_summary(run.summary | {"not_judged": str(error)})
            metric = points_metric(run.profile)
            if run.profile.selfplay.enabled and metric and not hurry:
                announce("Playing the snapshots against each other")
                run.write_summary(run.summary | {"league": league(run, metric)})
        write_run_report([run], run.path / folder.REPORT)
    finally:
        claim.release()


def _judge(run: folder.Run, announce: Callable[[str], None], hurry: bool) -> None:
    bundled, own = run.profile.plays_bundled_game, SOURCES[run.facts["source"]]
    sources: list[Kind] = [own] if bundled and not own.has_frames else []
    if not hurry:
        real = own.real_time or (has_xvfb() if bundled else not Windows.refusal(run.profile))
        sources.append(Windows if real else Pixels)
    evaluations: list[dict[str, Any]] = []
    for source in sources:
        announce(f"Playing the policy beside random in {source.in_words}")
        budget = for_whole_episodes(run, source, 2, share=1 / 2)
        cutting = Cutting(short=budget.seconds < run.profile.game.episode_s)
        game = metered(load_profile(run.profile, {"game.episode_s": budget.seconds}))
        players = line_up(game, ["random", run], seed=0, stochastic=False)
        meter, clip = Meter(game), Clip()
        players[1].observers += [meter, clip] if source == sources[-1] else [meter]
        value_map = None
        if source == sources[0] and has_value_map(players[1].policy, game):
            players[1].observers.append(value_map := ValueMap(players[1].policy, game))
        sizes = budget.episodes, budget.copies
        evaluations.append(
            contest(game, players, source, *sizes, 0, cutting=cutting, wait_s=budget.wait_s)
        )
        clip.save(run.path)
        if source == sources[0]:
            play: dict[str, Any] = {"source": source.name, "steps": meter.steps}
            play |= {"action_counts": meter.action_counts(), "visits": meter.visits.tolist()}
            play["value_map"] = value_map and value_map.mean()
            write_json(run.path / folder.PLAY, {"format": folder.FORMAT, **play}, indent=None)
        run.write_summary(run.summary | {"evaluations": evaluations})
