"""A line for each strategy, named where there is room."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from arena.report.data import ReportData
from arena.report.figures.style import FAINT, Style, featured, key, looks
from arena.report.words import counted


def lines(
    ax: Axes, data: ReportData, curve: pd.DataFrame, named: Sequence[str], x: str = "round"
) -> dict[str, Artist]:
    """Draw each strategy's ``mean``, in a band from ``low`` to ``high`` if ``curve`` has those.

    Strategies that aren't ``named`` are thin and grey. Returns the legend's entries.
    """
    own, styles = dict(curve.groupby("strategy").indices), looks(data)
    entries: dict[str, Artist] = {}
    for place, name in enumerate(named):
        look, rows = styles[name], curve.iloc[own.pop(name)]
        dot = look.marker if len(rows) == 1 else ""
        # Lines that coincide stay visible, as each is a little thinner than the one beneath.
        width: Style = {"linewidth": 2.1 - 0.9 * place / len(named), "marker": dot}
        (entries[data.short[name]],) = ax.plot(rows[x], rows["mean"], **look.line() | width)
        if "low" in rows:
            shade: Style = {
                "color": look.colour,
                "alpha": min(0.4 / len(named), 0.15),
                "linewidth": 0,
            }
            ax.fill_between(rows[x], rows["low"], rows["high"], **shade)
    if own:
        points = curve[[x, "mean"]].to_numpy(float)
        paths = [points[places] for places in own.values()]
        ax.add_collection(LineCollection(paths, colors=FAINT, linewidths=0.5, zorder=0.8))
        entries[counted(len(own), "other")] = key(color=FAINT, linewidth=0.8)
    return entries


def largest_first(data: ReportData, curve: pd.DataFrame) -> list[str]:
    """The strategies to name: in a large field, those that end highest and lowest."""
    final = curve.groupby("strategy")["mean"].last()
    return featured(data, list(final.sort_values(ascending=False, kind="stable").index))
