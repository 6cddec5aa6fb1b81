"""Charts as SVG, in one style. Names are drawn as plain text, never as mathematics."""

import base64
import contextlib
import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from playglass.compiled import Array

Series = Mapping[str, Sequence[tuple[Array, Array]]]
"""Lines as (x, y), by name; those of one name share a colour, which goes by its place."""

_POINTS = 120
_LOG_FROM = 8  # where one line is this many times as long as another, the steps go on a log scale
# A chart has no background, and these show on a light page as on a dark one.
_COLOURS = "3b82f6 e8890c 10a37f ef4444 a06cf5 06a7c7 ec4899 84a80f a08468 7d8ba1 d4b106 f59a8f"
_GREY, _INK, _INK_ON_DARK = "#8492a6", "#566478", "#b6c2d2"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "playglass",
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": _GREY,
    "grid.alpha": 0.2,
    "legend.frameon": False,
    "legend.fontsize": 9,
    **dict.fromkeys(("xtick.color", "ytick.color", "axes.labelcolor", "text.color"), _INK),
}


class Chart(NamedTuple):
    title: str
    note: str
    uri: str


def data_uri(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def lines(series: Series, marks: Mapping[str, float] | None = None, log: bool = False) -> str:
    """Draw lines, averaged down to a bounded number of points, and level lines at the marks."""
    ends = [xs.max() for runs in series.values() for xs, _ in runs]
    uneven = bool(ends) and max(ends) > _LOG_FROM * min(ends) > 0
    with _chart() as (axes, uri):
        legend = {}
        for index, (name, runs) in enumerate(series.items()):
            for xs, ys in (_thinned(*each, uneven) for each in runs):
                style: dict[str, Any] = {"lw": 1.6 if len(runs) == 1 else 0.9, "ms": 3.5}
                style |= {"color": _colour(index), "marker": "o" if len(xs) < 8 else ""}
                (legend[name],) = axes.plot(xs, ys, **style)
        for name, level in (marks or {}).items():
            axes.axhline(level, color=_GREY, ls="--", lw=1)
            axes.text(
                0.99, level, name, ha="right", va="bottom", transform=axes.get_yaxis_transform()
            )
        if log and any((ys > 0).any() for runs in series.values() for _, ys in runs):
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            narrow = axes.get_ylim()[1] < 10 * axes.get_ylim()[0]
            axes.yaxis.set_minor_formatter("{x:g}" if narrow else "")
        if uneven:
            axes.set(xscale="log", xlabel="steps, on a log scale")
            axes.xaxis.set_minor_formatter("")
        else:
            axes.set(xlim=(0, None), xlabel="steps")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        _legend(axes, legend if len(series) > 1 else {})
    return uri[0]


def shares(steps: Array, parts: Mapping[str, Array]) -> str:
    """Stack shares that add up to 1."""
    parts = _commonest(parts)
    with _chart() as (axes, uri):
        thinned = [_thinned(steps, values) for values in parts.values()]
        xs, ys = np.r_[0, thinned[0][0]], [np.r_[y[:1], y] for _, y in thinned]
        areas = axes.stackplot(xs, *ys, colors=[_colour(i) for i in range(len(parts))], alpha=0.85)
        axes.set(xlabel="steps", xlim=(0, xs[-1]), ylim=(0, 1))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        _legend(axes, dict(zip(parts, areas, strict=True)))
    return uri[0]


def bars(values: Mapping[str, float], x: str) -> str:
    values = _commonest(values)
    with _chart() as (axes, uri):
        axes.barh(range(len(values)), list(values.values()), color=_colour(0))
        _name_rows(axes, list(values), x)
    return uri[0]


def histogram(counts: Sequence[int], x: str, limit: float) -> str:
    """Draw counts in bins of width 1, with a line at the limit."""
    with _chart() as (axes, uri):
        axes.stairs(counts, fill=True, color=_colour(0))
        axes.axvline(limit, color=_GREY, ls="--", lw=1)
        axes.text(limit, 0.95, "limit ", ha="right", transform=axes.get_xaxis_transform())
        axes.set(xlabel=x, ylabel="steps", xlim=(0, None))
    return uri[0]


def intervals(estimates: Mapping[str, Mapping[str, Any]], x: str) -> str:
    """Draw each mean with its interval, and the samples behind it where they are given."""
    with _chart(height=max(2.2, 0.9 + 0.36 * len(estimates))) as (axes, uri):
        for row, each in enumerate(estimates.values()):
            values = each.get("values", [])
            axes.plot(values, [row + 0.2] * len(values), "|", color=_GREY, ms=6)
            if each["high"] is not None:
                axes.plot([each["low"], each["high"]], [row, row], color=_colour(0), lw=2)
            axes.plot(each["mean"], row, "o", color=_colour(0), ms=6)
        _name_rows(axes, list(estimates), x)
    return uri[0]


def heat_map(visits: Array, size: tuple[int, int], backdrop: Array | None) -> str:
    """Draw counts over a picture of the game, on a log scale."""
    with _chart() as (axes, uri):
        if backdrop is not None:
            axes.imshow(
                backdrop.mean(axis=2), "gray", vmin=0, vmax=400, extent=(0, size[0], size[1], 0)
            )
        bottom = size[0] * len(visits) / visits.shape[1]
        cells = np.ma.log10(np.ma.masked_equal(visits, 0))
        axes.imshow(
            cells, "plasma", alpha=0.85, interpolation="nearest", extent=(0, size[0], bottom, 0)
        )
        axes.set(xlim=(0, size[0]), ylim=(size[1], 0))
        axes.set_axis_off()
    return uri[0]


def value_map(values: Array, moves: Array) -> str:
    """Draw tiles from red to green, with an arrow for the mean greedy move."""
    with _chart() as (axes, uri):
        image = axes.imshow(values, "RdYlGn", interpolation="nearest")
        rows, columns = np.isfinite(values).nonzero()
        arrows = (moves[rows, columns] * 0.7).T
        axes.quiver(
            columns, rows, *arrows, angles="xy", scale_units="xy", scale=1, pivot="mid", width=0.003
        )
        axes.figure.colorbar(image, location="bottom", aspect=45, pad=0.03, ticks=MaxNLocator(5))
        axes.set_axis_off()
    return uri[0]


@contextlib.contextmanager
def _chart(height: float = 2.6) -> Iterator[tuple[Axes, list[str]]]:
    """Yield axes, and a list that holds the chart's data URI once the block has ended."""
    with matplotlib.rc_context(_STYLE):
        figure, uri, svg = Figure((4, height), layout="constrained"), list[str](), io.BytesIO()
        yield figure.subplots(), uri
        figure.savefig(
            svg, format="svg", transparent=True, metadata={"Date": None, "Creator": None}
        )
        dark = f"@media (prefers-color-scheme: dark) {{text {{fill: {_INK_ON_DARK} !important}}}}"
        drawn = svg.getvalue().replace(b"</style>", f"{dark}</style>".encode(), 1)
        uri.append(data_uri("image/svg+xml", drawn))


def _commonest(parts: Mapping[str, Any]) -> Mapping[str, Any]:
    """Of more parts than there are colours, as in a grid of clicks, add up the smallest."""
    if len(parts) <= (most := len(_COLOURS.split())):
        return parts
    names = sorted(parts, key=lambda name: -np.sum(parts[name]))
    rest = {f"{len(names) - most + 1} others": sum(parts[name] for name in names[most - 1 :])}
    return {name: parts[name] for name in names[: most - 1]} | rest


def _colour(index: int) -> str:
    colours = _COLOURS.split()
    return f"#{colours[index % len(colours)]}"


def _short(name: str) -> str:
    name = "".join(c if c.isprintable() else " " for c in name)
    return name if len(name) <= 26 else f"…{name[-25:]}"


def _legend(axes: Axes, handles: Mapping[str, Any]) -> None:
    """It goes under the chart, which grows to make room."""
    if handles:
        labels, figure = list(map(_short, handles)), axes.figure
        assert isinstance(figure, Figure)
        columns = max(1, 48 // (max(map(len, labels)) + 6))
        figure.set_figheight(figure.get_figheight() + 0.19 * math.ceil(len(labels) / columns))
        style: dict[str, Any] = {"handlelength": 1.4, "columnspacing": 1.2, "labelspacing": 0.3}
        figure.legend(handles.values(), labels, loc="outside lower center", ncols=columns, **style)


def _name_rows(axes: Axes, names: list[str], x: str) -> None:
    axes.set_yticks(range(len(names)), map(_short, names))
    axes.set(xlabel=x, ylim=(len(names) - 0.4, -0.6))
    axes.grid(axis="y", visible=False)
    axes.locator_params(axis="x", nbins=5)


def _thinned(xs: Array, ys: Array, log: bool = False) -> tuple[Array, Array]:
    """Average within equal stretches of x, and so also the points that share one x."""
    along = np.log(np.maximum(xs, 1) / max(xs.min(), 1)) if log else xs
    if len(xs) > _POINTS:
        along = (along * (_POINTS / max(along.max(), 1))).astype(int)
    bins = np.unique(along, return_inverse=True)[1]
    counts = np.bincount(bins)
    return np.bincount(bins, xs) / counts, np.bincount(bins, ys) / counts


def smoothed(values: Array, window: int) -> Array:
    """Return the running mean. Near either end the window stays whole, and stops sliding."""
    window = min(window, len(values))
    sums = np.r_[0, values.cumsum()]
    starts = np.clip(np.arange(len(values)) - window // 2, 0, len(values) - window)
    return (sums[starts + window] - sums[starts]) / window
