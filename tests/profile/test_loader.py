import contextlib
import re
import shutil

import pytest
import tomlkit
from helpers import paint, read

from playglass.errors import ProfileError
from playglass.profile.catalogue import FOLDER, bundled_names
from playglass.profile.loader import load_profile
from playglass.profile.readings import sample_files
from playglass.runs import folder
from playglass.sources.registry import default_source
from playglass.vision.frames import read_image


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("name", bundled_names())
def test_a_resolved_profile_reads_back_the_same(name, tmp_path):
    profile = load_profile(name)
    assert load_profile(write(tmp_path / "a.toml", tomlkit.dumps(profile.as_table()))).model_dump(
        exclude={"game": {"folder"}}
    ) == profile.model_dump(exclude={"game": {"folder"}})


def test_a_resolved_profile_keeps_the_order_of_its_entries(classic, tmp_path):
    again = load_profile(write(tmp_path / "a.toml", tomlkit.dumps(classic.as_table())))
    assert again.model_dump_json() == classic.model_dump_json()


def test_extends_merges_tables_replaces_lists_and_drops_what_is_false(tmp_path):
    write(tmp_path / "base" / "a.toml", 'extends = "spaceprox-classic"\nppo.gamma = 0.5')
    child = """
        extends = "base/a.toml"
        network.shared = [8]
        network.layer_norm = false
        reward.idle = false
        reward.score.weight = 2
        reward.danger = { kind = "living", weight = 1 }
        gunner = false
    """
    profile = load_profile(write(tmp_path / "child.toml", child))
    assert (profile.name, profile.ppo.gamma, profile.ppo.clip) == ("child", 0.5, 0.2)
    assert (profile.network.shared, profile.network.layer_norm) == ((8,), False)
    assert (profile.reward["score"].weight, profile.reward["score"].reading) == (2, "score")
    assert (profile.reward["danger"].kind, profile.gunner) == ("living", None)
    assert "idle" not in profile.reward


def test_overrides_take_toml_or_bare_text():
    sets = ["ppo.epochs.sim=5", "network.activation=tanh", "network.shared=[4, 4]", "gunner.fire=1"]
    profile = load_profile("spaceprox", sets)
    assert profile.ppo.epochs == {"sim": 5, "pixels": 8, "window": 8}
    assert (profile.network.activation, profile.network.shared) == ("tanh", (4, 4))
    assert profile.gunner.fire == "1"


def test_one_sources_setting_can_be_overridden_where_the_file_gives_one_for_all():
    profile = load_profile("spaceprox-classic", ["ppo.epochs.window=3", "train.minutes.sim=7"])
    assert profile.ppo.epochs == {"sim": 8, "pixels": 8, "window": 3}
    assert profile.train.minutes == {"sim": 7, "pixels": 2, "window": 5}


def test_a_launch_command_makes_window_the_default_and_runs_where_it_was_written(tmp_path):
    assert default_source(load_profile("spaceprox")).name == "sim"
    text = 'extends = "spaceprox"\ngame.command = "wine \'My Game.exe\'"'
    profile = load_profile(write(tmp_path / "é x" / "mine.toml", text))
    assert (default_source(profile).name, profile.game.command) == (
        "window",
        ("wine", "My Game.exe"),
    )
    assert profile.game.folder == str((tmp_path / "é x").resolve())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ppo.gama = 1", "ppo.gama: there is no such key. Did you mean 'gamma'?"),
        ("rewards = {}", "rewards: there is no such key. Did you mean 'reward'?"),
        ("reward.score.wieght = 1", "reward.score.wieght: there is no such key. Did you mean 'weight'?"),
        ("reward.livng.weight = 1", "reward.livng.kind: 'livng' is not a choice here. Did you mean 'living'?"),
        ("reward.death = {}", "reward.death.weight: this key is required"),
        ("ppo.gamma = 2", "ppo.gamma: 2 will not do. It should be less than or equal to 1."),
        ("ppo.gamma = true", "ppo.gamma: this is not a switch"),
        ("ppo.epochs = 0", "ppo.epochs: 0 will not do"),
        ("ppo.epochs.windw = 2", "Did you mean 'window'?"),
        ("ppo.clip = nan", "ppo.clip: nan will not do"),
        ("game.size = [960]", "game.size: [960] is too short"),
        ("gunner.target = 'enemies'", "gunner.target: [objects] has no 'enemies'. Did you mean 'enemy'?"),
        ("objects.player.core.colour = 'whit'", "objects.player.core.colour: [colours] has no 'whit'"),
        ("actions.move.up = ['spcae']", "actions.move.up: there is no key named 'spcae'. Did you mean 'space'?"),
        ("colours.red = 'r >> 3'", "colours.red: 'r >> 3' is not a colour"),
        ("readings.ammo.title = 'Ammo'", "readings.ammo.title: put brackets round the number"),
        ("screens.paused.title = '('", "screens.paused.title: '(' is not a regular expression"),
        ("objects.enemy.area = [9, 1]", "objects.enemy.area: write the smaller number first"),
        ("rays.region = [500, 0, 900, 10]", "rays.region: it leaves the 960×640 picture"),
        ("network.activation = 'gelu'", "Did you mean 'relu'?"),
        ("format = 2", "Upgrade playglass"),
        ("ppo.gamma = ", "is not valid TOML: Invalid value (at line 2"),
    ],
)  # fmt: skip
def test_an_error_names_the_file_the_key_and_the_fix(tmp_path, line, expected):
    guilty = write(tmp_path / "guilty.toml", f'extends = "spaceprox"\n{line}\n')
    with pytest.raises(ProfileError) as caught:
        load_profile(write(tmp_path / "child.toml", 'extends = "guilty.toml"\nppo.value = 1'))
    assert str(caught.value).startswith(str(guilty))
    assert expected in str(caught.value)


