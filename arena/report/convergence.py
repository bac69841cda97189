"""The sections on where play goes: a study's verdicts, or the gaps in a tournament's self-play."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from arena.convergence.results import Convergence
from arena.report.data import ReportData, report_data
from arena.report.figures.convergence import GAPS, gaps, trajectory
from arena.report.parts import Picture, Table
from arena.report.study import share_parts
from arena.report.words import number, quoted

_CELLS = 100
"""The most rows in the table of verdicts."""
_DRAWN = 3
"""Games up to which each one's gaps and paths are drawn."""
_TRAJECTORIES = 12
_GAMES, _STRATEGIES = 12, 30
"""The most columns and rows in the table of self-play."""


def verdict_parts(study: Convergence) -> Iterator[Picture | Table]:
    games, mode = report_data(study).games, f"With {study.manifest.settings['mode']} play."
    if len(games) > 1:
        caption = f"{mode} The share of each lineup's games with each verdict and each motion."
        yield Table("shares", "Verdicts over the games", caption, study.shares())
    if len(games) > _DRAWN:
        yield from share_parts(report_data(study))
    if len(games) == 1 or len(study.verdicts) <= _CELLS:
        caption = f"{mode} Gaps and distances are the worst run's, in the last round."
        table = study.overview().rename(columns=lambda name: name.replace("_", " "))
        yield Table("verdicts", "Verdicts", caption, table)
    for game in games if len(games) <= _DRAWN else []:
        yield from _pictures(study, game, _TRAJECTORIES // len(games))


def _pictures(study: Convergence, game: str, paths: int) -> Iterator[Picture]:
    alone = len(study.manifest.games) == 1
    stem, where = ("", "") if alone else (f"{game}-", f" in {quoted(game)}")
    cells = study.verdicts[study.verdicts["game"] == game]
    cells = cells.dropna(subset=[name for name in GAPS if name in cells], how="all")
    for measure, title in GAPS.items():
        if measure in cells and cells[measure].count():
            caption = "Lines are means over runs, and bands their range."
            name, draw = stem + measure.replace("_", "-"), partial(gaps, study, measure, game)
            yield Picture(name, title.capitalize() + where, caption, draw)
    sizes = [*map(len, study.record(game).get("labels", []))]
    if study.manifest.settings["keep_points"] and (sizes == [2, 2] or 3 in sizes):
        seat = sizes.index(3) if 3 in sizes else 0
        caption = f"The first run{f', for seat {seat}' * (3 in sizes)}. Later rounds are darker."
        complete = study.complete if alone else len(sizes) == 2
        caption += " There may be more equilibria than are marked." * (not complete)
        # One lineup with each verdict comes before a second with any.
        turns = cells.groupby("verdict").cumcount().nsmallest(paths)
        for name in cells["strategy"][turns.index.sort_values()]:
            draw = partial(trajectory, study, name, seat=seat, game=game)
            title = f"The path of {quoted(name)}{where}"
            yield Picture(f"{stem}trajectory-{name}", title, caption, draw)


def gap_parts(data: ReportData, game: str) -> Iterator[Picture]:
    """The Nash gaps of a study's self-play, by round."""
    for measure in "gap_last", "gap_average":
        if len(data.curve(game, measure, self_play=True)):
            caption = "In self-play. Lines are means over matches, and bands their range."
            draw = partial(gaps, data.results, measure, game)
            yield Picture(f"{game}-{measure}", GAPS[measure].capitalize(), caption, draw)


def self_play_parts(data: ReportData) -> Iterator[Table]:
    """Each strategy's Nash gaps against itself, in each game."""
    columns: dict[str, pd.Series] = {}
    for game in data.games[:_GAMES]:
        last, average = (_ending(data, game, name) for name in ("gap_last", "gap_average"))
        if len(last):
            columns[game] = last + " / " + average
    if columns:
        table = pd.DataFrame(columns)
        table = table.loc[[name for name in data.order if name in table.index]]
        caption = (
            f"With {data.manifest.settings['mode']} play. Each cell has the Nash gap of the last "
            "round, then that of the average, in the game's own units and in the worst match. ↓ "
            "marks a gap whose peak has halved since a tenth of the rounds. For verdicts, use "
            "arena converge."
        )
        caption += f" These are the first {_GAMES} games." * (len(data.games) > _GAMES)
        caption += f" These are the top {_STRATEGIES} strategies." * (len(table) > _STRATEGIES)
        table = table[:_STRATEGIES].rename_axis("strategy")
        yield Table("self-play", "Gaps of the last iterate / the average", caption, table)


def _ending(data: ReportData, game: str, measure: str) -> pd.Series:
    """By strategy, the worst final gap as text, marked if it is falling."""
    curve = data.curve(game, measure, self_play=True)
    rounding, texts = 1e-12 * (data.results.game_info(game).gap_scale or 1.0), {}
    rounds, highs = curve["round"].to_numpy(), curve["high"].where(curve["high"] > rounding, 0)
    for name, own in curve.groupby("strategy").indices.items():
        worst, share = highs.to_numpy()[own], rounds[own] / rounds[own].max()
        falls = 0 < worst[share >= 0.5].max() <= worst[share >= 0.1].max() / 2
        texts[name] = number(float(f"{worst[-1]:.2g}")) + " ↓" * int(falls)
    return pd.Series(texts, dtype=str)
