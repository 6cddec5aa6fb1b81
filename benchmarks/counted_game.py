"""SpaceProx in a window, which notes its frame rate in a folder: FOLDER SEED."""

import sys
import time
from pathlib import Path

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


folder, seed = sys.argv[1:]
app = Counted(new_game("spaceprox"), int(seed))
started = time.perf_counter()
app.run()
