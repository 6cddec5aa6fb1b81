"""What users stored with a release opens in every later one. Never change a file in `stored`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import check_books

import playglass
from playglass.profile.catalogue import pretrained_file, pretrained_names
from playglass.runs.folder import Run
from playglass.runs.recording import read_recording
from playglass.training.demonstrations import load_demos

STORED = Path(__file__).with_name("stored")
FIRST = STORED / "1"
"""Profiles and recordings are still at format 1, so only this folder has them."""


@pytest.fixture(params=["1", "2"])
def stored(request):
    return STORED / request.param


def test_a_profile():
    profile = playglass.load_profile(FIRST / "profile.toml")
    assert (profile.format, profile.keys, profile.controls.step_s) == (1, ("left", "right"), 0.05)
    assert profile.objects["square"].colour == "green"


@pytest.mark.parametrize("algo", ["ppo", "dqn", "qnet", "qtable"])
def test_a_checkpoint_acts_as_it_did(stored, algo):
    answers = json.loads((stored / "answers.json").read_text())[algo]
    policy = playglass.load(stored / f"{algo}.safetensors")
    seen = np.sin(np.arange(20 * 26, dtype=np.float32) ** 2).reshape(20, 26)
    assert policy(seen).tolist() == answers["actions"]
    assert policy.model.assess(seen)[1] == pytest.approx(answers["values"], abs=1e-4)
    result = playglass.evaluate("lavaduel-classic", policy, episodes=2, seconds=1)
    assert result["results"][0]["metrics"]["survival_s"]["mean"] == 1


def test_a_run_reports_plays_and_resumes(stored, tmp_path):
    run = Run(shutil.copytree(stored / "run", tmp_path / "run"))
    assert check_books(run)["recorded_interactions"] == 140
    assert "Cycle" in playglass.report(run).read_text(encoding="utf-8")
    assert playglass.load(run)(np.zeros(38)) in range(9)
    resumed = playglass.resume(run, steps=100, evaluate=False)
    assert check_books(resumed)["recorded_interactions"] >= 228


@pytest.mark.parametrize("newer_key", [None, "terrain_cell_px"])
def test_a_study_keeps_its_results_even_once_profiles_have_gained_a_key(tmp_path, newer_key):
    home = shutil.copytree(STORED / "2", tmp_path / "2")
    if newer_key:
        trial = json.loads((path := home / "study/idle/seed-0/trial.json").read_text())
        del trial["profile"][newer_key]
        path.write_text(json.dumps(trial))
    before, counts = json.loads((home / "study/study.json").read_text()), []
    options = {"out": home / "study", "on_progress": lambda *count: counts.append(count)}
    (row,) = playglass.study(home / "study.toml", **options)["variants"]
    assert counts == [(1, 1)]  # nothing was played again
    assert row["metrics"]["score_per_min"] == before["variants"][0]["metrics"]["score_per_min"]


def test_a_recording():
    moments = list(read_recording(FIRST / "demo.play"))
    assert [each.frame[60, 100 + 6 * i, :3].tolist() for i, each in enumerate(moments)] == [[0, 255, 0]] * 6  # fmt: skip
    shown = load_demos(playglass.load_profile(FIRST / "profile.toml"), [FIRST / "demo.play"])
    assert shown.actions[shown.valid].ravel().tolist() == [2] * 5


@pytest.mark.parametrize("name", pretrained_names())
def test_each_shipped_policy_is_small_fits_its_profile_and_names_its_command(name):
    policy, profile = playglass.load("pretrained", profile=name), playglass.load_profile(name)
    assert pretrained_file(name).stat().st_size < 300_000
    assert policy.facts["pilot"] == profile.pilot_settings()
    assert policy.facts["command"].startswith(f"playglass train {name} ")
    if profile.plays_bundled_game:
        result = playglass.evaluate(name, ["random", "pretrained"], episodes=20)
        assert result["results"][1]["verdict"] == "better"


def test_pretrained_is_inherited_and_can_be_fine_tuned(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "spaceprox"\nppo.learning_rate = 1e-9')
    options = {"init": "pretrained", "steps": 200, "instances": 2, "evaluate": False}
    run = playglass.train(tmp_path / "mine.toml", out=tmp_path / "run", **options)
    shipped = playglass.load("pretrained", profile="spaceprox")
    assert playglass.load(run).model.flat == pytest.approx(shipped.model.flat, abs=1e-5)
    assert run.summary["pretraining"] == "a policy trained on sim"
    with pytest.raises(playglass.PlayglassError, match="No pretrained policy is shipped"):
        playglass.evaluate("spaceprox-classic", "pretrained")
