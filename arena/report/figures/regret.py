"""Figures of regret."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arena.core.errors import ArenaError
from arena.report.data import report_data
from arena.report.figures.lines import largest_first, lines
from arena.report.figures.standings import ranked
from arena.report.figures.style import (
    FAINT,
    INK,
    Style,
    canvas,
    featured,
    key,
    legend,
    log_scale,
    looks,
)
from arena.report.fitting import fit
from arena.report.regrets import regret_column
from arena.report.words import counted
from arena.study.results import Results

BOUND: Style = {"linestyle": (0, (1, 1.6)), "linewidth": 1.2}


def regret(
    results: Results,
    game: str | None = None,
    strategies: Sequence[str] | None = None,
    ax: Axes | None = None,
    external: bool = False,
) -> Axes:
    """Cumulative regret by round: a band from the mean to the worst match, and the mean bound.

    It is policy regret where opponents react and switching regret where the best action moves,
    if those can be had and ``external`` is false. In a large field, only the strategies with the
    most and the least regret are named.
    """
    data = report_data(results)
    game = data.game(game)
    fitting = None if external else (found := fit(data, game)) and found.column
    column = fitting or regret_column(data, game)
    curve = data.only(data.curve(game, column), strategies)
    if curve.empty:
        raise ArenaError(f"no regret was recorded in {game}")
    # Bounds are held against the worst match. The best, often far below zero, would dwarf the rest.
    curve = curve.assign(low=curve["mean"])
    named = largest_first(data, curve)
    ax = canvas(ax, grid="xy")
    entries, styles = lines(ax, data, curve, named), looks(data)
    bounds = data.only(data.curve(game, "regret_bound"), [] if fitting else named)
    for name, rows in bounds.groupby("strategy"):
        ax.plot(rows["round"], rows["mean"], color=styles[str(name)].colour, **BOUND)
        entries["declared bound"] = key(color=INK, **BOUND)
    values = np.concatenate([curve[["low", "high"]].to_numpy(float).ravel(), bounds["mean"]])
    log_scale(ax, "x", "round", curve["round"])
    # Regret under a tenth of one round's range is as good as none, and needs no decades of its own.
    log_scale(ax, "y", column.replace("_", " "), values, floor=data.span(game) / 10)
    ax.margins(x=0)
    legend(ax, entries)
    return ax


def score_against_regret(results: Results, ax: Axes | None = None) -> Axes:
    """Each entrant's score against its regret per round, as a share of the payoffs' range."""
    data = report_data(results)
    table = ranked(data).dropna(subset="mean_regret")
    if table.empty:
        raise ArenaError("no ranked entrant has a recorded regret")
    named, styles = featured(data, list(table.index)), looks(data)
    ax = canvas(ax, grid="xy")
    ax.axvline(0, color=INK, linewidth=0.6)
    entries: dict[str, Artist] = {}
    for place, name in enumerate(named):
        look = styles[name]
        point = table.loc[[name], ["mean_regret", "score"]].to_numpy(float).T
        style: Style = {"color": look.colour, "markeredgecolor": "white", "markeredgewidth": 0.6}
        size = 9.5 - 3 * place / len(named)
        (entries[data.short[name]],) = ax.plot(*point, look.marker, markersize=size, **style)
    if len(others := table.drop(named)):
        ax.scatter(others["mean_regret"], others["score"], 20, FAINT, ec="white", lw=0.4)
        entries[counted(len(others), "other")] = key(color=FAINT, marker="o", linestyle="")
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(useOffset=False)
    ax.set(xlabel="external regret per round, as a share of the range", ylabel="score")
    legend(ax, entries)
    return ax
