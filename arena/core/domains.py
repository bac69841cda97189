"""Convex sets that a seat plays in, each with a projection and a linear optimiser."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from arena.core.arrays import TINY, Array, PerLane, column, dot, normalize, one_hot, project_simplex
from arena.core.errors import ArenaError
from arena.core.streams import Streams

TOLERANCE = 1e-6
"""How far outside its domain a point may be, relative to the domain's size: enough for float32."""


class Domain(ABC):
    """A compact convex set. Points are ``(dimension,)`` or ``(dimension, lanes)``.

    In a stack of games, ``center`` and ``diameter`` may have a last axis of lanes.
    """

    center: Array
    diameter: PerLane

    @property
    def dimension(self) -> int:
        return len(self.center)

    @property
    def width(self) -> int:
        """How many numbers a strategy works on in one match, for budgets of time and memory."""
        return self.dimension

    def relaid(self, lay: Callable[[Array], Array]) -> Domain:
        """This domain with ``lay`` applied to whatever has an axis of lanes."""
        return self

    @abstractmethod
    def project(self, x: Array) -> Array:
        """The point of the set nearest to ``x``."""

    @abstractmethod
    def best(self, direction: Array) -> Array:
        """A point of the set that maximises the inner product with ``direction``."""

    def excess(self, x: Array) -> Array:
        """How far each lane's ``x`` is outside the set, relative to its size. NaN stays NaN."""
        size = np.maximum(self.diameter, np.abs(self.center).max(axis=0, initial=TINY))
        distance: Array = np.abs(x - self.project(x)).max(axis=0, initial=0) / size
        return distance

    def within(self, x: Array, tolerance: float) -> Array:
        """Whether each lane's ``excess`` is at most ``tolerance``."""
        return self.excess(x) <= tolerance

    def holds(self, x: Array, tolerance: float) -> bool:
        """Whether no lane's ``excess`` is past ``tolerance``."""
        return bool(self.excess(x).max() <= tolerance)

    def sample(self, random: Streams) -> Array:
        """A random point for each lane."""
        offset = random.uniform(-0.5, 0.5, self.dimension) * self.diameter
        return self.project(column(self.center, offset) + offset / np.sqrt(self.dimension))


class Simplex(Domain):
    """Probabilities over ``n_actions`` actions."""

    def __init__(self, n_actions: int) -> None:
        if n_actions < 1:
            raise ArenaError(f"a seat needs at least one action, not {n_actions}")
        self.center = np.full(n_actions, 1 / n_actions)
        self.diameter = 2**0.5 if n_actions > 1 else 0.0

    def __repr__(self) -> str:
        return f"Simplex({self.dimension})"

    def project(self, x: Array) -> Array:
        return project_simplex(x)

    def best(self, direction: Array) -> Array:
        return one_hot(direction.argmax(axis=0), self.dimension)

    def excess(self, x: Array) -> Array:
        distance: Array = np.maximum(np.abs(x.sum(axis=0) - 1), -x.min(axis=0))
        return distance

    def within(self, x: Array, tolerance: float) -> Array:
        # Compiled, comparisons cost far less than a maximum, which must pass NaN on.
        inside: Array = (np.abs(x.sum(axis=0) - 1) <= tolerance) & (x >= -tolerance).all(axis=0)
        return inside

    def holds(self, x: Array, tolerance: float) -> bool:
        sums = x.sum(axis=0)
        return bool(
            x.min() >= -tolerance and 1 - tolerance <= sums.min() <= sums.max() <= 1 + tolerance
        )

    def sample(self, random: Streams) -> Array:
        return normalize(random.exponential(size=self.dimension))


class Box(Domain):
    """The points between ``low`` and ``high`` in every coordinate.

    >>> Box([0, 0], [1, 2]).best(np.array([-1.0, 3.0]))
    array([0., 2.])
    """

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self.low, self.high = np.array(np.broadcast_arrays(np.ravel(low), np.ravel(high)), float)
        if not (np.isfinite([self.low, self.high]).all() and (self.low <= self.high).all()):
            raise ArenaError(
                f"a box needs finite bounds with low <= high, not {low!r} and {high!r}"
            )
        self._span(self.low, self.high)

    def _span(self, low: Array, high: Array) -> Box:
        self.low, self.high, self.center = low, high, (low + high) / 2
        self.diameter = np.linalg.norm(high - low, axis=0)
        self.diameter = self.diameter if low.ndim > 1 else float(self.diameter)
        return self

    @staticmethod
    def stacked(boxes: Sequence[Box], which: Array) -> Box:
        """The box that is ``boxes[which[i]]`` in lane i."""
        low, high = np.array([[box.low, box.high] for box in boxes]).transpose(1, 2, 0)
        return copy(boxes[0])._span(low.take(which, axis=1), high.take(which, axis=1))

    def relaid(self, lay: Callable[[Array], Array]) -> Box:
        return self if self.low.ndim == 1 else copy(self)._span(lay(self.low), lay(self.high))

    def __repr__(self) -> str:
        return f"Box({self.low.tolist()}, {self.high.tolist()})"

    def project(self, x: Array) -> Array:
        point: Array = np.minimum(np.maximum(x, column(self.low, x)), column(self.high, x))
        return point

    def best(self, direction: Array) -> Array:
        return np.where(direction > 0, column(self.high, direction), column(self.low, direction))


