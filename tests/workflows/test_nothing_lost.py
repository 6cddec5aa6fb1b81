"""Resumes, signals, damage and frozen games lose no work, and pass off nothing wrong as right."""

import contextlib
import shutil
import signal

import psutil
import pytest
from helpers import SMALL, TOY_GAME, TOY_PROFILE, check_books, start_cli, until

import playglass
from playglass.errors import GameError, RunError
from playglass.evaluation.promotion import promote
from playglass.runs.folder import Run
from playglass.training.session import Listener


def train(out, **options):
    options = {"steps": 256, "overrides": SMALL | {"game.episode_s": 1}} | options
    return playglass.train("spaceprox", out=out, evaluate=False, **options)


def contents(run):
    return {path: path.read_bytes() for path in run.path.rglob("*.*")}


def test_the_promoted_snapshot_outlives_a_resume(tmp_path):
    run = train(tmp_path, steps=192, overrides=SMALL | {"game.episode_s": 1, "train.keep_snapshots": 3})  # fmt: skip
    first = promote(run) | {"checkpoint": "snapshots/cycle-000001.safetensors"}
    run.write_summary(run.summary | {"promotion": first})
    for _ in range(2):
        run = playglass.resume(run, steps=1024, evaluate=False)
    assert playglass.load(run.path / run.summary["earlier"]["promotion"]["checkpoint"]).model
    assert run.checkpoint.name == f"cycle-{run.summary['completed_cycles']:06d}.safetensors"


@pytest.mark.parametrize(
    ("old", "new", "section"),
    [
        ("step_s = 0.08", "step_s = 0.2", "controls"),
        ('object = "enemy"', 'object = "bullet"', "features"),
        ("weight = 0.002", "weight = 2.0", "reward"),
        ("g > 175, g > 1.55r", "g > 15, g > 1.55r", "colours"),
    ],
)
def test_a_run_whose_profile_means_something_else_is_refused(tmp_path, old, new, section):
    run = train(tmp_path)
    path = run.path / "profile.toml"
    path.write_text(path.read_text().replace(old, new))
    before = contents(run)
    with pytest.raises(RunError, match=f"{section} changed"):
        playglass.resume(run, steps=64)
    assert contents(run) == before
    path.write_text(path.read_text().replace(new, old).replace("gamma = 0.98", "gamma = 0.9"))
    assert playglass.resume(run, steps=64, evaluate=False).summary["completed_cycles"] == 5


def test_any_flipped_byte_of_a_checkpoint_is_noticed(tmp_path):
    data = train(tmp_path / "run").checkpoint.read_bytes()
    for at in range(0, len(data), 41):
        (tmp_path / "bad").write_bytes(data[:at] + bytes([data[at] ^ 0x01]) + data[at + 1 :])
        with pytest.raises(RunError):
            playglass.load(tmp_path / "bad")


@pytest.mark.private
def test_a_moved_project_resumes_and_a_failed_resume_changes_nothing(tmp_path, tidy):
    (tmp_path / "a").mkdir()
    for each in (TOY_PROFILE, TOY_GAME):
        shutil.copy(each, tmp_path / "a")
    options = {"steps": 16, "instances": 1, "evaluate": False}
    promote(playglass.train(tmp_path / "a/toy.toml", out=tmp_path / "a/runs/1", **options))
    run = Run((tmp_path / "a").rename(tmp_path / "b") / "runs/1")
    (tmp_path / "b/toy_game.py").rename(tmp_path / "away")
    before = contents(run)
    with pytest.raises(GameError, match="exited"):
        playglass.resume(run, steps=16)
    assert contents(run) == before
    (tmp_path / "away").rename(tmp_path / "b/toy_game.py")
    assert check_books(playglass.resume(run, steps=16, evaluate=False))["completed_cycles"] == 4


class Saboteur(Listener):
    """Signals a child of the training after some steps, and again in each later launch if asked."""

    def __init__(self, word, number, times=1):
        self.word, self.number, self.times, self.hit, self.due = word, number, times, set(), 20

    def progressed(self, progress):
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                wanted = self.word in " ".join(child.cmdline()) and child not in self.hit
                if wanted and progress.steps >= self.due and len(self.hit) < self.times:
                    self.hit.add(child)
                    self.due = progress.steps + 5
                    child.send_signal(self.number)


def train_toy(out, listener, algo="ppo", steps=90):
    sets = {"window.frozen_s": 1, "train.algo": algo, "actions.move.right": False}
    options = {"instances": 1, "evaluate": False, "overrides": sets, "listener": listener}
    return playglass.train(TOY_PROFILE, out=out, steps=steps, **options)


@pytest.mark.private
@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_steps_on_a_frozen_game_are_discarded(tmp_path, tidy, algo):
    summary = check_books(train_toy(tmp_path, Saboteur("toy_game", signal.SIGSTOP), algo))
    assert summary["discarded_interactions"] >= 18  # a second of 50 ms steps


@pytest.mark.private
def test_three_failures_in_a_row_stop_the_run_with_its_work_saved(tmp_path, tidy):
    with pytest.raises(GameError, match="exited with code -9"):
        train_toy(tmp_path, Saboteur("toy_game", signal.SIGKILL, 3), steps=10**6)
    summary = check_books(Run(tmp_path))
    assert (summary["status"], summary["optimized_transitions"] >= 24) == ("failed", True)


@pytest.mark.private
@pytest.mark.parametrize("word", [pytest.param("Xvfb", marks=pytest.mark.slow), "workflows.remote"])
def test_a_stopped_display_or_learner_does_not_hang_the_run(tmp_path, tidy, word):
    saboteur = Saboteur(word, signal.SIGSTOP)
    assert check_books(train_toy(tmp_path, saboteur, steps=50))["status"] == "finished"
    assert saboteur.hit


@pytest.mark.linux
def test_a_closed_terminal_saves_the_run(tmp_path):
    sets = "--set", "train.save_s=1000", "--instances", 4, "--no-eval"
    process = start_cli("train", "spaceprox", *sets, "--minutes", 5, "--out", tmp_path / "run")
    until((tmp_path / "run/snapshots").exists)
    process.send_signal(signal.SIGHUP)
    process.communicate()
    assert (process.returncode, check_books(Run(tmp_path / "run"))["status"]) == (0, "interrupted")
