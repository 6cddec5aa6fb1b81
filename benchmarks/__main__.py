"""Print each figure of docs/benchmarks.md. Run it on a machine that is doing nothing else."""

import argparse
import platform

import psutil

from benchmarks import (
    atari,
    atari100k,
    atari_scores,
    efficiency,
    footprint,
    learning,
    outside,
    real_play,
    scaling,
    speed,
    strength,
    windows,
)

USUAL = {
    "vision": speed.vision,
    "finder": speed.finder,
    "step": windows.step,
    "copies": windows.copies,
    "steps": speed.steps,
    "ppo-classic": learning.ppo_classic,
    "ppo-steps": learning.ppo_steps,
    "ppo-race": learning.ppo_race,
    "dqn": learning.dqn,
    "start": footprint.start,
    "memory": footprint.memory,
    "commands": scaling.commands,
    "recording": scaling.recording,
    "studio": scaling.studio,
    "spaceprox": strength.spaceprox,
    "hard": strength.hard,
}
BENCHMARKS = USUAL | {
    "pretrained": strength.pretrained,
    "soak": footprint.soak,
    "baselines": strength.baselines,
    "lavaduel": strength.lavaduel,
    "self-play": strength.self_play,
    "lives": outside.lives,
    "hud": speed.hud,
    "real-spaceprox": real_play.spaceprox,
    "real-outside": real_play.outside,
    "sb3-50k": efficiency.theirs,
    "ours-25k": efficiency.ours,
    "classic-window": windows.classic,
    "atari": atari.atari,
    "atari-100k": atari100k.atari_100k,
    "atari-scores": atari_scores.atari_scores,
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
choices = f"of {', '.join(BENCHMARKS)}. The default is all up to hard"
parser.add_argument("names", nargs="*", metavar="NAME", help=choices)
names = parser.parse_args().names or list(USUAL)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is named {', '.join(unknown)}")
print(platform.platform(), f"{psutil.cpu_count()} cores, Python {platform.python_version()}")
for name in names:
    print(f"\n{name}: {BENCHMARKS[name].__doc__}")
    for line in BENCHMARKS[name]():
        print(f"  {line}", flush=True)
