"""The `sim` source: Scenes filled straight from a bundled game's state."""

from collections.abc import Collection, Sequence

import numpy as np

from playglass.compiled import Array
from playglass.errors import ProfileError, suggest
from playglass.games.contract import SIGHT
from playglass.profile.schema import Profile
from playglass.scene import Layout, mark_terrain
from playglass.sources.lockstep import LockstepSource


class SimSource(LockstepSource):
    """Matches the profile's objects, terrain, readings and screens to the game's own by name."""

    def __init__(self, profile: Profile, rows: int) -> None:
        super().__init__(
            profile, Layout(*profile.scene_sizes).empty_scene(rows, shared_terrain=True)
        )
        game = self._game
        readings = [
            f"{name} ({'bar' if each.bar else 'title'})" for name, each in profile.readings.items()
        ]
        offered = [f"{name} ({where})" for name, where in game.readings]
        self._readings = _places(profile, "readings", readings, offered)
        self._screens = _places(profile, "screens", list(profile.screens), game.screens)
        self._sights = np.zeros(len(game.objects), SIGHT)
        self._sights["index"] = _places(profile, "objects", list(profile.objects), game.objects)
        for index, (name, wanted) in enumerate(profile.objects.items()):
            sight = index, wanted.max_count, *profile.box(wanted.region)
            self._sights[game.objects.index(name)] = sight
        _places(profile, "terrain", list(profile.terrain), game.terrain)
        grid, cell_px = self.scene.terrain[0], float(profile.terrain_cell_px)
        for index, (name, layer) in enumerate(profile.terrain.items()):
            for box in game.terrain[name]:
                mark_terrain(grid, index, cell_px, layer.grow_px, box)

    def _look(self) -> None:
        self._game.show(self.scene, self._sights, self._screens, self._readings)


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
