"""eval, probe and promotion."""

import math

import numpy as np
import pytest
from helpers import SMALL, TOY_PROFILE, always

import playglass
from playglass.envs.arena import EVALUATION, TRAINING, VALIDATION, Arena, seed_stream
from playglass.errors import ProfileError, RunError
from playglass.evaluation.contest import contest, line_up
from playglass.evaluation.promotion import promote
from playglass.policy.loading import Policy
from playglass.runs.checkpoint import load_checkpoint, save_checkpoint
from playglass.runs.snapshots import Snapshots
from playglass.sources.registry import SOURCES, Sim

UP, LEFT = 1, 3


def test_random_against_random_is_cannot_tell_about_95_percent_of_the_time():
    game = playglass.load_profile("spaceprox", {"game.episode_s": 4})
    verdicts = [
        contest(game, line_up(game, ["random"] * 2, seed, False), Sim, 8, 8, seed)["results"][1]
        for seed in range(300)
    ]
    assert np.mean([each["verdict"] == "cannot tell" for each in verdicts]) == pytest.approx(
        0.95, abs=0.035
    )
    assert all(
        each["against_first"]["score_per_min"]["high"]
        > each["against_first"]["score_per_min"]["low"]
        for each in verdicts
    )


def test_results_do_not_depend_on_how_many_copies_run_side_by_side():
    """Lives here last from seconds to the limit, so taking the first to finish would show."""
    sets = {"endings.hit": {"kind": "reading", "reading": "health", "at_most": 92}, "gunner": False}
    sets["metrics.hit_rate"] = {"kind": "ending", "ending": "hit", "better": "lower"}
    profile = playglass.load_profile(
        "spaceprox", sets | {"game.episode_s": 20, "lockstep.jitter_s": 0}
    )
    env, lives = playglass.make(profile), []
    for seed in seed_stream(3, EVALUATION, 12):
        env.reset(seed=seed)
        while not any((result := env.step(0))[2:4]):
            pass
        lives.append(result[4]["metrics"])
    seconds = [life["survival_s"] for life in lives]
    assert max(seconds) > 3 * min(seconds)
    for copies in (1, 5, 12):
        result = playglass.evaluate(profile, "idle", episodes=12, instances=copies, seed=3)
        metrics = result["results"][0]["metrics"]
        assert metrics["survival_s"]["mean"] == pytest.approx(np.mean(seconds))
        hits = sum(life["hit_rate"] for life in lives)
        assert metrics["hp_lost_per_min"]["mean"] == pytest.approx(8 * hits / sum(seconds) * 60)
        assert metrics["survival_s"]["high"] <= 20
        assert metrics["hit_rate"]["low"] < metrics["hit_rate"]["mean"] == hits / 12


def test_verdicts_follow_each_metrics_direction():
    result = playglass.evaluate("spaceprox-classic", ["random", "idle"], episodes=60)
    against = result["results"][1]["against_first"]
    assert (against["score_per_min"]["verdict"], against["hp_lost_per_min"]["verdict"]) == (
        "worse",
        "better",
    )
    assert against["hp_lost_per_min"]["probability_of_improvement"]["low"] > 0.5
    assert (result["paired"], result["results"][1]["verdict"]) == (True, "worse")


@pytest.mark.private
def test_a_game_that_takes_no_seed_is_compared_unpaired(tidy):
    result = playglass.evaluate(TOY_PROFILE, ["idle", "random"], episodes=2, seconds=0.3)
    assert (result["source"], result["paired"]) == ("window", False)
    assert result["results"][1]["metrics"]["survival_s"]["mean"] == pytest.approx(0.3)


def test_training_validation_and_evaluation_use_different_episodes():
    streams = [set(seed_stream(0, stream, 1000)) for stream in (TRAINING, VALIDATION, EVALUATION)]
    assert len(set.union(*streams)) == 3000


@pytest.mark.parametrize("profile", ["spaceprox", "spaceprox-classic"])
def test_holding_w_against_a_wall_scores_but_fails_the_gates(profile):
    result = playglass.probe(profile, always(UP, profile))
    assert result["readings"]["score"]["gained"] > 2000
    assert not result["passed"]
    assert "blocked_share" in [gate["name"] for gate in result["gates"] if not gate["ok"]]
    assert playglass.probe("spaceprox-classic", "random")["passed"]


def test_the_probe_measures_a_walk_into_a_wall_as_worked_by_hand():
    """From (480, 520), up at 19.2 px a step, it meets the wall at y = 191 in the 18th step."""
    result = playglass.probe(
        "spaceprox-classic", always(UP), steps=100, overrides={"game.episode_s": 4}
    )
    assert result["action_counts"]["move"] == dict.fromkeys(result["action_counts"]["move"], 0) | {
        "up": 100
    }
    assert (result["distinct_actions"], result["entropy"], result["top_action_probability"]) == (
        1,
        0,
        1,
    )
    assert (result["x_range_px"], result["y_range_px"]) == (0, 504 - 191)
    assert (result["episodes_ended"], result["player_found_share"], result["corner_share"]) == (
        2,
        1,
        0,
    )
    assert result["blocked_share"] == pytest.approx((50 - 17) / 50, abs=0.021)
    assert result["stagnant_share"] == pytest.approx((50 - 26) / 50, abs=0.021)
    assert result["low_clearance_share"] == pytest.approx((50 - 14) / 50, abs=0.021)
    assert result["max_entropy"] == pytest.approx(math.log(9))


