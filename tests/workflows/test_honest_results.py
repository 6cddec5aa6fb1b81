"""No figure rests on a cut, lost or unfairly matched episode, or on a setting that did nothing."""

import numpy as np
import pytest
from helpers import SMALL, TOY_PROFILE, always, toy
from scipy import stats as scipy_stats

import playglass
from playglass import stats
from playglass.envs.arena import Arena
from playglass.errors import PlayglassError
from playglass.evaluation.budget import for_whole_episodes
from playglass.evaluation.contest import contest, line_up
from playglass.evaluation.metrics import Cutting, Metrics
from playglass.evaluation.promotion import promote
from playglass.pilot.episode import LOST_COPY, Episode
from playglass.runs.checkpoint import load_checkpoint, save_checkpoint
from playglass.runs.logs import write_csv
from playglass.runs.snapshots import Snapshots
from playglass.sources.registry import Sim, Windows
from playglass.studies.spec import load_study


def one(*arguments, **options):
    return playglass.evaluate(*arguments, **options)["results"][-1]


def test_a_cut_episode_is_no_loss():
    whole, cut = (one("lavaduel", "pretrained", episodes=8, seconds=s) for s in (None, 4))
    name = next(iter(whole["metrics"]))
    assert (whole["cut_episodes"], whole["metrics"][name]["mean"]) == (0, 1)
    assert (cut["cut_episodes"], cut["metrics"][name]) == (8, {"mean": None, "low": 0, "high": 1})


def test_a_total_that_our_budget_cut_is_no_final_total():
    game = playglass.load_profile("spaceprox", {"game.episode_s": 2})
    players = line_up(game, ["idle"], 0, False)
    (result,) = contest(game, players, Sim, 3, 3, 0, cutting=Cutting(short=True))["results"]
    survival = result["metrics"]["survival_s"]
    assert (survival["mean"], survival["so_far"]["mean"]) == (None, 2)
    assert result["metrics"]["score_per_min"]["mean"] > 0  # a rate needs no whole episode


def test_a_total_that_was_still_growing_is_not_worse_than_a_final_one():
    profile = playglass.load_profile("aliens")

    def metrics(ending, score):
        scores = score + np.arange(6)
        played = [Episode(0, 9, 1.0, ending, {"score": s}, {}, 0, {}) for s in scores]
        return Metrics(profile, played, Cutting(short=True))

    for ending, score, verdict in (("", 10, "cannot tell"), ("", 90, "better"), ("exit", 10, "worse")):  # fmt: skip
        assert metrics(ending, score).against(metrics("exit", 50), False)["score"]["verdict"] == verdict  # fmt: skip
    gap = metrics("", 10).against(metrics("exit", 50), False)["score"]
    assert (gap["mean"], gap["high"]) == (-40, None)


def test_the_closing_check_of_a_short_training_plays_whole_games(tmp_path):
    run = playglass.train("lavaduel", steps=64, overrides=SMALL, out=tmp_path, evaluate=False)
    assert for_whole_episodes(run, Windows, 2, 0.5).seconds > 30  # a game lasts about 13 s


def test_after_the_wait_fewer_whole_episodes_are_played():
    game = playglass.load_profile("lavaduel")
    results = contest(game, line_up(game, ["random", "idle"], 0, False), Sim, 50, 1, 0, wait_s=0)
    assert [(r["episodes"], r["cut_episodes"]) for r in results["results"]] == [(3, 0)] * 2


def test_an_episode_that_is_played_again_is_counted(monkeypatch):
    step, losses = Arena.step, iter([True, False, True])

    def crashing(arena, actions):
        result = step(arena, actions)
        arena.ended = [e._replace(ending=LOST_COPY) if next(losses, False) else e for e in arena.ended]  # fmt: skip
        return result

    monkeypatch.setattr(Arena, "step", crashing)
    result = one("spaceprox", "idle", episodes=3, seconds=1, instances=1)
    assert (result["episodes"], result["lost_episodes"]) == (3, 2)


def test_an_ending_that_truncates_keeps_its_time_and_its_name():
    plain, truncating = (
        one("lavaduel-dodge", "idle", episodes=4, overrides={"endings.lost.truncates": each})
        for each in (False, True)
    )
    assert truncating["metrics"] == plain["metrics"]
    assert plain["metrics"]["survival_s"]["mean"] < 15


def test_a_baseline_has_the_gunner_of_each_policy_that_it_is_compared_with(tmp_path):
    idle = {}
    for name in ("spaceprox", "spaceprox-classic"):
        run = playglass.train(name, steps=64, overrides=SMALL, out=tmp_path / name, evaluate=False)
        checkpoint = load_checkpoint(run.checkpoint)
        weights = {key: 0 * each for key, each in checkpoint.group("network").items()}
        idle[name] = tmp_path / f"{name}.safetensors"
        save_checkpoint(idle[name], checkpoint.facts, network=weights)
    result = playglass.evaluate(
        "spaceprox-classic", ["idle", *idle.values()], episodes=4, seconds=9
    )
    gaps = [each["against_first"]["score_per_min"]["mean"] for each in result["results"][1:]]
    assert gaps == [0, 0]
    assert len({each["metrics"]["score_per_min"]["mean"] for each in result["results"]}) == 2


@pytest.mark.parametrize(
    ("profile", "options"), [("spaceprox", {"seconds": 3}), ("lavaduel", {"vs": "random", "seconds": 9})]
)  # fmt: skip
def test_random_plays_the_same_on_any_number_of_copies(profile, options):
    results = [one(profile, "random", episodes=8, instances=n, **options) for n in (1, 4, 8)]
    assert results[0] == results[1] == results[2]


