"""The program of a worker process, which serves the calls of a `training.workers.Remote`."""

import contextlib
import os
import pickle
import sys
import threading
import time
import traceback
from typing import Any

import psutil

from playglass.errors import PlayglassError

_PARENT_POLL_S = 0.2


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not end up among the replies
    factory, arguments, low_priority = pickle.load(requests)
    target = factory(*arguments)
    if low_priority:
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    reply: tuple[Any, Exception | None] = None, None
    while True:
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        method, arguments = pickle.load(requests)
        try:
            reply = getattr(target, method)(*arguments), None
        except PlayglassError as error:
            reply = None, error
        except Exception:
            reply = None, RuntimeError(f"In a learning process:\n{traceback.format_exc()}")


def _end_with(parent: psutil.Process) -> None:
    """A long call would not notice that its caller has been killed."""
    with contextlib.suppress(psutil.NoSuchProcess):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_POLL_S)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=[psutil.Process(int(sys.argv[1]))], daemon=True).start()
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _serve()
    os._exit(0)
