"""Games on convex sets, with strictly concave rewards."""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from arena import (
    ArenaError,
    Array,
    Ball,
    Box,
    ConcaveGame,
    NonNegative,
    Play,
    Positive,
    QuadraticReward,
    dot,
    named_game,
)

Size = Annotated[int, Ge(1), Le(1000)]


class Cournot(ConcaveGame):
    """Firms choose quantities, and the price falls linearly with their sum."""

    stationary = traceable = True

    def __init__(self, margins: Sequence[Any], slope: Any, capacity: Any, fixed: bool):
        self.margins = list(margins)
        """Each firm's profit on a unit when nothing is sold."""
        self.n_seats = len(margins)
        self.slope, self.capacity, self.fixed = slope, capacity, fixed
        self.box = Box(0, capacity)

    def with_seats(self, n_seats: int) -> Cournot:
        if self.fixed:
            return self
        game = copy(self)
        game.n_seats, game.margins = n_seats, self.margins[:1] * n_seats
        return game

    def stack_key(self) -> Hashable:
        return Cournot, self.n_seats

    @classmethod
    def stacked(cls, games: Sequence[Cournot], which: Array) -> Cournot:
        stack = copy(games[0])
        stack.margins = list(np.transpose([game.margins for game in games]).take(which, axis=1))
        stack.slope = np.take([game.slope for game in games], which)
        if len({game.capacity for game in games}) > 1:
            stack.capacity = np.take([game.capacity for game in games], which)
            stack.box = Box.stacked([game.box for game in games], which)
        return stack

    def domain(self, seat: int) -> Box:
        return self.box

    def reward(self, seat: int, play: Play) -> QuadraticReward:
        others = (point for other, point in enumerate(play.points) if other != seat)
        sold = sum(others, np.zeros(play.points[seat].shape))
        return QuadraticReward(self.margins[seat] - self.slope * sold, 2 * self.slope)

    def reward_range(self, seat: int) -> tuple[float, float]:
        margin = self.margins[seat]
        glut = self.capacity * (margin - self.slope * self.n_seats * self.capacity)
        alone = np.clip(margin / (2 * self.slope), 0, self.capacity)
        return np.minimum(glut, 0.0), alone * (margin - self.slope * alone)

    def score_range(self, seat: int) -> tuple[float, float]:
        """From staying out to a monopoly. The worst glut would crowd all sane play together."""
        low, high = self.reward_range(seat)
        return low * (high == 0) + 0.0, high

    def gradient_bound(self, seat: int) -> Any:
        margin = self.margins[seat]
        return np.maximum(margin, self.slope * (self.n_seats + 1) * self.capacity - margin)

    def content(self) -> Sequence[Any]:
        return ["cournot", self.margins, self.slope, self.capacity]


@named_game("concave")
def cournot(
    firms: Size | None = None,
    intercept: Positive = 1.0,
    slope: Positive = 1.0,
    cost: NonNegative | list[NonNegative] = 0.0,
    capacity: Positive | None = None,
) -> Cournot:
    """Cournot competition: each firm picks a quantity, and the price falls as they sell more.

    The price is ``intercept − slope * total quantity``, with no floor at zero. ``cost`` is of one
    unit, for all firms or for each. ``capacity`` defaults to the quantity at which the price meets
    the least cost. Without ``firms`` there is one for each strategy seated. With n equal firms,
    each sells (intercept − cost) / (slope (n + 1)) in equilibrium.

    Source: Cournot (1838).

    >>> match = arena.play("cournot(intercept=12)", ["ogd", "ogd", "ogd"], rounds=200)
    >>> np.round(match.last, 3).ravel()
    array([3., 3., 3.])
    """
    costs = cost if isinstance(cost, list) else [cost] * (firms or 2)
    if len(costs) != (firms or len(costs)) or not costs:
        raise ArenaError(f"cournot needs one cost, or one for each firm, not {len(costs)}")
    if min(costs) >= intercept:
        raise ArenaError(
            f"cournot needs a cost below the intercept, {intercept:g}, or no firm would sell"
        )
    margins = [intercept - own for own in costs]
    fixed = firms is not None or isinstance(cost, list)
    return Cournot(margins, slope, capacity or max(margins) / slope, fixed)


class MovingTarget(ConcaveGame):
    """One seat in the unit ball loses its squared distance from a random target."""

    n_seats = 1
    traceable = True

    def __init__(self, dimension: int, spread: float) -> None:
        self.ball = Ball(np.zeros(dimension))
        self.spread = spread
        self.farthest = 1.5 + spread

    def stack_key(self) -> Hashable:
        return MovingTarget, self.ball.dimension

    @classmethod
    def stacked(cls, games: Sequence[MovingTarget], which: Array) -> MovingTarget:
        spreads: Any = np.take([game.spread for game in games], which)
        return cls(games[0].ball.dimension, spreads)

    def domain(self, seat: int) -> Ball:
        return self.ball

    def reward(self, seat: int, play: Play) -> QuadraticReward:
        n = self.ball.dimension
        target = (0.5 + play.random.uniform(-self.spread, self.spread, n)) / n**0.5
        return QuadraticReward(2 * target, 2.0, -dot(target, target))

    def reward_range(self, seat: int) -> tuple[float, float]:
        return -(self.farthest**2), 0.0

    def gradient_bound(self, seat: int) -> float:
        return 2 * self.farthest


@named_game("concave")
def moving_target(dimension: Size = 2, spread: NonNegative = 1.0) -> MovingTarget:
    """One seat picks a point of the unit ball, and loses its squared distance from a random target.

    Each coordinate of the target is uniform within ``spread`` of ½, over √``dimension``.

    Source: Zinkevich (2003), for online convex problems.

    >>> arena.play("moving_target(dimension=4, spread=0)", ["ftl"], rounds=2).last[0]
    array([0.25, 0.25, 0.25, 0.25])
    """
    return MovingTarget(dimension, spread)
