"""Learning rates, each with the regret bound that it earns.

One argument covers every learner that plays the gradient of a smoothed maximum. If the rate never
grows, regret is at most ``radius / last rate`` plus each round's cost of moving, and a round whose
rewards have squared size q costs at most ``min(rate * q / 8, reach * sqrt(q))``.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import numpy as np

from arena.core.arrays import TINY, Array, PerLane, column
from arena.core.domains import Simplex
from arena.core.parameters import Positive
from arena.core.seat import Seat
from arena.learning.regularizers import Regularizer, squared_spread
from arena.learning.rewards import widest_spread

Eta = Positive | Literal["horizon"] | None
"""A parameter that ``tuned`` makes a rate of."""
type Square = Callable[[Array], Array]
"""Gives the squared size of a round's rewards."""


class Rate(ABC):
    """A learning rate that never grows."""

    value: PerLane
    """The rate for the next round."""

    @abstractmethod
    def add(self, rewards: Array) -> None:
        """Count a round's rewards or, for an optimistic learner, their surprise."""

    @abstractmethod
    def regret(self, radius: PerLane, rounds: int) -> Array:
        """The bound on regret so far, for a regulariser that rises by ``radius`` from the start."""


class Constant(Rate):
    """A constant rate, whose bound follows the sizes of the rounds played."""

    def __init__(self, seat: Seat, value: PerLane, square: Square = squared_spread) -> None:
        self.value, self.square = value, square
        self.squares: Array = np.full(seat.lanes, TINY)
        """The sum of the squared sizes so far."""

    def add(self, rewards: Array) -> None:
        self.squares = self.squares + self.square(rewards)

    def regret(self, radius: PerLane, rounds: int) -> Array:
        return unfloored(radius / self.value + self.value * self.squares / 8)


class WorstCase(Rate):
    """A constant rate that keeps no record, and is bounded as if each round spanned the range."""

    def __init__(self, seat: Seat, value: PerLane) -> None:
        low, high = seat.reward_range
        self.value, self.worst = value, (high - low) ** 2

    def add(self, rewards: Array) -> None:
        pass

    def regret(self, radius: PerLane, rounds: int) -> Array:
        return unfloored(radius / self.value + self.value * rounds * self.worst / 8)


class Adaptive(Constant):
    """The rate 2√(``radius`` / S), for S the sum of the squared sizes so far."""

    def __init__(
        self, seat: Seat, radius: PerLane, square: Square = squared_spread, reach: PerLane = 1.0
    ) -> None:
        self.tuning = 4 * (radius + (radius == 0))
        super().__init__(seat, np.full(seat.lanes, (self.tuning / TINY) ** 0.5), square)
        self.reach = reach
        self.largest: Array = np.zeros(seat.lanes)

    def add(self, rewards: Array) -> None:
        square = self.square(rewards)
        self.squares = self.squares + square
        self.largest = np.maximum(self.largest, square)
        self.value = np.sqrt(self.tuning / self.squares)

    def regret(self, radius: PerLane, rounds: int) -> Array:
        moving = (1 + 2**0.5) / 8 * np.sqrt(self.tuning * self.squares)
        return unfloored(radius / self.value + moving + self.reach * np.sqrt(self.largest))


class Scheduled(Rate):
    """The rate ``schedule(rounds played, largest size seen)``, or the least that it has been."""

    def __init__(
        self,
        seat: Seat,
        schedule: Callable[[Array, Array], PerLane],
        square: Square = squared_spread,
        reach: float = 1.0,
    ) -> None:
        self.value = np.full(seat.lanes, TINY**-0.5)
        self.schedule, self.square, self.reach = schedule, square, reach
        self.rounds: Array = np.zeros(seat.lanes)
        self.largest: Array = np.full(seat.lanes, TINY**0.5)
        self.moving: Array = np.zeros(seat.lanes)

    def add(self, rewards: Array) -> None:
        square = self.square(rewards)
        size = np.sqrt(square)
        self.moving = self.moving + np.minimum(self.reach * size, self.value * square / 8)
        self.rounds = self.rounds + 1
        self.largest = np.maximum(self.largest, size)
        self.value = np.minimum(self.value, self.schedule(self.rounds, self.largest))

    def regret(self, radius: PerLane, rounds: int) -> Array:
        return unfloored(radius / self.value + self.moving)


def tuned(eta: Eta | Array, seat: Seat, regularizer: Regularizer) -> Constant:
    """The rate that ``eta`` asks for: that constant, the best for the "horizon", or an adaptive."""
    if not (eta is None or isinstance(eta, str)):
        return Constant(seat, eta, regularizer.square)
    radius = regularizer.radius(seat.domain.center, 0.0 if regularizer.bounded else 0.01)[()]
    if eta is None:
        return Adaptive(seat, radius, regularizer.square, regularizer.reach)
    worst = (2 * seat.gradient_bound) ** 2
    if isinstance(seat.domain, Simplex):
        halves = column(np.arange(seat.n_actions) % 2, seat.zeros())
        worst = regularizer.square(widest_spread(seat) * halves)
    best = np.sqrt(8 * (radius + (radius == 0)) / ((worst + (worst == 0)) * (seat.rounds or 1)))
    return Constant(seat, best + np.zeros(seat.lanes), regularizer.square)


def lacks_horizon(eta: Eta, seat: Seat) -> str | None:
    """For ``unmet``: why ``tuned`` can't make a rate of this ``eta``, or None if it can."""
    hidden = eta == "horizon" and seat.rounds is None
    return "needs to know the number of rounds, or another eta" if hidden else None


class BanditRate:
    """A rate for estimated losses in [0, 1]: ``first`` / √t, or ``first`` unless it ``falls``."""

    def __init__(self, seat: Seat, first: PerLane, falls: bool = True) -> None:
        self.first = self.value = first + np.zeros(seat.lanes)
        self.falls = falls
        self.round: Array = np.ones(seat.lanes)

    def advance(self) -> None:
        """Set the rate for the next round."""
        if self.falls:
            self.round = self.round + 1
            self.value = self.first / np.sqrt(self.round)

    def regret(self, radius: PerLane, variance: float, rounds: int) -> Array:
        """Expected regret is at most ``radius / last rate + variance * sum of the rates``."""
        last, total = (max(rounds, 1) ** -0.5, 2 * rounds**0.5) if self.falls else (1.0, rounds)
        return radius / (self.first * last) + variance * self.first * total


def unfloored(bound: PerLane) -> Array:
    """A bound that comes from the floors of its totals alone is 0, and is shown as that."""
    return np.where(bound < 1e-120, 0.0, bound)
