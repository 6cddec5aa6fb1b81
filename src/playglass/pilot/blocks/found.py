"""The block that holds whatever the finder sees."""

from playglass import found
from playglass.compiled import Array, Record, inline
from playglass.pilot.blocks.contract import Block, Glass, Image, NoMirror
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import FoundBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class Found(Block):
    name, settings, needs = "found", FoundBlock, ()

    @staticmethod
    def size(settings: FoundBlock, profile: Profile, directions: int) -> int:
        return found.size_of(settings.slots)

    @staticmethod
    def mirror(settings: FoundBlock, glass: Glass) -> Image:
        raise NoMirror("is mirrored by setq alone. Leave --algo out, or drop the symmetry")

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        """It needs the frame, so pilot/finding.py writes it afterwards."""
