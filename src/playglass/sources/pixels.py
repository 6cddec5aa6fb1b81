"""The `pixels` source: a bundled game drawn off screen, and read by the same vision as a window."""

from playglass.profile.schema import Profile
from playglass.scene import PLAYING
from playglass.sources.lockstep import LockstepSource
from playglass.vision.reader import Vision


class PixelsSource(LockstepSource):
    def __init__(self, profile: Profile, copies: int, seats: int = 1) -> None:
        super().__init__(profile, copies, seats)
        self.vision = Vision(profile)

    def look(self) -> None:
        for row in (self.scene.rows["status"] == PLAYING).nonzero()[0].tolist():
            self.vision.read(self.frame(row), self.title(row), self.scene, row)
