"""Run an object in this process or in one of its own, behind the same two calls.

The other process is a plain subprocess. multiprocessing would import the user's script again,
which starts a second training unless the script guards against it.
"""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

import psutil

from playglass.errors import TrainingError

_WATCH_S = 1.0
_PROGRAM = "playglass.workflows.remote"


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

    def __init__(
        self, factory: Callable[..., Any], *arguments: Any, low_priority: bool = False
    ) -> None:
        """At a low priority it gives way to others, but still gets on in a busy machine."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", _PROGRAM, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            process_group=None if os.name == "nt" else 0,  # Ctrl-C is ours to handle
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._caller, self._closed = ThreadPoolExecutor(1), threading.Event()
        threading.Thread(target=self._wake_if_stopped, daemon=True).start()
        self._caller.submit(self._call, factory, arguments, low_priority)

    def submit(self, method: str, *arguments: Any) -> Future[Any]:
        return self._caller.submit(self._call, method, arguments)

    def close(self) -> None:
        self._closed.set()
        self._process.kill()  # whatever had to be saved has been waited for
        self._caller.shutdown()
        with contextlib.suppress(OSError, ValueError):
            self._process.communicate()

    def _wake_if_stopped(self) -> None:
        """It is outside the terminal's job control, so nobody else would let it go on."""
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            while not self._closed.wait(_WATCH_S):
                if process.status() == psutil.STATUS_STOPPED:
                    logging.getLogger("playglass").warning(
                        "Waking a learning process that was stopped."
                    )
                    process.resume()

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
