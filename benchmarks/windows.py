"""Whether real windows keep time while a learner runs."""

import sys
import tempfile
import time
from pathlib import Path

import playglass


def copies():
    """30 s of training on N windows: missed 80 ms deadlines, and the slowest game's frame rate"""
    for count in (1, 4, 8):
        with tempfile.TemporaryDirectory() as folder:
            counted = {"game.command": ["{python}", __file__, folder, "{seed}"]}
            options = {"algo": "ppo", "instances": count, "minutes": 0.5, "evaluate": False}
            run = playglass.train("spaceprox", out=f"{folder}/run", overrides=counted, **options)
            slowest = min(
                float(path.read_text().split()[-1]) for path in Path(folder).glob("*.fps")
            )
            cycles, timing = run.summary["completed_cycles"], run.summary["timing"]
            yield f"{count} copies, {cycles} cycles: {slowest:.1f} frames a second; {timing}"


def classic():
    """train spaceprox-classic --source window --minutes 5"""
    with tempfile.TemporaryDirectory() as folder:
        run = playglass.train(
            "spaceprox-classic", source="window", minutes=5, out=folder, evaluate=False
        )
        yield from (f"{key}: {value}" for key, value in run.summary.items())


def play_and_count_frames(folder, seed):
    from playglass.games import new_game
    from playglass.games.app import App

    class Counted(App):
        frames = 0

        def _present(self):
            super()._present()
            self.frames += 1
            if self.frames % 60 == 0:
                with Path(folder, f"{seed}.fps").open("a") as file:
                    print(self.frames / (time.perf_counter() - started), file=file)

    app = Counted(new_game("spaceprox"), int(seed))
    started = time.perf_counter()
    app.run()


if __name__ == "__main__":
    play_and_count_frames(*sys.argv[1:])
