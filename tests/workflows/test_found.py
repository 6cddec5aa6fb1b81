"""A profile with no features, from training to play."""

import numpy as np
import pytest
from helpers import assert_same_training, check_books

import playglass
from playglass.errors import PlayglassError, RunError
from playglass.runs.checkpoint import load_checkpoint, save_checkpoint

CATCH = "gym:catch:Catch-v0"
SMALL = {"setq": {"table_bits": 12, "width": 32, "hidden": [32], "batch": 32, "cycle_steps": 64}}
QUICK = SMALL | {"setq.updates_per_step": 0.05}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("catch")
    return playglass.train(CATCH, steps=7000, overrides=SMALL, out=out, evaluate=False)


def test_it_learns_to_catch_with_nothing_written(run):
    assert check_books(run)["algo"] == "setq"
    result = playglass.evaluate(CATCH, ["random", run], episodes=10)
    random, trained = (each["metrics"]["score"]["mean"] for each in result["results"])
    assert random < 15 < 35 < trained  # five balls give 50 at most


def test_a_result_does_not_depend_on_the_number_of_copies(run):
    results = [playglass.evaluate(CATCH, [run], episodes=4, instances=n) for n in (1, 3)]
    assert results[0] == results[1]


def test_in_python_a_policy_plays_only_with_its_own_classes(run):
    policy = playglass.load(run.path)
    with pytest.raises(PlayglassError, match=r"policy\.profile"):
        policy(playglass.make(CATCH).reset(seed=0)[0])
    env, total, over = playglass.make(policy.profile(CATCH)), 0, False
    observation, _ = env.reset(seed=0)
    while not over:
        observation, reward, over, _, _ = env.step(policy(observation))
        total += reward
    assert total > 25


def test_a_head_start_keeps_the_classes(run, tmp_path):
    more = playglass.train(CATCH, steps=256, init=run, out=tmp_path, evaluate=False)
    ours, theirs = (playglass.load(each.path).known for each in (more, run))
    assert ours["totals"][:8].view(np.int64) > theirs["totals"][:8].view(np.int64)
    (result,) = playglass.evaluate(CATCH, [more], episodes=6)["results"]
    assert result["metrics"]["score"]["mean"] > 25


def test_a_checkpoint_with_another_finder_is_refused(run, tmp_path):
    stored = load_checkpoint(run.checkpoint)
    known = stored.group("finder") | {"usual": np.zeros(8, np.uint8)}
    save_checkpoint(tmp_path / "a", stored.facts, network=stored.group("network"), finder=known)
    with pytest.raises(RunError, match="damaged"):
        playglass.evaluate(CATCH, [tmp_path / "a"], episodes=1)


@pytest.mark.parametrize(("name", "copies"), [(CATCH, 2), ("atari:breakout", 1)])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, name, copies):
    def train(out, steps):
        options = {"overrides": QUICK, "instances": copies, "evaluate": False}
        return playglass.train(name, steps=steps, out=tmp_path / out, **options)

    whole, parts = train("whole", 1800), train("parts", 1600)
    more = 1800 - parts.summary["optimized_transitions"]
    assert_same_training(whole, playglass.resume(parts, steps=more, evaluate=False))


def test_see_finds_the_paddle_and_the_ball(tmp_path):
    seen = playglass.see(CATCH, overlay=tmp_path / "a.png")["found"]
    assert [(each["is_player"], round(each["width"])) for each in seen] == [(True, 12), (False, 4)]
    assert seen[0]["y"] == pytest.approx(90, abs=0.5)


def test_it_joins_written_features_and_ends_with_a_report(tmp_path):
    sets = QUICK | {"features.found": {}, "game.episode_s": 2, "train.instances": 2}
    run = playglass.train(
        "lavaduel-dodge", steps=200, overrides=sets, out=tmp_path, source="pixels"
    )
    assert (run.summary["algo"], run.summary["promotion"]["checkpoint"][:9]) == (
        "setq",
        "snapshots",
    )
    assert (run.path / "report.html").exists()


@pytest.mark.parametrize(
    ("profile", "options", "message"),
    [
        ("spaceprox", {"source": "sim", "overrides": {"features": False}}, "needs frames"),
        (
            "lavaduel",
            {"overrides": {"features.found": {}, "selfplay.enabled": True}},
            "second seat",
        ),
        (CATCH, {"overrides": {"features.found": {}, "picture": {}}}, "Drop either"),
        (CATCH, {"overrides": {"dqn.gamma": 0.5}}, "no effect on a training by setq"),
    ],
)
def test_what_cannot_work_gets_one_clear_message(tmp_path, profile, options, message):
    with pytest.raises(PlayglassError, match=message):
        playglass.train(profile, steps=10, out=tmp_path / "run", **options)
