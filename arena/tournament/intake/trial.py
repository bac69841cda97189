"""Tries an entry before play, so that a broken one meets nobody."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from arena.core.arrays import Array
from arena.core.game import Game
from arena.core.seat import Seat
from arena.core.seating import objection
from arena.core.strategy import Strategy
from arena.engine.job import Job, words
from arena.engine.settings import Settings
from arena.engine.stage import Stage
from arena.sandbox import Submission
from arena.sandbox.process import Failure

ROUNDS = 20
_GAMES = 8
"""The most games that are tried, each of another shape."""


class _Anything(Strategy):
    """Plays uniformly, or the center of any other domain."""

    batched = True
    splits = False

    def start(self, seat: Seat) -> None:
        self.point = seat.initial()

    def act(self) -> Array:
        return self.point


def trial(submission: Submission, games: Iterable[Game], settings: Settings) -> Failure | None:
    """How an entry fails to load, or to open a match against uniform play. None if it doesn't.

    It is told all that it would be in a real match, the length too. The draws are always the same.
    """
    if submission.flaw:
        return submission.flaw
    for game in islice(_one_of_each_shape(games), _GAMES):
        seats = sorted({0, game.n_seats - 1})
        if any(objection(submission, settings.seat(game, seat)) for seat in seats):
            continue
        for seat in seats:
            lineups = (np.arange(game.n_seats) == seat).astype(np.intp)[:, None]
            keys = words(["trial"], 1 + 2 * game.n_seats, 1)
            stage = Stage(Job([game], [_Anything(), submission], lineups, keys, settings), True)
            try:
                stage.play(0, min(ROUNDS, settings.rounds))
            finally:
                stage.stop()
            for forfeit in stage.forfeits()[seat].values():
                where = f"in round {forfeit.round} of a trial of {game.name}"
                return Failure(f"{where}: {forfeit.reason}", forfeit.details)
    return None


def _one_of_each_shape(games: Iterable[Game]) -> Iterator[Game]:
    seen = set()
    for game in games:
        seats = range(game.n_seats)
        shape = type(game), *(game.domain(seat).dimension for seat in seats)
        kind = shape, str(getattr(game, "labels", None))
        if kind not in seen:
            seen.add(kind)
            yield game
