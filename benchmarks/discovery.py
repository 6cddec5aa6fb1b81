"""Discover, and perhaps train on, 18 games from their launch commands alone.

    python -m benchmarks.discovery [--train MINUTES] [--jobs N] [--seconds S] [NAME...]

Results are kept in runs/discovery, and a game that has one is not run again. Each game's sheet.png
shows frames beside the score that was read in them, and how lives ended, to be checked by eye.
Some of the games have a network mode, so run this where there is no network.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import playglass
from playglass.envs.arena import Arena
from playglass.envs.calibration import random_step
from playglass.sources.registry import Windows

FOLDER = Path("runs/discovery")
TUNED_ON = {
    "aliens": "{python} -m pygame.examples.aliens",
    "xgalaga++": "xgalaga++",
    "pacman": "pacman",
    "vectoroids": "vectoroids",
    "xbill": "xbill",
    "xsoldier": "xsoldier",
    "pyxel_shooter": "pyxel run EXAMPLES/09_shooter.py",
    "ninvaders": "xterm -geometry 80x24+0+0 -e /usr/games/ninvaders",
    "lbreakout2": "lbreakout2",
    "dino": "chrome://dino",
    "noiz2sa": "noiz2sa -nosound -window",
    "tint": "xterm -fa Monospace -fs 11 -geometry 80x24+0+0 -e /usr/games/tint -l 5",
}
LEFT_ALONE = {
    "circuslinux": "circuslinux",
    "xgalaga": "xgalaga -window -keyboard",
    "vortexion": "pyxel play EXAMPLES/apps/vortexion.pyxapp",
    "pyxel_jump": "pyxel run EXAMPLES/02_jump_game.py",
    "xjump": "xjump",
    "bugsquish": "bugsquish --nosound",
}
GAMES = TUNED_ON | LEFT_ALONE
LIVES, COPIES, SHOWN, TILE = 20, 3, 12, (320, 240)


def command_of(name):
    prefix = Path(shutil.which("pyxel") or ".").resolve().parent.parent
    examples = next(prefix.glob("lib/python*/site-packages/pyxel/examples"), "EXAMPLES")
    return [word.replace("EXAMPLES", str(examples)) for word in shlex.split(GAMES[name])]


def kept(path, make):
    if not path.exists():
        shutil.rmtree(path.parent, ignore_errors=True)
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(make(), indent=1))
    return json.loads(path.read_text())


def cli(name, *words):
    command = [
        sys.executable,
        "-m",
        "playglass",
        *map(str, words),
        "--json",
        "--",
        *command_of(name),
    ]
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, start_new_session=True
    )
    return json.loads(done.stdout) if done.stdout else {"ok": False, "error": done.stderr[-500:]}


def audit(profile, seconds, sheet):
    """Play at random for 20 lives or so many seconds, on a profile that is as it was written."""
    game, rng = playglass.load_profile(profile), np.random.default_rng(0)
    score = list(game.readings).index("score") if "score" in game.readings else None
    tiles, last_tiles, endings, steps, read = [], [], Counter(), 0, 0
    with Arena(game, Windows, COPIES) as arena:
        arena.reset(range(COPIES))
        start_s = time.perf_counter()
        while (took_s := time.perf_counter() - start_s) < seconds and endings.total() < LIVES:
            random_step(arena, rng)
            live = np.flatnonzero(arena.pilot.step.live)
            values = (
                np.full(COPIES, np.nan) if score is None else arena.source.scene.readings[:, score]
            )
            steps, read = steps + len(live), read + int(np.isfinite(values[live]).sum())
            if len(live) and took_s > (len(tiles) + 0.5) * seconds / SHOWN:
                row = rng.choice(live)
                tiles.append(tile(arena.source.frame(row), f"read {values[row]:g}"))
            for each in arena.ended:
                endings[each.ending] += 1
                said = f"{each.ending}, {each.elapsed_s:.0f} s, {each.amounts.get('score', 0):g}"
                last_tiles.append(tile(arena.source.frame(each.row), said))
    tiles += last_tiles[:SHOWN]
    tiles += [tile(None, "")] * (-len(tiles) % 6 if tiles else 6)
    cv2.imwrite(
        str(sheet), np.vstack([np.hstack(tiles[i : i + 6]) for i in range(0, len(tiles), 6)])
    )
    return {"steps": steps, "read": read, "endings": endings}


def tile(frame, text):
    picture = np.zeros((TILE[1] + 20, TILE[0], 3), np.uint8)
    if frame is not None:
        picture[20:] = cv2.resize(frame[..., :3], TILE, interpolation=cv2.INTER_AREA)
    return cv2.putText(picture, text, (2, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 255, 255))


def discovered(name, seconds):
    folder = FOLDER / name

    def make():
        found = cli(name, "discover", "--out", folder / "profile.toml")
        if found["ok"]:
            try:
                found["audit"] = audit(found["profile"], seconds, folder / "sheet.png")
            except playglass.PlayglassError as error:
                found["error"] = str(error)
        return found

    found = kept(folder / "result.json", make)
    findings = {each["name"]: each for each in found.get("findings", ())}
    cells = [
        f"{each['value']}{'' if each['sure'] else ' (unsure)'}"
        if (each := findings.get(key))
        else ""
        for key in ("start", "keys", "score")
    ]
    if played := found.get("audit"):
        cells += [f"{played['read'] / max(1, played['steps']):.0%} read", str(played["endings"])]
    return " | ".join([name, f"{found.get('seconds', 0):.0f} s", *cells, found.get("error", "")])


def trained(name, minutes):
    folder = FOLDER / f"{name}-{minutes:g}-minutes"
    run = kept(
        folder / "result.json",
        lambda: cli(name, "train", "--minutes", minutes, "--out", folder / "run"),
    )
    if not run.get("evaluations"):
        return f"{name} | {run.get('error') or run.get('not_judged')}"
    random, policy = run["evaluations"][-1]["results"]
    metric = next(iter(policy["metrics"]))
    theirs, ours = (each["metrics"][metric]["mean"] or 0 for each in (random, policy))
    ratio = f"{ours / theirs:.1f}×" if theirs else "no ratio"
    figures = f"{metric} {ours:.0f} against {theirs:.0f} | {ratio} | {policy['verdict']}"
    return f"{name} | {run['recorded_interactions']:,} steps | {figures}"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.discovery", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(GAMES)}")
    parser.add_argument("--train", type=float, metavar="MINUTES", help="discovery included")
    parser.add_argument("--jobs", type=int, default=1, help="games at a time")
    parser.add_argument("--seconds", type=float, default=300, help="the most for the 20 lives")
    options = parser.parse_args()
    if unknown := set(options.names) - set(GAMES):
        parser.error(f"no game is named {', '.join(unknown)}")

    one = partial(trained, minutes=options.train) if options.train else None
    with ProcessPoolExecutor(options.jobs) as pool:
        lines = pool.map(
            one or partial(discovered, seconds=options.seconds), options.names or GAMES
        )
        for line in lines:
            print(line, flush=True)


if __name__ == "__main__":
    main()
