import json
import signal
from concurrent.futures import Future

import numpy as np
import psutil
import pytest
from helpers import (
    SMALL,
    TOY_PROFILE,
    assert_same_training,
    check_books,
    rows,
    start_cli,
    toy,
    until,
    without_times,
)

import playglass
from playglass.errors import GameError, RunError, TrainingError
from playglass.learn.replay import STEP
from playglass.learn.rollout import RolloutBuffer
from playglass.runs import folder
from playglass.runs.checkpoint import load_checkpoint
from playglass.training import session
from playglass.training.workers import Local

SHORT_LIVES = SMALL | {"game.episode_s": 1}


def train(out, profile="spaceprox", overrides=SHORT_LIVES, **options):
    return playglass.train(
        playglass.load_profile(profile, overrides), out=out, evaluate=False, **options
    )


def test_the_reference_experiments_accounting(tmp_path):
    run = train(tmp_path, "spaceprox-classic", {"game.episode_s": 10}, steps=300, seed=5)
    summary = check_books(run)
    assert (summary["recorded_interactions"], summary["optimized_transitions"]) == (300, 256)
    assert (summary["partial_rollout_interactions"], summary["completed_cycles"]) == (44, 2)
    assert [row["length"] for row in rows(tmp_path / "episodes.csv")] == ["125", "125"]
    assert (run.facts["seed"], run.facts["source"], run.profile.game.episode_s) == (5, "sim", 10)
    assert {"numba", "python"} < set(run.facts["versions"])
    assert run.facts["hardware"]["cores"] == psutil.cpu_count()


def test_training_beats_random_by_the_games_own_score(tmp_path):
    run = train(tmp_path, overrides={}, steps=400_000)
    result = playglass.evaluate("spaceprox", ["random", run.path], episodes=32, seconds=60)
    random, trained = (each["metrics"]["score_per_min"] for each in result["results"])
    assert trained["low"] > 1.15 * random["high"]


@pytest.mark.parametrize(
    ("profile", "algo", "source", "extra"),
    [
        ("spaceprox", "ppo", "sim", {}),
        ("spaceprox", "ppo", "pixels", {}),
        ("lavaduel", "ppo", "sim", {"selfplay": {"enabled": True, "refresh_steps": 60, "pool": 2}}),
        (
            "lavaduel-dodge",
            "dqn",
            "sim",
            {"dqn": {"replay_size": 100, "batch": 32, "explore_steps": 300}},
        ),
        ("lavaduel-classic", "qnet", "sim", {"qnet": {"cycle_steps": 60, "greedy": [0, 0]}}),
        ("lavaduel-classic", "qtable", "sim", {"qtable": {"cycle_steps": 60, "form": "tiles"}}),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, profile, algo, source, extra):
    options = {"profile": profile, "overrides": SHORT_LIVES | extra, "algo": algo, "source": source}
    whole = train(tmp_path / "whole", steps=400, instances=4, **options)
    broken = train(tmp_path / "broken", steps=20 if algo == "ppo" else 70, instances=4, **options)
    for _ in range(2):
        playglass.resume(broken, steps=130, evaluate=False)
    playglass.resume(broken, steps=400 - broken.summary["recorded_interactions"], evaluate=False)
    assert_same_training(whole, broken)
    assert check_books(broken) | {"train_seconds": 0} == whole.summary | {"train_seconds": 0}
    other = train(tmp_path / "other", steps=400, seed=1, **options)
    assert without_times(other.path / "epochs.csv") != without_times(whole.path / "epochs.csv")


@pytest.mark.parametrize("algo", ["ppo", "dqn", "qnet", "qtable"])
def test_a_small_budget_still_gives_a_policy(tmp_path, algo):
    run = train(tmp_path, "lavaduel-classic", {}, algo=algo, steps=1000)
    assert run.summary["optimized_transitions"] > 700
    assert playglass.load(run)(np.zeros(26)) in range(4)


def test_snapshots_on_disk_are_bounded(tmp_path):
    sets = SMALL | {"train.save_s": 1e-6, "train.keep_snapshots": 3}
    assert check_books(train(tmp_path, overrides=sets, steps=1000))["completed_cycles"] == 15
    assert sorted(path.stem[-2:] for path in (tmp_path / "snapshots").iterdir()) == ["08", "15"]


def test_a_folder_in_use_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(RunError, match="not an empty folder"):
        train(tmp_path, steps=64)
    run = train(tmp_path / "run", steps=64)
    before = run.summary
    with pytest.raises(RunError, match=r"already holds a run.*--resume"):
        train(run.path, steps=64)
    claim = folder.lock(run.path)
    with pytest.raises(RunError, match="Another playglass is training"):
        playglass.resume(run, steps=64)
    claim.release()
    assert (run.summary, (tmp_path / "notes.txt").read_text()) == (before, "mine")


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
@pytest.mark.parametrize("algo", ["ppo", "dqn", "qnet", "qtable"])
def test_overflow_stops_every_learner_and_keeps_the_last_good_checkpoint(
    tmp_path, algo, monkeypatch
):
    sets = SMALL | {"reward.living.weight": 0.125, "qnet.cycle_steps": 60, "qtable.cycle_steps": 60}
    run = train(tmp_path, "lavaduel-classic", sets, algo=algo, steps=128)
    take = RolloutBuffer.take
    monkeypatch.setattr(
        RolloutBuffer, "take", lambda b: (r := take(b))._replace(rewards=r.rewards + np.inf)
    )
    with pytest.raises(
        TrainingError, match=f"{algo}'s numbers overflowed. The last good checkpoint is kept"
    ):
        playglass.resume(run, steps=2000)
    assert run.summary["status"] == "failed"
    assert all(np.isfinite(a).all() for a in load_checkpoint(run.checkpoint).arrays.values())


def test_rollouts_that_a_slow_learner_cannot_take_are_counted_as_discarded(tmp_path, monkeypatch):
    class Slow(Future):
        asked = 0

        def done(self):
            self.asked += 1
            return self.asked > 40  # steps; a rollout is 16

    class Lagging(Local):
        def submit(self, method, *arguments):
            future = Slow()
            future.set_result(super().submit(method, *arguments).result())
            return future

    monkeypatch.setattr(session, "Local", Lagging)
    run = train(tmp_path, overrides=SHORT_LIVES | {"lockstep.jitter_s": 0}, steps=1000)
    summary = check_books(run)
    assert 1000 <= summary["recorded_interactions"] < 1004
    assert summary["discarded_interactions"] > 400
    assert summary["completed_episodes"] == 4 * (250 // 13)  # a life is 13 steps


def cycles_saved(path):
    summary = path / "summary.json"
    return summary.exists() and json.loads(summary.read_text())["completed_cycles"]


@pytest.mark.private
def test_ctrl_c_saves_a_window_training_and_it_resumes(tmp_path, tidy):
    options = "--set", "train.save_s=0.1", "--instances", 2, "--out", tmp_path, "--json"
    process = start_cli("train", TOY_PROFILE, *options, start_new_session=True)
    until(lambda: cycles_saved(tmp_path) >= 2)
    family = psutil.Process(process.pid).children(recursive=True)
    assert sum("workflows.remote" in " ".join(each.cmdline()) for each in family) == 1
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)["status"]) == (0, "interrupted"), err
    assert not [each for each in family if each.is_running()]
    run = folder.Run(tmp_path)
    before = check_books(run)
    after = check_books(playglass.resume(run, steps=40, evaluate=False))
    assert after["recorded_interactions"] - before["recorded_interactions"] in (40, 41)
    assert after["discarded_interactions"] >= before["partial_rollout_interactions"]
    assert after["timing"]["steps"] > before["timing"]["steps"] > 0


