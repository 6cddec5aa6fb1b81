"""Write pictures to an MP4 or a GIF, whole or not at all."""

import contextlib
import subprocess
import tempfile
from pathlib import Path
from typing import Self

import cv2
import imageio_ffmpeg

from playglass.compiled import Array
from playglass.desktop.guardian import DETACHED
from playglass.errors import PlayglassError
from playglass.runs.files import draft_of, put_in_place, remove_if_free, writing

_PALETTE = "trim=end_frame=250,palettegen"  # frames wait in memory until it has been chosen
# For each suffix: frames a second, the greatest width, and what to tell ffmpeg.
_FORMATS = {
    ".mp4": (
        30,
        1920,
        "-f mp4 -c:v libx264 -preset veryfast -pix_fmt yuv420p -movflags +faststart",
    ),
    ".gif": (12.5, 640, f"-f gif -vf split[a][b];[a]{_PALETTE}[p];[b][p]paletteuse=dither=none"),
}


class VideoFile:
    open = True

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _FORMATS:
            raise PlayglassError(f"{path} does not name a video format. End it in .mp4 or .gif.")
        self._path, self._draft = path, draft_of(path)
        self._rate, self._widest_px, self._options = _FORMATS[path.suffix.lower()]
        self._encoder: subprocess.Popen[bytes] | None = None
        self._frames, self._time_s = 0, 0.0

    def __enter__(self) -> Self:
        with writing(self._path):
            self._draft.touch()
        self._errors = tempfile.TemporaryFile()
        return self

    def show(self, picture: Array, lasts_s: float) -> None:
        """Add BGR [H, W, 3], repeated or skipped so that the video runs at the game's pace."""
        self._encoder = encoder = self._encoder or self._start(*picture.shape[1::-1])
        assert encoder.stdin is not None
        self._time_s += lasts_s
        while self._frames < self._time_s * self._rate - 1e-6:
            if picture.shape[1::-1] != self._size:
                picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
            try:
                encoder.stdin.write(picture.data)
            except OSError:
                raise self._failure() from None
            self._frames += 1

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._errors.close)
            stack.callback(remove_if_free, self._draft)
            if self._encoder is None:
                return
            with contextlib.suppress(OSError):
                self._encoder.communicate()
            if kind in (None, KeyboardInterrupt):  # what was filmed before Ctrl-C is kept
                if self._encoder.wait():
                    raise self._failure()
                with writing(self._path):
                    put_in_place(self._draft, self._path)

    def _start(self, width: int, height: int) -> subprocess.Popen[bytes]:
        scale = min(1.0, self._widest_px / width)
        self._size = 2 * round(width * scale / 2), 2 * round(height * scale / 2)  # H.264 needs even
        source = "-v error -y -f rawvideo -pix_fmt bgr24 -s {}x{} -r {} -i -"
        command = [
            imageio_ffmpeg.get_ffmpeg_exe(),
            *source.format(*self._size, self._rate).split(),
            *self._options.split(),
            f"file:{self._draft}",
        ]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=self._errors, **DETACHED)

    def _failure(self) -> PlayglassError:
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip()[-300:]
        return PlayglassError(
            f"{self._path} cannot be written. Check the free space. ffmpeg: {said}"
        )
