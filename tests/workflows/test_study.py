import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import TOY_PROFILE, rows, start_cli, until
from scipy import stats

import playglass
from playglass.errors import PlayglassError, ProfileError, RunError
from playglass.studies.spec import load_study
from playglass.studies.trial import TrialRunner, stored_result

STUDY = """
title = "=HYPERLINK(1) <i>"
profile = "spaceprox"
seeds = [3, 4]
steps = 256
episodes = 4
set = { train.instances = 4, ppo.rollout_steps = 16, network.shared = [8], game.episode_s = 3 }

[variants]
random = { policy = "random" }
"@small" = {}
"../up" = { set = { "ppo.gamma" = 0.5 }, policy = "last" }
"""


def write(folder, text=STUDY):
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def scores(result):
    return {row["variant"]: row["metrics"]["score_per_min"]["values"] for row in result["variants"]}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
    return home, playglass.study(write(home), out=home / "out")


def test_a_studys_table_equals_its_trials_run_by_hand(finished, tmp_path):
    _, result = finished
    sets = {
        "train.instances": 4,
        "ppo.rollout_steps": 16,
        "network.shared": [8],
        "game.episode_s": 3,
    }
    profile, by_hand = playglass.load_profile("spaceprox", sets | {"ppo.gamma": 0.5}), []
    for seed in (3, 4):
        run = playglass.train(
            profile, steps=256, seed=seed, out=tmp_path / str(seed), evaluate=False
        )
        judged = playglass.evaluate(profile, ["random", run], episodes=4, seed=seed)["results"]
        by_hand.append([each["metrics"]["score_per_min"]["mean"] for each in judged])
    random, trained = np.transpose(by_hand)
    assert (scores(result)["random"], scores(result)["../up"]) == (
        random.tolist(),
        trained.tolist(),
    )
    gap = result["variants"][2]["against_first"]["score_per_min"]
    assert (gap["low"], gap["high"]) == pytest.approx(
        stats.ttest_rel(trained, random).confidence_interval()
    )


def test_names_stay_text_in_the_table_and_the_report(finished):
    home, result = finished
    table = rows(result["table"])
    assert {row["study"] for row in table} == {"'=HYPERLINK(1) <i>"}
    assert [row["variant"] for row in table[::3]] == ["random", "'@small", "../up"]
    assert float(table[3]["seed_4"]) == pytest.approx(scores(result)["@small"][1])
    assert "=HYPERLINK(1) &lt;i&gt;" in Path(result["report"]).read_text(encoding="utf-8")
    assert sorted(path.name for path in home.iterdir()) == ["out", "study.toml"]


@pytest.mark.slow
def test_a_killed_study_goes_on_and_ends_the_same(finished, tmp_path):
    process = start_cli("study", write(tmp_path), "--out", tmp_path / "out", "--workers", 1)
    until(lambda: list(tmp_path.glob("out/*small/seed-3/run/summary.json")))
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.communicate()  # returns once the workers, which share its standard error, have gone
    assert len(workers) == 1
    done = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/*/*/result.json")}
    assert 2 <= len(done) < 6
    assert scores(playglass.study(tmp_path / "study.toml", out=tmp_path / "out")) == scores(
        finished[1]
    )
    assert done == {path: path.stat().st_mtime_ns for path in done}


def test_results_of_other_settings_are_not_mixed_in(finished, tmp_path):
    with pytest.raises(RunError, match=r"other settings than the study now has for '\.\./up'"):
        playglass.study(write(tmp_path, STUDY.replace("0.5", "0.6")), out=finished[0] / "out")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("episodes", "epsiodes", "epsiodes: there is no such key. Did you mean 'episodes'?"),
        ("ppo.gamma", "ppo.gama", r"variants.\.\./up: set: ppo.gama: .*Did you mean 'gamma'?"),
        ("[3, 4]", "[3, 3]", "seeds: a seed that is listed twice"),
        ("[3, 4]", "1_000_000_000", "at most 1000"),
        ('"last"', '"lats"', "Did you mean 'last'?"),
    ],
)
def test_a_bad_study_is_refused_before_anything_runs(tmp_path, old, new, expected):
    with pytest.raises(ProfileError, match=expected):
        playglass.study(write(tmp_path, STUDY.replace(old, new)), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["reference", "shaping", "aim", "lavaduel-classic", "qnet"])
def test_the_shipped_studies_load_and_their_last_variant_runs(name, tmp_path):
    _, trials = load_study(Path(__file__).parents[2] / "studies" / f"{name}.toml")
    brief = {
        "training": trials[-1].training | {"steps": 128},
        "judging": {"episodes": 2, "seconds": 2, "stochastic": False},
    }
    TrialRunner().run(trials[-1]._replace(**brief), tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["episodes"] == 2


@pytest.mark.parametrize("address", ["local", "127.0.0.1:1"])
def test_an_address_with_no_cluster_is_refused(tmp_path, address):
    pytest.importorskip("ray")
    with pytest.raises(PlayglassError, match="No Ray cluster answers"):
        playglass.study(write(tmp_path), out=tmp_path / "out", ray=address)


@pytest.fixture
def cluster(tmp_path):
    """Start tests/ray_cluster.py, and yield its process, its address and its environment."""
    pytest.importorskip("ray")
    # Ray asks the clouds' metadata services where it runs, even with usage statistics and the
    # dashboard off, unless it finds this file.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    env = os.environ | {
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1",  # it also reports that they are off
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this binds to 127.0.0.1
    }
    command = [sys.executable, Path(__file__).parents[1] / "ray_cluster.py"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, text=True) as process:
        yield process, process.stdout.readline().strip(), env


@pytest.mark.cluster
@pytest.mark.private
@pytest.mark.slow
def test_a_two_node_cluster_runs_the_same_trials_and_survives_a_lost_node(
    finished, cluster, tmp_path
):
    control, address, env = cluster
    assert address.startswith("127.0.0.1:")

    def study(file, out):
        return start_cli(
            "study", file, "--ray", address, "--out", tmp_path / out, "--json", env=env
        )

    process = study(write(tmp_path), "sim")
    out, err = process.communicate()
    assert process.returncode == 0, err
    assert scores(json.loads(out)) == scores(finished[1])
    assert playglass.load(tmp_path / "sim" / "-small" / "seed-3" / "run").observation_size == 38

    # Long enough for the two trials to overlap, even if one node starts late.
    text = f"profile = '{TOY_PROFILE}'\nseeds = 2\nsteps = 160\ninstances = 1\nepisodes = 1\nseconds = 0.3\n"
    process = study(write(tmp_path, f"{text}variants.toy.policy = 'last'"), "window")

    def displays():
        family = psutil.Process(control.pid).children(recursive=True)
        return [
            p for p in psutil.process_iter(["name"]) if p.info["name"] == "Xvfb" and p in family
        ]

    first = until(lambda: len(found := displays()) == 2 and found)  # one on each node
    print("lose a node", file=control.stdin, flush=True)
    out, err = process.communicate()
    assert process.returncode == 0, err
    assert json.loads(out)["variants"][0]["steps"] == 160
    assert len(list(tmp_path.glob("window/toy/*/run/snapshots.json"))) == 2
    assert not [p for p in first if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_features_in_another_order_are_other_settings(finished):
    home, _ = finished
    trial = load_study(home / "study.toml")[1][0]
    assert stored_result(trial, home / "out") is not None
    features = dict(reversed(trial.profile.features.items()))
    reordered = trial._replace(profile=trial.profile.model_copy(update={"features": features}))
    with pytest.raises(RunError, match="other settings"):
        stored_result(reordered, home / "out")