@pytest.mark.private
def test_nothing_outlives_a_trainer_that_is_killed_outright(tmp_path, tidy):
    process = start_cli("train", TOY_PROFILE, "--set", "train.save_s=0.1", "--out", tmp_path)
    until(lambda: cycles_saved(tmp_path))
    family = psutil.Process(process.pid).children(recursive=True)
    assert len(family) >= 6  # two games, two displays, the guardian and the learner
    process.kill()
    process.communicate()

    def gone(each):
        try:
            return each.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert until(lambda: all(map(gone, family)))


@pytest.mark.private
def test_a_game_that_never_works_leaves_no_run_folder(tmp_path, tidy):
    with pytest.raises(GameError, match="is frozen"):
        train(tmp_path / "run", TOY_PROFILE, toy("frozen") | {"window.frozen_s": 0.2})
    assert not (tmp_path / "run").exists()


def test_tensorboard_gets_what_the_logs_hold(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    train(tmp_path, overrides=SHORT_LIVES | {"train.tensorboard": True}, steps=200)
    points = (
        EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("cycles/action.move.up")
    )
    logged = rows(tmp_path / "cycles.csv")
    assert [point.step for point in points] == [int(row["step"]) for row in logged]
    assert [p.value for p in points] == pytest.approx([float(r["action.move.up"]) for r in logged])


def test_a_missing_extra_names_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(playglass.errors, "find_spec", lambda _: None)
    with pytest.raises(playglass.PlayglassError, match=r'pip install "playglass\[tensorboard\]"'):
        train(tmp_path / "run", overrides={"train.tensorboard": True})
    assert not list(tmp_path.iterdir())


@pytest.mark.private
def test_with_replay_a_slow_learner_loses_no_step_and_a_pause_holds_the_games(tmp_path, tidy):
    sets = {"dqn": {"rollout_steps": 2, "cycle_updates": 300, "updates_per_step": 150}}
    for pause, steps in ((False, 60), (True, 8)):
        run = train(
            tmp_path / str(pause),
            TOY_PROFILE,
            sets,
            algo="dqn",
            instances=1,
            steps=steps,
            pause=pause,
        )
        summary = check_books(run)
        assert summary["optimized_transitions"] == summary["recorded_interactions"] == steps
        assert summary["clock_control"] == ("paused while learning" if pause else None)
    assert summary["completed_cycles"] == 4  # the games never got ahead


@pytest.mark.private
@pytest.mark.slow
def test_a_click_that_opens_a_dialog_is_the_action_that_is_learned_from(tmp_path, tidy):
    run = train(tmp_path, TOY_PROFILE.with_name("puzzle.toml"), {}, instances=1, steps=12)
    steps = load_checkpoint(run.path / folder.RESUME).arrays["learner/replay.steps"].view(STEP)
    assert {(s.action, s.reward) for s in steps[steps["valid"]]} == {(0, 0), (1, 1)}


def test_the_default_learner_and_copies_suit_the_budget(tmp_path):
    run = train(tmp_path, overrides={"dqn.cycle_updates": 1}, steps=12_500)
    assert (run.facts["algo"], run.facts["instances"]) == ("dqn", 2)
