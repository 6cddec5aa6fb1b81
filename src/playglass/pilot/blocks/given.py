"""Blocks that pass on what is known already: actions, readings and a hook's values."""

import math

from playglass.compiled import Array, Record, inline
from playglass.pilot.blocks.contract import Block, Glass, Image, NoMirror
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import ActionsBlock, PythonBlock, ReadingBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene


class LastAction(Block):
    name, settings, needs = "last_action", ActionsBlock, ()

    @staticmethod
    def size(settings: ActionsBlock, profile: Profile, directions: int) -> int:
        return settings.steps * sum(profile.action_sizes)

    @staticmethod
    def mirror(settings: ActionsBlock, glass: Glass) -> Image:
        order: list[int] = []
        for group in glass.actions * settings.steps:
            order += [len(order) + action for action in group]
        return Image(order=order)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        last, earlier, sizes = memory.actions[n], memory.earlier_actions[n], tables.action_sizes
        at = step = 0
        while at < len(out):
            for group in range(len(sizes)):
                out[at + (earlier[step - 1, group] if step else last[group])] = 1.0
                at += sizes[group]
            step += 1


class Reading(Block):
    name, settings, needs = "reading", ReadingBlock, ()

    @staticmethod
    def size(settings: ReadingBlock, profile: Profile, directions: int) -> int:
        return 1

    @staticmethod
    def mirror(settings: ReadingBlock, glass: Glass) -> Image:
        return Image()

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        if not math.isnan(memory.readings[n, rule.subject]):
            out[0] = memory.readings[n, rule.subject] / rule.scale


class Python(Block):
    name, settings, needs = "python", PythonBlock, ()

    @staticmethod
    def size(settings: PythonBlock, profile: Profile, directions: int) -> int:
        return settings.size

    @staticmethod
    def mirror(settings: PythonBlock, glass: Glass) -> Image:
        raise NoMirror("has no mirror image. Drop either")

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        """The hook's values are written afterwards, in Python."""
