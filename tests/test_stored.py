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

STORED = Path(__file__).with_name("stored") / "1"
ANSWERS = json.loads((STORED / "answers.json").read_text())


def test_a_profile():
    profile = playglass.load_profile(STORED / "profile.toml")
    assert (profile.format, profile.keys, profile.controls.step_s) == (1, ("left", "right"), 0.05)
    assert profile.objects["square"].colour == "green"


@pytest.mark.parametrize("algo", ["ppo", "dqn", "qnet", "qtable"])
def test_a_checkpoint_acts_as_it_did(algo):
    policy = playglass.load(STORED / f"{algo}.safetensors")
    seen = np.sin(np.arange(20 * 26, dtype=np.float32) ** 2).reshape(20, 26)
    assert policy(seen).tolist() == ANSWERS[algo]["actions"]
    assert policy.model.assess(seen)[1] == pytest.approx(ANSWERS[algo]["values"], abs=1e-4)
    result = playglass.evaluate("lavaduel-classic", policy, episodes=2, seconds=1)
    assert result["results"][0]["metrics"]["survival_s"]["mean"] == 1


def test_a_run_reports_plays_and_resumes(tmp_path):
    run = Run(shutil.copytree(STORED / "run", tmp_path / "run"))
    assert check_books(run)["recorded_interactions"] == 140
    assert "Cycle" in playglass.report(run).read_text(encoding="utf-8")
    assert playglass.load(run)(np.zeros(38)) in range(9)
    resumed = playglass.resume(run, steps=100, evaluate=False)
    assert check_books(resumed)["recorded_interactions"] >= 228


def test_a_recording():
    moments = list(read_recording(STORED / "demo.play"))
    assert [each.frame[60, 100 + 6 * i, :3].tolist() for i, each in enumerate(moments)] == [[0, 255, 0]] * 6  # fmt: skip
    shown = load_demos(playglass.load_profile(STORED / "profile.toml"), [STORED / "demo.play"])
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
