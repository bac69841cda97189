"""Figures of a tournament's standings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arena.core.errors import ArenaError
from arena.report.data import ReportData, report_data
from arena.report.figures.lines import lines
from arena.report.figures.style import (
    FAINT,
    INK,
    SHADES,
    SMALL,
    WIDTH,
    Style,
    canvas,
    colour_bar,
    featured,
    ink_on,
    legend,
    literal,
    looks,
)
from arena.report.words import percent, short_names
from arena.study.results import Results
from arena.tournament import display

_ANNOTATED = 10
"""The most columns of a heatmap that leave room for a number in each cell."""
_CROWD = 30
_LABELLED = 120
"""The most rows that a figure names. Past it, a ranking shows its top, and a heatmap no names."""


def ranked(data: ReportData, game: str | None = None) -> pd.DataFrame:
    table = data.standing(game).dropna(subset="rank")
    if table.empty:
        raise ArenaError("no entrant is ranked, so there is nothing to draw")
    return table


def _spacing(rows: int) -> tuple[float, float]:
    """The inches to a row, and the size of its name."""
    return (0.19, SMALL - 0.5) if rows <= _CROWD else (0.115, 6.5)


def ranking(
    results: Results, game: str | None = None, top: int = _LABELLED, ax: Axes | None = None
) -> Axes:
    """The ``top`` entrants' scores with intervals and ranges of rank, overall or in one game."""
    data = report_data(results)
    table = ranked(data, game)
    table = table.groupby(table.get("field", np.zeros(len(table))), sort=False).head(top)
    styles = looks(data)
    colours = [styles[name].colour for name in table.index]
    places = np.arange(len(table))
    pitch, size = _spacing(len(table))
    ax = canvas(ax, 0.7 + max(pitch * len(table), min(0.4 * len(table), 2.4)), grid="xy")
    ax.hlines(places, table["score_low"], table["score_high"], colors=colours, linewidth=1.2)
    for end in "score_low", "score_high":
        ax.scatter(table[end], places, c=colours, marker="|", s=(37 * pitch) ** 2, linewidths=1.2)
    ax.scatter(table["score"], places, c=colours, s=22, zorder=3, linewidths=0)
    names = [literal(f"{rank}. {data.short[str(name)]}") for name, rank in table["rank"].items()]
    ax.set_yticks(places, names, size=size)
    if (table["rank_low"] != table["rank_high"]).any():
        side = ax.secondary_yaxis("right")
        side.set_ticks(places, list(display.places(table).str.replace("-", "–")), size=size)
        side.set_ylabel("rank could be", size=ax.xaxis.label.get_fontsize())
        side.tick_params(length=0)
        side.spines["right"].set_visible(False)
    if "field" in table:
        ax.axhline((table["field"] == "row").sum() - 0.5, color=INK, linewidth=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="x", useOffset=False)
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel="score")
    return ax


def head_to_head(results: Results, game: str | None = None, ax: Axes | None = None) -> Axes:
    """Who beats whom in two-seat games: each row's score less each column's, when they meet.

    Against a panel or a field of columns it is the row's own score.
    """
    data = report_data(results)
    table = data.standings.pairwise(game)
    names = [[data.short[name] for name in axis] for axis in table.axes]
    if data.manifest.format != "round_robin":
        return _heatmap(ax, table, names[0], names[1], "row's score", signed=False)
    margin = table - table.T
    margin = margin.mask(np.eye(len(margin), dtype=bool))
    return _heatmap(ax, margin, names[0], names[1], "row's score − column's")


