"""Blocks about the pointer and the camera."""

from playglass.compiled import Array, Record, inline
from playglass.pilot.blocks.contract import Block, Glass, Image
from playglass.pilot.blocks.geometry import MOTION_SHARE
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import PlainBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class Pointer(Block):
    name, settings, needs = "pointer", PlainBlock, ()

    @staticmethod
    def size(settings: PlainBlock, profile: Profile, directions: int) -> int:
        return 2

    @staticmethod
    def mirror(settings: PlainBlock, glass: Glass) -> Image:
        return Image([glass.x, glass.y], offsets=glass.shift)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        settings, seat = tables.settings[0], memory.seats[n]
        out[0] = 2 * seat.pointer_x / settings.width - 1
        out[1] = 2 * seat.pointer_y / settings.height - 1


class Camera(Block):
    name, settings, needs = "camera", PlainBlock, ()

    @staticmethod
    def size(settings: PlainBlock, profile: Profile, directions: int) -> int:
        return 2

    @staticmethod
    def mirror(settings: PlainBlock, glass: Glass) -> Image:
        return Image([glass.x, glass.y])

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        settings, seat = tables.settings[0], memory.seats[n]
        out[0] = seat.pan_x / (MOTION_SHARE * settings.width)
        out[1] = seat.pan_y / (MOTION_SHARE * settings.height)