def test_the_probes_readings_and_gunner_match_a_plain_replay(classic):
    with Arena(classic, SOURCES["sim"], 1) as arena:
        arena.reset(seed_stream(0, EVALUATION, 1))
        seen, engaged = [], 0
        for _ in range(300):
            engaged += arena.source.scene.counts[0, 1] > 0
            arena.step(np.array([7]))
            seen.append(arena.source.scene.readings[0].copy())
    result = playglass.probe(classic, always(7))
    health, _, score = np.transpose(seen)
    assert (result["readings"]["health"]["lowest"], result["readings"]["health"]["final"]) == (
        health.min(),
        health[-1],
    )
    assert (result["readings"]["score"]["gained"], result["engaged_share"]) == (
        score[-1],
        engaged / 300,
    )
    assert result["corner_share"] == pytest.approx(0.9, abs=0.01)  # 412 px at 13.6 px a step
    assert playglass.probe(classic, "random", steps=50)["entropy"] == pytest.approx(math.log(9))


def test_measures_that_do_not_apply_are_left_out():
    result = playglass.probe("spaceprox", "idle", steps=5, overrides={"gunner": False})
    assert "engaged_share" not in result
    assert "blocked_share" in result


def fix_action(run, entry, action):
    checkpoint = load_checkpoint(run.path / entry["file"])
    weights = checkpoint.group("network")
    weights["1.bias"] = 99 * np.eye(10, dtype=np.float32)[action]
    save_checkpoint(run.path / entry["file"], checkpoint.facts, network=weights)


@pytest.fixture
def run(tmp_path):
    sets = SMALL | {"game.episode_s": 20, "gates.hp_lost_per_min": False}
    return playglass.train("spaceprox", steps=192, out=tmp_path, overrides=sets, evaluate=False)


def test_the_promoted_snapshot_passed_the_gates_and_is_the_one_that_plays(run):
    entries = Snapshots(run.path).entries
    for entry, action in zip(entries, [UP, 0, LEFT], strict=True):
        fix_action(run, entry, action)
    observation = playglass.make("spaceprox").reset(seed=0)[0]
    assert playglass.load(run)(observation) == LEFT
    promotion = promote(run)
    assert [each["passed"] for each in promotion["candidates"]] == [False, True, False]
    assert playglass.load(run)(observation) == 0
    assert promotion["reason"].startswith("Cycle 2 was promoted")
    playglass.resume(run, steps=64, evaluate=False)
    assert run.promotion is None


def test_a_run_says_so_if_no_snapshot_passed(run):
    for entry, action in zip(Snapshots(run.path).entries, [LEFT, UP, LEFT], strict=True):
        fix_action(run, entry, action)
    promotion = promote(run)
    best = max(promotion["candidates"], key=lambda each: each["metrics"]["score_per_min"])
    assert (promotion["passed"], promotion["checkpoint"]) == (False, best["file"])
    assert "No snapshot passed the gates" in promotion["reason"]
    assert "blocked_share is 0.9" in promotion["reason"]
    assert (
        playglass.evaluate("spaceprox", run, episodes=1, seconds=1)["results"][0]["passed_gates"]
        is False
    )


def test_a_checkpoint_is_refused_with_all_that_the_profile_lacks(run):
    bare = {
        "gunner": False,
        "objects.bullet": False,
        "features.ammo": False,
        "readings.ammo": False,
    }
    with pytest.raises(
        ProfileError, match=r"lacks \(keys: space; objects: bullet; readings: ammo\)"
    ):
        playglass.evaluate("spaceprox", run, overrides=bare)
    with pytest.raises(RunError, match=r"size \[960, 640\]"):
        playglass.evaluate("aliens", run)


def test_a_checkpoint_cannot_supply_a_launch_command(run):
    checkpoint = load_checkpoint(run.checkpoint)
    checkpoint.facts["pilot"]["game"] = {"command": ["touch", "owned"]}
    checkpoint.facts["pilot"]["tracking"]["match_px"] = 31
    save_checkpoint(run.checkpoint, checkpoint.facts, network=checkpoint.group("network"))
    (player,) = line_up(playglass.load_profile("spaceprox"), [run], 0, False)
    assert (player.profile.game.command, player.profile.tracking.match_px) == (None, 31)


@pytest.mark.parametrize("section", ["features", "actions"])
def test_a_checkpoint_keeps_its_order_where_the_profile_lists_the_same_entries_in_another(
    run, section
):
    table = run.profile.as_table()
    entries = table["features"] if section == "features" else table["actions"]["move"]
    first = next(iter(entries))
    entries[first] = entries.pop(first)
    (player,) = line_up(type(run.profile).model_validate(table), [run], 0, False)
    assert list(player.profile.features) == ["position", "enemies", "clearance", "ammo"]
    assert list(player.profile.actions["move"])[:2] == ["idle", "up"]


@pytest.mark.private
def test_a_policy_plays_real_games_on_one_thread(tidy):
    import torch

    threads, before = set(), torch.get_num_threads()

    def log_probs(seen):
        threads.add(torch.get_num_threads())
        return [np.zeros((len(seen), 3))]

    playglass.evaluate(TOY_PROFILE, Policy("mine", 5, (3,), log_probs), episodes=1, seconds=0.1)
    assert (threads, torch.get_num_threads()) == ({1}, before)
