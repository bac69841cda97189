"""Checks a strategy's every move, and plays the fallback in lanes that have forfeited."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from arena.core.arrays import Array, column
from arena.core.domains import TOLERANCE
from arena.core.errors import MachineError, explain
from arena.core.feedback import Feedback
from arena.core.moves import invalid
from arena.core.seat import Late, Seat
from arena.core.seating import Player, seated
from arena.core.strategy import Bound, Strategy
from arena.core.voter import Voter
from arena.core.watched import Vouching

EXACT = 1e-9
"""A point further than this outside its domain, yet within tolerance, is moved onto it."""


@dataclass(frozen=True)
class Forfeit:
    round: int
    """Counted from 1."""
    reason: str
    details: str
    """The plugin's traceback, if it raised."""


class Guard:
    """A player that never raises and never plays an invalid point.

    From the round in which a lane fails, the center of the domain (uniform play) stands in. An
    exception from a batched strategy can't be pinned on one lane, so it forfeits them all.
    """

    def __init__(self, strategy: Strategy, seat: Seat) -> None:
        self.seat = seat
        self.forfeits: dict[int, Forfeit] = {}
        self.out = np.zeros(seat.lanes, dtype=bool)
        self.fallback = seat.zeros() + column(seat.domain.center, seat.zeros())
        self.round = 0
        self.player: Player | None = None
        try:
            self.player = seated(strategy, seat)
        except (Exception, SystemExit) as error:
            self._blame(error)

    def _blame(self, error: BaseException) -> None:
        if isinstance(error, MachineError):
            raise error
        self._give_up(*explain(error))

    def _give_up(self, reason: str, details: str = "") -> None:
        for lane in range(len(self.out)):
            self.seat.forfeit(lane, reason, details)
        self._collect()

    def _collect(self) -> None:
        for lane, reason, details in self.seat.forfeits:
            # Combinators lay copies of the lanes end to end, so the remainder is the match's lane.
            lane = int(lane) % len(self.out)
            self.out[lane] = True
            round = max(self.round - isinstance(reason, Late), 1)
            self.forfeits.setdefault(lane, Forfeit(round, str(reason), details))
        self.seat.forfeits.clear()
        if len(self.forfeits) == len(self.out):
            self.stop()

    def act(self) -> Array:
        self.round += 1
        if self.player is None:
            return self.fallback
        try:
            point = np.asarray(self.player.act(), dtype=np.float64)
        except (Exception, SystemExit) as error:
            self._blame(error)
            return self.fallback
        if point.shape != self.fallback.shape:
            self._give_up(
                f"act returned the wrong shape, {point.shape}; a batched strategy must return "
                f"(actions, lanes), here {self.fallback.shape}"
            )
            return self.fallback
        if not (isinstance(self.player, Vouching) and self.player.pure):
            point = self._valid(point)
        if self.seat.forfeits:
            self._collect()
        return np.where(self.out, self.fallback, point) if self.forfeits else point

    def _valid(self, point: Array) -> Array:
        domain = self.seat.domain
        with np.errstate(all="ignore"):
            excess = domain.excess(point)
            if excess.max() <= EXACT:
                return point
            for lane in np.flatnonzero(~(excess <= TOLERANCE) & ~self.out).tolist():
                self.seat.forfeit(lane, invalid(point[:, lane], self.seat.lane(lane).domain))
            return np.where(excess <= EXACT, point, domain.project(point))

    def observe(self, feedback: Feedback) -> None:
        if self.player is not None:
            try:
                self.player.observe(feedback)
            except (Exception, SystemExit) as error:
                self._blame(error)
            if self.seat.forfeits:
                self._collect()

    def bound(self, seat: Seat, rounds: int) -> Bound | None:
        if self.player is not None:
            try:
                bound = self.player.bound(seat, rounds)
                if self.seat.forfeits:
                    self._collect()
                return bound and Bound(bound.value + np.zeros(seat.lanes), bound.kind, bound.sure)
            except (Exception, SystemExit) as error:
                self._blame(error)
        return None

    def voting(self) -> Sequence[Voter]:
        return () if self.player is None else self.player.voting()

    def stop(self) -> None:
        player, self.player = self.player, None
        if player is not None:
            with suppress(Exception):  # the match is over, and nothing in it is left to forfeit
                player.stop()
