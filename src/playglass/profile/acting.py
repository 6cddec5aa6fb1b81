"""The sections of a profile that say what the agent can do."""

from itertools import product
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from playglass.profile.fields import Cells, Key, KeyProblem, Name, Point, Region, Section, Several

MAX_GROUPS, MAX_ACTIONS = 16, 4096
Offsets = tuple[tuple[float, float], ...]


def _as_path(given: Any) -> Any:
    is_one = isinstance(given, list | tuple) and given and isinstance(given[0], int | float)
    return [given] if is_one else given


class Turn(Section, frozen=True):
    """For turn-based games: every key is tapped, and a step lasts until the picture is still."""

    still_s: PositiveFloat = 0.15
    """How long the picture must stay the same."""
    longest_s: PositiveFloat = 3
    """The step ends after this long in any case."""
    region: Region | None = None
    """The part that must be still. Leave out clocks and anything else that never rests."""


class Controls(Section, frozen=True):
    """How actions are played."""

    step_s: float = Field(default=0.08, ge=0.001, le=60)
    """Game time between two decisions."""
    moves: dict[Key, tuple[float, float]] = Field(default_factory=dict)
    """Which way each key moves the player: `{ w = [0, -1] }`."""
    turns: tuple[Key, Key] | None = None
    """The keys that turn the player anticlockwise and clockwise. A mirror swaps them."""
    tapped: Several[Key] = ()
    """Keys and buttons that are let go within the step, for games that act once a press."""
    tap_s: PositiveFloat = 0.04
    """How long a tap lasts."""
    turn: Turn | None = None
    """Play in turns."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.tapped or self.turn) and self.tap_s >= self.step_s:
            raise ValueError("a tapped key would never be let go. Make tap_s less than step_s.")
        return self


class Action(Section, frozen=True):
    """What one action does. A list of keys alone stands for `keys`."""

    keys: Several[Key] = ()
    """Keys and buttons to hold together, once the pointer has moved."""
    point: Point | None = None
    """Put the pointer at `[x, y]`."""
    onto: str | None = None
    """Put it on such an object. If none is seen, the action does nothing."""
    rank: int = Field(default=1, ge=1, le=512)
    """Which of them: 1 is the nearest to the player, as in the `nearest` feature."""
    aim_deg: float | None = None
    """Point from the player in this direction: 0 is right, and 90 is down."""
    shift: tuple[float, float] | None = None
    """Move the pointer by `[dx, dy]`, from where it is or from where the others put it."""
    drag: Annotated[tuple[Point, ...], Field(min_length=2)] | None = None
    """Press at the first `[x, y]`, pass through the others, and let go at the last, all within the
    step. `keys` is then `mouse_left` by default."""
    drag_by: Annotated[Offsets, Field(min_length=1), BeforeValidator(_as_path)] | None = None
    """Likewise from where the pointer is put, as by `onto` or `grid`, to `[dx, dy]` from there."""
    grid: Cells | None = None
    """`[columns, rows]`: this stands for an action that points at each cell of `region`."""
    region: Region | None = None
    """What `grid` divides."""

    @model_validator(mode="before")
    @classmethod
    def _from_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {"keys": given}
        drags = given.get("drag") or given.get("drag_by")
        return {"keys": "mouse_left"} | given if drags else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.point, self.onto, self.aim_deg, self.grid].count(None) < 3:
            raise ValueError("give at most one of `point`, `onto`, `aim_deg` and `grid`.")
        if (self.grid is None) != (self.region is None):
            raise ValueError("`grid` and `region` go together.")
        if self.drag is None:
            return self
        if [self.point, self.onto, self.aim_deg, self.grid, self.drag_by].count(None) < 5:
            raise ValueError(
                "`drag` has its own start. To start elsewhere, give `drag_by` instead."
            )
        (x, y), *others = self.drag
        offsets = tuple((to_x - x, to_y - y) for to_x, to_y in others)
        return self.model_copy(update={"drag": None, "point": (x, y), "drag_by": offsets})

    @property
    def drag_end(self) -> tuple[float, float]:
        return self.drag_by[-1] if self.drag_by else (0, 0)


def _cells_as_actions(group: Any) -> Any:
    if not isinstance(group, dict):
        return group
    actions: dict[str, Any] = {}
    for name, given in group.items():
        if len(actions) > MAX_ACTIONS:
            raise ValueError(f"a group has at most {MAX_ACTIONS:,} actions. Use coarser grids.")
        actions[name] = given
        if isinstance(given, dict) and "grid" in given:
            try:
                action = Action.model_validate(given)
            except ValueError:
                continue  # it is checked again, with its place in the profile
            (columns, rows), (x, y, width, height) = action.grid or (), action.region or ()  # type: ignore[misc]
            rest = action.model_dump(exclude={"grid", "region"}, exclude_none=True)
            del actions[name]
            for row, column in product(range(rows), range(columns)):
                point = x + (column + 0.5) * width / columns, y + (row + 0.5) * height / rows
                actions[f"{name}_{column}_{row}"] = rest | {"point": point}
    return actions


ActionGroup = Annotated[
    dict[Name, Action],
    Field(min_length=1, max_length=MAX_ACTIONS),
    BeforeValidator(_cells_as_actions),
]


class Gunner(Section, frozen=True):
    """A script that aims and fires, so that the agent need only move."""

    target: str
    """It points at the nearest such object."""
    fire: Key
    """It holds this key while it has a target."""
    shot_speed: PositiveFloat
    """In pixels a second. It gives the intercept."""
    muzzle_px: NonNegativeFloat = 0
    """How far ahead of the player a shot starts."""
    max_lead_s: NonNegativeFloat = 1
    """The furthest ahead in time that it aims."""
    range_px: PositiveFloat = 1e9
    """The furthest target."""
    blind_range_px: NonNegativeFloat = 1e9
    """The furthest target whose motion is not yet known."""
    shot: str | None = None
    """The player's own shots. Once one is seen to leave, its target is left alone until it
    should have landed."""
    return_s: NonNegativeFloat = 0
    """A target that is shot comes back after this long, where it first appeared. The gunner then
    learns those places anew in each life, and has a shot arrive as it returns. It needs `shot`."""
    ammo: str | None = None
    """The reading of the rounds left, for a gun that reloads only when empty. Spare rounds are
    then fired in a lull, so that reloading falls between waves. It needs `return_s`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, need in (("return_s", "shot"), ("ammo", "return_s")):
            if getattr(self, key) and not getattr(self, need):
                raise KeyProblem((key,), f"it needs `{need}`. Set that, or drop this with false.")
        return self
