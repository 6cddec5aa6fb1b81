"""The `nearest` block: objects as seen from the player."""

import math

from playglass.compiled import Array, Record, inline, length
from playglass.pilot.blocks.contract import TRACKS, Block, Glass, Image, NoMirror, has_heading
from playglass.pilot.blocks.geometry import MOTION_SHARE, turned
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import NearestBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene

SLOT_SIZE = 6


class Nearest(Block):
    name, settings, needs = "nearest", NearestBlock, (TRACKS,)

    @staticmethod
    def size(settings: NearestBlock, profile: Profile, directions: int) -> int:
        return settings.slots * (SLOT_SIZE + 2 * settings.headings)

    @staticmethod
    def mirror(settings: NearestBlock, glass: Glass) -> Image:
        profile, x, y = glass.profile, glass.x, glass.y
        if relative := settings.turned and has_heading(profile, profile.tracking.player):
            x, y = 1, x * y
        headings = [x, y]
        if not has_heading(profile, settings.object):
            if relative and settings.headings:
                raise NoMirror("asks for the headings of objects that have none. Drop `headings`")
            headings = [1, 1]
        elif profile.objects[settings.object].heading == "axis" and not relative:
            headings = [1, x * y]  # an axis is always given as pointing to the right
        return Image([x, y, 1, x, y, 1] + headings * settings.headings)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        settings, seat = tables.settings[0], memory.seats[n]
        tracks = memory.tracks[n, rule.subject, : memory.track_counts[n, rule.subject]]
        range_px, size = rule.scale, SLOT_SIZE + 2 * rule.headings
        facing = seat.heading if rule.turned else 0.0
        per_x, per_y = 1 / settings.width, 1 / settings.height
        per_diagonal = 1 / length(settings.width, settings.height)
        motion = settings.step_s / MOTION_SHARE
        for i in range(min(len(tracks), len(out) // size)):
            track, slot = tracks[i], out[i * size :]
            dx, dy, speed_x, speed_y = (
                track.x - seat.x,
                track.y - seat.y,
                track.speed_x,
                track.speed_y,
            )
            if rule.turned:
                cos, sin = math.cos(facing), math.sin(facing)
                own_x, own_y = seat.dx / settings.step_s, seat.dy / settings.step_s
                dx, dy = turned(dx, dy, cos, sin)
                speed_x, speed_y = turned(speed_x - own_x, speed_y - own_y, cos, sin)
            if range_px:  # beyond it the direction is kept, which clipping each axis would lose
                per_px = 1 / max(range_px, track.distance)
                slot[0], slot[1], slot[2] = dx * per_px, dy * per_px, track.distance * per_px
            else:
                slot[0], slot[1], slot[2] = (
                    2 * dx * per_x,
                    2 * dy * per_y,
                    track.distance * per_diagonal,
                )
            slot[3], slot[4] = speed_x * motion * per_x, speed_y * motion * per_y
            slot[5] = 1.0
            if rule.headings:
                slot[6], slot[7] = (
                    math.cos(track.heading - facing),
                    math.sin(track.heading - facing),
                )
