import base64
import os
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from helpers import SMALL, TOY_PROFILE

import playglass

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


@pytest.mark.private
def test_a_window_runs_report_shows_its_timing(tmp_path, tidy):
    run = playglass.train(
        TOY_PROFILE, steps=40, instances=2, out=tmp_path, overrides={"game.episode_s": 0.4}
    )
    page = Page(run.path / "report.html")
    assert {"Work in a step", "Lateness of a step"} < set(page.charts)
    assert "Clock control: none" in page.text
    assert [each["source"] for each in run.summary["evaluations"]] == ["window"]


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
