"""Whatever a file holds, the outcome is a result or a PlayglassError.

For a long run: pytest tests/test_fuzz.py --fuzz 5000
"""

import contextlib
import copy
import json
import re
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import tomlkit
from helpers import SMALL, paint, read
from hypothesis import given
from hypothesis import strategies as st

import playglass
from playglass import PlayglassError, load_profile
from playglass.profile import patterns
from playglass.profile.catalogue import FOLDER, bundled_names
from playglass.profile.loader import read_toml
from playglass.runs.checkpoint import load_checkpoint
from playglass.studies.spec import load_study
from playglass.training.demonstrations import load_demos

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
STORED = Path(__file__).with_name("stored") / "1"
NUMBERS = st.sampled_from([0, 1, -1, 2, 0.5, 1e-9, 1e-300, 999, 1e9, 2**31, 2**64, 1e300, -1e300])
WORDS = st.sampled_from(
    ["", "player", "enemy", "score", "space", "sim", "{", "..", "\0", "~", "a\nb"]
)
SCALARS = NUMBERS | WORDS | st.booleans() | st.floats() | st.text(max_size=5)
VALUES = NUMBERS | st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


def places(node):
    keys = (
        node
        if isinstance(node, dict)
        else range(min(4, len(node)))
        if isinstance(node, list)
        else ()
    )
    for key in keys:
        yield node, key
        yield from places(node[key])