class Ball(Domain):
    """The points within ``radius`` of ``center``.

    >>> Ball([0, 0], radius=5).project(np.array([6.0, 8.0]))
    array([3., 4.])
    """

    def __init__(self, center: ArrayLike, radius: float = 1.0) -> None:
        self.center = np.ravel(center).astype(float)
        if not (np.isfinite(self.center).all() and 0 < radius < np.inf):
            raise ArenaError(f"a ball needs a finite center and a positive radius, not {radius}")
        self.radius = radius
        self.diameter = 2.0 * radius

    def __repr__(self) -> str:
        return f"Ball({self.center.tolist()}, radius={self.radius})"

    def project(self, x: Array) -> Array:
        return self._toward(x - column(self.center, x), self.radius)

    def best(self, direction: Array) -> Array:
        return self._toward(direction, TINY)

    def _toward(self, offset: Array, least: float) -> Array:
        length = np.maximum(np.sqrt(dot(offset, offset)), least)
        point: Array = column(self.center, offset) + offset / length * self.radius
        return point


class Product(Domain):
    """Several domains at once: a point is theirs, laid end to end."""

    def __init__(self, *factors: Domain) -> None:
        self.factors = factors
        ends = accumulate(factor.dimension for factor in factors)
        self.rows = [slice(end - f.dimension, end) for f, end in zip(factors, ends, strict=True)]
        self.center = np.concatenate([factor.center for factor in factors])
        self.diameter = float(np.linalg.norm([factor.diameter for factor in factors]))

    def __repr__(self) -> str:
        return f"Product({', '.join(map(repr, self.factors))})"

    def _parts(self, x: Array) -> Iterator[tuple[Domain, Array]]:
        return zip(self.factors, (x[rows] for rows in self.rows), strict=True)

    def project(self, x: Array) -> Array:
        return np.concatenate([factor.project(part) for factor, part in self._parts(x)])

    def best(self, direction: Array) -> Array:
        return np.concatenate([factor.best(part) for factor, part in self._parts(direction)])

    def sample(self, random: Streams) -> Array:
        return np.concatenate([factor.sample(random) for factor in self.factors])


class Simplices(Domain):
    """A product of many simplices, such as the route choices of every origin-destination pair.

    ``groups`` holds ``(n_actions, weights)`` for each size of simplex, with one positive weight for
    each simplex of that size. A strategy plays each simplex as a lane of its own, and is given the
    gradient divided by that simplex's weight as its rewards. A group's rows are ordered by action,
    then by simplex, so that they reshape to ``(n_actions, lanes)`` without a copy.
    """

    def __init__(self, groups: Sequence[tuple[int, Array]]) -> None:
        self.factors = [Simplex(n_actions) for n_actions, _ in groups]
        self.weights = [weights for _, weights in groups]
        sizes = [n_actions * len(weights) for n_actions, weights in groups]
        self.rows = [slice(end - n, end) for n, end in zip(sizes, accumulate(sizes), strict=True)]
        self.center = np.repeat([1 / n_actions for n_actions, _ in groups], sizes)
        self.diameter = float(np.sqrt(sum(2 * len(w) for n_actions, w in groups if n_actions > 1)))

    def __repr__(self) -> str:
        return f"Simplices({sum(map(len, self.weights))} simplices, {self.dimension} actions)"

    def relaid(self, lay: Callable[[Array], Array]) -> Domain:
        """A stacked game's weights may be ``(simplices, lanes)``."""
        own = copy(self)
        own.weights = [w if w.ndim == 1 else lay(w) for w in self.weights]
        return own

    def split(self, x: Array) -> list[Array]:
        """``x`` as one ``(n_actions, simplices × lanes)`` array for each group."""
        return [
            x[rows].reshape(factor.dimension, -1)
            for factor, rows in zip(self.factors, self.rows, strict=True)
        ]

    def join(self, parts: Sequence[Array], lanes: tuple[int, ...]) -> Array:
        """The inverse of ``split``."""
        rows = [part.reshape(-1, *lanes) for part in parts]
        return rows[0] if len(rows) == 1 else np.concatenate(rows)

    def _each(self, method: Callable[[Simplex, Array], Array], x: Array) -> list[Array]:
        return [method(f, part) for f, part in zip(self.factors, self.split(x), strict=True)]

    def project(self, x: Array) -> Array:
        return self.join(self._each(Simplex.project, x), x.shape[1:])

    def best(self, direction: Array) -> Array:
        return self.join(self._each(Simplex.best, direction), direction.shape[1:])

    def excess(self, x: Array) -> Array:
        distance: Array = self.join(self._each(Simplex.excess, x), x.shape[1:]).max(axis=0)
        return distance

    def holds(self, x: Array, tolerance: float) -> bool:
        # Unlike `split`, this shape needs no copy of a block of rounds.
        parts = zip(self.factors, self.rows, strict=True)
        return all(
            f.holds(x[rows].reshape(f.dimension, -1, *x.shape[1:]), tolerance) for f, rows in parts
        )

    def sample(self, random: Streams) -> Array:
        weights = random.exponential(size=self.dimension)
        return self.join([normalize(part) for part in self.split(weights)], weights.shape[1:])
