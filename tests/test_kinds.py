"""A new kind is one class and one registration, and no other code goes by a kind's name."""

import ast
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from bench import Bench
from helpers import TOY_PROFILE, check_books, toy

import playglass
from playglass.compiled import inline
from playglass.learn.contract import Learner, Outcome
from playglass.learn.greedy import EpsilonGreedy
from playglass.learn.qtable import Table
from playglass.learn.registry import LEARNERS
from playglass.pilot.blocks.contract import Block, Image
from playglass.pilot.blocks.registry import BLOCKS
from playglass.pilot.mirrors import mirrors
from playglass.profile.observing import BLOCK_SETTINGS, BlockSettings
from playglass.sources.registry import SOURCES


class Bandit(Learner):
    """Keeps each action's total reward."""

    class Log(NamedTuple):
        paid: float

    name, sections, model_class, log_columns = "bandit", (), Table, Log._fields
    value_name, off_policy, replays = "Total reward", True, True
    layout = staticmethod(lambda setup, blocks: {"axes": [], "merge": None})
    cycle_steps = staticmethod(lambda setup: 10)
    explorer = staticmethod(lambda model, setup: EpsilonGreedy(model, setup.rows, lambda _: 1, 1))

    def __init__(self, model, setup):
        self.totals = model.values[0]

    def update(self, rollout, steps_before, rng):
        paid = rollout.rewards[rollout.valid]
        np.add.at(self.totals, rollout.actions[rollout.valid][:, 0], paid)
        return Outcome([self.Log(float(paid.sum()))], len(paid))


class Side(Block):
    """Which half of the picture the player is in."""

    name, settings, needs = "side", BlockSettings, ()
    size = staticmethod(lambda settings, profile, directions: 1)
    mirror = staticmethod(lambda settings, glass: Image([glass.x]))

    @staticmethod
    @inline
    def write(rule, tables, memory, scene, n, out):
        out[0] = 1 if memory.seats[n].x > tables.settings[0].width / 2 else -1


@pytest.fixture
def registered():
    yield LEARNERS.register(Bandit), BLOCKS.register(Side)
    del LEARNERS.kinds["bandit"], BLOCKS.kinds["side"], BLOCK_SETTINGS["side"]


def test_a_toy_learner_trains_plays_and_is_reported(registered, tmp_path):
    pay = {"reward": {"score": False, "damage": False, "idle": {"weight": 1}}}
    run = playglass.train("spaceprox", algo="bandit", steps=300, overrides=pay, out=tmp_path / "a", evaluate=False)  # fmt: skip
    assert check_books(run)["optimized_transitions"] == 300
    assert playglass.probe(run.profile, run, steps=20)["action_counts"]["move"]["idle"] == 20
    assert "trained by bandit" in playglass.report(run).read_text(encoding="utf-8")


@pytest.mark.private
def test_a_toy_learner_with_replay_loses_no_rollout_in_a_window(registered, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))  # for the learner's process
    monkeypatch.setattr(Bandit, "__module__", "test_kinds")
    monkeypatch.setitem(__import__("sys").modules, "test_kinds", type("M", (), {"Bandit": Bandit}))
    options = {"steps": 45, "instances": 1, "overrides": toy() | {"train.algo": "bandit"}}
    run = playglass.train(TOY_PROFILE, out=tmp_path / "a", evaluate=False, **options)
    assert check_books(run)["optimized_transitions"] == 45


def test_a_toy_block_is_checked_computed_and_mirrored(registered):
    bench = Bench({"features.side": {}, "symmetries": "left_right"})
    assert [bench.show((x, 60, 0))[-1] for x in (30, 170)] == [-1, 1]
    assert mirrors(bench.profile, bench.pilot.tables)[1].signs[-1] == -1
    with pytest.raises(playglass.PlayglassError, match=r"features\.side\.scale: there is no such"):
        Bench({"features.side": {"scale": 1}})


@pytest.mark.parametrize(
    ("registry", "kind", "left_out"),
    [(LEARNERS, Bandit, "replays"), (BLOCKS, Side, "mirror"), (SOURCES, SOURCES["sim"], "has_frames")],
)  # fmt: skip
def test_what_a_kind_leaves_out_is_an_error_at_once(registry, kind, left_out):
    members = {key: value for key, value in vars(kind).items() if key != left_out}
    with pytest.raises(TypeError, match=f"lacks {left_out}"):
        registry.register(type(kind)("Partial", kind.__bases__, members))


def test_nothing_outside_a_registry_compares_the_name_of_a_source_or_a_learner():
    names, found = {*SOURCES, *LEARNERS}, []
    for path in Path(playglass.__file__).parent.rglob("*.*"):
        text = path.read_text(encoding="utf-8") if path.suffix in (".py", ".html", ".js") else ""
        if path.suffix != ".py":
            found += [path.name for name in names if f'== "{name}"' in text]
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Compare | ast.MatchValue):
                values = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
                found += [f"{path.name}:{node.lineno}"] * bool(values & names)
    assert found == []
