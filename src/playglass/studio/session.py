"""One open studio: its draft, its stage and its job, and what the page can ask of them."""

import contextlib
import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from playglass.desktop.screen import open_backend
from playglass.errors import PlayglassError
from playglass.profile.schema import Profile
from playglass.studio.draft import Draft, Edit
from playglass.studio.forms import Form
from playglass.studio.inputs import StepRecorder
from playglass.studio.jobs import Job
from playglass.studio.preview import Preview
from playglass.studio.stage import Input, Shot, Stage
from playglass.vision.frames import decode_image, resized

_LISTED = ("objects", "readings", "screens", "actions", "reward", "endings")
_OTHER_FRAMES = 8
_FIRST_FRAME_S = 0.5  # some games resize their window as they open


class Session:
    """The server calls one method at a time."""

    def __init__(self, path: Path) -> None:
        self.draft, self.stage = Draft(path), Stage(self._on_frame, self._on_input)
        self.job: Job | None = None
        self._preview: Preview | None = None
        self._recorder: StepRecorder | None = None
        self._sizing = False

    def close(self) -> None:
        self.stage.stop()
        if self.job is not None:
            self.job.stop(wait=True)

    def view(self, shot: int | None, seen: str) -> dict[str, Any]:
        """Return all that the page shows. The picture is left out if the page has `seen` it."""
        draft, stage = self.draft, self.stage
        stage.watched_s = time.perf_counter()
        self._catch_up()
        shots, profile = stage.shots(), draft.profile
        view: dict[str, Any] = {
            "file": {"path": str(draft.path), "text": draft.text, "version": draft.version},
            "problem": draft.problem and draft.problem._asdict(),
            "command": profile and profile.game.command and _joined(profile.game.command),
            "entries": {name: list(getattr(profile, name, ())) for name in _LISTED},
            "stage": {"running": stage.running, "paused": stage.paused, "trouble": stage.trouble},
            "shots": [each.number for each in shots],
            "recording": self._recorder
            and {"screen": self._recorder.screen, "steps": self._recorder.steps},
            "job": self.job and self.job.news,
            "life": self._preview and self._preview.life,
        }
        if shots and self._preview is not None:
            shown = self._shot(shot)
            view |= {"shot": shown.number, "seen": f"{shown.number} {draft.version}"}
            try:
                view["sight"] = None if view["seen"] == seen else self._preview.look(shown)
            except PlayglassError as error:
                view["problem"] = {"message": str(error), "line": None}
        return view

    def start(self, command: str | None) -> None:
        self.draft.refresh()
        known = self.draft.profile and self.draft.profile.game.command
        if command and command != _joined(known or ()):
            with self.draft.edit() as edit:
                self._begin_file(edit)
                edit.set("game.command", command)
                edit.remove("window.attach")
        self._open_stage()

    def windows(self) -> list[str]:
        with contextlib.closing(open_backend()) as backend:
            return [each.title for each in backend.windows() if each.title]

    def attach(self, title: str) -> None:
        with contextlib.closing(open_backend()) as backend:
            window = next((each for each in backend.windows() if each.title == title), None)
        # A title's numbers change in play, so only what comes before them is kept.
        steady = re.split(r"\d", title)[0].strip() or title
        with self.draft.edit() as edit:
            self._begin_file(edit)
            edit.set("window.attach", True)
            edit.set("window.title", "^" + re.escape(steady).replace("\\ ", " "))
            if window is not None and window.process:
                edit.set("window.process", f"^{re.escape(window.process)}$")
        self._open_stage()

    def add_screenshot(self, name: str, data: bytes) -> None:
        frame = decode_image(np.frombuffer(data, np.uint8), name)
        self.draft.refresh()
        if not self.draft.text.strip():
            with self.draft.edit() as edit:
                self._begin_file(edit)
                edit.set("game.size", frame.shape[1::-1])
                edit.set("game.command", "./name-your-game-here")
        self.stage.add_screenshot(frame)

    def submit(self, form: Form) -> str:
        profile, shots = self._profile(), self.stage.shots()
        chosen = (
            [self._shot(form.shot), *shots[:: 1 + len(shots) // _OTHER_FRAMES]] if shots else []
        )
        if form.box is not None and not shots:
            raise PlayglassError("Start the game, or load a screenshot, first.")
        with self.draft.edit() as edit:
            return form.apply(edit, profile, [resized(s.frame, *profile.game.size) for s in chosen])

    def record_leaving(self, screen: str | None) -> None:
        """Begin to note the user's input as a screen's steps or, with None, save them."""
        recorder, self._recorder = self._recorder, None
        if screen is not None:
            if not self.stage.running or screen not in self._profile().screens:
                raise PlayglassError("Start the game, and bring it to that screen first.")
            self._recorder, self.stage.paused = (
                StepRecorder(screen, self._profile().game.size),
                False,
            )
        elif recorder is not None and recorder.steps:
            with self.draft.edit() as edit:
                edit.set(f"screens.{recorder.screen}.leave", recorder.steps)

    def run(self, kind: str, minutes: float) -> None:
        self._profile()
        if self.job is not None and self.job.news["running"]:
            raise PlayglassError("One job is running already. Stop it first.")
        self.stage.stop()  # it would take time from the job, and on a shared desktop the keyboard
        self.job = Job(kind, self.draft.path, minutes)

    def _profile(self) -> Profile:
        self.draft.refresh()
        if self.draft.problem is not None:
            raise PlayglassError(f"Mend the profile first: {self.draft.problem.message}")
        if self.draft.profile is None:
            raise PlayglassError("Start a game, pick its window or load a screenshot first.")
        return self.draft.profile

    def _open_stage(self) -> None:
        if self.job is not None and self.job.news["running"]:
            raise PlayglassError("Wait for the job to end, or stop it.")
        profile = self._profile()
        self._sizing = not (
            profile.objects or profile.readings or profile.screens or profile.terrain
        )
        self.stage.start(profile)

    def _begin_file(self, edit: Edit) -> None:
        if not self.draft.text.strip():
            edit.set("game.size", [640, 480])
            edit.set("actions.none.idle", [])

    def _catch_up(self) -> None:
        self.draft.refresh()
        shots, profile, recorder = self.stage.shots(), self.draft.profile, self._recorder
        if self._sizing and shots and profile and not self.draft.problem:
            self._sizing = shots[-1].time_s - shots[0].time_s < _FIRST_FRAME_S
            if (size := shots[-1].frame.shape[1::-1]) != profile.game.size:
                with contextlib.suppress(PlayglassError), self.draft.edit() as edit:
                    edit.set("game.size", size)
        left = recorder and self._preview and self._preview.screen != recorder.screen
        if recorder and left and recorder.steps and recorder.at_rest and not self.draft.problem:
            self.record_leaving(None)
        profile = self.draft.profile
        if profile is not None and (self._preview is None or self._preview.profile is not profile):
            self._preview = Preview(profile)

    def _shot(self, number: int | None) -> Shot:
        shots = self.stage.shots()
        return (
            shots[-1] if number is None else min(shots, key=lambda each: abs(each.number - number))
        )

    def _on_frame(self, shot: Shot | None) -> None:
        if (preview := self._preview) is not None:
            preview.follow(shot)

    def _on_input(self, held: Input) -> None:
        if (recorder := self._recorder) is not None:
            recorder.add(held)


def _joined(words: tuple[str, ...]) -> str:
    return (
        subprocess.list2cmdline(words)
        if os.name == "nt"
        else shlex.join(words).replace("'{python}'", "{python}")
    )
