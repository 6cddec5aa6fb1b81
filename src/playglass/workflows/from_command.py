"""From a launch command to a trained agent: discover, train, and keep what the training met."""

import shutil
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playglass.compiled import Array
from playglass.discovery.draft import Draft
from playglass.discovery.ends import end_landmark
from playglass.discovery.hints import read_hints
from playglass.discovery.lives import unused_name
from playglass.discovery.looks import Landmark
from playglass.errors import GameError
from playglass.learn.registry import LEARNERS
from playglass.pilot.episode import Episode
from playglass.profile.loader import Overrides, read_table
from playglass.runs import folder
from playglass.runs.folder import Run
from playglass.training.actor import Progress
from playglass.training.messages import Plan
from playglass.training.session import Listener
from playglass.workflows.closing import close_run
from playglass.workflows.discover import (
    USUAL_MINUTES,
    Command,
    Discovery,
    PathLike,
    name_of,
    new_draft,
    unused,
)
from playglass.workflows.train import budget_of, train

FOLDER = "discovery"
"""Where a run keeps the profile that was discovered for it."""
_MINUTES, _DISCOVERY_SHARE, _LEAST_DISCOVERY_S, _LEAST_TRAINING_S = 10, 0.3, 45.0, 5.0
_STEPS_PER_S = 50  # of discovery's copies together
_CATCH_ALL, _MOST_STRAYS = ("still", "stalled"), 5


def discover_and_train(
    command: Command | None = None,
    *,
    recording: PathLike | None = None,
    play_myself: bool = False,
    keys: str | Sequence[str] | None = None,
    start: str | Sequence[Any] | None = None,
    score: str | Sequence[float] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    out: PathLike | None = None,
    overrides: Overrides = (),
    evaluate: bool = True,
    listener: Listener | None = None,
    **training: Any,
) -> Run:
    """`minutes` and `steps` include discovery's play. Other options are those of `train`."""
    hints, listener = read_hints(keys, start, score), listener or Listener()
    total_s, steps = budget_of(minutes, steps) or (60 * _MINUTES, None)
    if training.get("algo"):
        LEARNERS.find(training["algo"])
    name = name_of({"command": command}, read_table(None, overrides).get("window", {}))
    path = folder.default_path(name) if out is None else Path(out)
    folder.require_unused(path)
    beside = unused(path.with_name(f"{path.name}-{FOLDER}"))  # a run's folder must begin empty
    draft = new_draft(command, None, recording, overrides, beside / f"{folder.slug(name)}.toml")
    share_s = _DISCOVERY_SHARE * (total_s or (steps or 0) / _STEPS_PER_S)
    budget_s = min(60 * USUAL_MINUTES, max(_LEAST_DISCOVERY_S, share_s))
    discovery = Discovery(draft, hints, budget_s, listener.checking)
    discovery.run(recording, play_myself, try_speed=False)
    listener.discovered(found := discovery.result)
    if not discovery.ok:
        last = found["findings"][-1]["detail"]
        raise GameError(f"{last}\nWhat it saw and found is in {found['picture'] or beside}")
    if total_s is not None:
        training["minutes"] = max(_LEAST_TRAINING_S, total_s - discovery.seconds) / 60
    else:
        training["steps"] = max(1, (steps or 0) - discovery.steps)
    if discovery.recording is not None and not training.get("demos"):
        training["demos"] = [discovery.recording]
    strays = Strays(listener)
    train(draft.path, out=path, overrides=overrides, evaluate=False, listener=strays, **training)
    if strays.add_screens(draft, discovery.samples):
        table = draft.profile().as_table()
        folder.add_to_profile(path, {name: table[name] for name in ("screens", "endings")})
    shutil.move(draft.path.parent, path / FOLDER)
    run = Run(path)
    run.write_summary(run.summary | {"discovery": _moved(found, draft.path.parent, path / FOLDER)})
    if evaluate:
        close_run(run, listener.checking, hurry=run.summary["status"] == "interrupted")
    return run


class Strays(Listener):
    """Keeps the last picture of each life that ended on no screen that the profile knows."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self._frames = listener, deque[Array](maxlen=_MOST_STRAYS)

    def started(self, plan: Plan) -> None:
        self._listener.started(plan)

    def progressed(self, progress: Progress) -> None:
        self._listener.progressed(progress)

    def checking(self, what: str) -> None:
        self._listener.checking(what)

    def ended(self, episode: Episode, frame: Array | None) -> None:
        self._listener.ended(episode, frame)
        if episode.ending in _CATCH_ALL and frame is not None:
            self._frames.append(frame)

    def add_screens(self, draft: Draft, play: Sequence[Array]) -> bool:
        added: list[Landmark] = []
        for frame in self._frames if play else ():
            if frame.shape != play[0].shape or any(each.shows_in(frame) for each in added):
                continue
            if (name := unused_name(draft)) and (landmark := end_landmark(frame, play)):
                draft.add_screen(name, landmark)
                added.append(landmark)
        return bool(added)


def _moved(found: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    paths = {key: Path(found[key]) for key in ("profile", "picture", "recording") if found[key]}
    inside = {key: path for key, path in paths.items() if path.is_relative_to(old)}
    return found | {key: str(new / path.relative_to(old)) for key, path in inside.items()}
