"""Print each figure of docs/benchmarks.md. Run it on a machine that is doing nothing else."""

import argparse
import platform

import psutil

from benchmarks import efficiency, outside, real_play, speed, strength, windows

BENCHMARKS = {
    "vision": speed.vision,
    "steps": speed.steps,
    "baselines": strength.baselines,
    "spaceprox": strength.spaceprox,
    "lavaduel": strength.lavaduel,
    "self-play": strength.self_play,
    "lives": outside.lives,
    "hud": speed.hud,
    "real-spaceprox": real_play.spaceprox,
    "real-outside": real_play.outside,
    "sb3-50k": efficiency.theirs,
    "ours-25k": efficiency.ours,
    "copies": windows.copies,
    "classic-window": windows.classic,
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is named {', '.join(unknown)}")
print(platform.platform(), f"{psutil.cpu_count()} cores, Python {platform.python_version()}")
for name in names:
    print(f"\n{name}: {BENCHMARKS[name].__doc__}")
    for line in BENCHMARKS[name]():
        print(f"  {line}", flush=True)
