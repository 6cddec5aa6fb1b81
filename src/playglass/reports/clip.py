"""Keep the first seconds of a policy's play, as it saw them, for the report."""

from pathlib import Path

import cv2

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.reports.overlay import draw_scene
from playglass.reports.video import VideoFile
from playglass.runs.files import write_atomically
from playglass.runs.folder import BACKDROP, CLIP

_SECONDS, _WIDTH_PX = 10.0, 640


class Clip:
    """An Observer. Frames wait as JPEG, since encoding video would disturb a real-time game."""

    def __init__(self) -> None:
        self._row: int | None = None
        self._frames: list[Array] = []
        self._backdrop: Array | None = None
        self._step_s, self._over = 0.0, False

    def observe(self, arena: Arena, rows: Array, log_probs: list[Array], actions: Array) -> None:
        row = self._row = int(rows[0]) if self._row is None else self._row
        if self._over or (frame := arena.source.frame(row)) is None:
            return
        if self._backdrop is None:
            self._backdrop = _small_jpeg(frame)
        seat = arena.pilot.memory.seats[row]
        self._frames.append(
            _small_jpeg(draw_scene(frame, arena.profile, arena.source.scene, row, seat))
        )
        self._step_s = arena.profile.controls.step_s
        self._over = not seat.in_episode or len(self._frames) * self._step_s >= _SECONDS

    def save(self, run: Path) -> None:
        if self._backdrop is None:
            return
        write_atomically(run / BACKDROP, self._backdrop.tobytes())
        with VideoFile(run / CLIP) as video:
            for jpeg in self._frames:
                if (picture := cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) is not None:
                    video.show(picture, self._step_s)


def _small_jpeg(picture: Array) -> Array:
    scale = min(1.0, _WIDTH_PX / picture.shape[1])
    return cv2.imencode(".jpg", cv2.resize(picture, None, fx=scale, fy=scale))[1]