@st.composite
def mutated(draw, document, values=VALUES):
    """Replace or remove a value or two, anywhere in a document."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        if found := list(places(document)):
            node, key = found[draw(st.sampled_from(range(len(found))))]
            node[key] = draw(values)
            if draw(st.integers(0, 9)) == 9:
                del node[key]
    return document


def mangled(text):
    """Cut a stretch out of a text, and put something else there."""
    cuts = st.tuples(
        st.integers(0, len(text)), st.integers(0, 20), st.text("[]{}=.,\"'#\n\\ 0a-", max_size=4)
    )
    return cuts.map(lambda cut: text[: cut[0]] + cut[2] + text[cut[0] + cut[1] :])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


TABLES = [load_profile(name).as_table() for name in bundled_names()]
NOISE = np.random.default_rng(0).integers(256, size=(120, 160, 4), dtype=np.uint8)


def use(profile):
    """Look at a frame, and play a few steps if that starts no program."""
    read(profile, NOISE, "HP 5 Score 7")
    if profile.plays_bundled_game:
        envs = playglass.make_vec(profile, 2, "sim")
        envs.reset(seed=0)
        for _ in range(5):
            assert envs.observation_space.contains(envs.step(envs.action_space.sample())[0])


@given(st.sampled_from(TABLES).flatmap(mutated))
def test_profiles_with_odd_values(home, table):
    (home / "a.toml").write_text(tomlkit.dumps(table), encoding="utf-8")
    with contextlib.suppress(PlayglassError):
        profile = load_profile(home / "a.toml")
        use(profile)
        assert load_profile(profile).as_table() == profile.as_table()


@given(mutated({k: v for k, v in load_profile("lavaduel-classic", SMALL).as_table().items() if k in ("network", "ppo", "dqn", "qnet", "qtable", "selfplay")}), st.sampled_from(["ppo", "dqn", "qnet", "qtable"]))  # fmt: skip
def test_learners_with_odd_settings(home, sets, algo):
    shutil.rmtree(home / "run", ignore_errors=True)
    with contextlib.suppress(PlayglassError):
        options = {"algo": algo, "steps": 40, "instances": 2, "evaluate": False}
        run = playglass.train("lavaduel-classic", overrides=sets, out=home / "run", **options)
        assert run.summary["recorded_interactions"] >= 40


@given(
    mangled((FOLDER / "spaceprox.toml").read_text(encoding="utf-8")).map(str.encode) | st.binary()
)
def test_profiles_with_odd_text(home, data):
    (home / "a.toml").write_bytes(data)
    with contextlib.suppress(PlayglassError):
        assert load_profile(home / "a.toml").game.size == (960, 640)


SETS = [
    "ppo.gamma=0.9",
    'game.command=["./a", "b c"]',
    "gunner={target='enemy'}",
    "colours.red=#ff0000 ~9",
]


@given(st.sampled_from(SETS).flatmap(mangled) | st.text())
def test_overrides(text):
    with contextlib.suppress(PlayglassError):
        assert load_profile("spaceprox", [text]).actions


@given(mutated(read_toml(Path(__file__).parents[1] / "studies" / "aim.toml") | {"seeds": [1, 2]}))
def test_studies(home, table):
    (home / "study.toml").write_text(tomlkit.dumps(table), encoding="utf-8")
    with contextlib.suppress(PlayglassError):
        trials = load_study(home / "study.toml")[1]
        assert len({trial.folder for trial in trials}) == len(trials) > 0


PIECES = st.sampled_from([*"()[]^$|.*+?\\a1- ", "(?:", "(?i)", r"\d", r"\s", r"\b", "{2}", "{0,3}", "Score"])  # fmt: skip


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@given(st.lists(PIECES, max_size=7).map("".join), st.text("Score a1,.-e", max_size=12))
def test_title_patterns_mean_what_they_do_in_python(pattern, title):
    with contextlib.suppress(PlayglassError):
        profile = load_profile("spaceprox-classic", {"readings.score.title": pattern})
        assert not np.isinf(read(profile, paint(), title).readings).any()
        with contextlib.suppress(re.error):
            ours, theirs = patterns.search(pattern, title), re.search(pattern, title)
            assert (ours and ours.span()) == (theirs and theirs.span())


def header_of(path):
    return load_checkpoint(path).facts


def rewrite(original, header, path):
    safetensors.numpy.save_file(
        load_checkpoint(original).arrays, path, {"playglass": json.dumps(header)}
    )


@pytest.mark.parametrize("algo", ["ppo", "dqn", "qnet", "qtable"])
@given(data=st.data())
def test_checkpoint_headers(home, algo, data):
    original = STORED / f"{algo}.safetensors"
    rewrite(original, data.draw(mutated(header_of(original), VALUES | st.none())), home / "policy")
    with contextlib.suppress(PlayglassError):
        result = playglass.evaluate("lavaduel-classic", home / "policy", episodes=2, seconds=0.5)
        assert json.dumps(result, allow_nan=False)


@given(
    st.sampled_from(["run.json", "summary.json", "snapshots.json", "resume.safetensors"]), st.data()
)
def test_run_folders(home, name, data):
    shutil.rmtree(home / "run", ignore_errors=True)
    run, original = shutil.copytree(STORED / "run", home / "run"), STORED / "run" / name
    if name.endswith(".json"):
        document = data.draw(mutated(json.loads(original.read_bytes()), VALUES | st.none()))
        (run / name).write_text(json.dumps(document))
    else:
        rewrite(original, data.draw(mutated(header_of(original), VALUES | st.none())), run / name)
    with contextlib.suppress(PlayglassError):
        assert playglass.load(run).observation_size == 38
    with contextlib.suppress(PlayglassError):
        assert playglass.resume(run, steps=10, evaluate=False).summary["status"] == "finished"


CELLS = st.none() | st.floats() | st.text(max_size=5) | st.binary() | VALUES.map(json.dumps)
COLUMNS = ["time_s", "png", "title", "popup", "keys", "x", "y"]


@given(st.sampled_from(COLUMNS), CELLS, st.integers(1, 6), st.none() | CELLS, st.none() | st.integers(0, 10**5))  # fmt: skip
def test_recordings(home, column, cell, row, header, length):
    path = shutil.copyfile(STORED / "demo.play", home / "demo.play")
    with contextlib.closing(sqlite3.connect(path)) as file, file:
        file.execute(f"UPDATE moments SET {column} = ? WHERE rowid = ?", [cell, row])
        file.execute("UPDATE header SET json = coalesce(?, json)", [header])
    path.write_bytes(path.read_bytes()[:length])
    with contextlib.suppress(PlayglassError):
        shown = load_demos(load_profile(STORED / "profile.toml"), [path])
        assert np.isfinite(shown.observations).all()
        assert np.isfinite(shown.rewards).all()
