"""What figures, tables and findings share, read once and a job at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arena.convergence.cells import lineup_label
from arena.core.arrays import Array
from arena.core.errors import ArenaError, suggest
from arena.engine.settings import Settings
from arena.report.grid import Grid
from arena.report.words import short_names
from arena.study.results import Results
from arena.tournament.results import TournamentResults
from arena.tournament.standings import Standings

_EXAMINED = 24
"""Games up to which each one's curves are read."""
_REGRETS = {"external_regret", "linearized_regret", "policy_regret"}
_SEAT = ["seat", "strategy", "scored", "self_play"]
_READ: WeakKeyDictionary[Results, ReportData] = WeakKeyDictionary()


def report_data(results: Results) -> ReportData:
    """What reports read of ``results``, kept as long as they do."""
    if not isinstance(results, Results):
        raise ArenaError(
            "reports are made from what arena.tournament, arena.study, arena.converge or "
            f"arena.load returns, not from {type(results).__name__}"
        )
    if results not in _READ:
        _READ[results] = ReportData(results)
    return _READ[results]


class ReportData:
    """Entrants go by name here: the label, with the field added if a row and a column share it."""

    def __init__(self, results: Results) -> None:
        self.manifest = results.manifest
        entrants = [entrant for entrant in self.manifest.entrants if entrant.role != "panel"]
        copies = Counter(entrant.label for entrant in entrants)
        self.entrants = {
            e.label if copies[e.label] == 1 else f"{e.label} ({e.role})": e for e in entrants
        }
        self.names = {(e.label, str(e.role)): name for name, e in self.entrants.items()}
        self.lineups = [lineup_label(own) for own in self.manifest.lineups if len(set(own)) > 1]
        """The names of the lineups that mix strategies."""
        labels = (entrant.label for entrant in self.manifest.entrants)
        self.short = short_names([*self.entrants, *labels, *self.lineups])
        self.grid = Grid(results)
        self.ranked = self.grid.ranked
        self._owners: dict[str | None, list[tuple[Array, Array]]] = {}
        self.fits: dict[str, Any] = {}
        """By game, what ``fitting.fit`` found."""
        self._curves: dict[tuple[str, str, bool], pd.DataFrame] = {}

    @property
    def results(self) -> Results:
        return self.grid.results

    @cached_property
    def games(self) -> list[str]:
        """The games in which anything was played."""
        played = {game for job in self.manifest.jobs for game in job.games}
        return [game.label for game in self.manifest.games if game.label in played]

    @cached_property
    def examined(self) -> list[str]:
        """The games whose curves are read. Among many, those where someone had its most regret."""
        if len(self.games) <= _EXAMINED:
            return self.games
        worst: set[int] = set()
        for kind in _REGRETS.intersection(self.manifest.columns):
            seats = self.grid.seats.assign(regret=self.grid.values(kind, scaled=True))
            seats = seats.dropna(subset="regret").sort_values("regret", kind="stable")
            worst |= {*seats.drop_duplicates("strategy", keep="last")["game"]}
        return [self.manifest.games[index].label for index in sorted(worst)]

    @cached_property
    def order(self) -> list[str]:
        """The entrants by rank, or without a ranking as they were entered."""
        return list(self.standing().index if self.ranked else self.entrants)

    def game(self, label: str | None) -> str:
        """The game asked for, which needn't be named if there is only one."""
        if label is None and len(self.games) != 1:
            names = ", ".join(self.games[:_EXAMINED]) + ", ..." * (len(self.games) > _EXAMINED)
            raise ArenaError(f"say which game, with game= one of: {names}")
        return self.games[0] if label is None else self.results.game_info(label).label

    def strategy(self, name: str) -> str:
        if name not in self.entrants and name not in self.lineups:
            raise ArenaError(f'there is no entrant "{name}". {suggest(name, self.entrants)}')
        return name

    def only(self, curve: pd.DataFrame, names: Sequence[str] | None) -> pd.DataFrame:
        """The rows of one strategy, of several, or with None of all."""
        if names is None:
            return curve
        names = [names] if isinstance(names, str) else names
        return curve[curve["strategy"].isin([*map(self.strategy, names)])]

    def span(self, game: str) -> float:
        """The widest of the seats' ranges of payoff."""
        return max(high - low for low, high in self.results.game_info(game).score_ranges) or 1.0

    @property
    def standings(self) -> Standings:
        if not isinstance(self.results, TournamentResults):
            raise ArenaError("this needs a ranking, which a tournament has and a study doesn't")
        return self.results.standings

    def standing(self, game: str | None = None) -> pd.DataFrame:
        """The ranking over all games, or in one, indexed by name."""
        table = self.standings.overall
        if game is not None:
            table = self.standings.by_game
            table = table[table["game"] == self.game(game)].drop(columns="game")
        roles = table.get("field", ["entrant"] * len(table))
        names = [self.names[key] for key in zip(table["strategy"], roles, strict=True)]
        return table.drop(columns="strategy").set_axis(pd.Index(names, name="strategy"))

    def _owner(self, seats: pa.Table) -> Array:
        """For each row of matches, its place among ``entrants``, or -1 for the panel."""
        two_fields = self.manifest.format == "rows_and_columns"
        places = {name: place for place, name in enumerate(self.entrants)}
        labels = pc.dictionary_encode(seats["strategy"]).combine_chunks()
        by_role = [
            [places.get(self.names.get((x, role), ""), -1) for x in labels.dictionary.to_pylist()]
            for role in (["row", "column"] if two_fields else ["entrant"])
        ]
        owner = np.array(by_role)[seats["seat"].to_numpy() * two_fields, labels.indices.to_numpy()]
        counts = seats["scored"].to_numpy() | seats["self_play"].to_numpy() | (not self.ranked)
        return np.where(counts, owner, -1)

    def _jobs(self, game: str | None) -> list[tuple[Array, Array]]:
        """For each of a game's jobs, each seat's owner, and whether it is in self-play."""
        if game not in self._owners:
            self._owners[game] = [
                (self._owner(part).astype(np.int32), part["self_play"].to_numpy())
                for part in self.results.scan("matches", _SEAT, **_in(game))
            ]
        return self._owners[game]

    def seats(self, game: str | None, columns: list[str]) -> pd.DataFrame:
        """Columns of one game's matches or of all, by ``strategy``, without the panel's seats."""
        owners = np.concatenate([owner for owner, _ in self._jobs(game)])
        frame = self.results.read("matches", columns, **_in(game))
        frame["strategy"] = pd.Categorical.from_codes(owners, pd.Index(self.entrants))
        return frame.loc[owners >= 0]

    def rows(self, game: str, columns: list[str]) -> pd.DataFrame:
        """Like ``seats``, for one game's curves."""
        owners = np.concatenate([owner for owner, _ in self._jobs(game)])
        frame = self.results.read("curves", ["round", *columns], game=game)
        owners = owners[np.cumsum(frame["round"] == 1) - 1]
        frame["strategy"] = pd.Categorical.from_codes(owners, pd.Index(self.entrants))
        return frame.iloc[np.flatnonzero(owners >= 0)]

    def supply(self, game: str, column: str, values: pd.DataFrame) -> None:
        """Give ``curve`` a measure that wasn't stored, as a ``value`` by strategy and round."""
        groups = values.astype({"strategy": str}).groupby(["strategy", "round"])["value"]
        curve = groups.agg(low="min", high="max", mean="mean")
        self._curves[game, column, False] = curve.reset_index()

    def curve(self, game: str, column: str, self_play: bool = False) -> pd.DataFrame:
        """A measure's ``mean``, ``low`` and ``high`` over matches, by strategy and round."""
        if (key := (game, column, self_play)) not in self._curves:
            self._curves[key] = self._summarised(game, column, self_play)
        return self._curves[key]

    @cached_property
    def _settling_rounds(self) -> Array:
        """The checkpoints of the longest match, where each stopped when it had settled."""
        longest = pc.max(self.results.table("matches", ["rounds"])["rounds"]).as_py()
        return replace(Settings(**self.manifest.settings), rounds=longest).checkpoints()

    def _summarised(self, game: str, column: str, self_play: bool) -> pd.DataFrame:
        parts, rounds = [], np.zeros(1, np.int64)
        pieces = self.results._pieces("curves", ["round", column], game=game)
        for (owner, alone), read in zip(self._jobs(game), pieces, strict=True):
            rows = np.flatnonzero((owner >= 0) & (alone | (not self_play)))
            if not len(rows) or column not in (piece := read()).column_names:
                continue
            # A job's curves run by seat, in the order of its matches, and then by round.
            if self.manifest.settings.get("settle"):
                checkpoints = self._settling_rounds
                values = _held(piece["round"].to_numpy(), piece[column].to_numpy(), checkpoints)
            else:
                values = piece[column].to_numpy().reshape(len(owner), -1)
                checkpoints = piece["round"][: values.shape[1]].to_numpy()
            parts.append(_by_owner(owner[rows], values[rows], checkpoints))
            rounds = max(rounds, checkpoints, key=lambda own: own[-1])
        if not parts:
            return pd.DataFrame(columns=["strategy", "round", "mean", "low", "high"])
        table = pd.concat(parts).groupby(["strategy", "round"], as_index=False)
        whole = table.agg({"total": "sum", "count": "sum", "low": "min", "high": "max"})
        # With random lengths, a short match's last round is a checkpoint that no other has.
        whole = whole.loc[(whole["count"] > 0) & whole["round"].isin(rounds)]
        names = np.array(list(self.entrants), object)[whole["strategy"]]
        whole = whole.assign(strategy=names, mean=whole["total"] / whole["count"])
        return whole.drop(columns=["total", "count"])


