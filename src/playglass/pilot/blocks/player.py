"""Blocks about the player: where it is, how it moves, and how much room it has."""

import math

from playglass.compiled import Array, Record, inline
from playglass.pilot.blocks.contract import RAYS, TRAIL, Block, Glass, Image, has_heading
from playglass.pilot.blocks.geometry import MOTION_SHARE, across_picture, edge_nearness, turned
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import EdgesBlock, PlainBlock, SpreadBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class Position(Block):
    name, settings, needs = "position", PlainBlock, ()

    @staticmethod
    def size(settings: PlainBlock, profile: Profile, directions: int) -> int:
        return 5

    @staticmethod
    def mirror(settings: PlainBlock, glass: Glass) -> Image:
        return Image([glass.x, glass.y, 1, glass.x, glass.y], offsets=[*glass.shift, 0, 0, 0])

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        settings, seat = tables.settings[0], memory.seats[n]
        out[0], out[1] = across_picture(settings, seat)
        out[2] = 1.0
        out[3] = seat.dx / (MOTION_SHARE * settings.width)
        out[4] = seat.dy / (MOTION_SHARE * settings.height)


class Heading(Block):
    name, settings, needs = "heading", PlainBlock, ()

    @staticmethod
    def size(settings: PlainBlock, profile: Profile, directions: int) -> int:
        return 5

    @staticmethod
    def mirror(settings: PlainBlock, glass: Glass) -> Image:
        hand = glass.x * glass.y  # one mirror swaps left-handed and right-handed
        if not has_heading(glass.profile, glass.profile.tracking.player):
            return Image([1, 1, 1, glass.x, glass.y])
        return Image([glass.x, glass.y, hand, 1, hand])

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        settings, seat = tables.settings[0], memory.seats[n]
        out[0], out[1] = cos, sin = math.cos(seat.heading), math.sin(seat.heading)
        out[2], per_px = math.sin(seat.turn), 1 / (MOTION_SHARE * settings.width)
        out[3], out[4] = turned(seat.dx * per_px, seat.dy * per_px, cos, sin)


class Edges(Block):
    name, settings, needs = "edges", EdgesBlock, ()

    @staticmethod
    def size(settings: EdgesBlock, profile: Profile, directions: int) -> int:
        return 4

    @staticmethod
    def mirror(settings: EdgesBlock, glass: Glass) -> Image:
        glass.require_centred(settings.region, [side / 4 for side in settings.fade_px])
        return Image(order=[0, 1][:: glass.x] + [2, 3][:: glass.y])

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        out[0], out[1], out[2], out[3] = edge_nearness(memory.seats[n], rule)


class Clearance(Block):
    name, settings, needs = "clearance", PlainBlock, (RAYS,)

    @staticmethod
    def size(settings: PlainBlock, profile: Profile, directions: int) -> int:
        return directions

    @staticmethod
    def mirror(settings: PlainBlock, glass: Glass) -> Image:
        return Image(order=glass.directions)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        for i in range(len(out)):
            out[i] = memory.clearances[n, i]


class Spread(Block):
    name, settings, needs = "spread", SpreadBlock, (TRAIL,)

    @staticmethod
    def size(settings: SpreadBlock, profile: Profile, directions: int) -> int:
        return 1

    @staticmethod
    def mirror(settings: SpreadBlock, glass: Glass) -> Image:
        return Image()

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        out[0] = memory.seats[n].spread_before / rule.scale
