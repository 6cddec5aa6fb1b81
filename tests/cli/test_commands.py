"""The command line, called as a user would."""

import json
import os
import shutil
import sys
from pathlib import Path

import cv2
import imageio_ffmpeg
import numpy as np
import pytest
from helpers import SMALL, TOY_PROFILE, new_game, start_cli, until

import playglass
from playglass.cli import main

SETS = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["playglass", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert stopped.value.code == code, err
        return json.loads(out) if "--json" in arguments else out if code == 0 else err

    return call


@pytest.fixture
def no_xvfb(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)


def test_list(cli):
    assert "spaceprox-classic" in cli("list")
    sources = {each["name"]: each["sources"] for each in cli("list", "--json")["profiles"]}
    assert (sources["spaceprox"][0], sources["aliens"]) == ("sim", ["window"])


def test_see_gives_positions_in_the_images_own_pixels(cli):
    shot = cv2.resize(new_game().draw(0), (1920, 960))
    cv2.imencode(".png", shot)[1].tofile("shot é.png")
    seen = cli("see", "spaceprox", "--image", "shot é.png", "--overlay", "marked.png", "--json")
    (player,) = seen["objects"]["player"]
    assert (player["x"], player["y"]) == pytest.approx((960, 780), abs=1)
    assert (len(seen["terrain"]["wall"]), seen["screen"]) == (3, None)
    assert seen["readings"] == {"health": 100, "ammo": None, "score": 0}
    changed = (cv2.imread("marked.png") != shot[..., :3]).any(axis=2)
    assert changed[740:820, 910:1010].any()
    assert "1920×960, which is not the shape of game.size, 960×640" in seen["warning"]
    assert "ammo: 24" in (printed := cli("see", "spaceprox"))
    assert "shape" not in printed


def test_see_saves_distinct_frames_and_overwrites_none(cli):
    first = cli("see", "spaceprox", "--frames", 4, "my frames", "--json")["frames"]
    kept = [Path(each).read_bytes() for each in first]
    assert "Saved 2 frames" in cli("see", "spaceprox", "--frames", 2, "my frames")
    assert len(set(kept)) == 4
    assert [each.read_bytes() for each in sorted(Path("my frames").iterdir())][:-2] == kept


def test_train_eval_and_load_without_xvfb(cli, no_xvfb, tmp_path):
    summary = cli("train", "spaceprox", "--steps", 128, *SETS, "--json")
    assert [each["source"] for each in summary["evaluations"]] == ["sim", "pixels"]
    run = summary["run"]
    assert (tmp_path / run).parent == tmp_path / "runs"
    assert "256 steps" in cli("train", "--resume", run, "--steps", 128, "--no-eval")
    # The checkpoint brings its own features, which are not the classic profile's.
    result = cli(
        "eval", "spaceprox-classic", run, "idle", "--episodes", 3, "--seconds", 2, "--json"
    )
    assert [(r["policy"], r["episodes"]) for r in result["results"]] == [(run, 3), ("idle", 3)]
    assert list(result["results"][0]["metrics"]) == [
        "score_per_min",
        "hp_lost_per_min",
        "survival_s",
    ]
    env, policy = playglass.make("spaceprox"), playglass.load(run)
    observation = env.reset(seed=0)[0]
    assert env.action_space.contains(policy(observation))
    assert policy(np.stack([observation] * 2)).tolist() == [policy(observation)] * 2


def test_eval_probe_and_report_print_names_as_they_are(cli):
    name = "[bold]=a b"
    playglass.train("spaceprox", steps=128, out=name, overrides=SMALL, evaluate=False)
    out = cli("eval", "spaceprox", "random", name, "untrained", "--episodes", 12, "--seconds", 3)
    assert f"{name} against random, by score_per_min: " in out
    assert "IQM" in out
    assert "blocked_share is " in cli("probe", "spaceprox", name, "--steps", 20)
    assert cli("report", name, "--json") == {"report": os.path.join(name, "report.html")}  # noqa: PTH118


@pytest.mark.parametrize(("name", "frames", "width"), [("a b.mp4", 60, 960), ("-é.GIF", 25, 640)])
def test_watch_writes_a_video_at_the_games_pace(cli, tmp_path, name, frames, width):
    cli("watch", "spaceprox", "idle", f"--video={name}", "--seconds", 2, "--overlay")
    assert [path.name for path in tmp_path.iterdir()] == [name]
    video = imageio_ffmpeg.read_frames(tmp_path / name)
    size = next(video)["size"]
    pictures = [np.frombuffer(each, np.uint8).reshape(size[1], size[0], 3) for each in video]
    assert (len(pictures), size[0]) == (pytest.approx(frames, abs=1), width)
    wall = pictures[-1][size[1] * 170 // 640, width // 2]
    assert wall.tolist() == pytest.approx([46, 61, 84], abs=8)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["train"], "Name a profile"),
        (["train", "spaceprx"], "Did you mean 'spaceprox'?"),
        (["train", "spaceprox", "--set", "ppo.gama=1"], "Did you mean 'gamma'?"),
        (["train", "spaceprox", "--source", "windows"], "Did you mean 'window'?"),
        pytest.param(
            ["train", "spaceprox", "--source", "window"],
            "sudo apt install xvfb",
            marks=pytest.mark.linux,
        ),
        pytest.param(
            ["train", "spaceprox", "--set", "game.command=other-game"],
            "sudo apt install xvfb",
            marks=pytest.mark.linux,
        ),
        (["train", "aliens", "--source", "sim"], "Use --source window"),
        (["train", "spaceprox", "--steps", 5, "--minutes", 1], "not both"),
        (["train", "spaceprox", "--minutes", "nan"], "--minutes must be between"),
        (["train", "spaceprox", "--instances", 0], "--instances must be between"),
        (["train", "spaceprox", "--instances", 10**6], "runs 1 to 65,536 copies"),
        (["train", "spaceprox", "--seed", -1], "--seed must be between"),
        (["train", "--resume", "nowhere"], "not a run folder"),
        (["train", "--resume", "nowhere", "--seed", 1], "keeps its own profile"),
        (["eval", "spaceprox", "randon"], "Did you mean 'random'?"),
        (["eval", "spaceprox", TOY_PROFILE], "not a whole playglass checkpoint"),
        (["see", "spaceprox", "--image", "missing.png"], "cannot be read"),
        (["see", "spaceprox", "--image", TOY_PROFILE], "is not a picture"),
        (["see", "spaceprox", "--image", "a.png", "--overlay", "a.png"], "would overwrite"),
        (["watch", "spaceprox", "idle", "--video", "a.avi"], "End it in .mp4 or .gif"),
        (["watch", "spaceprox", "idle", "--video", "no/a.mp4"], "cannot be written"),
        (["report", "nowhere"], "not a run folder"),
        (["study", "nothing.toml"], "cannot be read"),
        (["probe", "spaceprox", "idle", "--set", "gates.blocked.at_most=1"], "'blocked_share'?"),
        (["train", "spaceprox", "--algo", "dqm"], "Did you mean 'dqn'?"),
        (["train", "spaceprox", "--algo", "qtable"], "Add a form"),
        (["train", "spaceprox", "--self-play"], "a game for one player"),
        (["train", "lavaduel", "--self-play", "--source", "window"], "one keyboard"),
        (["watch", "lavaduel", "random", "--values"], "needs a policy that learned"),
        (["play", "spaceprox", "--vs", "random"], "a game for one player"),
        (["train", "spaceprox", "--speed", 4], "private display"),
        (["train", "aliens", "--speed", 0], "--speed must be between"),
        (["train", "spaceprox", "--init", "nowhere"], "not a run folder"),
        (["train", "spaceprox", "--set", "picture.frames=2", "--source", "sim"], "--source pixels"),
        (["studio", "nowhere/a.toml"], "a folder that exists"),
        (["play", "spaceprx"], "Did you mean 'spaceprox'?"),
    ],
)
def test_a_mistake_exits_2_with_one_line_and_writes_nothing(
    cli, no_xvfb, tmp_path, arguments, expected
):
    (message,) = cli(*arguments, code=2).splitlines()
    assert expected in message
    assert not list(tmp_path.iterdir())


