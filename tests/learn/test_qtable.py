import numpy as np
import pytest

from playglass import load_profile
from playglass.learn import qtable
from playglass.learn.contract import Elapsed
from playglass.learn.registry import LEARNERS
from playglass.learn.rollout import Rollout
from playglass.policy.blueprint import blueprint, setup_of


def table(form, **settings):
    profile = load_profile("lavaduel-classic", {"qtable": {"form": form, **settings}})
    return profile, qtable.Table(*blueprint(profile, LEARNERS["qtable"]))


def standing_at(x, y):
    seen = np.zeros((*np.shape(x), 26), np.float32)
    seen[..., 6], seen[..., 7] = np.divide(x, 480) - 1, np.divide(y, 288) - 1
    return seen


def test_the_three_forms_cut_the_map_as_the_reference_did():
    y, x = np.mgrid[1:512:10, 1:960:10]
    north, south, west, east = y < 64, y >= 448, x < 96, x >= 864
    expected = {
        "coarse": (120, y // 64 * 15 + x // 64),
        "tiles": (480, y // 32 * 30 + x // 32),
        "lava": (5, np.select([north, south, west, east], [1, 2, 3, 4])),
    }
    for form, (count, states) in expected.items():
        model = table(form)[1]
        assert model.values.shape == (count, 4)
        assert np.array_equal(model.states(standing_at(x, y)), states)


def test_updates_worked_by_hand():
    profile, model = table("lava")
    model.values[0] = 0.2, 0.4, 0, 0
    seen = standing_at([[50], [50], [400], [400]], [[200]] * 4)  # west lava twice, then safe
    rewards, terminated = np.float32([[-1], [-0.5], [1]]), np.array([[False], [False], [True]])
    rollout = Rollout(
        seen,
        np.array([[[3]], [[3]], [[0]]]),
        None,
        None,
        rewards,
        terminated,
        np.ones((3, 1), bool),
    )
    qtable.TableLearner(model, setup_of(profile, rows=1)).update(rollout, 0, None)
    assert model.values[3, 3] == pytest.approx(-0.1 + 0.1 * (-0.5 + 0.5 * 0.4 + 0.1))
    assert model.values[0, 0] == pytest.approx(0.2 + 0.1 * (1 - 0.2))


def test_counting_tries_each_action_of_a_state_in_turn():
    profile, model = table("tiles", epsilon=1)
    explorer, rng = (
        qtable.TableLearner.explorer(model, setup_of(profile, rows=1)),
        np.random.default_rng(0),
    )
    taken = [
        explorer.act(standing_at([300], [200]), np.ones(1, bool), Elapsed(0, 0), rng)[0].item()
        for _ in range(20)
    ]
    assert np.sort(np.reshape(taken, (5, 4))).tolist() == [[0, 1, 2, 3]] * 5
