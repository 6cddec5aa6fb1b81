"""Real games in real windows."""

import os
import signal

import numpy as np
import psutil
import pytest
from helpers import TOY_PROFILE, centres, toy, until

import playglass
from playglass.errors import GameError

pytestmark = [pytest.mark.private, pytest.mark.usefixtures("tidy")]


def children(word):
    found = psutil.Process().children(recursive=True)
    return [p for p in found if p.status() != "zombie" and word in " ".join(p.cmdline())]


def chase(observation):
    """Walk into the nearest enemy, or else to the open middle of the arena."""
    x, y = observation[5:7] if observation[10] else -observation[:2] - (0, 0.1)
    moves = [(0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]
    return moves.index((np.sign(x) * (abs(x) > 0.02), np.sign(y) * (abs(y) > 0.03)))


def test_spaceprox_from_launch_through_a_pause_and_death_to_the_next_life():
    with playglass.make("spaceprox", "window", {"gunner": False}) as env:
        observation, _ = env.reset(seed=1)
        (game,) = children("games.app")
        copy = env.arena.source.copies[0]
        copy.hold(frozenset("p"))
        until(lambda: "PAUSED" in copy.desktop.title())
        terminated = truncated = False
        total = 0
        while not (terminated or truncated):
            observation, reward, terminated, truncated, info = env.step(chase(observation))
            total += reward
        assert (terminated, info["ending"]) == (True, "game_over")
        assert total == pytest.approx(100 * env.profile.reward["damage"].weight)
        env.reset()
        scene = env.arena.source.scene
        assert (centres(env.profile, scene, "player"), scene.readings[0, 0]) == ([(480, 520)], 100)
        assert children("games.app") == [game]  # restarted by its R key, not launched again


def test_the_gunner_scores_through_a_window():
    with playglass.make("spaceprox-classic", "window", {"game.episode_s": 30}) as env:
        env.reset(seed=0)
        while env.arena.source.scene.readings[0, 2] < 400:
            assert not any(env.step(0)[2:4])


def test_aliens_is_seen_and_steered():
    with playglass.make("aliens") as env:
        start = env.reset()[0]
        for _ in range(5):
            observation, reward, *_ = env.step([1, 1])
        assert (start[0], start[1]) == pytest.approx((0, 0.9), abs=0.06)
        assert observation[0] < start[0] - 0.1
        assert observation[10] == 1  # a saucer is in sight
        assert env.arena.source.scene.readings[0, 0] * 0.1 >= reward >= 0


def test_an_exit_ends_the_life_and_the_game_is_launched_again():
    with playglass.make(TOY_PROFILE) as env:
        for _ in range(2):
            assert env.reset()[0][0] == 0
            while not (result := env.step(2))[2]:
                assert not result[3]
            assert (result[1], result[4]["ending"]) == (-1, "exit")


def test_a_vector_environment_waits_for_a_relaunch_and_starts_the_new_life_next_step():
    envs = playglass.make_vec(TOY_PROFILE, 2)
    try:
        envs.reset()
        while not (result := envs.step(np.array([2, 1])))[2][0]:
            pass
        assert result[2].tolist() == [True, False]
        observations, rewards, terminated, truncated, _ = envs.step(np.array([2, 1]))
        assert (observations[0, 0], rewards[0], terminated.any(), truncated.any()) == (0, 0, 0, 0)
        assert observations[1, 0] < -0.8  # the other copy played on meanwhile
        assert rewards[1] > 0
    finally:
        envs.close()


def test_keys_are_let_go_when_the_caller_stops_stepping():
    with playglass.make(TOY_PROFILE) as env:
        env.reset()
        desktop = env.arena.source.copies[0].desktop
        while "down=['left']" not in env.arena.source.title(0):
            env.step(1)

        def released():
            with env.arena.source.lock:
                return "down=[]" in desktop.title()

        assert until(released)


@pytest.mark.parametrize(
    ("victim", "sign"),
    [("toy_game", "SIGKILL"), ("toy_game", "SIGSTOP"), ("Xvfb", "SIGKILL")],
)
def test_a_killed_or_frozen_game_or_display_truncates_the_episode_and_is_replaced(victim, sign):
    sets = {"endings.exit": False, "window.frozen_s": 1}
    with playglass.make(TOY_PROFILE, overrides=sets) as env:
        env.reset()
        for _ in range(3):
            env.step(1)
        os.kill(children(victim)[0].pid, signal.Signals[sign])
        while not (result := env.step(0))[3]:
            pass
        assert (result[2], result[4]["ending"]) == (False, "lost copy")
        assert env.reset()[0][0] == 0


def test_a_game_that_is_resized_in_play_is_seen_in_the_profiles_pixels():
    with playglass.make(TOY_PROFILE, overrides=toy("grows")) as env:
        env.reset()
        while "presses=1" not in env.arena.source.title(
            0
        ) or "down=[]" not in env.arena.source.title(0):
            env.step(int("presses=0" in env.arena.source.title(0)))
        before = env.step(0)[0][:2]
        while env.arena.source.frame(0) is None or env.arena.source.frame(0).shape != (180, 400, 4):
            assert not any(env.step(0)[2:4])
        assert [env.step(0)[0][:2] for _ in range(5)][-1] == pytest.approx(before, abs=0.01)
        assert env.arena.source.copies[0].launches == 1


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (toy("crash"), r"(?s)exited with code 1 before play began.*cannot find level1\.dat"),
        ({"game.command": "no-such-game"}, r"cannot be started.*no-such-game.*game\.command"),
        (toy("windowless") | {"window.launch_s": 0.3}, "opened no window"),
        (toy("black") | {"window.launch_s": 2.5}, "black or blank picture"),
        (toy("frozen") | {"window.frozen_s": 0.2}, "is frozen"),
        ({"colours.green": "#ff00ff", "window.launch_s": 2.5}, "shows no 'square'"),
        ({"window.display_size": [100, 100]}, r"Set window\.display_size"),
    ],
)
def test_a_game_that_does_not_work_gives_one_message_and_leaves_nothing(
    tmp_path, overrides, expected
):
    with pytest.raises(GameError, match=expected):
        playglass.evaluate(TOY_PROFILE, "random", episodes=1, overrides=overrides)


