"""Turn recordings into experience, by today's profile: its vision, step, actions and reward."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from playglass.compiled import Array
from playglass.envs.spectator import Spectator
from playglass.errors import RunError
from playglass.learn.rollout import Rollout, RolloutBuffer
from playglass.profile.schema import Profile
from playglass.runs.recording import RecordedFrame, read_recording

_GAP_S = 0.3  # a longer wait between two frames means that the game lost the focus


def study_demos(profile: Profile, paths: Sequence[str | os.PathLike[str]]) -> dict[str, Array]:
    """Return what the finder learns from the recordings."""
    finder = _replay(profile, paths).pilot.finder
    return finder.knowledge if finder else {}


def load_demos(profile: Profile, paths: Sequence[str | os.PathLike[str]]) -> Rollout:
    """Return all the recordings as one row, with a gap between any two."""
    return _replay(profile, paths).buffer.take()


def _replay(profile: Profile, paths: Sequence[str | os.PathLike[str]]) -> "_Replayer":
    replayer = _Replayer(profile)
    for path in paths:
        before = replayer.buffer.transitions
        replayer.pilot.abandon(0)
        for moments in _steps(read_recording(path), profile.controls.step_s):
            replayer.take(moments)
        if replayer.buffer.transitions == before:
            raise RunError(
                f"{path} shows no play that the profile {profile.name} recognises. Check that "
                "it is a recording of this game, and the profile with `playglass doctor`."
            )
    return replayer


def _steps(moments: Iterable[RecordedFrame], step_s: float) -> Iterator[list[RecordedFrame]]:
    """Group moments into steps, each beginning with the frame that is decided on; [] is a gap."""
    step: list[RecordedFrame] = []
    for moment in moments:
        wait_s = moment.time_s - step[-1].time_s if step else 0
        gap = wait_s > _GAP_S and moment.frame is not None
        if step and (
            gap or moment.frame is None or moment.time_s - step[0].time_s > step_s - wait_s / 2
        ):
            yield from [step, []] if gap else [step]
            step = []
        step.append(moment)
    yield step


class _Replayer:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._spectator = profile, Spectator(profile)
        self.pilot = self._spectator.pilot
        self.buffer = RolloutBuffer(0, self.pilot.step.observation)
        self._actions = np.zeros((1, len(profile.actions)), np.int64)
        self._pointer = np.divide(profile.game.size, 2)

    def take(self, moments: list[RecordedFrame]) -> None:
        """Look at a step's first frame, which ends the last transition, and note its action."""
        if moments:
            self._spectator.see(*moments[0][:4])
        else:
            self._spectator.look_away()
        step, nothing = self.pilot.step, np.zeros(1, np.float32)
        outcome = step.reward, step.terminated, step.valid, step.observation
        self.buffer.add(self._actions, nothing, nothing, *outcome)
        if moments and step.live[0]:
            self._actions = self._nearest_actions(moments)
            self.pilot.act(self._actions)

    def _nearest_actions(self, moments: list[RecordedFrame]) -> Array:
        """In each group, take the action whose keys, and then whose pointer, fit the player's."""
        profile, shares = self._profile, defaultdict[str, float](float)
        for moment in moments:
            for key, share in moment.keys.items():
                shares[key] += share / len(moments)
        tapped = profile.keys if profile.controls.turn else profile.controls.tapped
        shares.update({key: 1.0 for key in tapped if shares[key]})
        before, self._pointer = self._pointer, np.multiply(moments[-1].pointer, profile.game.size)
        chosen = []
        for g, group in enumerate(profile.actions.values()):
            used = {key for action in group.values() for key in action.keys}
            costs = [
                sum(abs(min(1, shares[key]) - (key in action.keys)) for key in used)
                + self._pointer_miss(self.pilot.tables.actions[g, a], before)
                / sum(profile.game.size)
                for a, action in enumerate(group.values())
            ]
            chosen.append(np.argmin(costs))
        return np.array([chosen])

    def _pointer_miss(self, action: np.record, before: Array) -> float:
        memory, place = self.pilot.memory, before
        if action.onto >= 0:
            if action.rank > memory.track_counts[0, action.onto]:
                return np.inf
            place = np.array(memory.tracks[0, action.onto, action.rank - 1][["x", "y"]].tolist())
        elif not np.isnan(action.point_x):
            place = np.array([action.point_x, action.point_y])
        elif action.aim_x or action.aim_y:
            player = np.array(memory.seats[0][["x", "y"]].tolist())
            place = player + np.linalg.norm(self._pointer - player) * np.array(
                [action.aim_x, action.aim_y]
            )
        return float(
            np.linalg.norm(place + np.array([action.shift_x, action.shift_y]) - self._pointer)
        )
