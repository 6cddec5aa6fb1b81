"""Run trials on a Ray cluster that is already up. playglass never starts one."""

import contextlib
import logging
import os
import socket
import sys
from collections.abc import Generator
from pathlib import Path
from urllib.parse import urlsplit

from playglass.errors import PlayglassError, require_extra
from playglass.runs import folder
from playglass.runs.files import write_atomically, writing
from playglass.sources.registry import SOURCES
from playglass.studies.spec import Trial
from playglass.studies.trial import RESULT, RUN, run_elsewhere

MAX_RETRIES = 3
_CONNECT_S = 5


def check_address(address: str) -> None:
    """Refuse at once what Ray would retry for minutes, or would answer by starting a cluster."""
    require_extra("ray", "--ray")
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.hostname is None or parts.port is None:
            raise ValueError("it has no port")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_S).close()
    except (OSError, ValueError) as error:
        raise PlayglassError(
            f"No Ray cluster answers at {address!r} ({error}). Give the head's HOST:PORT, or "
            "leave --ray out to use this machine's processes."
        ) from None


def run_on_cluster(trials: list[Trial], study: Path, address: str) -> Generator[Trial, None, None]:
    """Yield each trial once its files have come back. A lost worker's trial is run again."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError as error:
        raise PlayglassError(f"Ray cannot connect to {address!r}: {error}") from None
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # Ray prints its warnings
        stack.callback(ray.shutdown)
        most = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
        cores = 2 if SOURCES[trials[0].source].real_time and most >= 2 else 1
        task = ray.remote(num_cpus=cores, max_retries=MAX_RETRIES)(run_elsewhere)
        running = {task.remote(trial): trial for trial in trials}
        while running:
            (done,), _ = ray.wait(list(running))
            trial = running.pop(done)
            try:
                files = ray.get(done)
            except ray.exceptions.RayError as error:
                raise PlayglassError(
                    f"The trial {trial.folder} failed on the cluster, where each node needs this "
                    f"version of playglass and the game. {getattr(error, 'cause', error)}"
                ) from None
            _store(files, study / trial.folder)
            yield trial


def _store(files: dict[str, bytes], home: Path) -> None:
    folder.discard(home / RUN)  # an unfinished attempt on this machine
    for name in sorted(files, key=lambda name: name == RESULT):  # the result marks it complete
        if not (path := home / name).resolve().is_relative_to(home.resolve()):
            raise PlayglassError(f"A worker sent the file {name!r}, which lies outside its trial.")
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, files[name])
