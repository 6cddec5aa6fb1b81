"""The manual's examples run, and its reference leaves nothing out."""

import itertools
import re
import shutil
from pathlib import Path

import pytest

from playglass import load_profile
from playglass.profile.catalogue import FOLDER
from playglass.profile.schema import Profile
from playglass.studies.spec import Study, load_study
from playglass.vision.reader import Vision
from tools import reference

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


def test_the_reference_is_what_the_schema_gives():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page()


@pytest.mark.parametrize(("model", "page"), [(Profile, "reference.md"), (Study, "studies.md")])
def test_every_key_is_described(model, page):
    schema = model.model_json_schema()
    keys = {
        key for each in [schema, *schema["$defs"].values()] for key in each.get("properties", ())
    }
    assert keys - set(re.findall(r"\w+", (DOCS / page).read_text(encoding="utf-8"))) == set()


@pytest.mark.parametrize(
    "text",
    [t for page in ("profiles.md", "judging.md", "finding.md") for t in examples(page, "toml")],
)
def test_profile_examples_load(text, tmp_path):
    head = "" if "extends" in text else 'extends = "spaceprox"\n'
    head += "symmetries = false\n" * ("[actions." in text)
    text = text.replace("[readings.score]\ndigits", "[readings.score]\nbar = false\ndigits")
    (tmp_path / "a.toml").write_text(head + text, encoding="utf-8")
    assert load_profile(tmp_path / "a.toml").name == "a"


def test_the_atari_study_has_every_game_of_the_benchmark():
    trials = load_study(DOCS.parent / "studies" / "atari100k.toml")[1]
    assert (len(trials), len({trial.profile.game.environment for trial in trials})) == (78, 26)


def test_the_study_example_loads(tmp_path):
    (tmp_path / "a.toml").write_text(examples("studies.md", "toml")[0], encoding="utf-8")
    assert len(load_study(tmp_path / "a.toml")[1]) == 15


@pytest.mark.parametrize(
    "code", examples("python.md", "python"), ids=["environments", "sb3", "workflows", "hooks"]
)
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert names["observation"].shape == (38,)


def test_the_finders_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("finding.md", "python")[0], names := {})
    assert names["action"] in (0, 1)


def test_the_tutorials_profile_loads_after_each_step_and_reads_the_score(tmp_path):
    shutil.copytree(FOLDER / "aliens-digits", tmp_path / "score")
    for text in itertools.accumulate(examples("your-game.md", "toml")):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        profile = load_profile(tmp_path / "mine.toml")
    assert Vision(profile).readings.digits["score"].digits == set(range(10))


def test_every_link_leads_somewhere():
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]:
        for file, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            titles = (
                re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else []
            )
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert not anchor or anchor in anchors, (page.name, file, anchor)
