"""Measures that several blocks share."""

from playglass.compiled import Record, clamp, inline

MOTION_SHARE = 0.05
"""Motion of this share of the picture's side in one step gives a value of 1."""


@inline
def edge_nearness(seat: Record, rule: Record) -> tuple[float, float, float, float]:
    """Return the nearness, 0 to 1, to the left, right, top and bottom of a rule's region."""
    return (
        clamp(1 - (seat.x - rule.left) / rule.fade_x, 0.0, 1.0),
        clamp(1 - (rule.right - seat.x) / rule.fade_x, 0.0, 1.0),
        clamp(1 - (seat.y - rule.top) / rule.fade_y, 0.0, 1.0),
        clamp(1 - (rule.bottom - seat.y) / rule.fade_y, 0.0, 1.0),
    )


@inline
def across_picture(settings: Record, thing: Record) -> tuple[float, float]:
    return 2 * thing.x / settings.width - 1, 2 * thing.y / settings.height - 1


@inline
def turned(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    """Return a vector's parts along a heading and to the right of it."""
    return x * cos + y * sin, y * cos - x * sin
