"""Regularisers ψ(x) = Σ φ(xᵢ): what each makes a learner play, and its constants in the bound."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from arena.core.arrays import Array, PerLane, dot, normalize, softmax
from arena.core.domains import Domain, Simplex
from arena.core.errors import ArenaError
from arena.core.seat import Seat
from arena.learning.learner import LEAST
from arena.learning.rewards import spread, tangent


def squared_spread(rewards: Array) -> Array:
    """The square of the best reward less the worst."""
    width = spread(rewards)
    square: Array = width * width
    return square


class Regularizer(ABC):
    """The defaults are for one that is at least as convex as the negative entropy."""

    reach: PerLane = 1.0
    """A round of size b can't cost more than ``reach * b``, however great the rate."""
    bounded = True

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def term(self, x: Array) -> Array:
        """φ, entry by entry."""

    @abstractmethod
    def slope(self, x: Array) -> Array:
        """φ′, entry by entry."""

    @abstractmethod
    def leader(self, score: Array, rate: PerLane) -> Array:
        """The point that maximises ``rate * score · x − ψ(x)``."""

    def square(self, rewards: Array) -> Array:
        """The squared size of a round's rewards: here, of the best less the worst."""
        return squared_spread(rewards)

    def radius(self, first: Array, shrink: float = 0.0) -> Array:
        """The greatest Bregman divergence from ``first`` of a corner, drawn in by ``shrink``."""

        def divergence(x: Array) -> Array:
            terms: Array = self.term(x) - self.term(first) - self.slope(first) * (x - first)
            return terms

        off = divergence(shrink * first)
        on = divergence(shrink * first + 1 - shrink)
        radius: Array = np.maximum(off.sum(axis=0) + (on - off).max(axis=0), 0)
        return radius


class Entropy(Regularizer):
    """φ(x) = x ln x."""

    def term(self, x: Array) -> Array:
        term: Array = x * self.slope(x) - x
        return term

    def slope(self, x: Array) -> Array:
        slope: Array = np.log(np.maximum(x, LEAST)) + 1
        return slope

    def leader(self, score: Array, rate: PerLane) -> Array:
        return softmax(score, rate)


class LogBarrier(Regularizer):
    """φ(x) = −ln x."""

    bounded = False

    def term(self, x: Array) -> Array:
        term: Array = -np.log(np.maximum(x, LEAST))
        return term

    def slope(self, x: Array) -> Array:
        slope: Array = -1 / np.maximum(x, LEAST)
        return slope

    def leader(self, score: Array, rate: PerLane) -> Array:
        return _inverse_power(rate * (np.maximum.reduce(score) - score), squared=False)


class Tsallis(Regularizer):
    """φ(x) = −4√x."""

    def term(self, x: Array) -> Array:
        term: Array = -4 * np.sqrt(x)
        return term

    def slope(self, x: Array) -> Array:
        slope: Array = -2 / np.sqrt(np.maximum(x, LEAST))
        return slope

    def leader(self, score: Array, rate: PerLane) -> Array:
        return _inverse_power(rate / 2 * (np.maximum.reduce(score) - score), squared=True)


