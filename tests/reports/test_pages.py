import base64
import json
import os
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import SMALL, TOY_PROFILE

import playglass
from playglass import stats
from playglass.reports import charts

NASTY = "=1+1 & $x^$ _'a'" if os.name == "nt" else '=<b id="x">&$x^$<script>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.charts = {a["alt"]: a["src"] for tag, a in self.tags if tag == "img"}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def words_in(self, chart):
        svg = ElementTree.fromstring(base64.b64decode(self.charts[chart].split(",")[1]))
        return [text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shutil, "which", lambda _: None)
        sets = SMALL | {"game.episode_s": 3, "name": NASTY}
        return playglass.train(
            "spaceprox", steps=640, out=tmp_path_factory.mktemp("runs") / NASTY, overrides=sets
        )


def test_training_ends_with_a_complete_self_contained_report(run):
    page = Page(run.path / "report.html")
    assert set(page.charts) == {
        *("score_per_min", "hp_lost_per_min", "survival_s", "Reward a step", "Reward by term"),
        *(
            "Where the player went",
            "Value map",
            "Actions in play: move",
            "Actions in training: move",
        ),
        *("Steps a second", "Entropy", "Policy loss", "Value loss", "KL", "Clip fraction"),
    }
    assert "maximum" in page.words_in("Entropy")
    assert "target" in page.words_in("KL")
    links = [a[key] for _, a in page.tags for key in ("src", "href") if key in a]
    assert all(link.startswith("data:") for link in links)
    assert sum(link.startswith("data:video/mp4") for link in links) == 1
    text = " ".join(page.text.split())
    verdict = run.summary["evaluations"][0]["results"][1]["verdict"]
    assert f"Against random, in the simulator: {verdict}" in text
    assert f"Steps recorded{run.summary['recorded_interactions']}" in text
    assert run.promotion["reason"] in text
    assert "Pretraining: none" in text
    assert "The fall in health in a minute. Lower is better." in text


def test_names_stay_text_also_in_a_comparison(run, tmp_path):
    bare = playglass.train("spaceprox-classic", steps=5, out=tmp_path / "_bare", evaluate=False)
    other = playglass.train(
        "spaceprox", steps=128, out=tmp_path / "_other", overrides=SMALL, evaluate=False
    )
    page = Page(playglass.report(run, bare, other, out=tmp_path / "all.html"))
    assert NASTY in page.text
    assert not [tag for tag, attributes in page.tags if tag == "script" or "id" in attributes]
    assert {NASTY, "_other"} < set(page.words_in("Entropy"))
    assert page.text.count("No verdict") == page.text.count("not judged") == 2


def test_two_runs_in_the_simulator_get_the_verdict_that_eval_gives(run, tmp_path):
    sets = {"game.episode_s": 3, "train.instances": 2}
    good = playglass.train("spaceprox", init="pretrained", steps=200, out=tmp_path / "good", overrides=sets, evaluate=False)  # fmt: skip
    result = playglass.compare_runs(run, good, out=tmp_path / "both.html")
    judged = playglass.evaluate(run.profile, [run, good])["results"][1]
    (comparison,) = result["comparisons"]
    assert result["verdict"] == judged["verdict"]
    assert comparison["difference"]["mean"] == judged["against_first"]["score_per_min"]["mean"]
    text = " ".join(Page(tmp_path / "both.html").text.split())
    assert f"good against {NASTY}: {result['verdict']}" in text
    assert f"{good.summary['recorded_interactions']} steps" in text


def as_if_in_windows(run, path, scores, **changes):
    """Copy a run, and give it a closing check in windows with these scores."""
    shutil.copytree(run, path)
    facts, summary = run.facts | {"source": "window"}, run.summary
    check = summary["evaluations"][0] | {"source": "window"}
    check["results"][1]["metrics"]["score_per_min"] = stats.mean_interval(scores).as_json()
    (path / "run.json").write_text(json.dumps(facts))
    (path / "summary.json").write_text(json.dumps(summary | {"evaluations": [check]} | changes))
    return path


def test_runs_in_windows_are_compared_by_their_closing_checks(run, tmp_path, monkeypatch):
    monkeypatch.setattr("playglass.workflows.reporting.write_run_report", lambda *_: None)
    scores = {"low": [1, 2, 3, 4], "high": [11, 12, 13, 14], "wide": [0, 1, 2, 37]}
    runs = [as_if_in_windows(run, tmp_path / name, each) for name, each in scores.items()]
    unjudged = as_if_in_windows(run, tmp_path / "unjudged", [9, 9], evaluations=[])
    high, wide, other = playglass.compare_runs(*runs, unjudged)["comparisons"]
    assert (high["verdict"], high["difference"]["mean"], wide["verdict"]) == ("better", 10, "cannot tell")  # fmt: skip
    assert (other["verdict"], "has no closing check" in other["reason"]) == ("cannot tell", True)
    assert playglass.compare_runs(runs[1], runs[0])["verdict"] == "worse"


def test_a_run_keeps_its_colour_and_a_short_one_is_not_squeezed():
    def svg(series):
        return base64.b64decode(charts.lines(series).split(",")[1]).decode()

    short, long = ([(np.linspace(end / 20, end, 20), np.arange(20.0))] for end in (1e3, 1e6))
    both, second = svg({"a": long, "b": short}), svg({"a": [], "b": short})
    first_colour, second_colour = re.findall(r"stroke: (#\w+); stroke-width: 1.6", both)[:2]
    assert (first_colour in second, second_colour in second) == (False, True)
    assert ("log scale" in both, "log scale" in second) == (True, False)


def test_a_curve_is_smoothed_by_a_running_mean():
    wins = np.random.default_rng(0).random(50) < 0.5
    expected = np.convolve(wins, np.ones(20) / 20, "valid")
    assert charts.smoothed(wins, 20)[10:41] == pytest.approx(expected)


@pytest.mark.private
def test_a_window_runs_report_shows_its_timing(tmp_path, tidy):
    run = playglass.train(
        TOY_PROFILE, steps=40, instances=2, out=tmp_path, overrides={"game.episode_s": 0.4}
    )
    page = Page(run.path / "report.html")
    assert {"Work in a step", "Lateness of a step"} < set(page.charts)
    assert "Clock control: none" in page.text
    assert [each["source"] for each in run.summary["evaluations"]] == ["window"]
    assert not re.search("(?i)gates|passed", page.text.split("}")[-1])  # after the styles
    assert run.summary["evaluations"][0]["results"][1]["passed_gates"] is None


@pytest.mark.parametrize(
    ("algo", "chart"), [("dqn", "TD loss"), ("qnet", "Cost"), ("qtable", "Cost")]
)
def test_every_learner_gets_its_own_charts_and_a_value_map(tmp_path, monkeypatch, algo, chart):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    sets = SMALL | {"game.episode_s": 1, "qnet.cycle_steps": 60, "qtable.cycle_steps": 60}
    run = playglass.train(
        playglass.load_profile("lavaduel-classic", sets), algo=algo, steps=130, out=tmp_path
    )
    charts = Page(run.path / "report.html").charts
    assert {chart, "Value map"} < set(charts)
    assert "Entropy" not in charts
