"""What the profile makes of the frames on the stage."""

import base64
import threading
from typing import Any

import cv2

from playglass.envs.spectator import Spectator
from playglass.errors import PlayglassError
from playglass.pilot.episode import LOST_COPY
from playglass.profile.schema import Profile
from playglass.reports.overlay import draw_scene
from playglass.scene import NO_SCREEN, Layout
from playglass.studio.stage import Shot
from playglass.workflows.see import describe

_GAP_S = 0.5


class Preview:
    def __init__(self, profile: Profile) -> None:
        self.profile, self._spectator = profile, Spectator(profile)
        self._scene = Layout(*profile.scene_sizes).empty_scene(1)
        self._lock, self._stepped_s = threading.Lock(), 0.0
        self.life: dict[str, Any] = {
            "playing": False,
            "reward": 0,
            "terms": {},
            "lives": 0,
            "ended": None,
        }

    @property
    def screen(self) -> str | None:
        index = self._spectator.scene.rows[0].screen
        return None if index == NO_SCREEN else list(self.profile.screens)[index]

    def follow(self, shot: Shot | None) -> None:
        """Step the pilot at the profile's own pace. None means that the game exited."""
        step_s, spectator = self.profile.controls.step_s, self._spectator
        if shot is not None and shot.time_s - self._stepped_s < 0.8 * step_s:
            return
        with self._lock:
            if shot is not None and shot.time_s - self._stepped_s > step_s + _GAP_S:
                spectator.look_away()
            self._stepped_s = shot.time_s if shot else self._stepped_s + step_s
            try:
                ended = spectator.see(self._stepped_s, *(shot[2:] if shot else (None, "", None)))
            except PlayglassError:
                return  # `look` tells of it
            step, life = spectator.pilot.step, dict(self.life)
            life |= {"playing": bool(step.live[0]), "reward": float(step.reward[0])}
            life["terms"] = spectator.pilot.episode(0).terms
            for episode in ended:
                why = (
                    "the game's exit, which is not an ending"
                    if episode.ending == LOST_COPY
                    else episode.ending
                )
                life |= {
                    "lives": life["lives"] + 1,
                    "ended": f"{why}, with reward {sum(episode.terms.values()):.4g}",
                }
            self.life = life

    def look(self, shot: Shot) -> dict[str, Any]:
        """Return the frame, marked up, as a data URL, with what `see` would say of it."""
        with self._lock:
            vision = self._spectator.vision
            vision.read(shot.frame, shot.title, self._scene, 0, shot.popup, again=True)
            picture = draw_scene(shot.frame, self.profile, self._scene, 0, notes=False)
            sight = describe(self.profile, self._scene, shot.frame)
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
        return {
            "picture": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}",
            "objects": {name: len(found) for name, found in sight["objects"].items()},
            "readings": sight["readings"],
            "screen": sight["screen"],
            "unlearned": {
                n: sorted(set(range(10)) - r.digits) for n, r in vision.readings.digits.items()
            },
        }
