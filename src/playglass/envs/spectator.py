"""Follow play that someone else drives, as the agent would see it and be paid for it."""

from playglass.compiled import Array
from playglass.pilot.episode import Episode
from playglass.pilot.pilot import Pilot
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN, PLAYING, RESETTING, SUSPENDED, Layout
from playglass.sources.troubles import not_ready
from playglass.vision.frames import packed, same_picture
from playglass.vision.reader import Vision
from playglass.vision.scan import is_blank


class Spectator:
    def __init__(self, profile: Profile) -> None:
        self.profile, self.vision, self.pilot = profile, Vision(profile), Pilot(profile, 1)
        self.scene = Layout(*profile.scene_sizes).empty_scene(1)
        screens = list(profile.screens)
        self._endings = {
            screens.index(e.screen) for e in profile.endings.values() if e.kind == "screen"
        }
        self._before: Array | None = None

    def see(
        self, time_s: float, frame: Array | None, title: str, popup: str | None
    ) -> list[Episode]:
        """Take one step, and return any life that it ended. No frame means that the game exited."""
        row = self.scene.rows[0]
        same = frame is not None and self._before is not None and same_picture(frame, self._before)
        row.time_s, row.exited, row.still = time_s, frame is None, row.still + 1 if same else 0
        row.bridged = True
        row.status, self._before = self._status(frame, title, popup), frame
        return self.pilot.observe(self.scene, frames=lambda _: frame)

    def look_away(self) -> None:
        """Note a gap, across which there is no transition."""
        self.scene.rows[0].status, self.scene.rows[0].bridged = SUSPENDED, False
        self.pilot.observe(self.scene)

    def _status(self, frame: Array | None, title: str, popup: str | None) -> int:
        row, in_episode = self.scene.rows[0], self.pilot.memory.seats[0].in_episode
        if frame is None:
            return PLAYING if in_episode and self.profile.ends_by("exit") else RESETTING
        self.vision.read(frame, title, self.scene, 0, popup)
        clear = row.screen == NO_SCREEN and not is_blank(packed(frame))
        if in_episode:
            return PLAYING if clear or row.screen in self._endings else SUSPENDED
        stopped = row.still and self.profile.ends_by("still")
        return (
            PLAYING
            if clear and not (stopped or not_ready(self.profile, self.scene, 0))
            else RESETTING
        )
