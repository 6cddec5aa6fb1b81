"""Recordings, --demos, --init and learning from pixels."""

import sqlite3
import threading

import numpy as np
import pytest
from helpers import SMALL, TOY_PROFILE, paint, until

import playglass
from playglass.errors import PlayglassError, RunError
from playglass.runs.recording import RecordedFrame, Recorder, read_recording
from playglass.training.demonstrations import load_demos

PIXELS = {
    "picture": {"size": [32, 32]},
    "dqn": {"batch": 8, "cycle_updates": 2},
    "train.instances": 2,
}


def test_a_scripted_player_is_recorded_through_real_input_and_only_in_the_game(
    own_desktop, tmp_path
):
    def title():
        return next((w.title for w in own_desktop.windows() if w.title.startswith("toy é")), "")

    def play():
        try:
            until(
                lambda: (
                    (found := [w for w in own_desktop.windows() if "down=" in w.title])
                    and own_desktop.has_focus(found[0].handle)
                )
            )
            for key, seconds in (("left", 0.4), ("right", 60)):
                own_desktop.press(key, True)
                until(lambda key=key: key in title())
                threading.Event().wait(0.4)
                until(lambda: seconds < 1 or key not in title())  # noqa: B023 - until the game exits
                own_desktop.press(key, False)
            until(lambda: "presses=0" in title())
        finally:
            own_desktop.press("f8", True)

    (player := threading.Thread(target=play)).start()
    try:
        result = playglass.record(TOY_PROFILE, out=tmp_path / "a.play")
    finally:
        player.join()
        own_desktop.press("f8", False)
    moments = list(read_recording(result["recording"]))
    assert len(moments) == result["frames"]
    assert {key for each in moments for key in each.keys} == {"left", "right"}
    assert {tuple(each.frame[119, 0, :3]) for each in moments[3:] if each.frame is not None} <= {
        (60, 0, 0),
        (0, 0, 0),
    }
    for step_s in (0.05, 0.12):  # it serves a profile that has been edited since
        shown = load_demos(
            playglass.load_profile(TOY_PROFILE, {"controls.step_s": step_s}), [tmp_path / "a.play"]
        )
        moving = shown.valid & ~shown.terminated & (shown.actions[..., 0] > 0)
        went = np.sign(shown.observations[1:, :, 3][moving])
        assert (went == 2 * shown.actions[..., 0][moving] - 3).mean() > 0.75
        assert shown.rewards[shown.terminated].tolist() == [-1]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """A recording of SpaceProx in which the player goes to and fro along the bottom."""
    path = tmp_path_factory.mktemp("demos") / "é #1.play"
    recorder = Recorder(path, {})
    with playglass.make(
        "spaceprox", overrides={"gunner": False, "lockstep.latency_s": [0, 0]}
    ) as env:
        observation, action = env.reset(seed=0)[0], 3
        for step in range(120):
            action = 4 if observation[0] < -0.3 else 3 if observation[0] > 0.3 else action
            keys, source = {"a" if action == 3 else "d": 1}, env.arena.source
            recorder.add(
                RecordedFrame(0.08 * step, source.frame(0), source.title(0), None, keys, (0, 0))
            )
            observation = env.step(action)[0]
    recorder.close()
    return path


@pytest.mark.parametrize("algo", ["dqn", "ppo"])
def test_training_starts_from_the_players_actions_and_says_so(result, tmp_path, algo):
    sets = {
        "symmetries": [],
        "train.instances": 1,
        "ppo.rollout_steps": 8,
        "dqn.learning_rate": 2e-3,
        "ppo.learning_rate": 2e-3,
    }
    run = playglass.train(
        playglass.load_profile("spaceprox", sets),
        algo=algo,
        demos=result,
        steps=16,
        out=tmp_path,
        evaluate=False,
    )
    shown = load_demos(run.profile, [result])
    assert (
        playglass.load(run)(shown.observations[:-1][shown.valid])
        == shown.actions[shown.valid][:, 0]
    ).mean() > 0.85
    playglass.resume(run, steps=16, evaluate=False)
    (result,) = playglass.evaluate("spaceprox", run, episodes=1, seconds=1)["results"]
    assert result["pretraining"] == run.facts["pretraining"] == "119 steps of recorded play"


