"""Train reinforcement-learning agents on ordinary games by looking and pressing keys."""

import importlib
import os
from typing import TYPE_CHECKING, Any

import gymnasium

from playglass.errors import PlayglassError
from playglass.profile.catalogue import bundled_names

if TYPE_CHECKING:
    from playglass.checkup.loading import load_profile as load_profile
    from playglass.envs.parallel import make_parallel as make_parallel
    from playglass.envs.sb3 import make_sb3 as make_sb3
    from playglass.envs.single import make as make
    from playglass.envs.vector import make_vec as make_vec
    from playglass.policy.loading import load as load
    from playglass.studio.launch import open_studio as open_studio
    from playglass.workflows.discover import discover as discover
    from playglass.workflows.doctor import doctor as doctor
    from playglass.workflows.evaluate import evaluate as evaluate
    from playglass.workflows.from_command import discover_and_train as discover_and_train
    from playglass.workflows.listing import list_profiles as list_profiles
    from playglass.workflows.play import play as play
    from playglass.workflows.probe import probe as probe
    from playglass.workflows.record import record as record
    from playglass.workflows.reporting import compare_runs as compare_runs
    from playglass.workflows.reporting import report as report
    from playglass.workflows.see import see as see
    from playglass.workflows.study import study as study
    from playglass.workflows.train import resume as resume
    from playglass.workflows.train import train as train
    from playglass.workflows.watch import watch as watch

__version__ = "0.1.0"

# Imported on first use: numba and OpenCV are slow to load, and a game's window needs few of these.
_HOMES = {
    "make": "envs.single",
    "make_parallel": "envs.parallel",
    "make_sb3": "envs.sb3",
    "make_vec": "envs.vector",
    "load_profile": "checkup.loading",
    "open_studio": "studio.launch",
    "discover": "workflows.discover",
    "discover_and_train": "workflows.from_command",
    "doctor": "workflows.doctor",
    "record": "workflows.record",
    "evaluate": "workflows.evaluate",
    "list_profiles": "workflows.listing",
    "play": "workflows.play",
    "load": "policy.loading",
    "probe": "workflows.probe",
    "report": "workflows.reporting",
    "compare_runs": "workflows.reporting",
    "study": "workflows.study",
    "see": "workflows.see",
    "resume": "workflows.train",
    "train": "workflows.train",
    "watch": "workflows.watch",
}
__all__ = ["PlayglassError"]
__all__ += [name for name in _HOMES if name != "make_sb3"]  # `import *` must not need an extra


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would land in --json output

for _name in bundled_names():
    gymnasium.register(
        f"playglass/{_name.rstrip('+')}-v0",  # Gymnasium takes no "+"
        entry_point="playglass.envs.single:GameEnv",
        vector_entry_point="playglass.envs.vector:GameVectorEnv",
        kwargs={"profile": _name},
    )
