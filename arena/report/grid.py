"""A run's matches as a grid: any measure by lineup and by parameter, for all games at once."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, cast
from weakref import ref

import numpy as np
import pandas as pd

from arena.convergence.cells import lineup_label
from arena.convergence.motion import MOTIONS
from arena.convergence.results import Convergence
from arena.convergence.verdicts import MEASURES
from arena.core.errors import ArenaError, suggest
from arena.results.grid import varying
from arena.results.manifest import EntrantInfo
from arena.study.results import Results

Where = Mapping[str, Any] | None
"""Parameters to hold fixed, as in ``{"game.actions": 5}``."""
KINDS = {"verdict": [*MEASURES.values(), "none"], "motion": [*MOTIONS, "unclear"]}
"""The values of the two columns of ``verdicts`` whose shares can be asked for."""
_TOTALS = {"regret_bound", "slack"}
_ARGUMENT = re.compile(
    r"""\w+=(?:\[[^=()]*\]|'[^']*'|"[^"]*"|…|-?[\d.][\w.+-]*|(?:True|False|None)\b)"""
)


def family(spec: str) -> str:
    """A spec without the values that a sweep could vary.

    >>> family("compromise(hedge(eta=0.1), ogd, weights=[0.2, 0.8])")
    'compromise(hedge, ogd)'
    """
    return re.sub(r"(?<=\()(, )+|(, )+(?=[,)])", "", _ARGUMENT.sub("", spec)).replace("()", "")


def is_total(measure: str) -> bool:
    """Whether a measure adds up over the rounds, in units of payoff."""
    return measure in _TOTALS or measure.partition("(")[0].endswith("_regret")


