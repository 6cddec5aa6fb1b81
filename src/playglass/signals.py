"""Turn Ctrl-C, SIGTERM and a closed terminal into a request, so that none lands inside a write."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_GRACE_S = 3.0


@contextlib.contextmanager
def stop_signals() -> Iterator[threading.Event]:
    """A second request, after the first has had time to be met, raises KeyboardInterrupt."""
    stop, before, first_s = threading.Event(), {}, 0.0

    def request(number: int, _: object) -> None:
        nonlocal first_s
        if signal.Signals(number).name == "SIGHUP":
            _silence_lost_terminal()
        elif stop.is_set() and time.monotonic() - first_s > _GRACE_S:
            raise KeyboardInterrupt
        first_s = first_s if stop.is_set() else time.monotonic()
        stop.set()

    if threading.current_thread() is threading.main_thread():
        for name in _NAMES:
            number = getattr(signal, name, None)
            if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
                before[number] = signal.signal(number, request)  # but not under nohup
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _silence_lost_terminal() -> None:
    """Writing to a terminal that has gone is an error, which would come before the save."""
    for stream in (1, 2):
        try:
            os.write(stream, b"")
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
