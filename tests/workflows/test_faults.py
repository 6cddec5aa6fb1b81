"""Things that go wrong round a training, each tried for real."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    SMALL,
    TOY_PROFILE,
    assert_same_training,
    check_books,
    marked,
    start_cli,
    until,
)

import playglass
from playglass.errors import RunError
from playglass.runs import folder
from playglass.runs.checkpoint import load_checkpoint

pytestmark = pytest.mark.linux
OFTEN = SMALL | {"game.episode_s": 1, "train.save_s": 0.05}
SETS = [word for key, value in OFTEN.items() for word in ("--set", f"{key}={value}")]


def train(out, steps):
    return playglass.train("spaceprox", out=out, steps=steps, overrides=OFTEN, evaluate=False)


def assert_resumes_as_if_unbroken(path, scratch):
    run = playglass.resume(path, steps=100, evaluate=False)
    steps = check_books(run)["recorded_interactions"]
    assert steps > 500
    assert_same_training(run, train(scratch, steps))


def steps_saved(path):
    if not (path / folder.RUN).exists():
        return 0
    return load_checkpoint(path / folder.RESUME).facts["accounting"]["optimized_transitions"]


def kill_at_random(path, first_command, kills, longest_s, least_steps):
    """Kill one in five as it starts or opens the folder, and the rest as they train.

    The last is left until it has saved over least_steps, however slow the machine is.
    """
    rng, mark = np.random.default_rng(2027), str(path)
    for kill in range(kills):
        before = steps_saved(path)
        command = ["--resume", path] if (path / folder.RUN).exists() else first_command
        process = start_cli("train", *command, "--no-eval", env=os.environ | {"TEST_MARK": mark})
        if kill == 0:
            until(path.exists)
        elif kill % 5:
            while "Ctrl-C" not in (line := process.stderr.readline()):
                assert line.startswith("Compiling"), line
        if kill == kills - 1:
            until(lambda: steps_saved(path) > least_steps)
        time.sleep(rng.uniform(0, longest_s) * bool(kill))
        process.kill()
        assert process.wait() == -signal.SIGKILL, process.stderr.read()
        until(lambda: not marked(mark))
        process.communicate()
        assert steps_saved(path) >= before


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.slow)])
def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(tmp_path, kills):
    command = ["spaceprox", *SETS, "--steps", 10**9, "--out", tmp_path / "run"]
    kill_at_random(tmp_path / "run", command, kills, longest_s=0.4, least_steps=500)
    assert_resumes_as_if_unbroken(tmp_path / "run", tmp_path / "whole")


@pytest.mark.slow
@pytest.mark.private
def test_a_window_run_killed_at_random_moments_resumes_and_leaves_nothing(tmp_path, tidy):
    sets = "--set", "train.save_s=0.1", "--instances", 2, "--minutes", 60
    command = [TOY_PROFILE, *sets, "--out", tmp_path / "run"]
    kill_at_random(tmp_path / "run", command, 12, longest_s=2.5, least_steps=100)
    run = playglass.resume(tmp_path / "run", steps=40, evaluate=False)
    assert check_books(run)["recorded_interactions"] > 100


def test_a_training_that_dies_at_any_write_as_it_opens_can_be_given_again(tmp_path, monkeypatch):
    class Died(BaseException):
        pass

    def die_at(count):
        def fsync(_):
            if next(left) == 0:
                raise Died

        left = iter(range(count, -100, -1))
        return fsync

    for count in range(5):
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", die_at(count))
            with pytest.raises(Died):
                train(tmp_path / str(count), 64)
        with pytest.raises(RunError, match="give its command again"):
            playglass.resume(tmp_path / str(count))
        assert check_books(train(tmp_path / str(count), 64))["completed_cycles"] == 1


def test_of_two_trainers_given_one_folder_one_is_refused(tmp_path):
    command = "train", "spaceprox", *SETS, "--steps", 6400, "--no-eval", "--out", tmp_path / "run"
    both = [start_cli(*command) for _ in range(2)]
    said = [each.communicate()[1] for each in both]
    assert sorted(each.returncode for each in both) == [0, 2]
    assert re.search("already holds a run|Another playglass is training", "".join(said))
    assert_same_training(folder.Run(tmp_path / "run"), train(tmp_path / "alone", 6400))


@pytest.mark.parametrize("damage", ["cut", "snapshot", "other"])
def test_a_run_with_a_cut_or_foreign_checkpoint_is_refused_and_still_plays(tmp_path, damage):
    run = train(tmp_path / "run", 640)
    other = playglass.train(
        "lavaduel", out=tmp_path / "b", steps=64, overrides=SMALL, evaluate=False
    )
    contents = {
        "cut": (run.path / folder.RESUME).read_bytes()[:-100],
        "snapshot": run.checkpoint.read_bytes(),
        "other": (other.path / folder.RESUME).read_bytes(),
    }
    (run.path / folder.RESUME).write_bytes(contents[damage])
    before = {path: path.read_bytes() for path in run.path.rglob("*.*")}
    with pytest.raises(RunError, match=r"not a whole|another kind of file|does not fit"):
        playglass.resume(run, steps=64)
    assert {path: path.read_bytes() for path in run.path.rglob("*.*")} == before
    assert playglass.load(run)(np.zeros(38)) in range(9)


def with_own_mounts(script, **options):
    """Run a shell script in a namespace of its own, where it may mount things that vanish with it."""
    start = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.call([*start, "true"]):
        pytest.skip("needs unshare and user namespaces")
    return subprocess.run([*start, "sh", "-c", script], capture_output=True, text=True, **options)


def shell_command(*arguments):
    return shlex.join([sys.executable, "-m", "playglass", *map(str, arguments)])


def test_a_full_disk_gives_one_message_and_the_run_resumes_once_there_is_room(tmp_path):
    (tmp_path / "disk").mkdir()
    command = shell_command("train", "spaceprox", *SETS, "--steps", 10**9, "--out", "disk/run")
    script = f"mount -t tmpfs -o size=400k none disk; {command}; echo $?; cp -r disk/run moved"
    result = with_own_mounts(script, cwd=tmp_path)
    assert result.stdout == "2\n"
    assert re.fullmatch(r"Error: .* No space left on device.*", result.stderr.splitlines()[-1])
    assert "Traceback" not in result.stderr
    assert_resumes_as_if_unbroken(tmp_path / "moved", tmp_path / "whole")


@pytest.mark.slow
@pytest.mark.private
def test_an_ordinary_user_trains_from_a_read_only_install_with_a_read_only_home(tmp_path):
    (tmp_path / "home").mkdir()
    locked = Path(playglass.__file__).parent, sys.prefix, tmp_path / "home"
    mounts = [f"mount --bind -o ro {(each := shlex.quote(str(path)))} {each}" for path in locked]
    command = shell_command("train", "spaceprox", "--minutes", 0.05, "--out", "run")
    as_user = f"unshare --map-user=1000 --map-group=1000 {command}"
    env = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
    env["HOME"] = str(tmp_path / "home")
    result = with_own_mounts(" && ".join([*mounts, as_user]), cwd=tmp_path, env=env)
    assert result.returncode == 0, result.stderr
    assert "Compiling the pilot, with no cache" in result.stderr
    assert folder.Run(tmp_path / "run").summary["evaluations"][-1]["source"] == "window"
