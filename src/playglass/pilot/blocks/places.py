"""Blocks about objects that do not depend on where the player is."""

from playglass.compiled import Array, Record, inline, length
from playglass.pilot.blocks.contract import TRACKS, Block, Glass, Image
from playglass.pilot.blocks.geometry import across_picture
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import CountBlock, MotionBlock, PlacesBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class Places(Block):
    name, settings, needs = "places", PlacesBlock, (TRACKS,)

    @staticmethod
    def size(settings: PlacesBlock, profile: Profile, directions: int) -> int:
        return 2 * settings.slots

    @staticmethod
    def mirror(settings: PlacesBlock, glass: Glass) -> Image:
        return Image([glass.x, glass.y], offsets=glass.shift)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        if memory.track_counts[n, rule.other]:
            tracks = memory.tracks[n, rule.subject, : memory.track_counts[n, rule.subject]]
            _write_places(tables.settings[0], memory.tracks[n, rule.other, 0], tracks, out)


class Motion(Block):
    name, settings, needs = "motion", MotionBlock, (TRACKS,)

    @staticmethod
    def size(settings: MotionBlock, profile: Profile, directions: int) -> int:
        return 4

    @staticmethod
    def mirror(settings: MotionBlock, glass: Glass) -> Image:
        return Image([glass.x, glass.y], offsets=[*glass.shift, 0, 0])

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        if memory.track_counts[n, rule.subject]:
            track = memory.tracks[n, rule.subject, 0]
            out[0], out[1] = across_picture(tables.settings[0], track)
            out[2], out[3] = track.speed_x / rule.scale, track.speed_y / rule.scale


class Count(Block):
    name, settings, needs = "count", CountBlock, (TRACKS,)

    @staticmethod
    def size(settings: CountBlock, profile: Profile, directions: int) -> int:
        return 1

    @staticmethod
    def mirror(settings: CountBlock, glass: Glass) -> Image:
        return Image()

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        out[0] = memory.track_counts[n, rule.subject] / rule.scale


@inline
def _write_places(settings: Record, origin: Record, tracks: Array, out: Array) -> None:
    """Write where the tracks are in the picture, those nearest to the origin first."""
    for i in range(len(tracks)):
        own, rank = length(tracks[i].x - origin.x, tracks[i].y - origin.y), 0
        for j in range(len(tracks)):
            theirs = length(tracks[j].x - origin.x, tracks[j].y - origin.y)
            rank += theirs < own or (theirs == own and j < i)
        if 2 * rank < len(out):
            out[2 * rank], out[2 * rank + 1] = across_picture(settings, tracks[i])
