"""The sections that sum up all games at once: means by lineup, and figures across parameters."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import pandas as pd

from arena.convergence.results import Convergence
from arena.convergence.verdicts import MEASURES
from arena.report.data import ReportData
from arena.report.figures.grids import by_parameter, heat_map, numeric
from arena.report.figures.measures import STEP, distribution
from arena.report.figures.outcomes import BARS, bifurcation, verdict_shares
from arena.report.figures.simplex import WEIGHTS, simplex
from arena.report.parts import Picture, Table
from arena.report.summaries import chance, named, summarised
from arena.report.words import quoted

_AXES, _MEASURES, _MAPS = 3, 4, 4
"""The most of each that a page draws. Any other is one function call away."""
_COLUMNS, _LINES = 8, 10
_DENSE = 20
"""Values of a parameter from which a bifurcation diagram shows something."""


def measures(data: ReportData) -> list[str]:
    """The measures to lead with: those that were asked for, and then the usual ones."""
    manifest = data.manifest
    asked = [name for name in manifest.measure_columns if not STEP.fullmatch(name)]
    usual = ["score"] * data.ranked + ["external_regret", "gap_last", "gap_average"]
    if isinstance(data.results, Convergence):
        usual = ["gap_last", "gap_average"]
    known = [name for name in [*asked, *usual] if name in [*manifest.columns, "score"]]
    return [name for name in known if len(data.grid.rows(name, once=True))]


def scaled(data: ReportData) -> bool:
    """Whether regrets and gaps are put on one scale, as they must be to average over games."""
    return len(data.games) > 1


def axes(data: ReportData) -> list[str]:
    """The numbers that were swept, those with the most values first."""
    grid = data.grid
    names = [
        name
        for name, count in grid.swept.items()
        if count > 2 or (grid.sampled and name.startswith("game."))
        if numeric(grid.parameter(name)[1])
    ]
    return sorted(names, key=lambda name: -grid.swept[name])[:_AXES]


def text(data: ReportData) -> str:
    """How to read the means."""
    sentences = [chance(data.grid)]
    if scaled(data):
        sentences.append(
            "So that games compare, regret is per round, and it and the gaps are shares of each "
            "game's range of payoffs."
        )
    if any(len(set(lineup)) > 1 for lineup in data.manifest.lineups):
        sentences.append("In a mixed lineup, square brackets mark the seat that is measured.")
    if not data.grid.seats["sound"].all():
        sentences.append("Matches with a forfeit are left out.")
    return " ".join(sentences)


def means_parts(data: ReportData) -> Iterator[Table]:
    grid, several = data.grid, scaled(data)
    lines = grid.rows("rounds", shared=False).groupby("line", sort=False)
    table = lines.agg(games=("game", "nunique"), matches=("match", "nunique"))
    columns = [(name, table[name]) for name in table.columns[not several :]]
    for measure in ["score" if several else "mean_payoff", *measures(data)[:_COLUMNS]]:
        own = summarised(grid.rows(measure, scaled=several, shared=False), []).set_index("line")
        margin = (own["high"] - own["mean"]).map(lambda x: float(f"{x:.2g}"))
        columns += [(named(grid, measure, several), own["mean"])]
        columns += [("±", margin)] * bool(margin.notna().any())
    if len(table):
        names, values = zip(*columns, strict=True)
        frame: pd.DataFrame = (
            pd.concat(values, axis=1).set_axis(names, axis=1).rename_axis("lineup")
        )
        caption = "At the end of the matches."
        caption += " A score is the mean payoff, on a scale from 0 to 1 in each game." * several
        yield Table("means", "Means by lineup", caption, frame)


def spread_parts(data: ReportData) -> Iterator[Picture]:
    """In place of a section for each game: how the main measures are spread over all of them."""
    for measure in measures(data)[:_MEASURES]:
        title, caption = _title(named(data.grid, measure)), "At the end of every match."
        draw = partial(distribution, data.results, measure, scaled=True)
        yield Picture(f"{measure}-spread", title, caption, draw)


def parameter_parts(data: ReportData) -> Iterator[Picture]:
    """Each main measure against each parameter, then heat maps, bifurcations and simplices."""
    results, grid, several = data.results, data.grid, scaled(data)
    names = axes(data)
    chosen = measures(data)[:_MEASURES] if names else []
    pair = names[:2]
    if len(names) == 1 and grid.crossed and names[0].startswith("strategy."):
        pair.append(names[0].replace("strategy.", "opponent.", 1))
    for x in names:
        others = [name for name in grid.swept if name != x and name.startswith("game.")]
        caption = f"Means over {quoted(*others)}." if others else ""
        for measure in chosen[: _MEASURES if x == names[0] else 2]:
            lines = len(_lines(data, measure, [x]))
            # Many lines are clearer as a heat map or a simplex, if there is one.
            if lines and (lines <= _LINES or (len(pair) < 2 and WEIGHTS not in grid.swept)):
                title = f"{_title(named(grid, measure))} by {quoted(x)}"
                draw = partial(by_parameter, results, measure, x, scaled=several)
                yield Picture(f"{measure}-by-{x}", title, caption, draw)
    if isinstance(results, Convergence) and grid.sampled:
        chosen = ["last"]
    if len(pair) == 2:
        # A gap is the same from both seats of a lineup, so one map of it is enough.
        most = {name: 1 if grid.crossed and name in MEASURES else _MAPS for name in chosen}
        maps = ((m, line) for m in chosen for line in _lines(data, m, pair)[: most[m]])
        for measure, line in islice(maps, _MAPS):
            title = f"{_title(named(grid, measure))} for {quoted(line)}"
            draw = partial(heat_map, results, measure, pair[0], pair[1], line, scaled=several)
            yield Picture(f"{measure}-map-{line}", title, f"Over {quoted(*pair)}.", draw)
    yield from islice(_bifurcations(data), _MAPS)
    yield from _simplices(data)


def _title(name: str) -> str:
    return name[:1].upper() + name[1:]


def _lines(data: ReportData, measure: str, parameters: list[str]) -> list[str]:
    """The lines along which every one of ``parameters`` varies."""
    shared = True if measure == "rounds" else None
    rows = data.grid.rows(measure, parameters, shared=shared, once=True)
    counts = rows.dropna(subset=parameters).groupby("line", sort=False)[parameters].nunique()
    return list(counts.index[(counts > 1).all(axis=1)])


def _bifurcations(data: ReportData) -> Iterator[Picture]:
    """For a fine sweep, where points were kept or a verdict was asked for."""
    grid, names = data.grid, axes(data)
    wanted = data.manifest.settings.get("keep_points") or isinstance(data.results, Convergence)
    if not wanted or data.ranked or grid.sampled or not names or grid.swept[names[0]] < _DENSE:
        return
    x = names[0]
    rows = grid.rows("rounds", [x], shared=True)
    games = [None] if x.startswith("game.") else data.games
    if games == [None] and rows.groupby(x)["game"].nunique().max() > 1:
        return  # several games at each value would be drawn over one another
    for game in games:
        for line in _lines(data, "rounds", [x]):
            where = f" in {quoted(game)}" if game and len(games) > 1 else ""
            caption = "One branch is a rest point, a few are a cycle, and a smear may be chaos."
            only = {"game": game} if game else None
            draw = partial(bifurcation, data.results, x, line, where=only)
            name = f"bifurcation-{line}-{game}" if where else f"bifurcation-{line}"
            yield Picture(name, f"Where {quoted(line)} ends up{where}", caption, draw)


def _simplices(data: ReportData) -> Iterator[Picture]:
    grid = data.grid
    if grid.swept.get(WEIGHTS, 0) < 3:
        return
    for measure in "external_regret", "slack":
        rows = grid.rows(measure, [WEIGHTS], once=True)
        for line in _lines(data, measure, [WEIGHTS])[: _MAPS // 2]:
            sizes = set(rows.loc[rows["line"] == line, WEIGHTS].dropna().map(len))
            # A tournament has its own figure for two voters.
            if sizes == {3} or (sizes == {2} and not data.ranked):
                caption = f"For {quoted(line)}."
                caption += " Slack is the declared bound less the regret." * (measure == "slack")
                title = f"{_title(named(grid, measure))} across the weights"
                draw = partial(simplex, data.results, measure, line, scaled=scaled(data))
                yield Picture(f"simplex-{measure}-{line}", title, caption, draw)


def share_parts(data: ReportData) -> Iterator[Picture]:
    """The shares of verdicts and motions over many games: overall, and by each parameter."""
    grid = data.grid
    caption = "Hatching marks cells in which a stronger verdict can't be ruled out."
    whiskers = " A whisker is the 95% interval of the boundary that it crosses." * grid.sampled
    for x in [None, *(axes(data) if grid.sampled else [])]:
        keys = [x] if x else []
        if len(grid.rows("last", keys).drop_duplicates(["line", *keys])) > BARS:
            continue
        by, stem = (f" by {quoted(x)}", f"-by-{x}") if x else ("", "")
        draw = partial(verdict_shares, data.results, x)
        yield Picture(f"verdicts{stem or '-shares'}", f"Verdicts{by}", caption + whiskers, draw)
        draw = partial(draw, kind="motion")
        yield Picture(f"motions{stem}", f"Motions{by}", "How the last iterate moves.", draw)
