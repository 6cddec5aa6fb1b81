"""The `pixels` source: a bundled game drawn off screen, and read by the same vision as a window."""

from playglass.profile.schema import Profile
from playglass.scene import PLAYING, Layout
from playglass.sources.lockstep import LockstepSource
from playglass.vision.reader import Vision


class PixelsSource(LockstepSource):
    def __init__(self, profile: Profile, rows: int) -> None:
        super().__init__(profile, Layout(*profile.scene_sizes).empty_scene(rows))
        self._vision = Vision(profile)

    def _look(self) -> None:
        for row in (self.scene.rows["status"] == PLAYING).nonzero()[0].tolist():
            self._vision.read(self.frame(row), self.title(row), self.scene, row)
