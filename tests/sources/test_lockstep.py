import numpy as np
import pytest
from helpers import centres, hold, new_game
from scipy.spatial.distance import pdist

from playglass import load_profile, make
from playglass.envs.arena import Arena
from playglass.errors import ProfileError
from playglass.games.spaceprox import rules, view
from playglass.sources.registry import SOURCES

NO_GUNNER = {"gunner": False, "actions.gun": {"hold": [], "fire": ["space"]}}


def crowded(profile, scene):
    """Whether two things on show touch, or two enemies are all but equally near."""
    places = centres(profile, scene, "player") + centres(profile, scene, "enemy")
    gaps = pdist(places)
    ranges = np.sort(gaps[: len(places) - 1])
    return (gaps < 44).any() or (np.diff(ranges) < 3).any()


def test_sim_and_pixels_give_the_same_observations_and_rewards():
    """They cannot where enemies overlap, since vision then sees one blob, nor in the next step.

    The gunner is left out: half a pixel of aim sooner or later turns a hit into a miss, after
    which the two games are different games.
    """
    profile, rng = load_profile("spaceprox-classic", NO_GUNNER), np.random.default_rng(0)
    with Arena(profile, SOURCES["sim"], 1) as sim, Arena(profile, SOURCES["pixels"], 1) as pixels:
        a, b = sim.reset([7]), pixels.reset([7])
        gaps, reward_gaps, was_crowded = [], [], False
        for count in range(700):
            action = rng.integers([9, 2]) if count % 3 == 0 else action  # noqa: F821
            sim.step(action), pixels.step(action)
            assert (a.terminated, a.valid) == (b.terminated, b.valid)
            assert np.array_equal(sim.source.scene.readings, pixels.source.scene.readings)
            assert np.array_equal(a.terms[0, :4], b.terms[0, :4])  # score, damage, death, living
            is_crowded = crowded(profile, sim.source.scene)
            if not (is_crowded or was_crowded):
                gaps.append(np.abs(a.observation - b.observation)[0])
                reward_gaps.append(abs(a.reward[0] - b.reward[0]))
            was_crowded = is_crowded
    gaps = np.array(gaps)
    assert len(gaps) > 350
    assert np.delete(gaps, np.s_[58:66], axis=1).max() < 1.5 / 32  # 1.5 px of vertical motion
    assert (gaps[:, 58:66] <= 4.01 / 180).mean() > 0.98  # a grazing ray may pass or hit
    assert np.quantile(reward_gaps, 0.98) < 0.006


def test_with_the_gunner_sim_and_pixels_agree_until_a_shot_goes_differently(best):
    with Arena(best, SOURCES["sim"], 8) as sim, Arena(best, SOURCES["pixels"], 8) as pixels:
        a, b = sim.reset(range(8)), pixels.reset(range(8))
        totals = np.zeros((2, 8))
        for action in np.random.default_rng(0).integers(9, size=(30, 8)):
            sim.step(action), pixels.step(action)
            totals += a.reward, b.reward
    assert totals[0].min() > 0
    assert np.isclose(totals[0], totals[1]).sum() >= 5


@pytest.mark.parametrize("source", ["sim", "pixels"])
def test_state_that_is_not_drawn_never_changes_a_scene(best, source):
    with Arena(best, SOURCES[source], 2) as arena:
        arena.reset([3, 3])
        players, enemies, bullets = (
            arena.source.state[k] for k in ("players", "enemies", "bullets")
        )
        hidden_count = 0
        for step in range(60):
            arena.step(np.array([step // 8] * 2))
            kept = players.copy(), enemies.copy(), bullets.copy()
            bits = view.visible_enemies(players[1], enemies[1], rules.WALLS)
            for index, enemy in enumerate(enemies[1]):
                enemy.speed_x, enemy.value = 999, 7
                if not bits >> index & 1:
                    enemy.x, enemy.away, hidden_count = 300 + step, 50, hidden_count + 1
            enemies[1] = enemies[1, ::-1].copy() if source == "sim" else enemies[1]
            bullets[1]["x"][bullets[1]["frames_left"] == 0] = 400
            for name in ("random", "shot_wait", "reload_wait", "immune_wait", "best"):
                players[name][1] = 5
            arena.source.look()
            for array in arena.source.scene[1:4]:
                assert array[0].tolist() == array[1].tolist()
            players[:], enemies[:], bullets[:] = kept
    assert hidden_count > 100


def test_a_batch_equals_single_copies(best):
    actions = np.random.default_rng(0).integers(9, size=(80, 3))
    short = load_profile(best, {"game.episode_s": 2})

    def play(seeds, columns):
        with Arena(short, SOURCES["sim"], len(seeds)) as arena:
            arena.reset(seeds)
            return np.array([arena.step(each[columns]).observation.copy() for each in actions])

    together = play([5, 6, 7], slice(3))
    for row in range(3):
        assert np.array_equal(together[:, row], play([5 + row], [row])[:, 0])


def test_steps_replay_the_game_frame_for_frame():
    profile, game = load_profile("spaceprox-classic", NO_GUNNER), new_game(4)
    with Arena(profile, SOURCES["sim"], 1) as arena:
        arena.reset([4])
        for frames in [4, 5, 5, 5, 5] * 10:  # 4.8 frames a step
            arena.step(np.array([[6, 1]]))
            hold(game, frames, rules.UP | rules.RIGHT | rules.FIRE)
        for name, array in game.state.items():
            assert array.tolist() == arena.source.state[name].tolist()


@pytest.mark.parametrize(
    ("overrides", "frames_moved"),
    [({}, 6), ({"lockstep.latency_s": [0.034, 0.034]}, 4), ({"controls.tapped": "d"}, 2)],
)
def test_latency_delays_a_key_and_a_tap_ends_it(overrides, frames_moved):
    profile = load_profile("spaceprox-classic", {"controls.step_s": 0.1} | overrides)
    with Arena(profile, SOURCES["sim"], 1) as arena:
        arena.reset([0])
        arena.step(np.array([4]))
        assert centres(profile, arena.source.scene, "player") == [(480 + 4 * frames_moved, 520)]


def test_the_simulator_refuses_what_only_vision_could_find():
    with pytest.raises(ProfileError, match=r"has no 'coin'.*--source pixels"):
        Arena(load_profile("spaceprox", {"objects.coin.colour": "amber"}), SOURCES["sim"], 1)


def test_steps_vary_in_length_round_a_grid_that_does_not_drift():
    env, times = make("spaceprox", overrides={"lockstep.jitter_s": 0.02}), []
    env.reset(seed=0)
    for _ in range(500):
        env.step(0)
        times.append(env.arena.source.scene.rows[0].time_s)
    late = np.array(times) - 0.08 * np.arange(1, 501)
    assert (late.min(), late.mean(), late.max()) == pytest.approx((0, 0.01, 0.02), abs=0.001)