def _in(game: str | None) -> dict[str, Any]:
    return {} if game is None else {"game": game}


def _held(rounds: Array, values: Array, checkpoints: Array) -> Array:
    """Curves of unequal lengths as ``(seats, checkpoints)``. Each keeps the value it ended with."""
    curve, stride = np.cumsum(rounds == 1) - 1, checkpoints[-1] + 1
    wanted = np.arange(curve[-1] + 1)[:, None] * stride + checkpoints
    held: Array = values[np.searchsorted(curve * stride + rounds, wanted, "right") - 1]
    return held


def _by_owner(owner: Array, values: Array, rounds: Array) -> pd.DataFrame:
    order = np.argsort(owner, kind="stable")
    owners, starts = np.unique(owner[order], return_index=True)
    values = values[order]
    known = ~np.isnan(values)
    columns = {
        "total": np.add.reduceat(np.where(known, values, 0), starts),
        "count": np.add.reduceat(known, starts, dtype=np.int64),
        "low": np.fmin.reduceat(values, starts),
        "high": np.fmax.reduceat(values, starts),
    }
    keys = {"strategy": owners.repeat(len(rounds)), "round": np.tile(rounds, len(owners))}
    return pd.DataFrame(keys | {name: x.ravel() for name, x in columns.items()})
