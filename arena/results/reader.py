"""Reads results a table at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from arena.core.arrays import Array
from arena.core.errors import ArenaError, suggest
from arena.results.manifest import GameInfo, JobInfo, Manifest
from arena.results.sources import Source
from arena.results.tables import NAMES, OPTIONAL, to_frame

if TYPE_CHECKING:
    import pandas as pd


class Reader:
    """The tables of a run, wherever they are kept."""

    def __init__(self, manifest: Manifest, source: Source) -> None:
        self.manifest = manifest
        """What was played, and how: the settings, the games, the entrants and the jobs."""
        self.source = source

    def scan(
        self, name: str, columns: Sequence[str] | None = None, **equal: Any
    ) -> Iterator[pa.Table]:
        """A table in Arrow pieces, one for each job, for results too large to hold at once.

        Keywords keep the rows in which a column has that value, or one in that list.
        """
        return (read() for read in self._pieces(name, columns, **equal))

    def _pieces(
        self, name: str, columns: Sequence[str] | None = None, **equal: Any
    ) -> Iterator[Callable[[], pa.Table]]:
        """For each piece that ``scan`` gives, a function that reads it."""
        if name not in NAMES:
            raise ArenaError(f'there is no table "{name}". {suggest(name, NAMES)}')
        columns = None if columns is None else _listed(columns) or None
        wanted = {column: _listed(values) for column, values in equal.items()}
        for label in wanted.get("game", ()):
            self.game_info(label)  # refuses a misspelt one
        games = set(wanted.get("game", ()))

        def read(index: int, job: JobInfo) -> pa.Table:
            whole = games.issuperset(job.games)  # then there is no need to read each row's game
            tests = {k: values for k, values in wanted.items() if not (whole and k == "game")}
            part = self.source.part(index, name, columns and [*dict.fromkeys([*columns, *tests])])
            for column, values in tests.items():
                if column not in part.column_names:
                    raise ArenaError(f'the table {name} has no column "{column}"')
                part = part.filter(pc.is_in(part[column], pa.array(values)))
            return part.drop_columns([c for c in tests if columns and c not in columns])

        for index, job in enumerate(self.manifest.jobs):
            if name in job.tables and not ("game" in wanted and games.isdisjoint(job.games)):
                yield partial(read, index, job)

    def table(self, name: str, columns: Sequence[str] | None = None, **equal: Any) -> pa.Table:
        """A table in Arrow form: see ``read``."""
        if parts := list(self.scan(name, columns, **equal)):
            table = pa.concat_tables(parts, promote_options="default")
            if columns is not None and not table.num_columns:
                missing = _listed(columns)[0]
                hint = suggest(missing, next(self.scan(name)).column_names)
                raise ArenaError(f'the table {name} has no column "{missing}". {hint}')
            return table
        names = OPTIONAL.get(name, ()) if columns is None else _listed(columns)
        return pa.table({column: [] for column in names})

    def read(self, name: str, columns: Sequence[str] | None = None, **equal: Any) -> "pd.DataFrame":
        """Some columns and rows of a table, as in ``read("curves", game="rps", seat=0)``."""
        return to_frame(self.table(name, columns, **equal))

    @cached_property
    def matches(self) -> "pd.DataFrame":
        """One row for each seat of each match."""
        return self.read("matches")

    @cached_property
    def grid(self) -> "pd.DataFrame":
        """``matches``, with ``game.NAME`` and ``strategy.NAME`` for each parameter that varies."""
        from arena.results.grid import with_parameters

        return with_parameters(self.read("matches"), self.manifest)

    @cached_property
    def points(self) -> "pd.DataFrame":
        """Each seat's ``last`` and ``average`` point, at the end or at every checkpoint."""
        return self.read("points")

    @cached_property
    def curves(self) -> "pd.DataFrame":
        """The measures at log-spaced checkpoints."""
        return self.read("curves")

    @cached_property
    def voters(self) -> "pd.DataFrame":
        """The regret and bound of each voter of each ensemble, at the checkpoints."""
        return self.read("voters")

    @cached_property
    def failures(self) -> "pd.DataFrame":
        """One row for each forfeit, with its round, reason and traceback."""
        return self.read("failures")

    @cached_property
    def skipped(self) -> "pd.DataFrame":
        """Each strategy that couldn't play a game, with the reason."""
        import pandas as pd

        rows = [skipped.model_dump() for skipped in self.manifest.skipped]
        return pd.DataFrame(rows, columns=["game", "strategy", "reason"])

    @property
    def seed(self) -> int:
        """What decided every draw."""
        return int(self.manifest.seed)

    @cached_property
    def _games(self) -> dict[str, int]:
        return {game.label: index for index, game in enumerate(self.manifest.games)}

    def game_info(self, label: str) -> GameInfo:
        """What the manifest says of a game."""
        games = self._games
        if label not in games:
            raise ArenaError(f'these results have no game "{label}". {suggest(label, games)}')
        return self.manifest.games[games[label]]

    def record(self, game: str) -> dict[str, Any]:
        """What is stored about a game: its actions' labels, or its network and routes."""
        return self.source.game(self._games[self.game_info(game).label])[0]

    def payoffs(self, game: str) -> Array | None:
        """A matrix game's tables as ``(seats, *shape)``, unless they were too large to store."""
        return self.source.game(self._games[self.game_info(game).label])[1]


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]