def test_a_turn_based_mouse_game_is_played_through_its_menu_and_its_popups():
    with playglass.make(TOY_PROFILE.with_name("puzzle.toml")) as env:
        for _ in range(2):
            env.reset()
            assert env.step(0)[1:3] == (0, False)
            results = [env.step(1) for _ in range(3)]
            assert [each[1:3] for each in results] == [(1, False), (1, False), (1, True)]
            assert (results[-1][4]["ending"], results[-1][4]["metrics"]["score"]) == ("solved", 3)
            assert centres(env.profile, env.arena.source.scene, "target") == [(100, 20)]
        assert env.arena.source.copies[0].launches == 1


def test_a_python_detector_and_reading_see_the_frame():
    def square(picture):
        rows, columns = np.nonzero(picture[..., 1] == 255)
        return [(columns.mean() + 0.5, rows.mean() + 0.5)] if len(rows) else []

    sets = {"objects.square": {"colour": False, "python": True}, "readings.blue.python": True}
    hooks = {"square": square, "blue": lambda picture: picture[-1, -1, 2]}
    sight = playglass.see(playglass.load_profile(TOY_PROFILE, sets, hooks=hooks))
    assert (sight["objects"]["square"][0]["x"], sight["readings"]) == (100, {"blue": 60})


def test_a_life_that_ends_while_another_copy_is_reset_is_told_at_the_next_step():
    envs = playglass.make_vec(TOY_PROFILE, 2, overrides={"window.settle_s": 0.5})
    try:
        envs.reset()
        envs.step(np.array([1, 1]))
        envs.arena.pilot.memory.seats["elapsed_s"][1] = 119.8
        envs.reset(options={"reset_mask": np.array([True, False])})
        *_, truncated, info = envs.step(np.array([0, 0]))
        assert (truncated.tolist(), info["ending"][1]) == ([False, True], "time limit")
        assert not envs.step(np.array([0, 0]))[3].any()
    finally:
        envs.close()
