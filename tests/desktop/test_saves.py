"""What a game writes never reaches the user's own files, nor its next life."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TOY_PROFILE, until

from playglass import load_profile
from playglass.desktop import backup, overlay, saves
from playglass.desktop.launcher import Launcher

SPOILER = """
import pathlib, shutil, sys
here = pathlib.Path(__file__).parent
seen = [(here / "slot").read_text(), pathlib.Path("scores").read_text(), (here / "old").exists()]
(here / "slot").write_text("spoilt"), pathlib.Path("scores").write_text("spoilt")
shutil.rmtree(here / "old"), (here / "new").touch()
sys.exit(repr(seen))
"""
UNSPOILT = "['level 9', '100', True]"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def game(tmp_path, tidy, monkeypatch):
    """A game that keeps saves both beside its script and in its working folder."""
    monkeypatch.setattr(backup, "_root", lambda: tmp_path / "backups")
    (own := tmp_path / "games" / "a, b é").mkdir(parents=True)
    (cwd := tmp_path / "games" / "project").mkdir()
    (own / "old").mkdir()
    for path, text in {"game.py": SPOILER, "slot": "level 9", "old/slot": "level 1"}.items():
        (own / path).write_text(text)
    (cwd / "scores").write_text("100")
    return {"command": ["{python}", f"..\\{own.name}\\game.py"], "folder": str(cwd)}


def last_words(game, lives=1):
    profile = load_profile(TOY_PROFILE, {"game": game})
    with contextlib.closing(Launcher(profile, profile.game.command)) as launcher:
        for _ in range(lives):
            launcher.start(0, {}, {})
            until(launcher.exit_code, 300)
            yield launcher.error_output().splitlines()[-1].strip()


@pytest.mark.linux
def test_each_life_has_a_scratch_view_of_the_games_folders(game, tmp_path):
    before = contents(tmp_path)
    assert list(last_words(game, lives=2)) == [UNSPOILT] * 2
    assert contents(tmp_path) == before


@pytest.mark.linux
def test_the_view_needs_no_privileges_and_spares_what_is_kept(game, tmp_path):
    for name in ("games/cache", "spare"):
        (tmp_path / name).mkdir()
    before = contents(tmp_path)
    plan = {
        "viewed": [tmp_path / "games"],
        "kept": [tmp_path / "games/cache"],
        "spare": tmp_path / "spare",
    }
    ordinary = ["unshare", "--map-user=1234", "--map-group=1234"] * (os.geteuid() == 0)
    script = f'echo kept > ../cache/a && "{sys.executable}" ../a*/game.py'
    command = [sys.executable, overlay.__file__, json.dumps(plan, default=str), "sh", "-c", script]
    done = subprocess.run([*ordinary, *command], cwd=game["folder"], capture_output=True, text=True)
    assert done.stderr.strip() == UNSPOILT
    assert contents(tmp_path) == before | {"games/cache/a": b"kept\n"}


def test_where_there_is_no_view_a_backup_is_made_first_and_named(
    game, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(saves, "_can_view", lambda folder: False)
    before = [contents(each) for each in sorted((tmp_path / "games").iterdir())]
    assert next(last_words(game)) == UNSPOILT
    named = [Path(each.partition("backup is in ")[2][:-1]) for each in caplog.messages]
    assert list(map(contents, named)) == before


def test_a_backup_is_never_replaced_and_holds_the_newest_files_that_fit(game, monkeypatch):
    folder = Path(game["folder"])
    (folder / "runs" / "one").mkdir(parents=True)
    (folder / "runs" / "one" / "run.json").touch()
    first = backup.back_up(folder)
    assert (backup.back_up(folder), first.is_whole) == (first, True)
    (folder / "scores").write_text("spoilt")
    (folder / "music").write_text("la" * 10)
    os.utime(folder / "music", (1e9, 1e9))
    monkeypatch.setattr(backup, "MOST_BYTES", 20)
    second = backup.back_up(folder)
    assert (contents(second.path), second.is_whole) == ({"scores": b"spoilt"}, False)
    assert contents(first.path) == {"scores": b"100"}


@pytest.mark.wine
def test_a_wine_prefix_carries_nothing_from_one_life_to_the_next(tidy):
    code = """
import os, pathlib, sys, winreg
files = [pathlib.Path(os.environ["APPDATA"], "slot"), pathlib.Path("C:/slot")]
key, ini = winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Software\\\\Toy"), pathlib.Path("C:/windows/win.ini")
seen = [*map(os.path.exists, files), winreg.QueryInfoKey(key)[1] > 0, "spoilt" in ini.read_text()]
winreg.SetValueEx(key, "slot", 0, winreg.REG_SZ, "spoilt"), winreg.FlushKey(key)
[each.write_text("spoilt") for each in [*files, ini]]
sys.exit(repr([*seen, "mscoree" in os.environ["WINEDLLOVERRIDES"]]))
"""
    game = {"command": [os.environ["WINDOWS_PYTHON"], "-c", code], "env": {"DISPLAY": ""}}
    assert list(last_words(game, lives=2)) == [repr([False] * 5)] * 2


@pytest.mark.windows
def test_the_scratch_home_has_every_folder_that_windows_would_look_for(game):
    code = """
import os, sys
home, places = os.environ["USERPROFILE"], ["AppData/LocalLow", "Documents", "Saved Games"]
places += [os.environ["APPDATA"], os.environ["LOCALAPPDATA"]]
paths = [os.path.join(home, each) for each in places]
sys.exit(str(all(os.path.isdir(p) and p.startswith(home) for p in paths)) + os.environ["PLAYGLASS_CACHE"])
"""
    from platformdirs import user_cache_path

    said = next(last_words(game | {"command": ["{python}", "-c", code]}))
    assert said == f"True{user_cache_path('playglass')}"
