"""The feature blocks by kind, and the one compiled function that calls the right one."""

from collections.abc import Callable
from typing import Any

from playglass.compiled import inline
from playglass.kinds import Registry
from playglass.pilot.blocks import aim, found, given, grid, miss, nearest, places, player, view
from playglass.pilot.blocks.contract import Block
from playglass.profile.observing import BLOCK_SETTINGS


class _Blocks(Registry[Block]):
    def register(self, kind: type[Block]) -> type[Block]:
        BLOCK_SETTINGS[kind.name] = super().register(kind).settings
        return kind


BLOCKS = _Blocks(Block, "feature block")
BUILT_IN = (
    *(player.Position, player.Heading, player.Edges, player.Clearance, player.Spread),
    *(nearest.Nearest, aim.Aim, miss.Miss, grid.Grid, places.Places, places.Motion, places.Count),
    *(view.Pointer, view.Camera, given.LastAction, given.Reading, given.Python),
    found.Found,
)
for _each in BUILT_IN:
    BLOCKS.register(_each)
assert BLOCK_SETTINGS.keys() == BLOCKS.keys(), "a kind has keys in the schema, and no Block"


def dispatcher(kinds: tuple[type[Block], ...]) -> Callable[..., None]:
    """Return a function that calls the `write` of kinds[rule.kind].

    Its source is generated, since numba can neither inline nor cache a call through a table.
    """
    arguments = "rule, tables, memory, scene, n, out"
    names: dict[str, Any] = {f"write_{index}": kind.write for index, kind in enumerate(kinds)}
    branches = [f"if rule.kind == {i}: return {name}({arguments})" for i, name in enumerate(names)]
    names["__name__"] = __name__
    exec("\n    ".join([f"def write_block({arguments}):", *branches]), names)
    return inline(names["write_block"])
