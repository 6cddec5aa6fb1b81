"""The other commands, each at its usual size and at ten times that."""

import csv
import json
import shutil
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

import playglass
from benchmarks.footprint import PLAYGLASS, QUIET, usage
from benchmarks.speed import played_frames
from playglass.runs.recording import RecordedFrame, Recorder
from playglass.studio.launch import serving
from playglass.training.demonstrations import load_demos

SIZES = (1, 10)
_BIG_GAME = Path(__file__).with_name("big_game.py")


def command(folder, *arguments):
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*PLAYGLASS, *map(str, arguments)], cwd=folder, **QUIET) as process:
        while process.poll() is None:
            used = usage(process)
            peak = max(peak, used["ours"] + used["games"])
            time.sleep(0.1)
    if process.returncode:
        raise RuntimeError(f"playglass {arguments[0]} failed")
    return f"{time.perf_counter() - start:.1f} s, {peak:.0f} MB"


def lengthen(run, times):
    """Give a run the logs of one so many times as long."""
    for log in run.glob("*.csv"):
        header, *rows = csv.reader(log.read_text().splitlines())
        at = header.index("step")
        with log.open("w", newline="") as file:
            csv.writer(file).writerow(header)
            for lap in range(times):
                gone = lap * int(rows[-1][at])
                csv.writer(file).writerows([*r[:at], int(r[at]) + gone, *r[at + 1 :]] for r in rows)


def commands():
    """whole processes, with their peak memory"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        playglass.train("lavaduel", out=folder / "run", seed=101)
        for size in SIZES:
            episodes = "--episodes", 100 * size
            took = command(folder, "eval", "spaceprox", "random", "pretrained", *episodes)
            yield f"eval, 2 × {100 * size} episodes: {took}"
            lengthen(shutil.copytree(folder / "run", folder / f"run{size}"), size)
            yield f"report on {size} min of lavaduel: {command(folder, 'report', f'run{size}')}"
            study = f"profile = 'spaceprox'\nsteps = 250_000\nseeds = {2 * size}\n"
            (folder / f"{size}.toml").write_text(
                study + "variants = {a = {}, b.set.ppo.clip = 0.1}"
            )
            yield f"study, {4 * size} trials: {command(folder, 'study', f'{size}.toml')}"
            for video in ("a.mp4", "a.gif"):
                options = "--video", video, "--seconds", 20 * size
                took = command(folder, "watch", "spaceprox", "pretrained", *options)
                yield f"{video}, {20 * size} s of play: {took}"


def recording():
    """what `record` does with each 960×640 frame, which has 40 ms, and what `--demos` does"""
    frames, profile = played_frames(50), playglass.load_profile("spaceprox")
    for count in (250 * size for size in SIZES):
        with tempfile.TemporaryDirectory() as folder:
            recorder, start = Recorder(path := Path(folder, "a.play"), {}), time.perf_counter()
            for i in range(count):
                recorder.add(RecordedFrame(0.04 * i, frames[i % 50], "", None, {"a": 1}, (0, 0)))
            recorder.close()
            written = time.perf_counter()
            load_demos(profile, [path])
            times = (
                1000 * each / count for each in (written - start, time.perf_counter() - written)
            )
            size_kb = path.stat().st_size / count / 1000
            yield "{} frames: {:.1f} ms to write, {:.1f} to read, {:.0f} kB".format(
                count, *times, size_kb
            )


def studio():
    """new pictures a second for a page that asks as the studio's does, at most 30 times a second"""
    for width, height in ((960, 640), (3036, 2024)):
        with tempfile.TemporaryDirectory() as folder:
            game = json.dumps([sys.executable, str(_BIG_GAME), str(width), str(height)])
            text = f'extends = "spaceprox"\ngame.command = {game}\n'
            (path := Path(folder, "a.toml")).write_text(f"{text}window.display_size = [3100, 2100]")
            with serving(path) as (address, session):
                session.start(None)
                shots, end = set(), time.perf_counter() + 60
                while (now := time.perf_counter()) < end:
                    with urllib.request.urlopen(f"{address}view") as reply:
                        shot = json.load(reply)["answer"].get("shot")
                    end = min(end, now + 10) if shot is not None and shot > 20 else end
                    shots |= {shot} if end - now <= 10 else set()
                    time.sleep(max(0, now + 1 / 30 - time.perf_counter()))
        yield f"{width}×{height}: {len(shots) / 10:.1f}"
