"""Seats an author's strategy so that its draws from the global generators follow the seed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from arena.core.arrays import Array
from arena.core.errors import ArenaError
from arena.core.feedback import Feedback
from arena.core.generators import current_loan, uses
from arena.core.plain import Each, LaneFeedback
from arena.core.reach import built_in
from arena.core.seat import Seat
from arena.core.sharing import _in_lane, fresh
from arena.core.strategy import Bound, Strategy
from arena.core.streams import Streams

if TYPE_CHECKING:
    from arena.core.voter import Voter


def vouched_for(strategy: Strategy) -> bool:
    """Whether a strategy's own code is Arena's, and so takes all its chance from its seat."""
    return strategy.batched and built_in(type(strategy))


def in_batch(strategy: Strategy, seat: Seat) -> Strategy:
    """A fresh batched strategy that plays ``strategy`` in the lanes of ``seat``."""
    lanes, loan = seat.random.keys.size, current_loan()
    if vouched_for(strategy) or loan is None or loan.inside:
        return fresh(strategy, lanes) if strategy.batched else Each(strategy)
    return Watched(strategy)


class Vouching:
    """A stand-in of our own, which spares the engine a check where it can."""

    pure = False
    """Whether the last points came from actions alone, and so are valid beyond doubt."""


class Watched(Strategy, Vouching):
    """Notices any use of the global generators. A known user gets a pair for each lane."""

    batched = True

    def __init__(self, strategy: Strategy) -> None:
        self.kind, self.use = type(strategy), uses(type(strategy))
        self.template = strategy

    def _watching(self, method: Any, *args: Any) -> Any:
        loan = current_loan()
        return method(*args) if loan is None else loan.watch(self.kind, self.use, method, *args)

    def start(self, seat: Seat) -> None:
        lanes, template = seat.random.keys.size, self.template
        if not template.batched:
            self.player: Strategy = Each(template, self.use)
        elif self.use:
            # One draw of an array would give each lane what its place in the batch decides.
            whole = fresh(template, lanes)
            self.player = Each([_Alone(_for_lane(whole, i)) for i in range(lanes)], self.use)
        else:
            self.player = fresh(template, lanes)
        self._watching(self.player.start, seat)

    def act(self) -> Array:
        points = self._watching(self.player.act)
        self.pure = type(self.player) is Each and self.player.pure
        return cast(Array, points)

    def observe(self, feedback: Feedback) -> None:
        self._watching(self.player.observe, feedback)

    def bound(self, seat: Seat, rounds: int) -> Bound | None:
        return cast(Bound | None, self._watching(self.player.bound, seat, rounds))

    def voting(self) -> "Sequence[Voter]":
        return self.player.voting()

    def stop(self) -> None:
        self.player.stop()


def _for_lane(strategy: Strategy, lane: int) -> Strategy:
    own: Strategy = _in_lane(strategy, lane)
    for member in own.members():
        member._varied = ()
    return own


class _Alone(Strategy):
    """A batched strategy as a plain one, in a batch of one lane."""

    def __init__(self, strategy: Strategy) -> None:
        self.player = strategy

    def start(self, seat: Seat) -> None:
        start = None if seat.start is None else seat.start[:, None]
        self.seat = replace(seat, random=Streams(seat.random.keys[None]), start=start)
        self.player.start(self.seat)

    def act(self) -> Array:
        point = cast(Array, self.player.act())
        for _, reason, _ in self.seat.forfeits:
            raise ArenaError(reason)
        if (shape := getattr(point, "shape", None)) != (self.seat.n_actions, 1):
            raise ArenaError(f"act returned the wrong shape, {shape}, and not (actions, lanes)")
        return point[:, 0]

    def observe(self, feedback: Feedback) -> None:
        self.player.observe(cast(LaneFeedback, feedback).as_batch())

    def bound(self, seat: Seat, rounds: int) -> Bound | None:
        bound = self.player.bound(self.seat, rounds)
        return bound and replace(bound, value=(bound.value + self.seat.zeros()[0]).item())

    def stop(self) -> None:
        self.player.stop()
