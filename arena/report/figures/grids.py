"""Figures of a measure against one parameter, or over two."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from arena.report.data import ReportData, report_data
from arena.report.figures.style import (
    COLOURS,
    FAINT,
    SHADES,
    SMALL,
    Look,
    Style,
    canvas,
    colour_bar,
    ink_on,
    legend,
    literal,
    log_scale,
    looks,
)
from arena.report.grid import Where, one_line
from arena.report.intervals import means
from arena.report.summaries import named, recorded, summarised
from arena.report.words import number, percent, short_names
from arena.study.results import Results

_DOTTED = 15
"""The most values of a parameter that get a marker and an error bar each."""
_ANNOTATED = 9
_TICKS = 10


def by_parameter(
    results: Results,
    measure: str,
    parameter: str,
    by: str | None = None,
    where: Where = None,
    scaled: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A measure's mean and 95% interval against a parameter, with a line for each lineup.

    ``by`` splits each line by a second parameter. A lineup without the parameter is a level line.
    """
    data = report_data(results)
    grid = data.grid
    x, *second = names = [grid.parameter(name)[0] for name in (parameter, by) if name]
    share = grid.is_share(measure)
    rows = recorded(grid, measure, names, where, scaled)
    table = summarised(grid.contested(rows) if x.startswith("strategy.") else rows, names, share)
    if not x.startswith("game"):  # level lines are for comparison, and mustn't crowd out the rest
        level = table[x].isna()
        table = table[~level | (level.cumsum() <= len(COLOURS) // 2)]
    else:
        table = table.dropna(subset=x)
    short, several = short_names(table["line"].unique()), table["line"].nunique() > 1
    table["name"] = table["line"].map(short)
    for name in second:
        values = f"{name.rpartition('.')[2]}=" + table[name].map(shown)
        split = table["name"] + ", " + values if several else values
        table["name"] = split.where(table[name].notna(), table["name"])
    ax = canvas(ax, grid="xy")
    table["x"] = positions(ax, table[x], x)
    entries = draw_lines(ax, table, _looks(data, list(table["name"].unique())))
    label, ends = literal(named(grid, measure, scaled)), table[["low", "mean", "high"]].stack()
    if share:
        ax.yaxis.set_major_formatter(lambda value, _: percent(value))
        ax.set(ylim=(-0.03, 1.03), ylabel=label)
    elif ends.min() > 1e-20 * abs(ends.max()) and table["mean"].max() > 300 * table["mean"].min():
        log_scale(ax, "y", label, ends)
    else:
        ax.set_ylabel(label)
    legend(ax, entries)
    return ax


def _looks(data: ReportData, names: list[str]) -> dict[str, Look]:
    """Strategies keep their colours if they can. A crowd of lines is shaded in its order."""
    if len(names) > len(COLOURS):
        shades = map(to_hex, colormaps["viridis"](np.linspace(0, 0.92, len(names))))
        return {name: Look(shade) for name, shade in zip(names, shades, strict=True)}
    own = {data.short[name]: look for name, look in looks(data).items()}
    kept = {name: own[name] for name in names if name in own and len(own) <= len(COLOURS)}
    spare = (Look(x) for x in COLOURS if x not in [look.colour for look in kept.values()])
    return {name: kept.get(name) or next(spare) for name in names}


def draw_lines(ax: Axes, table: pd.DataFrame, styles: dict[str, Look]) -> dict[str, Artist]:
    entries: dict[str, Artist] = {}
    crowd = table.dropna(subset="x")["name"].nunique()
    for place, (name, rows) in enumerate(table.groupby("name", sort=False)):
        look, rows = styles[str(name)], rows.sort_values("x")
        x, mean, low, high = rows[["x", "mean", "low", "high"]].to_numpy(float).T
        shade: Style = {"color": look.colour, "alpha": 0.15, "linewidth": 0}
        if np.isnan(x).all():
            entries[str(name)] = ax.axhline(mean[0], color=look.colour, lw=1.3, ls=(0, (4, 2)))
            if np.isfinite(low[0]):
                ax.axhspan(low[0], high[0], **shade | {"alpha": 0.08})
            continue
        few = len(x) <= _DOTTED
        style: Style = look.line() | {"marker": look.marker if few else "", "markersize": 4}
        (entries[str(name)],) = ax.plot(x, mean, **style)
        if few:
            # Side by side, so that no interval hides another.
            shift = min(2, 8 / crowd) * (place - (crowd - 1) / 2)
            beside = offset_copy(ax.transData, ax.figure.figure, shift, units="points")
            ax.vlines(x, low, high, colors=look.colour, lw=1).set_transform(beside)
        else:
            ax.fill_between(x, low, high, **shade)
    if len(entries) > len(COLOURS):
        names = list(entries)
        return {names[i]: entries[names[i]] for i in np.linspace(0, len(names) - 1, 6, dtype=int)}
    return entries


def shown(value: Any) -> str:
    """A parameter's value as text."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(shown, value))}]"
    return number(value) if isinstance(value, float) else str(value)


def numeric(values: pd.Series) -> bool:
    kinds = ("integer", "floating", "mixed-integer-float")
    return pd.api.types.infer_dtype(values) in kinds


def positions(ax: Axes, values: pd.Series, name: str) -> pd.Series:
    """Set up the x axis for a parameter, and return where its values lie on it."""
    label = literal(name.replace(".", ": ", 1))
    ax.set_xlabel(label)
    if not numeric(values):
        codes, kinds = pd.factorize(values)
        _ticks(ax.xaxis, list(kinds), 0)
        return pd.Series(codes, values.index).where(codes >= 0)
    values = values.astype(float)
    steps = np.unique(values.dropna())
    # A scale is logarithmic if that spaces the values more evenly.
    if len(steps) > 2 and 0 < 8 * steps[0] <= steps[-1]:
        plain, logs = np.diff(steps), np.diff(np.log(steps))
        if logs.std() / logs.mean() < plain.std() / plain.mean():
            ax.update_datalim([(steps[0], 0), (steps[-1], 0)], updatey=False)
            log_scale(ax, "x", label, steps)
    if len(steps) <= 7:
        ax.set_xticks(steps, [*map(number, steps)])
    elif ax.get_xscale() == "linear":
        ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=not any(steps % 1)))
    return values


def _ticks(axis: Any, values: list[Any], offset: float) -> None:
    """Name evenly spaced values, or as many as fit."""
    places = np.arange(0, len(values), -(-len(values) // _TICKS))
    names = [shown(float(f"{x:.3g}") if isinstance(x, float) else x) for x in values]
    short = short_names(names)
    texts = [literal(short[names[place]]) for place in places]
    long = axis.axis_name == "x" and sum(map(len, texts)) > 45
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if long else {"rotation": 0}
    axis.set_ticks(places + offset, texts, **slant)


def heat_map(
    results: Results,
    measure: str,
    x: str,
    y: str,
    lineup: str | None = None,
    where: Where = None,
    scaled: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """One lineup's mean of a measure over two parameters.

    Each cell gives its 95% interval if there is room. Otherwise the colour bar gives the widest.
    """
    grid = report_data(results).grid
    x, y = names = [grid.parameter(name)[0] for name in (x, y)]
    rows = recorded(grid, measure, names, where, scaled).dropna(subset=names)
    rows, share = one_line(rows, lineup), grid.is_share(measure)
    (row, ys), (column, xs) = (pd.factorize(rows[k], sort=numeric(rows[k])) for k in (y, x))
    table = means(rows.assign(row=row, column=column), ["row", "column"], share)
    cells = np.full((len(ys), len(xs)), np.nan)
    cells[table["row"], table["column"]] = table["mean"]
    roomy = max(cells.shape) <= _ANNOTATED
    ax = canvas(ax, 3.4, max(4.8, 1.6 + 0.56 * len(xs) * roomy), grid="")
    colours: Style = {"cmap": SHADES, "vmin": 0, "vmax": 1} if share else {"cmap": SHADES}
    reach = table["mean"].abs().max()
    if table["mean"].min() < -reach / 10 and table["mean"].max() > reach / 10:
        colours = {"cmap": "RdBu", "vmin": -reach, "vmax": reach}
    mesh = ax.pcolormesh(cells, ec="white", lw=roomy * 1.0, rasterized=not roomy, **colours)
    ax.set_facecolor(FAINT)  # so that an empty cell isn't taken for a zero
    _ticks(ax.xaxis, list(xs), 0.5)
    _ticks(ax.yaxis, list(ys), 0.5)
    ax.set(xlabel=literal(x.replace(".", ": ", 1)), ylabel=literal(y.replace(".", ": ", 1)))
    label = literal(named(grid, measure, scaled))
    if roomy:
        _annotate(ax, mesh, table, share)
    else:
        label += widest(table, share)
    colour_bar(ax, mesh, label, **({"format": lambda v, _: percent(v)} if share else {}))
    return ax


def widest(table: pd.DataFrame, share: bool = False) -> str:
    """For a colour bar: how far any interval reaches from its mean."""
    reach = np.maximum(table["high"] - table["mean"], table["mean"] - table["low"]).max()
    text = percent(round(reach, 2)) if share else number(float(f"{reach:.2g}"))
    return f"\n95% intervals: at most ±{text}" if reach > 0 else ""


def _annotate(ax: Axes, mesh: Any, table: pd.DataFrame, share: bool) -> None:
    for cell in table.to_dict("records"):
        mean, low, high = cell["mean"], cell["low"], cell["high"]
        texts = [number(float(f"{mean:.3g}")), f"±{number(float(f'{high - mean:.1g}'))}"]
        if share:
            texts = [f"{mean:.0%}", f"{100 * low:.0f}–{100 * high:.0f}"]
        colour = ink_on(mesh.to_rgba(mean))
        style: Style = {"color": colour, "ha": "center", "in_layout": False}
        place = cell["column"] + 0.5, cell["row"] + 0.5
        ax.text(
            *place, texts[0], va="center" if np.isnan(low) else "bottom", size=SMALL - 1, **style
        )
        if np.isfinite(low):
            ax.annotate(
                texts[1], place, (0, -1), textcoords="offset points", va="top", size=6, **style
            )