class Grid:
    """A *line* is what a figure draws one line for: a lineup, or one seat of a mixed lineup.

    Lineups make one line if they differ only in the parameters that are plotted. In a tournament
    a line is an entrant, in the matches that count for it.
    """

    def __init__(self, results: Results) -> None:
        self._results, self.manifest = ref(results), results.manifest
        self._entrants = {entrant.label: entrant for entrant in self.manifest.entrants}
        self.ranked = self.manifest.format not in ("study", "self_play")
        """Whether the run is a tournament."""
        self._values: dict[str, pd.Series] = {}

    @property
    def results(self) -> Results:
        """Held weakly, since this is kept for as long as they are."""
        return cast(Results, self._results())

    @cached_property
    def seats(self) -> pd.DataFrame:
        """The rows of ``matches``. A ``place`` is one seat of one lineup, in any game."""
        columns = ["game", "repetition", "seat", "strategy", "opponents", "rounds", "scored"]
        table = self.results.table("matches", [*columns, "status"])
        rows: pd.DataFrame = table.to_pandas(strings_to_categorical=True)
        games = pd.Index([game.label for game in self.manifest.games])
        labels = rows["game"].cat
        rows["game"] = games.get_indexer(labels.categories)[labels.codes]
        rows["match"] = np.cumsum(rows["seat"] == 0)
        rows["sound"] = (rows.pop("status") == "ok").groupby(rows["match"]).transform("all")
        place = ["seat", "strategy", "opponents"][: 2 if self.ranked else 3]
        rows["place"] = rows.groupby(place, observed=True, sort=False, dropna=False).ngroup()
        return rows

    @cached_property
    def _places(self) -> list[tuple[tuple[str, ...], int]]:
        """Each place's lineup and seat."""
        labels, places = self.seats["strategy"].to_numpy(), []
        firsts = self.seats.drop_duplicates("place")
        for row, game, seat in firsts[["game", "seat"]].itertuples(name=None):
            lineup = labels[row - seat : row - seat + self.manifest.games[game].seats]
            places.append((tuple(lineup), seat))
        return places

    @cached_property
    def _by_game(self) -> pd.DataFrame:
        """Each game's varying parameters, and ``seed`` as a number of ours, or -1."""
        games = self.manifest.games
        table = varying(games).reset_index(drop=True).add_prefix("game.")
        kinds = [(game.spec or game.label).partition("(")[0] for game in games]
        seeds = table.get("game.seed", pd.Series(np.nan, table.index))
        swept = seeds.groupby(np.array(kinds)).transform("nunique") > 1
        return table.assign(seed=pd.factorize(seeds.where(swept))[0], kind=kinds)

    @cached_property
    def _by_place(self) -> pd.DataFrame:
        values = varying(self.manifest.entrants)
        own = values.reindex([lineup[seat] for lineup, seat in self._places])
        tables = [own.reset_index(drop=True).add_prefix("strategy.")]
        if not self.ranked:
            rivals = [own[1 - seat] if len(own) == 2 else None for own, seat in self._places]
            tables.append(values.reindex(rivals).reset_index(drop=True).add_prefix("opponent."))
        return pd.concat(tables, axis=1)

    @property
    def sampled(self) -> bool:
        """Whether games were sampled by their seed."""
        return bool((self._by_game["seed"] >= 0).any())

    @cached_property
    def crossed(self) -> set[str]:
        """The families that were swept in several seats of a lineup at once."""
        kinds = [
            [family(self._entrants[x].spec) for x in set(own)] for own in self.manifest.lineups
        ]
        return {kind for own in kinds for kind in own if own.count(kind) > 1}

    def contested(self, rows: pd.DataFrame) -> pd.DataFrame:
        """``rows`` without the seat of an opponent that every one of several mixed lineups has."""
        mixed = [set(enumerate(own)) for own in self.manifest.lineups if len(own) > 1]
        fixed = set.intersection(*mixed) if len(mixed) > 2 else set()
        places = [
            place
            for place, (lineup, seat) in enumerate(self._places)
            if (seat, lineup[seat]) in fixed and len(set(lineup)) > 1
        ]
        return rows[~rows["place"].isin(places)]

    @cached_property
    def swept(self) -> dict[str, int]:
        """The parameters that vary within one kind of game or strategy, and their most values."""
        entrants, games = varying(self.manifest.entrants).add_prefix("strategy."), self._by_game
        kinds = np.array([family(self._entrants[label].spec) for label in entrants.index])
        counts = games.drop(columns="seed").groupby("kind").nunique().max().to_dict()
        counts |= entrants.groupby(kinds).nunique().max().to_dict()
        return {str(k): int(n) for k, n in counts.items() if n > 1 and k != "game.seed"}

    def parameter(self, name: str) -> tuple[str, pd.Series]:
        """A parameter's full name, and its values by game or by place."""
        if name == "game":
            return name, pd.Series([game.label for game in self.manifest.games])
        tables = [self._by_game.filter(regex=r"^game\."), self._by_place]
        known = {column: table for table in tables for column in table}
        full = [x for x in (name, f"game.{name}", f"strategy.{name}") if x in known]
        if len(full) > 1:
            raise ArenaError(f'"{name}" could be {" or ".join(full)}. Say which.')
        if not full:
            hint = suggest(str(name), map(str, known)) if known else "Sweep one with arena.sweep."
            raise ArenaError(f'these results vary no parameter "{name}". {hint}')
        return full[0], known[full[0]][full[0]]

    def _column(self, name: str, rows: pd.DataFrame) -> pd.Series:
        name, values = self.parameter(name)
        key = rows["game" if name.startswith("game") else "place"]
        return values.take(key.to_numpy()).set_axis(key.index).rename(name)

    def is_share(self, measure: str) -> bool:
        return isinstance(self.results, Convergence) and any(measure in x for x in KINDS.values())

    def verdicts(self, column: str) -> pd.Series:
        """For each seat, a column of its cell's verdict."""
        if not isinstance(self.results, Convergence):
            raise ArenaError("this needs verdicts, which arena.converge gives")
        games = np.array([game.label for game in self.manifest.games], object)
        lineups = np.array([lineup_label(lineup) for lineup, _ in self._places], object)
        cells = pd.MultiIndex.from_arrays([games[self.seats["game"]], lineups[self.seats["place"]]])
        table = self.results.verdicts.set_index(["game", "strategy"])
        return table[column].reindex(cells).set_axis(self.seats.index)

    def values(self, measure: str, scaled: bool = False) -> pd.Series:
        """A measure for each seat. If ``scaled``, regrets and gaps compare across games."""
        if self.is_share(measure):
            column = "verdict" if measure in KINDS["verdict"] else "motion"
            return (self.verdicts(column) == measure).astype(float)
        known = [*self.manifest.columns, "score", "rounds", "slack"]
        known += [x for own in KINDS.values() for x in own if self.is_share(x)]
        if measure not in known:
            hint = suggest(str(measure), known)
            raise ArenaError(f'these results have no measure "{measure}". {hint}')
        if measure == "slack":
            return self.values("regret_bound", scaled) - self.values("bounded_regret", scaled)
        if measure not in self._values:
            table = self.results.read("matches", ["seat", measure]).reindex(columns=[measure])
            self._values[measure] = table[measure].astype(float).where(np.isfinite)
        values, game = self._values[measure], self.seats["game"]
        if scaled and is_total(measure):
            values = values / (self._scales[0][game] * self.seats["rounds"])
        elif scaled and measure in MEASURES:
            values = values / self._scales[int(measure.startswith("gap"))][game]
        return values

    @cached_property
    def _scales(self) -> np.ndarray:
        """Each game's widest range of payoffs, and the scale of its Nash gaps."""
        games = self.manifest.games
        spans = [max(high - low for low, high in game.score_ranges) or 1.0 for game in games]
        return np.array([spans, [game.gap_scale or 1.0 for game in games]])

    def rows(
        self,
        measure: str | pd.Series,
        parameters: Sequence[str] = (),
        where: Where = None,
        scaled: bool = False,
        shared: bool | None = None,
        once: bool = False,
    ) -> pd.DataFrame:
        """The seats that have a ``value``, with their ``line``, ``seed`` and ``parameters``.

        A match with a forfeit is left out. A measure that is ``shared`` by all of a match's seats
        has one line for each lineup. ``once`` keeps one row for each place in each game, which is
        enough to say what there is to draw.
        """
        values = self.values(measure, scaled) if isinstance(measure, str) else measure
        rows = self.seats.assign(value=values)
        keep = values.notna() & rows["sound"] & (rows["scored"] | (not self.ranked))
        if judged := not isinstance(measure, str) or self.is_share(measure):
            keep, rows["repetition"] = values.notna(), 0  # a verdict is one for all repetitions
        if shared is None and not self.ranked:
            first = values.groupby(rows["match"]).transform("first")
            shared = judged or bool((values == first)[first.notna() & rows["sound"]].all())
        for name, value in (where or {}).items():
            column = self._column(name, rows)
            value = tuple(value) if isinstance(value, list) else value
            if value not in (known := column.dropna().unique().tolist()):
                raise ArenaError(
                    f"{column.name} is never {value!r}. It has values like {known[:5]}"
                )
            keep &= column.isin([value])
        kept = np.flatnonzero(keep)
        if once:
            cell = rows["place"] * len(self.manifest.games) + rows["game"]
            kept = kept[~cell.iloc[kept].duplicated()]
        rows = rows.iloc[kept]
        columns = {str(own.name): own for own in (self._column(x, rows) for x in parameters)}
        lines = pd.array(self._lines(list(columns), bool(shared)), "str")
        seeds = self._by_game["seed"].to_numpy()[rows["game"]]
        rows = rows.assign(seed=seeds, line=lines.take(rows["place"].to_numpy()), **columns)
        if self.ranked:
            return rows
        # Where only one seat of a lineup has the parameter, the others aren't what was asked for.
        whole = rows[list(columns)].notna().all(axis=1)
        return rows[whole | ~whole.groupby(rows["match"]).transform("any")]

    def _lines(self, plotted: Sequence[str], shared: bool) -> list[str]:
        """Each place's line."""
        own, other = (
            self._merged([x.removeprefix(whose) for x in plotted if x.startswith(whose)])
            for whose in ("strategy.", "opponent.")
        )
        singles, lines = {x[0] for x in self.manifest.lineups if len(x) == 1}, []
        for lineup, seat in self._places:
            label = lineup[seat]
            if self.ranked:
                apart = self.manifest.format == "rows_and_columns"
                lines.append(own[label] + f" ({'column' if seat else 'row'})" * apart)
            elif len(set(lineup)) == 1 and (
                label in singles or family(self._entrants[label].spec) not in self.crossed
            ):
                lines.append(own[label])
            else:
                names = [other[x] for x in lineup]
                names[seat] = own[label]
                if not shared or (family(self._entrants[label].spec) in self.crossed and plotted):
                    names[seat] = f"[{own[label]}]"
                lines.append(" vs ".join(names))
        return lines

    def _merged(self, plotted: Sequence[str]) -> dict[str, str]:
        """For each label, one name for all the strategies that differ from it in ``plotted``."""
        groups: dict[object, list[EntrantInfo]] = defaultdict(list)
        for label, entrant in self._entrants.items():
            rest = {k: x for k, x in entrant.parameters.items() if k not in plotted}
            has = any(entrant.parameters.get(name) is not None for name in plotted)
            groups[(family(entrant.spec), repr(rest)) if has else label].append(entrant)
        return {
            entrant.label: name
            for members in groups.values()
            for name in [_common([x.spec for x in members]) if members[1:] else members[0].label]
            for entrant in members
        }


def _common(specs: Sequence[str]) -> str:
    """
    >>> _common(["ogd(decay=1)", "ogd(eta=0.1, decay=1)", "ogd(eta=0.2, decay=1)"])
    'ogd(eta=…, decay=1)'
    """
    same = set.intersection(*(set(_ARGUMENT.findall(spec)) for spec in specs))
    return _ARGUMENT.sub(
        lambda found: found[0] if found[0] in same else f"{found[0].partition('=')[0]}=…",
        max(specs, key=len),
    )


def one_line(rows: pd.DataFrame, line: str | None) -> pd.DataFrame:
    """The rows of the line asked for, by its name with or without parameters."""
    known = list(rows["line"].unique())
    plain = {x: family(x).replace("[", "").replace("]", "") for x in known}
    found = [x for x in known if x == line] or [x for x in known if line in (None, plain[x])]
    if len(found) != 1:
        problem = "say which lineup" if found else f'no lineup "{line}" has this'
        names = ", ".join(f'"{name}"' for name in (found or known)[:10])
        raise ArenaError(f"{problem}. Choose with lineup= among {names}")
    return rows.loc[rows["line"].eq(found[0])]
