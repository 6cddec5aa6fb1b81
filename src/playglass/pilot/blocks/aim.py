"""The `aim` block: what a shot fired now would pass."""

import math

from playglass.compiled import Array, Record, inline
from playglass.pilot.blocks.contract import TRACKS, Block, Glass, Image, NoMirror, has_heading
from playglass.pilot.blocks.geometry import turned
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import AimBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class Aim(Block):
    name, settings, needs = "aim", AimBlock, (TRACKS,)

    @staticmethod
    def size(settings: AimBlock, profile: Profile, directions: int) -> int:
        return 3 * settings.slots

    @staticmethod
    def mirror(settings: AimBlock, glass: Glass) -> Image:
        profile, angle = glass.profile, math.radians(settings.degrees)
        turns = has_heading(profile, profile.tracking.player)
        x, y = (1, glass.x * glass.y) if turns else (glass.x, glass.y)
        if abs((1 - x) * math.cos(angle)) + abs((1 - y) * math.sin(angle)) > 0.01:
            raise NoMirror("is for a gun that would fire another way in the mirror. Drop either")
        return Image([glass.x * glass.y, 1, 1])

    @staticmethod
    def fill(settings: AimBlock, rule: Record) -> None:
        rule.speed, rule.angle = settings.shot_speed, math.radians(settings.degrees)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        seat, tracks = (
            memory.seats[n],
            memory.tracks[n, rule.subject, : memory.track_counts[n, rule.subject]],
        )
        cos, sin = math.cos(seat.heading + rule.angle), math.sin(seat.heading + rule.angle)
        for track in tracks:
            ahead, aside = turned(track.x - seat.x, track.y - seat.y, cos, sin)
            away, across = turned(track.speed_x, track.speed_y, cos, sin)
            if ahead <= 0 or away >= rule.speed:
                continue
            passing_s = ahead / (rule.speed - away)
            miss, at = (aside + across * passing_s) / rule.scale, len(out)
            while at and (out[at - 1] == 0 or abs(out[at - 3]) > abs(miss)):
                at -= 3
                if at + 3 < len(out):
                    out[at + 3], out[at + 4], out[at + 5] = out[at], out[at + 1], out[at + 2]
            if at < len(out):
                out[at], out[at + 1], out[at + 2] = miss, passing_s, 1.0