def test_an_event_that_never_came_keeps_an_upper_bound():
    few, many = (one("spaceprox", "idle", episodes=n, seconds=1) for n in (5, 100))
    highs = [each["metrics"]["hp_lost_per_min"]["high"] for each in (few, many)]
    assert few["metrics"]["hp_lost_per_min"]["mean"] == 0 < highs[1] < highs[0]


def test_the_interval_of_a_rare_event_covers_its_true_mean():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        samples = 8.0 * (rng.random(30) < 0.05)
        estimate = stats.widened(
            stats.mean_interval(samples), *stats.rare_event_reach(samples, 0, 8)
        )
        covered += estimate.low <= 0.4 <= estimate.high
    assert covered >= 380


@pytest.mark.parametrize("method", ["wilson", "wilsoncc"])
def test_shares_and_their_differences_stay_in_range(method):
    for wins in range(6):
        ours = stats.rate_interval(np.arange(5) < wins, corrected=method == "wilsoncc")
        assert ours[1:] == pytest.approx(tuple(scipy_stats.binomtest(wins, 5).proportion_ci(method=method)))  # fmt: skip
    for ours, theirs in (([0.5], [1]), ([0, 0.5], [1, 1]), ([0, 0], [1, 0.5, 1])):
        gap = stats.rate_difference(np.array(ours), np.array(theirs))
        assert -1 <= gap.low <= gap.mean <= gap.high <= 1


@pytest.mark.parametrize(("late_score", "kept"), [(95, True), (10, False)])
def test_where_play_is_dear_the_last_policy_stays_unless_its_episodes_are_worse(tmp_path, late_score, kept):  # fmt: skip
    sets = SMALL | {"gates": False}
    run = playglass.train("spaceprox", source="pixels", steps=512, overrides=sets, out=tmp_path, evaluate=False)  # fmt: skip
    entries, rng = Snapshots(run.path).entries, np.random.default_rng(0)
    rows = [["train_seconds", "ending", *(f"metric.{m}" for m in run.profile.metric_names)]]
    for entry in entries:
        usual = late_score if entry is entries[-1] else 100
        rows += [
            [entry["train_seconds"], "over", usual + rng.normal(0, 30), 0, 9] for _ in range(8)
        ]
    write_csv(run.path / "episodes.csv", [*rows, [entries[-1]["train_seconds"], LOST_COPY, -1e6, 0, 0]])  # fmt: skip
    assert (promote(run)["checkpoint"] == entries[-1]["file"]) == kept


def test_a_setting_chooses_the_learner_and_the_source_that_feel_it(tmp_path):
    def facts(name, sets, **options):
        run = playglass.train("spaceprox", steps=8, overrides=sets, out=tmp_path / name, evaluate=False, **options)  # fmt: skip
        return run.summary["algo"], run.summary["source"]

    assert facts("a", {}) == ("dqn", "sim")
    assert facts("b", {"ppo.gamma": 0.9}) == ("ppo", "sim")
    assert facts("c", {"objects.enemy.area": [80, 900]}) == ("dqn", "pixels")
    assert facts("e", {"readings.health.bar.region": [20, 20, 198, 11]}) == ("dqn", "pixels")
    for sets, options in (
        ({"ppo.gamma": 0.9}, {"algo": "dqn"}),
        ({"colours.red": "r > 200"}, {"source": "sim"}),
        ({"dqn.n_step.window": 5}, {}),
        ({"selfplay.pool": 3}, {}),
        ({"reward": False}, {}),
    ):
        with pytest.raises(PlayglassError, match=r"no effect|for window only|no reward"):
            facts("d", sets, **options)
    with pytest.raises(PlayglassError, match=r"plays with the \[gunner\] that it was trained with"):
        playglass.evaluate(
            "spaceprox", ["random", tmp_path / "a"], overrides={"gunner.range_px": 9}
        )


def test_a_study_gives_all_variants_the_learner_that_one_of_them_sets(tmp_path):
    text = 'profile = "spaceprox"\nsteps = 99\n[variants]\na = {}\nb.set.ppo.gamma = 0.5\n'
    (tmp_path / "a.toml").write_text(text)
    assert {trial.training["algo"] for trial in load_study(tmp_path / "a.toml")[1]} == {"ppo"}
    (tmp_path / "a.toml").write_text(f'algo = "dqn"\n{text}')
    with pytest.raises(PlayglassError, match=r"variants\.b: ppo\.gamma would have no effect"):
        load_study(tmp_path / "a.toml")


@pytest.mark.private
def test_a_profile_with_no_reward_is_not_ready_to_train(tidy):
    result = playglass.doctor(TOY_PROFILE, overrides=toy("crash") | {"reward": False})
    assert (result["checks"][0]["name"], result["checks"][0]["ok"]) == ("reward", False)


def test_disbelieved_readings_are_shown_by_train_eval_and_the_report(tmp_path):
    narrow = {"readings.score.change": [0, 1], "game.episode_s": 9}
    run = playglass.train("spaceprox", steps=512, overrides=SMALL | narrow, out=tmp_path, evaluate=False)  # fmt: skip
    assert run.summary["disbelieved_readings"] > 0
    assert "were disbelieved" in playglass.report(run).read_text(encoding="utf-8")
    assert one(run.profile, always(0, "spaceprox"), episodes=4)["disbelieved_readings"] > 0
