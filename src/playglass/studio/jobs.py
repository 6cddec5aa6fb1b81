"""Run `doctor` or a training in a process of its own, which tells its news as lines of JSON.

It stops, saving what it has, when its input closes: by a click, or because the studio has gone.
"""

import _thread
import contextlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import playglass
from playglass.desktop.guardian import DETACHED
from playglass.errors import PlayglassError


class Job:
    def __init__(self, kind: str, profile: Path, minutes: float) -> None:
        self.news: dict[str, Any] = {
            "kind": kind,
            "running": True,
            "checks": [],
            "text": "Starting...",
        }
        command = [sys.executable, "-P", "-m", __name__, kind, str(profile), str(minutes)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, cwd=profile.parent, **DETACHED
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def stop(self, wait: bool = False) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        if wait:
            self._listener.join()

    def _listen(self) -> None:
        with self._process:
            for line in self._process.stdout or ():
                self.news = self.news | json.loads(line)
        died = (
            {"ok": False, "text": "It failed. The terminal has the cause."}
            if self._process.returncode
            else {}
        )
        self.news = self.news | died | {"running": False}


def _tell(**news: Any) -> None:
    with contextlib.suppress(OSError):
        os.write(1, json.dumps(news).encode() + b"\n")


def _doctor(profile: str) -> None:
    checks = []

    def note(check: Any) -> None:
        checks.append(check._asdict())
        _tell(checks=checks, text="Playing at random until a life ends...")

    ok = playglass.doctor(profile, on_check=note)["ok"]
    _tell(
        ok=ok, text="The profile is ready to train." if ok else "Mend what failed, and check again."
    )


def _train(profile: str, minutes: float) -> None:
    from playglass.evaluation.metrics import Metrics
    from playglass.reports.wording import number
    from playglass.training.actor import Progress
    from playglass.training.session import Listener

    class Teller(Listener):
        def progressed(self, progress: Progress) -> None:
            means = Metrics(game, progress.recent).means() if progress.recent else {}
            figures = "".join(f", {name} {number(mean)}" for name, mean in means.items())
            _tell(share=progress.share, text=f"{progress.steps:,} steps{figures}")

        def checking(self, what: str) -> None:
            _tell(text=f"{what}...")

    game = playglass.load_profile(profile)
    run = playglass.train(game, minutes=minutes, listener=Teller())
    verdicts = [each["results"][1]["verdict"] for each in run.summary.get("evaluations", ())]
    text = f"Saved in {run.path}." + "".join(f" Against random play: {v}." for v in verdicts[-1:])
    _tell(ok=True, text=text, report=str((run.path / "report.html").resolve()))


def _stop_when_told(orders: int) -> None:
    os.read(orders, 1)
    _thread.interrupt_main()


if __name__ == "__main__":
    # On Windows, a read that waits on standard input would stall the loading of libraries.
    threading.Thread(target=_stop_when_told, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        _doctor(sys.argv[2]) if sys.argv[1] == "doctor" else _train(sys.argv[2], float(sys.argv[3]))
    except PlayglassError as error:
        _tell(ok=False, text=str(error))
    except KeyboardInterrupt:
        _tell(ok=False, text="Stopped.")
