"""The `sim` source: Scenes filled straight from a bundled game's state."""

from collections.abc import Collection, Sequence

import numpy as np

from playglass.compiled import Array, kernel
from playglass.errors import ProfileError, suggest
from playglass.games.contract import SIGHT
from playglass.profile.schema import Profile
from playglass.scene import mark_terrain
from playglass.sources.lockstep import LockstepSource


class SimSource(LockstepSource):
    """Matches the profile's objects, terrain, readings and screens to the game's own by name."""

    shares_terrain = True

    def __init__(self, profile: Profile, copies: int, seats: int = 1) -> None:
        super().__init__(profile, copies, seats)
        self._profile, game = profile, self.game
        _refuse_what_needs_pixels(profile)
        readings = [
            f"{name} ({'bar' if each.bar else 'title' if each.title else 'picture'})"
            for name, each in profile.readings.items()
        ]
        offered = [f"{name} ({where})" for name, where in game.readings]
        self._readings = _places(profile, "readings", readings, offered)
        self._screens = _places(profile, "screens", list(profile.screens), game.screens)
        self._sights = np.zeros(len(game.objects), SIGHT)
        self._sights["index"] = _places(profile, "objects", list(profile.objects), game.objects)
        for index, (name, wanted) in enumerate(profile.objects.items()):
            sight = index, wanted.max_count, *profile.box(wanted.region)
            self._sights[game.objects.index(name)] = sight
        _places(profile, "terrain", list(profile.terrain), game.layers)
        if game.fixed_terrain:
            self.survey(0)
        else:
            self.state["terrain"] = self.scene.terrain

    def look(self) -> None:
        self.game.show(self.scene, self._sights, self._screens, self._readings)

    def survey(self, row: int) -> None:
        """Fill in a row's terrain."""
        grid, cell_px = self.scene.terrain[row], float(self._profile.terrain_cell_px)
        grid.fill(0)
        for index, (name, layer) in enumerate(self._profile.terrain.items()):
            _mark_boxes(grid, index, cell_px, layer.grow_px, self.game.terrain(row, name))

    def _begin(self, row: int) -> None:
        super()._begin(row)
        if not self.game.fixed_terrain:
            self.survey(row)


@kernel
def _mark_boxes(grid: Array, layer: int, cell_px: float, grow_px: float, boxes: Array) -> None:
    for box in boxes:
        mark_terrain(grid, layer, cell_px, grow_px, (box[0], box[1], box[2], box[3]))


def _refuse_what_needs_pixels(profile: Profile) -> None:
    wanted = [key for key in ("picture", "camera") if getattr(profile, key)]
    wanted += [f"features.{profile.found_block}"] * bool(profile.found_block)
    wanted += [f"objects.{n}" for n, each in profile.objects.items() if each.heading or each.python]
    if wanted:
        raise ProfileError(
            f"{profile.name}: {wanted[0]}: it needs frames, and the simulator draws none. Use "
            "--source pixels."
        )


def _places(
    profile: Profile, section: str, wanted: Sequence[str], offered: Collection[str]
) -> Array:
    """Return the place among `wanted` of each thing that the game offers, or -1."""
    for name in wanted:
        if name not in offered:
            raise ProfileError(
                f"{profile.name}: {section}: the simulator has no {name!r}. "
                f"{suggest(name, offered)} To find it in the picture, use --source pixels."
            )
    return np.array([wanted.index(name) if name in wanted else -1 for name in offered], np.int32)
