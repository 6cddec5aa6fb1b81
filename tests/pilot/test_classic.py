"""`spaceprox-classic` against the reference controller's rules, written out separately."""

from collections import Counter

import numpy as np
import pytest
from helpers import centres

import playglass
from benchmarks import plain_vision
from benchmarks.plain_pilot import ReferenceController
from playglass.envs.arena import Arena
from playglass.learn.ppo import ActorCritic
from playglass.learn.registry import LEARNERS
from playglass.policy.blueprint import blueprint
from playglass.sources.registry import SOURCES


def test_observation_reward_and_aim_follow_the_reference_step_by_step(classic):
    rng, paid = np.random.default_rng(1), Counter()
    with Arena(classic, SOURCES["sim"], 1) as arena:
        step, scene = arena.reset([1]), arena.source.scene
        reference, before = ReferenceController(), None
        for count in range(1400):
            (player,) = centres(classic, scene, "player")
            clear = plain_vision.clearances(scene.terrain[0], player)
            values, terms = reference.see(player, centres(classic, scene, "enemy"), clear)
            np.testing.assert_allclose(step.observation[0], values, atol=1e-5)
            health, _, score = scene.readings[0]
            if before is not None:
                terms |= {"score": 0.00025 * (score - before[1]), "death": 0}
                terms["damage"] = -0.25 * (before[0] - health)
                assert dict(zip(classic.reward, step.terms[0], strict=True)) == pytest.approx(
                    terms, abs=1e-6
                )
                assert step.reward[0] == pytest.approx(sum(terms.values()), abs=1e-5)
                paid.update(name for name, value in terms.items() if value)
            before = health, score
            if count % 20 == 0:
                reference.action = int(rng.integers(9))
            step = arena.step(np.array([reference.action]))
            held, aim = arena.pilot.controls[0], reference.aim()
            assert bool(int(held.keys) & classic.key_bits(("space",))) == (aim is not None)
            assert aim is None or (held.x, held.y) == pytest.approx(aim, abs=1e-2)
    assert set(classic.reward) - set(paid) == {"death"}


def test_on_the_step_of_death_only_score_damage_and_death_apply(classic):
    with Arena(classic, SOURCES["sim"], 1) as arena:
        player, enemy = arena.source.state["players"][0], arena.source.state["enemies"][0, 0]
        arena.reset([0])
        player.health = player.title_health = 4
        arena.step(np.array([0]))
        enemy.x, enemy.y = player.x, player.y
        step = arena.step(np.array([3]))
        paid = {name: v for name, v in zip(classic.reward, step.terms[0], strict=True) if v}
        assert paid == {"damage": -1, "death": -12}  # although the title still says HP 4
        assert (step.terminated[0], step.truncated[0], step.observation.any()) == (
            True,
            False,
            False,
        )
        assert arena.ended[0].ending == "game_over"


def test_the_classic_network_has_202826_parameters(classic):
    network = ActorCritic(*blueprint(classic, LEARNERS["ppo"]))
    assert (network.spaces.observation_size, len(classic.reward)) == (76, 12)
    assert len(network.flat) == 202_826


def test_idle_and_random_play_land_near_the_known_figures():
    results = playglass.evaluate("spaceprox-classic", ["idle", "random"], episodes=128)["results"]
    idle, random = ({k: v["mean"] for k, v in each["metrics"].items()} for each in results)
    assert idle["score_per_min"] == pytest.approx(14_800, rel=0.06)
    assert random["score_per_min"] == pytest.approx(16_500, rel=0.06)
    assert idle["hp_lost_per_min"] < 1
    assert random["hp_lost_per_min"] == pytest.approx(13, abs=4)
