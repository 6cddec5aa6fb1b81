"""Train the policies that are shipped, side by side: python -m tools.pretrain NAME..."""

import shlex
import subprocess
import sys
from pathlib import Path

from playglass.profile.catalogue import pretrained_file
from playglass.runs.checkpoint import load_checkpoint, save_checkpoint
from playglass.runs.folder import Run

FOLDER = Path("runs/pretrained")
_IN_WINDOWS = "--minutes 10 --instances 6 --speed 2 --no-eval"
OPTIONS = {
    "spaceprox": "--steps 20000000",
    "spaceprox-hard": "--steps 60000000",
    "lavaduel": "--steps 60000000 --self-play",
    "lavaduel-dodge": "--steps 30000000",
    "aliens": _IN_WINDOWS,
    "circuslinux": _IN_WINDOWS,
    "xgalaga++": _IN_WINDOWS,
}


def command(name):
    return f"playglass train {name} {OPTIONS[name]}"


def main(names):
    """A run that is in FOLDER already is shipped as it is."""
    trainings = [
        subprocess.Popen([sys.executable, "-m", *shlex.split(command(n)), "--out", FOLDER / n])
        for n in names
        if not (FOLDER / n).exists()
    ]
    if any([training.wait() for training in trainings]):  # noqa: C419 - wait for all
        sys.exit("A training failed.")
    for name in names:
        checkpoint = load_checkpoint(Run(FOLDER / name).checkpoint)
        facts = checkpoint.facts | {"command": command(name)}
        save_checkpoint(pretrained_file(name), facts, network=checkpoint.group("network"))


if __name__ == "__main__":
    main(sys.argv[1:])