def scores_by_game(results: Results, ax: Axes | None = None) -> Axes:
    """Each entrant's score in each game, less that game's mean score."""
    data = report_data(results)
    scores = data.standings.by_game
    roles = scores.get("field", ["entrant"] * len(scores))
    names = [data.names[key] for key in zip(scores["strategy"], roles, strict=True)]
    table = scores.assign(strategy=names).pivot_table("score", "strategy", "game", sort=False)
    table = table.reindex(data.standing().index).dropna(how="all").dropna(axis=1, how="all")
    if table.empty:
        raise ArenaError("no entrant has a score, so there is nothing to draw")
    table -= table.mean()
    rows, columns = [data.short[name] for name in table.index], short_names(table.columns).values()
    return _heatmap(ax, table, rows, columns, "score − game's mean")


def _heatmap(
    ax: Axes | None,
    table: pd.DataFrame,
    rows: Iterable[str],
    columns: Iterable[str],
    label: str,
    signed: bool = True,
) -> Axes:
    rows, columns = list(rows), list(columns)
    crowded = max(table.shape) > _CROWD
    pitch, size = _spacing(max(table.shape))
    left, below = (0.0078 * size * max(map(len, names)) for names in (rows, columns))
    tall, wide = (pitch * min(count, _LABELLED) for count in table.shape)
    height, width = max(tall, 1.9) + 0.75 * below + 0.3, max(wide + left + 0.9, WIDTH)
    ax = canvas(ax, height, width, grid="")
    colours: dict[str, Any] = {"cmap": SHADES}
    # In a crowd, a few hopeless entrants would leave every other cell white.
    sizes = table.abs().fillna(0).to_numpy()
    reach = np.quantile(sizes, 0.95 if crowded else 1) or sizes.max() or 1.0
    if signed:
        colours = {"cmap": "RdBu", "vmin": -reach, "vmax": reach}
    ax.pcolormesh(table.to_numpy(), ec="white", lw=1.0 - crowded, rasterized=crowded, **colours)
    ax.set(xlim=(0, len(columns)), ylim=(len(rows), 0), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.set_facecolor(FAINT)  # so that an empty cell isn't taken for a zero
    beyond = "both" if signed and reach < sizes.max() else "neither"
    colour_bar(ax, ax.collections[-1], label, shrink=min(2.5 / max(tall, 1), 1), extend=beyond)
    slanted = {"rotation": 90} if crowded else {"rotation": 45, "ha": "right"}
    for axis, names, style in (ax.yaxis, rows, {"rotation": 0}), (ax.xaxis, columns, slanted):
        if len(names) <= _LABELLED:
            ticks = np.arange(len(names)) + 0.5
            mode = "default" if crowded else "anchor"
            axis.set_ticks(ticks, [*map(literal, names)], size=size, rotation_mode=mode, **style)
    if len(columns) <= _ANNOTATED and not crowded:
        _annotate(ax, table, size=SMALL - 1 - 2 * (len(columns) > 7))
    return ax


def _annotate(ax: Axes, table: pd.DataFrame, size: float) -> None:
    """Write each value in its cell, without a leading zero, and outside the costly layout."""
    mesh = ax.collections[-1]
    digits = 3 if np.nanmax(table.abs(), initial=0) < 0.05 else 2
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        if np.isfinite(value):
            colour = ink_on(mesh.to_rgba(value))
            text = f"{value:z.{digits}f}".replace("0.", ".").replace("-", "−")
            style: Style = {"color": colour, "size": size, "in_layout": False}
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", **style)


def population(results: Results, game: str | None = None, ax: Axes | None = None) -> Axes:
    """Each entrant's share of a population that evolves by the replicator dynamics."""
    data = report_data(results)
    shares = data.standings.replicator(game)
    named = featured(data, list(shares.max().sort_values(ascending=False).index), both_ends=False)
    curve = shares.melt(ignore_index=False, var_name="strategy", value_name="mean").reset_index()
    ax = canvas(ax)
    entries = lines(ax, data, curve, [name for name in shares if name in named], x="time")
    ax.yaxis.set_major_formatter(lambda share, _: percent(share))
    ax.set(xlabel="time", ylabel="share of the population", xlim=(0, shares.index[-1]))
    ax.set_ylim(bottom=0)
    legend(ax, entries)
    return ax
