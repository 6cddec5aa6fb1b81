import json
import os
import pickle

import numpy as np
import pytest
import safetensors.numpy

from playglass.errors import RunError
from playglass.runs.checkpoint import load_checkpoint, save_checkpoint
from playglass.runs.files import write_atomically
from playglass.runs.snapshots import Snapshots, is_due

WEIGHTS = {"w": np.arange(6, dtype=np.float32).reshape(2, 3)}


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RunError, match="No space left"):
        write_atomically(tmp_path / "a", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_a_checkpoint_is_plain_safetensors_with_a_json_header(tmp_path):
    save_checkpoint(tmp_path / "a", {"cycle": 3}, network=WEIGHTS)
    with safetensors.safe_open(tmp_path / "a", "numpy") as file:
        assert json.loads(file.metadata()["playglass"]) == {"format": 2, "cycle": 3}
        np.testing.assert_equal(file.get_tensor("network/w"), WEIGHTS["w"])
    np.testing.assert_equal(load_checkpoint(tmp_path / "a").group("network"), WEIGHTS)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (safetensors.numpy.save(WEIGHTS, {"playglass": '{"format": 1}'})[:-4], "not a whole"),
        (pickle.dumps(WEIGHTS), "not a whole"),
        (b"", "not a whole"),
        (safetensors.numpy.save(WEIGHTS), "not written by playglass"),
        (safetensors.numpy.save(WEIGHTS, {"playglass": '{"format": 9}'}), "Upgrade playglass"),
    ],
    ids=["cut short", "pickle", "empty", "foreign", "newer"],
)
def test_a_bad_checkpoint_is_refused(tmp_path, content, expected):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(RunError, match=expected):
        load_checkpoint(tmp_path / "a")


def test_snapshots_are_bounded_spread_out_and_all_listed(tmp_path):
    snapshots = Snapshots(tmp_path)
    for cycle in range(1, 101):
        if is_due(cycle, keep=6) or cycle % 25 == 0:
            snapshots.add(
                {"cycle": cycle, "steps": cycle, "train_seconds": 0}, {}, 6, network=WEIGHTS
            )
            assert len(snapshots.entries) <= 6
    entries = Snapshots(tmp_path).entries
    cycles = [entry["cycle"] for entry in entries]
    assert cycles == [32, 64, 96, 100]
    assert {tmp_path / entry["file"] for entry in entries} == set(
        (tmp_path / "snapshots").iterdir()
    )
