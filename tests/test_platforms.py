"""Stand-ins for what other systems do."""

import importlib.util
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_PROFILE
from typer.testing import CliRunner

import playglass
from playglass import load_profile
from playglass.cli import commands
from playglass.profile.files import local_word
from playglass.reports import video

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("with_wheels", [["-r"], [".[studio]"], []])
def test_run_py_builds_nothing_and_says_so_if_there_are_no_wheels(
    with_wheels, tmp_path, monkeypatch
):
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    spec.loader.exec_module(run := importlib.util.module_from_spec(spec))
    asked = []

    def pip(command, **_):
        asked.append(command)
        return int(not set(with_wheels) & set(command))

    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run.venv, "create", lambda *_, **__: None)
    monkeypatch.setattr(run.subprocess, "call", pip)
    if with_wheels:
        run.install("requirements.txt")
    else:
        with pytest.raises(SystemExit, match=r"no ready-made wheel for Python 3\.\d+"):
            run.install("requirements.txt")
    assert ["--only-binary=:all:" in each for each in asked] == [True] * (
        1 + (with_wheels != ["-r"])
    )
    assert len(list(tmp_path.iterdir())) == bool(with_wheels)


def test_ctrl_c_cannot_reach_the_video_encoder_on_windows(tmp_path, monkeypatch):
    """There, only a new process group is spared it; a new session means nothing."""
    given, start = {}, subprocess.Popen

    def noting(command, **options):
        given.update(options)
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", noting)
    with pytest.raises(KeyboardInterrupt), video.VideoFile(tmp_path / "a.gif") as file:  # noqa: PT012
        file.show(np.zeros((16, 16, 3), np.uint8), 0.2)
        raise KeyboardInterrupt
    new_group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", None)
    assert given["creationflags"] & new_group if new_group else given["start_new_session"]
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF")


def test_backslashes_work_in_extends_and_in_a_command_that_is_one_string(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "base.toml").write_text(TOY_PROFILE.read_text())
    (tmp_path / "sub" / "child.toml").write_text(
        "extends = '..\\base.toml'\ngame.command = '''bin\\game ..\\a \"b\\c d\" 'e\\f' '''"
    )
    profile = load_profile(f"{tmp_path}\\sub\\child.toml")
    assert profile.game.command == ("bin\\game", "..\\a", "b\\c d", "e\\f")


def test_backslashes_work_in_the_command_lines_paths(monkeypatch):
    given = []
    monkeypatch.setattr(playglass, "compare_runs", lambda *runs, out: given.extend([*runs, out]))
    CliRunner().invoke(commands.app, ["report", "runs\\a", "--out", "pages\\a.html"])
    assert given == [Path("runs", "a"), Path("pages", "a.html")]


@pytest.mark.linux
@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("bin\\game.py", "bin/game.py"),
        ("--level=.\\bin\\game.py", "--level=./bin/game.py"),
        ("print('a\\n')", "print('a\\n')"),
        ("bin\\odd", "bin\\odd"),  # a file has that very name
        ("\\", "\\"),
    ],
)
def test_a_commands_backslashes_are_turned_only_in_paths(tmp_path, word, expected):
    (tmp_path / "bin").mkdir()
    for name in ("bin/game.py", "bin/odd", "bin\\odd"):
        (tmp_path / name).touch()
    assert local_word(word, tmp_path) == expected
