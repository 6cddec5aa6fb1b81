"""Run an object in this process or in one of its own, behind the same two calls.

The other process is a plain subprocess. multiprocessing would import the user's script again,
which starts a second training unless the script guards against it.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

import psutil

from playglass.errors import PlayglassError, TrainingError

_PARENT_POLL_S = 0.2


class Worker(Protocol):
    def submit(self, method: str, *arguments: Any) -> Future[Any]:
        """Call a method of the object. Calls run in order."""

    def close(self) -> None: ...


class Local:
    def __init__(self, factory: Callable[..., Any], *arguments: Any) -> None:
        self._target = factory(*arguments)

    def submit(self, method: str, *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(getattr(self._target, method)(*arguments))
        return future

    def close(self) -> None:
        pass


class Remote:
    """The process has one thread for arithmetic, and ends when ours does."""

    def __init__(self, factory: Callable[..., Any], *arguments: Any, humble: bool = False) -> None:
        """A humble process gives way to others, but still gets on when the machine is busy."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            process_group=None if os.name == "nt" else 0,  # Ctrl-C is ours to handle
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._caller = ThreadPoolExecutor(1)
        self._caller.submit(self._call, factory, arguments, humble)

    def submit(self, method: str, *arguments: Any) -> Future[Any]:
        return self._caller.submit(self._call, method, arguments)

    def close(self) -> None:
        self._process.kill()  # whatever had to be saved has been waited for
        self._caller.shutdown()
        with contextlib.suppress(OSError, ValueError):
            self._process.communicate()

    def _call(self, *request: Any) -> Any:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        try:
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            result, error = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise TrainingError(
                "A learning process died, perhaps for lack of memory. The last checkpoint is kept: "
                "resume the run, or start the study again, to go on from it."
            ) from None
        if error is not None:
            raise error
        return result


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not end up among the replies
    factory, arguments, humble = pickle.load(requests)
    target = factory(*arguments)
    if humble:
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
