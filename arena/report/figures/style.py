"""What all figures share: each strategy's look, the axes, scales and legends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from arena.report.data import ReportData
from arena.report.words import number, visible

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
COLOURS += ["#332288", "#882255", "#999933", "#444444"]
"""Six of Okabe and Ito's, three of Paul Tol's and a grey: palettes for colour-blind readers."""
SHADES = LinearSegmentedColormap.from_list("shades", ["#C5E3A6", "#5BB097", "#22789A", "#26306E"])
"""For amounts without a sign. It darkens steadily, and so can be read in grey."""
INK, FAINT = "#333333", "#C9CDD2"
WIDTH, HEIGHT = 4.8, 3.1
"""In inches: a column of the page, and near enough the width of a phone."""
SMALL = 8.5
Style = dict[str, Any]
"""Keywords for Matplotlib."""
_DASHES: list[Any] = ["-", (0, (4, 1.2)), (0, (4, 1, 1, 1)), (0, (2, 1))]
_MARKERS = "os^Dv"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Look:
    colour: str
    dashes: Any = "-"
    marker: str = "o"

    @classmethod
    def numbered(cls, place: int) -> Look:
        """Once the colours run out, they come round again with other dashes and markers."""
        turn, colour = divmod(place, len(COLOURS))
        return cls(COLOURS[colour], _DASHES[turn % len(_DASHES)], _MARKERS[turn % len(_MARKERS)])

    def line(self) -> Style:
        return {"color": self.colour, "linestyle": self.dashes, "linewidth": 1.6}


def looks(data: ReportData) -> dict[str, Look]:
    """Each entrant's look, the same in every figure. In a large field the leaders choose first."""
    names = data.entrants if len(data.entrants) <= len(COLOURS) else data.order
    return {name: Look.numbered(place) for place, name in enumerate([*names, *data.lineups])}


def featured(data: ReportData, names: Sequence[str], both_ends: bool = True) -> list[str]:
    """Those of ``names`` to name in a figure: all, or a few in different colours from the ends."""
    if len(names) <= len(COLOURS) + 2:
        return list(names)
    styles, chosen = looks(data), dict[str, str]()
    for name in chain.from_iterable(zip(names, names[:: -1 if both_ends else 1], strict=True)):
        chosen.setdefault(styles[name].colour, name)
    few = {*list(chosen.values())[:6], names[-both_ends]}
    return [name for name in names if name in few]


def ink_on(background: Any) -> str:
    """The colour of text that can be read on this one."""
    luminance = np.array(to_rgb(background)) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    return "white" if luminance < 0.3 else INK


def literal(text: str) -> str:
    """Text that Matplotlib shows as it is, and doesn't read as a formula."""
    return visible(text).replace("$", r"\$")


class Sheet(Figure):
    """A figure of ours, which takes the size and the style that suit what is drawn on it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.set_layout_engine("constrained")


def canvas(ax: Axes | None, height: float = HEIGHT, width: float = WIDTH, grid: str = "y") -> Axes:
    """The axes to draw on. A caller's own keep their size and style."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(FigureClass=Sheet).add_subplot()
    if isinstance(ax.figure, Sheet):
        ax.figure.set_size_inches(width, height)
        for side, spine in ax.spines.items():
            spine.set_visible(side == "bottom" and bool(grid))
        ax.spines["bottom"].set_color(FAINT)
        ax.tick_params(length=0, labelsize=SMALL, colors=INK, grid_color="#E8EAED")
        ax.set_axisbelow(True)
        ax.grid(False)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set(fontsize=SMALL + 0.5, color=INK)
            axis.grid(axis.axis_name in grid)
    return ax


def log_scale(ax: Axes, which: str, label: str, values: Any, floor: float = 0.0) -> None:
    """Put an axis on a log scale that fits ``values``.

    If any is negative, or negligible beside ``floor``, the scale turns linear at about ``floor``
    and passes through zero, and its label says so.
    """
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    positive = (values > floor / 100).all()
    sizes = values if positive else np.abs(values[np.abs(values) > floor])
    sizes = sizes if len(sizes) else np.ones(1)
    low, high = int(np.floor(np.log10(sizes.min()))), int(np.ceil(np.log10(sizes.max())))
    below = int(np.ceil(np.log10(-values.min()))) if (values < -floor).any() else low - 1
    step = max(int(np.ceil((high - low + max(below - low, 0)) / 7)), 1)
    ticks = [10.0**power for power in range(low, high + 1, step)]
    axis, scale = (ax.xaxis, ax.set_xscale) if which == "x" else (ax.yaxis, ax.set_yscale)
    if positive:
        scale("log")
        if high - low <= 2:
            ticks = [tick * factor for tick in ticks for factor in (1, 2, 5)]
        if which == "y" and sizes.max() < 2.5 * sizes.min():  # too narrow to hold two of those
            ticks = [x for x in MaxNLocator(4).tick_values(sizes.min(), sizes.max()) if x > 0]
    else:
        scale("symlog", linthresh=10.0**low, linscale=0.7 * step)
        ticks += [0, *(-(10.0**power) for power in range(low, below + 1, step))]
        label += f" (linear within ±{_power(10.0**low)})"
    axis.set_major_locator(FixedLocator(sorted(ticks)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: _power(value)))
    axis.set_label_text(label)
    ax.autoscale(axis="x" if which == "x" else "y")


def _power(value: float) -> str:
    """A tick's label. Matplotlib's own are formulas, which are slow to set."""
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return number(value)
    mantissa, power = f"{value:.2e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    factor = {"1": "", "-1": "−"}.get(mantissa, f"{mantissa}×")
    return f"{factor}10{str(int(power)).translate(_SUPERSCRIPTS)}"


def colour_bar(ax: Axes, scale: Any, label: str, **options: Any) -> Axes:
    bar = ax.figure.colorbar(scale, ax=ax, aspect=25, pad=0.02, **options)
    bar.set_label(label, fontsize=SMALL, color=INK)
    bar.ax.tick_params(length=0, labelsize=SMALL - 1, colors=INK)
    bar.ax.spines[:].set_visible(False)
    return bar.ax


def key(**style: Any) -> Line2D:
    """A sample of a line or a marker, for a legend."""
    return Line2D([], [], **style)


def legend(ax: Axes, entries: Mapping[str, Artist]) -> None:
    """Put a legend below the axes and their labels, where it hides nothing."""
    drop = 3.5 * float(ax.xaxis.label.get_fontsize()) if ax.get_xlabel() else 8
    figure = ax.figure.figure  # the whole figure, also from a subfigure
    columns = int(np.clip(68 // (max(map(len, entries)) + 6), 1, 4))
    rows = -(-len(entries) // columns)
    below = offset_copy(ax.transAxes, figure, y=-drop, units="points")
    ax.legend(
        entries.values(),
        [f" {literal(name)}" for name in entries],  # a name that starts with _ would be left out
        loc="upper center",
        bbox_to_anchor=(0.46, 0),
        bbox_transform=below,
        ncols=-(-len(entries) // rows),
        frameon=False,
        fontsize=SMALL - 0.5,
        labelcolor=INK,
        columnspacing=1.2,
        handletextpad=0.3,
        handlelength=2.4,
        borderaxespad=0,
    )
    if isinstance(figure, Sheet):
        figure.set_figheight(figure.get_figheight() + 0.17 * rows + 0.1)
