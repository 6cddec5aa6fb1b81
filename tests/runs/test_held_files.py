"""On Windows, a file that another program has open cannot be changed. Here a stand-in refuses."""

import os
import sys
from pathlib import Path

import pytest
from helpers import SMALL, check_books

import playglass
from playglass.errors import RunError
from playglass.runs import files
from playglass.runs.logs import CsvLog, read_numbers


@pytest.fixture
def held(monkeypatch):
    """How many more times each file, by the start of its name, will refuse a change."""
    refusals = {}

    def refusing(function, changes=lambda *_, **__: True, which=0):
        def guarded(*arguments, **options):
            path = Path(arguments[which])
            for start, left in refusals.items():
                fits = path.name.startswith(start) and path.suffix != ".waiting"
                if left and fits and path.exists() and changes(*arguments, **options):
                    refusals[start] -= 1
                    raise PermissionError(13, "Access is denied", str(path))
            return function(*arguments, **options)

        return guarded

    monkeypatch.setattr(
        Path, "open", refusing(Path.open, lambda _, mode="r", *a, **k: "r" not in mode)
    )
    monkeypatch.setattr(Path, "replace", refusing(Path.replace, which=1))
    monkeypatch.setattr(Path, "unlink", refusing(Path.unlink))
    monkeypatch.setattr(os, "truncate", refusing(os.truncate))
    return refusals


@pytest.mark.linux
def test_a_training_goes_on_while_its_files_are_held(held, tmp_path):
    held |= {"cycles.csv": 3, "resume": 3, "snapshots.json": 3, "cycle-": 3}
    sets = SMALL | {"train.keep_snapshots": 2}
    check_books(
        playglass.train(
            "spaceprox", steps=640, out=tmp_path / "run", overrides=sets, evaluate=False
        )
    )
    assert set(held.values()) == {0}


@pytest.mark.parametrize("kept", [1, 2, 3])
def test_rows_wait_beside_a_held_log_and_are_cut_back_with_it(held, tmp_path, kept):
    log, sizes = CsvLog(path := tmp_path / "a.csv", ["n"]), {}
    for number in (1, 2, 3):
        log.append([[number]])
        sizes[number], held["a.csv"] = log.size, 99
    assert (path.read_text(), read_numbers(path)["n"].tolist()) == ("n\n1\n", [1, 2, 3])
    held.clear()
    CsvLog(path, ["n"], sizes[kept]).append([[9]])
    assert (path.read_text().split(), list(tmp_path.iterdir())) == (
        ["n", *"123"[:kept], "9"],
        [path],
    )


def test_a_file_that_stays_held_is_named_with_the_true_cause(held, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "HELD_S", 0.1)
    files.write_atomically(tmp_path / "table.csv", b"old")
    held["table.csv"] = 10**6
    with pytest.raises(RunError, match=r"table\.csv .* Close the program that has it open"):
        files.write_atomically(tmp_path / "table.csv", b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@pytest.mark.windows
def test_a_log_that_is_truly_held_loses_no_row(tmp_path):
    assert sys.platform == "win32"
    import _winapi

    log = CsvLog(path := tmp_path / "a.csv", ["n"])
    sharing_only_reading = _winapi.GENERIC_READ, 1, 0, _winapi.OPEN_EXISTING, 0, 0
    handle = _winapi.CreateFile(str(path), *sharing_only_reading)
    log.append([[1]])
    assert path.read_text() == "n\n"
    _winapi.CloseHandle(handle)
    log.append([[2]])
    assert path.read_text() == "n\n1\n2\n"