def test_json_output_holds_nothing_else():
    out, _ = start_cli("see", "spaceprox", "--json").communicate()
    assert len(json.loads(out)["objects"]["player"]) == 1


@pytest.mark.private
@pytest.mark.parametrize(
    ("command", "pixel", "colour"),
    [
        (["play", "spaceprox"], (170, 480), [84, 61, 46]),
        (["play", "lavaduel", "--vs", "pretrained"], (520, 900), [110, 220, 70]),
        (["watch", "spaceprox", "idle", "--overlay"], (170, 480), [84, 61, 46]),
    ],
)
def test_play_and_watch_show_the_game_until_escape(command, pixel, colour, tidy):
    from playglass.desktop.display import PrivateDisplay
    from playglass.desktop.x11_capture import OwnedX11

    display = PrivateDisplay((1280, 800))
    window = OwnedX11(display.name, display.authority)
    env = {"DISPLAY": display.name, "XAUTHORITY": display.authority, "SDL_VIDEODRIVER": "x11"}
    process = start_cli(*command, env=os.environ | env)
    try:
        handle = until(window.windows)[0].handle
        until(lambda: (f := window.capture(handle)) is not None and f[pixel][:3].tolist() == colour)
        window.activate(handle)
        window.press("escape", True)
        said = process.communicate(timeout=60)[1].splitlines()
        assert [line for line in said if not line.startswith("Compiling")] == []
        assert process.returncode == 0
    finally:
        process.kill()
        window.close()
        display.close()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("playglass tr", ["train"]),
        ("playglass train lavaduel-", ["lavaduel-classic", "lavaduel-dodge"]),
        ("playglass eval aliens pre", ["pretrained"]),
        ("playglass doctor my", ["my.toml"]),
        ("playglass train aliens --source w", ["window"]),
    ],
)
def test_the_shell_completes(tmp_path, words, expected):
    (tmp_path / "my.toml").touch()
    (tmp_path / "my.txt").touch()
    asked = {"_PLAYGLASS_COMPLETE": "complete_bash", "COMP_WORDS": words}
    asked["COMP_CWORD"] = str(words.count(" "))
    assert start_cli(env=os.environ | asked, cwd=tmp_path).communicate()[0].split() == expected