def _inverse_power(lag: Array, squared: bool) -> Array:
    """The point ``(level + lag) ** -p``, p being 2 or 1, at the level where it sums to 1.

    The sum to the power −1/p is concave and nearly linear in the level. Newton's method on it
    climbs from level 1 without overshooting, and a fixed few steps reach full precision.
    """
    distance = lag + 1
    for _ in range(3 + len(lag).bit_length() // 2):
        inverse = 1 / distance
        point = inverse * inverse if squared else inverse
        total = np.add.reduce(point)
        distance = distance + total * ((np.sqrt(total) if squared else total) - 1) / dot(
            point, inverse
        )
    point = 1 / (distance * distance if squared else distance)
    scaled: Array = point / np.add.reduce(point)
    return scaled


class Euclidean(Regularizer):
    """φ(x) = x² / 2, on any domain."""

    def __init__(self, domain: Domain, convexity: float = 1.0) -> None:
        super().__init__(domain)
        self.convexity = convexity
        self.reach = domain.diameter * convexity**0.5 / 2

    def term(self, x: Array) -> Array:
        term: Array = x * x / 2
        return term

    def slope(self, x: Array) -> Array:
        return x

    def leader(self, score: Array, rate: PerLane) -> Array:
        return self.domain.project(rate * score)

    def square(self, rewards: Array) -> Array:
        along = tangent(rewards, self.domain)
        return 4 / self.convexity * dot(along, along)

    def radius(self, first: Array, shrink: float = 0.0) -> Array:
        if isinstance(self.domain, Simplex):
            return super().radius(first, shrink)
        return np.full(first.shape[1:], self.domain.diameter**2 / 2)


class Tabulated(Euclidean):
    """A user's convex function of a probability, as the spline through its slopes at 4,096 points.

    The spline's slope is piecewise linear, so its inverse is a look-up and its least curvature is
    known exactly. Nothing is asked of the user but the function.
    """

    def __init__(self, domain: Domain, function: Callable[[Array], Array]) -> None:
        grid = np.sin(np.pi / 2 * (np.arange(4097) + 0.5) / 4097) ** 2
        values = np.array([function(p) for p in grid], dtype=float)
        knots, slopes = (grid[1:] + grid[:-1]) / 2, np.diff(values) / np.diff(grid)
        curvatures = np.diff(slopes) / np.diff(knots)
        if not (curvatures > 0).all():
            where = knots[np.argmin(curvatures > 0)]
            raise ArenaError(
                "a regularizer must be finite and strictly convex between 0 and 1, and this one "
                f"isn't near p = {where:.3g}"
            )
        super().__init__(domain, float(curvatures.min()))
        ends = slopes[0] - curvatures[0] * knots[0], slopes[-1] + curvatures[-1] * (1 - knots[-1])
        self.knots = np.concatenate([[0], knots, [1]])
        self.slopes = np.concatenate([ends[:1], slopes, ends[1:]])
        areas = np.diff(self.knots) * (self.slopes[1:] + self.slopes[:-1]) / 2
        self.values = values[0] - ends[0] * grid[0] + np.concatenate([[0], areas.cumsum()])
        self.levels = float(ends[1]), float(self.slope(domain.center)[0])

    def term(self, x: Array) -> Array:
        term: Array = np.interp(x, self.knots, self.values)
        return term

    def slope(self, x: Array) -> Array:
        slope: Array = np.interp(x, self.knots, self.slopes)
        return slope

    def inverse(self, slope: Array) -> Array:
        """The probability at which φ has this slope, or the nearer end."""
        x: Array = np.interp(slope, self.slopes, self.knots)
        return x

    def leader(self, score: Array, rate: PerLane) -> Array:
        # Bisection on the best action's slope, which lies between those at 1 / K and at 1.
        high, low = self.levels
        slope = rate * (score - np.maximum.reduce(score)) + high
        for halving in range(1, 41):
            lower = slope - (high - low) / 2**halving
            slope = np.where(np.add.reduce(self.inverse(lower)) >= 1, lower, slope)
        return normalize(self.inverse(slope))


class Leader:
    """Maximises a score less the regulariser's divergence from a start, or from the center."""

    def __init__(self, seat: Seat, regularizer: Regularizer, start: Array | None) -> None:
        self.regularizer = regularizer
        self.first = seat.initial() if start is None else start
        # From uniform play the slope is the same for all actions, and moves nothing.
        plain = isinstance(seat.domain, Simplex) and start is None
        self.slope = None if plain else regularizer.slope(self.first)

    def point(self, score: Array, rate: PerLane) -> Array:
        """The point that maximises ``rate * score · x`` less the divergence."""
        tilted = score if self.slope is None else score + self.slope / rate
        return self.regularizer.leader(tilted, rate)

    def radius(self, rounds: int) -> Array:
        """The greatest divergence. If that is infinite, it is taken 1 / T short of the corners."""
        shrink = 0.0 if self.regularizer.bounded else 1 / max(rounds, 1)
        return self.regularizer.radius(self.first, shrink)