@pytest.mark.parametrize(
    ("profile", "sets", "expected"),
    [
        ("spaceprx", [], "Did you mean 'spaceprox'"),
        ("spaceprox", ["ppo.gamma"], "write KEY=VALUE"),
        ("spaceprox", ["ppo.gama=1"], "^--set: ppo.gama: "),
        ("spaceprox", ["game.command=[a, b]"], "not a TOML list"),
    ],
)
def test_mistakes_on_the_command_line(profile, sets, expected):
    with pytest.raises(ProfileError, match=expected):
        load_profile(profile, sets)


def test_files_that_extend_each_other_are_refused(tmp_path):
    write(tmp_path / "b.toml", 'extends = "a.toml"')
    with pytest.raises(ProfileError, match="circle"):
        load_profile(write(tmp_path / "a.toml", 'extends = "b.toml"'))


def test_a_file_as_windows_saves_it_and_people_type_it_equals_a_clean_one(tmp_path):
    clean = 'extends = "spaceprox"\nactions.move.up = ["enter"]\ncolours.red = "#e6293d ~9"\n'
    typed = 'extends = "spaceprox"\r\nactions.move.up = "Return"\r\ncolours.red = "#e6293d ~9"\r\n'
    (tmp_path / "typed").mkdir()
    (tmp_path / "typed" / "a.toml").write_bytes(typed.encode("utf-8-sig"))
    assert load_profile(tmp_path / "typed" / "a.toml") == load_profile(
        write(tmp_path / "a.toml", clean)
    )


def test_overrides_are_left_as_they_were_given():
    sets = {"background": {"image": "aliens-digits"}, "game": {"command": "x"}}
    with contextlib.suppress(ProfileError):
        load_profile("spaceprox", sets)
    assert sets == {"background": {"image": "aliens-digits"}, "game": {"command": "x"}}


@pytest.mark.parametrize("name", ["aliens", "circuslinux", "xgalaga++"])
def test_a_profile_as_windows_users_save_it_equals_the_clean_one_and_a_run_keeps_its_pictures(
    name, tmp_path
):
    home = shutil.copytree(FOLDER, tmp_path / "Mes jeux é")
    text = (home / f"{name}.toml").read_text(encoding="utf-8")
    text = re.sub(r'"#\w{6}|"(left|right|space|enter|escape)"\]', lambda m: m[0].upper(), text)
    text = re.sub(r'samples = "(.*?)"', r"samples = '.\\\1'", text)
    (home / "mine.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "run").mkdir()
    with folder.creating(tmp_path / "run", load_profile(home / "mine.toml"), {}):
        shutil.rmtree(home)
    kept = load_profile(tmp_path / "run" / folder.PROFILE)
    clean, frame = load_profile(name), paint(640, 480)
    digits = clean.readings["score"].digits
    (label, path), (x, y) = sample_files(digits.samples)[0], map(int, digits.region[:2])
    crop = read_image(path)
    frame[y : y + len(crop), x : x + crop.shape[1]] = crop
    assert read(kept, frame).readings[0, 0] == int(label)
    assert (kept.pilot_settings(), kept.screens) == (
        clean.pilot_settings(),
        clean.screens,
    )


def test_a_colour_is_found_whatever_the_case_of_its_name():
    profile = load_profile("spaceprox", {"colours.Sky": "#0000FF", "objects.enemy.colour": "SKY"})
    assert profile.colours[profile.objects["enemy"].colour] == ("#0000FF",)
