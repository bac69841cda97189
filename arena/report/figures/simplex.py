"""A measure over the simplex of a compromise's weights."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize

from arena.catalog.specs import Call, parse
from arena.core.errors import ArenaError
from arena.report.data import report_data
from arena.report.figures.grids import draw_lines, widest
from arena.report.figures.style import (
    COLOURS,
    INK,
    SHADES,
    SMALL,
    Look,
    Style,
    canvas,
    colour_bar,
    key,
    legend,
    literal,
)
from arena.report.grid import Where, one_line
from arena.report.intervals import contenders
from arena.report.summaries import named, recorded, summarised
from arena.report.words import short_names
from arena.study.results import Results

WEIGHTS = "strategy.weights"
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
_HEXAGON = np.exp(1j * np.pi * (np.arange(6) + 0.5) / 3).view(float).reshape(6, 2) / 3**0.5
_RIVALS = 3


def simplex(
    results: Results,
    measure: str = "external_regret",
    lineup: str | None = None,
    where: Where = None,
    scaled: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A measure over the weights of a compromise: on a line for two voters, a triangle for three.

    ``"slack"`` is the declared bound less the regret. Lineups in which ``adaptive_compromise``
    learns the weights of the same voters are marked for comparison.
    """
    data = report_data(results)
    grid = data.grid
    everyone = recorded(grid, measure, [grid.parameter(WEIGHTS)[0]], where, scaled)
    rows = one_line(everyone.dropna(subset=WEIGHTS), lineup)
    specs = {entrant.label: entrant.spec for entrant in data.manifest.entrants}
    voters = _voters(specs[rows["strategy"].iloc[0]])
    if len(voters) not in (2, 3):
        raise ArenaError(
            f"a simplex is drawn for two or three voters, not {len(voters)}. For a table, use "
            f'arena.report.estimates(results, "{measure}", "{WEIGHTS}").'
        )
    learners = [
        label
        for label, spec in specs.items()
        if spec.startswith("adaptive_compromise(") and _voters(spec) == voters
    ]
    line = str(rows["line"].iloc[0])
    # The learner must stand in the compromise's seat, against the same opponents.
    rivals = everyone[everyone["strategy"].isin(learners)]
    if " vs " in line or " vs " in "".join(rivals["line"].unique()):
        seated = ["seat", "opponents"]
        alike = rivals.set_index(seated).index.isin(rows.set_index(seated).index)
        rivals = rivals[alike if " vs " in line else ~rivals["line"].str.contains(" vs ")]
    learned = summarised(rivals.assign(line=rivals["strategy"].astype(str)), [])[:_RIVALS]
    learned["name"] = learned["line"].map(data.short) if len(learned) > 1 else "learned weights"
    table = summarised(rows, [WEIGHTS])
    names = [literal(name) for name in short_names(voters).values()]
    names = names if len(names) == len(voters) else [f"voter {i}" for i in range(len(voters))]
    label = literal(named(grid, measure, scaled))
    if len(voters) == 2:
        ax = canvas(ax, grid="xy")
        table = table.assign(name="fixed weights", x=table[WEIGHTS].str[0])
        table = pd.concat([table, learned])
        styles = {name: Look.numbered(i) for i, name in enumerate(table["name"].unique())}
        entries = draw_lines(ax, table, styles)
        ax.set(xlabel=f"weight of {names[0]}, against {names[1]}", ylabel=label)
    else:
        ax = canvas(ax, 3.5, grid="")
        least = contenders(rows, WEIGHTS) if "regret" in measure else []
        entries = _triangle(ax, table, learned, least, names, label)
    if entries:
        legend(ax, entries)
    return ax


def _voters(spec: str) -> list[str]:
    def written(value: object) -> str:
        if not isinstance(value, Call):
            return repr(value)
        given = [*map(written, value.args), *(f"{k}={written(x)}" for k, x in value.kwargs.items())]
        return value.name + f"({', '.join(given)})" * bool(given)

    return [*map(written, parse(spec).args)]


def _triangle(
    ax: Axes,
    table: pd.DataFrame,
    learned: pd.DataFrame,
    least: list[tuple[float, ...]],
    voters: list[str],
    label: str,
) -> dict[str, Artist]:
    from scipy.spatial import KDTree

    points = np.array(list(table[WEIGHTS])) @ _CORNERS
    pitch = min(KDTree(points).query(points, 2)[0][:, 1].min(), 0.34)
    values = pd.concat([table["mean"], learned["mean"]])
    cells = PolyCollection(
        list(points[:, None] + max(pitch, 0.01) * _HEXAGON),
        array=table["mean"].to_numpy(),
        cmap=SHADES,
        norm=Normalize(values.min(), values.max()),
        edgecolors="white",
        linewidths=0.5 * (pitch > 0.04),
    )
    ax.add_collection(cells)
    edge = 0.6 * pitch + 0.02
    for (x, y), name, side in zip(_CORNERS, voters, ["left", "right", "center"], strict=True):
        place = x + {"left": -edge, "right": edge}.get(side, 0), y + (edge if y else -edge)
        ax.text(*place, name, ha=side, va="bottom" if y else "top", size=SMALL, color=INK)
    ax.set(xlim=(-edge, 1 + edge), ylim=(-edge - 0.07, 0.94 + edge), aspect="equal")
    ax.set_axis_off()
    bar = colour_bar(ax, cells, label + widest(table))
    entries: dict[str, Artist] = {}
    if least:
        marks: Style = {"linestyle": "", "color": "white", "markeredgecolor": INK, "mew": 0.7}
        spots = np.array(least) @ _CORNERS
        (entries["least"],) = ax.plot(*spots[0], marker="*", markersize=11, **marks)
        if len(least) > 1 and table["low"].notna().any():
            (entries["could be least"],) = ax.plot(*spots[1:].T, marker="o", markersize=4, **marks)
    for count, row in enumerate(learned.to_dict("records"), 1):
        bar.axhline(row["mean"], color=COLOURS[2 * count - 1], linewidth=3, clip_on=False, zorder=3)
        entries[row["name"]] = key(color=COLOURS[2 * count - 1], linewidth=3)
    return entries