def test_frames_come_back_exactly_whatever_their_size(tmp_path):
    rng, recorder = np.random.default_rng(0), Recorder(tmp_path / "a.play", {})
    frames = [
        rng.integers(256, size=(*size, 4), dtype=np.uint8)
        for size in [(9, 7), (9, 7), (5, 5), (9, 7)]
    ]
    for frame in frames:
        recorder.add(RecordedFrame(0, frame, "'; --", None, {}, (0, 0)))
    recorder.close()
    for moment, frame in zip(read_recording(tmp_path / "a.play"), frames, strict=True):
        assert ((moment.frame == frame)[..., :3].all(), moment.title) == (True, "'; --")
    with pytest.raises(RunError, match="already exists"):
        Recorder(tmp_path / "a.play", {})


def test_a_recording_that_will_not_do_is_refused_before_anything_starts(result, tmp_path):
    (tmp_path / "cut.play").write_bytes(result.read_bytes()[:9000])
    for name, header in (("new", {"format": 2}), ("black", {})):
        recorder = Recorder(tmp_path / f"{name}.play", header)
        recorder.add(RecordedFrame(0, paint(), "", None, {}, (0, 0)))
        recorder.close()
    with sqlite3.connect(tmp_path / "view.play") as file:
        file.execute(
            "CREATE VIEW header AS WITH RECURSIVE n(json) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT max(json) json FROM n"
        )
    file.close()
    for name, message in [
        ("cut", "damaged"),
        ("view", "damaged"),
        ("new", "Upgrade"),
        ("black", "no play"),
        ("none", "no recording"),
    ]:
        with pytest.raises(RunError, match=message):
            playglass.train("spaceprox", demos=tmp_path / f"{name}.play", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_init_goes_on_from_a_policy_of_another_source_with_its_own_sizes(tmp_path):
    first = playglass.train(
        "spaceprox", steps=128, out=tmp_path / "a", overrides=SMALL, evaluate=False
    )
    sets = {"ppo.learning_rate": 1e-9, "ppo.rollout_steps": 4}
    second = playglass.train(
        "spaceprox",
        source="pixels",
        init=first,
        steps=32,
        seed=5,
        out=tmp_path / "b",
        overrides=sets,
        evaluate=False,
    )
    for name, weights in playglass.load(first).model.arrays.items():
        assert playglass.load(second).model.arrays[name] == pytest.approx(weights, abs=1e-6)
    assert second.summary["pretraining"] == "a policy trained on sim"
    with pytest.raises(PlayglassError, match=r"other \[features\]"):
        playglass.train("spaceprox-classic", init=first, out=tmp_path / "c")


@pytest.mark.parametrize("algo", ["dqn", "ppo"])
@pytest.mark.parametrize("features", [{}, {"features": False}])
def test_a_policy_on_pixels_trains_resumes_exactly_and_plays_in_gymnasium(tmp_path, algo, features):
    def train(name, steps):
        sets = PIXELS | features | {"ppo": {"rollout_steps": 16, "epochs": 1}}
        return playglass.train(
            playglass.load_profile("spaceprox", sets),
            algo=algo,
            steps=steps,
            instances=2,
            out=tmp_path / name,
            evaluate=False,
        )

    whole, broken = train("whole", 96), train("broken", 64)
    playglass.resume(broken, steps=32, evaluate=False)
    assert (playglass.load(whole).model.flat == playglass.load(broken).model.flat).all()
    with playglass.make(whole.profile) as env:
        observation = env.reset(seed=0)[0]
        assert observation in env.observation_space
        assert playglass.load(whole)(observation) in env.action_space
    assert whole.facts["source"] == "pixels"


def test_a_device_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(PlayglassError, match="cannot use the device 'cuda:99'"):
        playglass.train("spaceprox", device="cuda:99", out=tmp_path)
