"""The `miss` block: how near objects would come, for each way of moving."""

import math

from playglass.compiled import Array, Record, clamp, inline
from playglass.pilot.blocks.contract import TRACKS, Block, Glass, Image
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import MissBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class Miss(Block):
    name, settings, needs = "miss", MissBlock, (TRACKS,)

    @staticmethod
    def size(settings: MissBlock, profile: Profile, directions: int) -> int:
        return 1 + directions

    @staticmethod
    def mirror(settings: MissBlock, glass: Glass) -> Image:
        return Image(order=[0, *(1 + way for way in glass.directions)])

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        seat, tracks = (
            memory.seats[n],
            memory.tracks[n, rule.subject, : memory.track_counts[n, rule.subject]],
        )
        out[0] = _miss(seat, rule, tracks, 0.0, 0.0)
        for i, way in enumerate(tables.directions):
            out[1 + i] = _miss(seat, rule, tracks, way[0], way[1])


@inline
def _miss(seat: Record, block: Record, tracks: Array, dx: float, dy: float) -> float:
    """Return how near any track would come if the player went one way: 1 on it, 0 out of range."""
    least = block.scale**2
    for track in tracks:
        x, y = track.x - seat.x, track.y - seat.y
        speed_x, speed_y = track.speed_x - dx * block.speed, track.speed_y - dy * block.speed
        closest_s = -(x * speed_x + y * speed_y) / (speed_x**2 + speed_y**2 + 1e-9)
        closest_s = clamp(closest_s, 0.0, block.horizon_s)
        least = min(least, (x + speed_x * closest_s) ** 2 + (y + speed_y * closest_s) ** 2)
    return 1 - math.sqrt(least) / block.scale
