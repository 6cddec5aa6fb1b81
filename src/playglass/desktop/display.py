"""A private X display that only we and our game can reach."""

import logging
import os
import secrets
import select
import shutil
import socket
import struct
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from playglass.desktop.process import Process, guardian
from playglass.errors import GameError

_START_S, _STOP_S, _WATCH_S, _HUNG_S = 20.0, 2.0, 1.0, 4.0
_FAMILY_LOCAL, _SOCKETS = 256, "/tmp/.X11-unix/X"


def has_xvfb() -> bool:
    return sys.platform == "linux" and shutil.which("Xvfb") is not None


def require_xvfb() -> None:
    if not has_xvfb():
        raise GameError(
            "The window source runs each game on a private Xvfb display, and Xvfb was not found. "
            "Install it (Debian and Ubuntu: sudo apt install xvfb). Bundled games also "
            "run anywhere with --source pixels."
        )


class PrivateDisplay:
    def __init__(self, size: tuple[int, int], options: Sequence[str] = ()) -> None:
        self._folder = tempfile.mkdtemp(prefix="playglass-")
        guardian().watch(self._folder)
        self.authority = str(Path(self._folder) / "Xauthority")
        self._server: Process | None = None
        self._closed = threading.Event()
        try:
            Path(self.authority).write_bytes(_authority_entry(secrets.token_bytes(16)))
            self.name = f":{self._start(size, options)}"
            threading.Thread(target=self._end_if_hung, daemon=True).start()
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> bool:
        return self._server is not None and self._server.exit_code() is None

    def close(self) -> None:
        self._closed.set()
        if self._server is not None:
            self._server.close(_STOP_S)
        shutil.rmtree(self._folder, ignore_errors=True)
        guardian().forget(self._folder)

    def _end_if_hung(self) -> None:
        """Calls to a display that does not answer would block for ever. They fail once it is
        gone."""
        assert self._server is not None
        while not self._closed.wait(_WATCH_S) and self.running:
            with socket.socket(socket.AF_UNIX) as probe:
                probe.settimeout(_HUNG_S)
                try:
                    probe.connect(f"{_SOCKETS}{self.name[1:]}")
                    probe.sendall(struct.pack("<cxHHHHxx", b"l", 11, 0, 0, 0))  # it will say no
                    probe.recv(1)
                except TimeoutError:
                    logging.getLogger("playglass").warning("A game's display hung. It is replaced.")
                    self._server.kill()
                except OSError:
                    pass

    def _start(self, size: tuple[int, int], options: Sequence[str]) -> int:
        """Start Xvfb, which writes its number to a pipe once ready.

        Left to choose, it would take over the socket of a display in another network namespace.
        """
        wanted = next(n for n in iter(_any_number, None) if not Path(f"{_SOCKETS}{n}").exists())
        reader, writer = os.pipe()
        with os.fdopen(reader, "rb") as answers:
            with os.fdopen(writer, "wb"):
                command = ["Xvfb", f":{wanted}", "-displayfd", str(writer), "-auth", self.authority]
                command += ["-nolisten", "tcp", "-noreset", "-nocursor", "-s", "0"]
                command += ["-screen", "0", f"{size[0]}x{size[1]}x24", *options]
                self._server = Process(command, pass_fds=[writer])
            number = answers.readline() if select.select([answers], [], [], _START_S)[0] else b""
        if not number.strip().isdigit():
            raise GameError(
                "Xvfb did not start. Check that it runs by hand and that /tmp is writable. "
                f"It said:\n{self._server.error_output()}"
            )
        return int(number)


def _any_number() -> int:
    return 1000 + secrets.randbelow(58_000)


def _authority_entry(cookie: bytes) -> bytes:
    """Return an Xauthority record for any display number on this host."""
    fields = socket.gethostname().encode(), b"", b"MIT-MAGIC-COOKIE-1", cookie
    return struct.pack(">H", _FAMILY_LOCAL) + b"".join(
        struct.pack(">H", len(field)) + field for field in fields
    )
