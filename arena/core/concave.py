"""Games whose seats choose points of convex sets, with rewards concave in a seat's own point."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from arena.core.arrays import TINY, Array, column, dot, take_lanes
from arena.core.domains import Domain
from arena.core.errors import ArenaError
from arena.core.game import Game, Outcome, Play
from arena.core.rewards import LinearReward, Reward
from arena.core.streams import Streams


@dataclass(slots=True)
class QuadraticReward(Reward):
    """``slope · point − curvature · |point|² / 2 + offset``, with a positive curvature.

    ``slope`` is ``(dimension, lanes)``. The others are numbers, or one number for each lane.

    >>> QuadraticReward(np.array([6.0, 1.0]), curvature=2.0).best(arena.Box([0, 0], [1, 1]))
    array([1. , 0.5])
    """

    slope: Array
    curvature: Array | float
    offset: Array | float = 0.0

    def value(self, point: Array) -> Array:
        return dot(self.slope - self.curvature / 2 * point, point) + self.offset

    def gradient(self, point: Array) -> Array:
        gradient: Array = self.slope - self.curvature * point
        return gradient

    def best(self, domain: Domain) -> Array:
        """The point of ``domain`` with the greatest reward."""
        return domain.project(self.slope / self.curvature)

    def take(self, lanes: Array | slice | int) -> Reward:
        return QuadraticReward(
            take_lanes(self.slope, lanes), _take(self.curvature, lanes), _take(self.offset, lanes)
        )

    def scaled(self, factor: Array | float) -> Reward:
        return QuadraticReward(factor * self.slope, factor * self.curvature, factor * self.offset)


@dataclass(slots=True)
class ConcaveReward(Reward):
    """Any concave reward: ``function(point, data)``, whose gradient is ``derivative(point, data)``.

    ``data`` is all else that this round's reward depends on, as one array with lanes last. Say
    ``affine=True`` if the function is affine in ``data``: the mean of the data then stands for
    all the rounds, and external regret is exact.
    """

    function: Callable[[Array, Array], Array]
    derivative: Callable[[Array, Array], Array]
    data: Array
    affine: bool = False

    def value(self, point: Array) -> Array:
        return self.function(point, self.data)

    def gradient(self, point: Array) -> Array:
        return self.derivative(point, self.data)

    def take(self, lanes: Array | slice | int) -> Reward:
        return replace(self, data=take_lanes(self.data, lanes))


class ConcaveGame(Game):
    """Subclass it with ``domain``, ``reward``, ``reward_range`` and ``gradient_bound``.

    Regret and the equilibrium gap are worked out from the rewards. External regret is exact for
    linear and quadratic rewards and for those affine in their data, and null for any other.
    """

    linear = False
    stationary: bool = False
    """Rewards depend on the points alone, not on the round or on chance, so there is a gap."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = vars(cls).get("name", cls.__name__.lower())

    @abstractmethod
    def reward(self, seat: int, play: Play) -> Reward:
        """The seat's reward as a function of its own point, against the others' ``play.points``."""

    @abstractmethod
    def gradient_bound(self, seat: int) -> float:
        """The greatest Euclidean length of a gradient."""

    def outcome(self, play: Play) -> Outcome:
        rewards = [self.reward(seat, play) for seat in range(self.n_seats)]
        zeros = np.zeros(play.points[0].shape[1:])
        tallies = {}
        for seat, reward in enumerate(rewards):
            for name, term in _terms(reward).items():
                tallies[f"{name} {seat}"] = term + zeros
        return Outcome(rewards, tallies)

    def with_seats(self, n_seats: int) -> Game:
        """This game, once its rewards have been tried. Every match passes here before it begins."""
        random = Streams(np.arange(7, dtype=np.uint64))
        for seat in range(self.n_seats):
            plays = [
                Play([self.domain(s).sample(random) for s in range(self.n_seats)], None, 0, random)
                for _ in range(2)
            ]
            here, there = (play.points[seat] for play in plays)
            reward, other = (self.reward(seat, play) for play in plays)
            if flaw := _flaw(reward, other, here, there) or self._false_claim(seat, plays[0]):
                raise ArenaError(f"{type(self).__name__}.reward, for seat {seat}: {flaw}")
        return self

    def _false_claim(self, seat: int, play: Play) -> str | None:
        reward, point = self.reward(seat, play), play.points[seat]
        if self.linear and not isinstance(reward, LinearReward):
            return "a game with linear = True must return a LinearReward."
        if self.stationary:
            later = self.reward(seat, replace(play, round=1))
            if (later.value(point) != reward.value(point)).any():
                return "it depends on the round or on chance, so leave out stationary = True."
        return None

    def best_total(self, seat: int, tallies: Mapping[str, Array], rounds: int) -> Array | None:
        if not tallies:
            return None
        lanes = next(iter(tallies.values())).shape[-1]
        zeros = np.zeros((1, lanes))
        centers = [column(self.domain(s).center, zeros) + zeros for s in range(self.n_seats)]
        example: Any = self._against(seat, centers)
        means = {name: tallies[f"{name} {seat}"] / rounds for name in _terms(example)}
        if not means:
            return None
        return rounds * maximum(replace(example, **means), self.domain(seat), centers[seat])

    def gap(self, points: Sequence[Array]) -> Array | None:
        """NashConv: the sum over seats of the gain from a best response."""
        if not self.stationary:
            return None
        total = np.zeros(points[0].shape[1:])
        for seat, point in enumerate(points):
            reward = self._against(seat, points)
            total += np.maximum(maximum(reward, self.domain(seat), point) - reward.value(point), 0)
        return total

    def _against(self, seat: int, points: Sequence[Array]) -> Reward:
        chance = Streams(np.zeros(points[0].shape[1:], np.uint64))
        return self.reward(seat, Play(points, None, 0, chance))


def maximum(reward: Reward, domain: Domain, start: Array) -> Array:
    """Each lane's greatest reward over ``domain``, or NaN where it can't be proved to be that."""
    if isinstance(reward, QuadraticReward):
        return reward.value(reward.best(domain))
    if isinstance(reward, LinearReward):
        return reward.value(domain.best(reward.slope))
    point, gradient = start, reward.gradient(start)
    center = column(domain.center, start) + np.zeros(start.shape)
    size = np.sqrt(dot(gradient, gradient)) + np.linalg.norm(reward.gradient(center), axis=0)
    tolerance = 1e-11 * (size * domain.diameter + np.abs(reward.value(start)))
    step = domain.diameter / (size + TINY**0.5)
    for _ in range(5000):
        # By concavity, no point gains more than the linearisation promises.
        done = dot(gradient, domain.best(gradient) - point) <= tolerance
        if (done | (step * size < 1e-15 * domain.diameter)).all():  # at a kink the step dies away
            break
        trial = domain.project(point + step * gradient)
        there, move = reward.gradient(trial), trial - point
        # Gradients still tell a good step from a bad one when values differ by less than rounding.
        short = (dot(gradient - there, move) * step <= dot(move, move)) & ~done
        point, gradient = np.where(short, trial, point), np.where(short, there, gradient)
        step = step * np.where(short, 1.1, 0.5)
    return np.where(done, reward.value(point), np.nan)


def _flaw(reward: Reward, other: Reward, here: Array, there: Array) -> str | None:
    """What is wrong with a seat's reward in two plays, tried between two of its points."""
    if not isinstance(reward, Reward):
        return (
            f"it returned {type(reward).__name__}. Return the whole function: a LinearReward, a "
            "QuadraticReward or a ConcaveReward."
        )
    if isinstance(reward, LinearReward | QuadraticReward):
        if np.shape(reward.slope) != here.shape:
            return (
                f"it has a slope of shape {np.shape(reward.slope)}, where the points are "
                f"{here.shape}. Both must be (dimension, lanes)."
            )
        if isinstance(reward, QuadraticReward) and not np.all(reward.curvature > 0):
            return "a QuadraticReward needs a positive curvature. For 0, use a LinearReward."
        return None
    move = there - here
    middle, ahead = here + move / 2, here + move * (0.5 + 1e-5)
    value, gradient = reward.value(middle), reward.gradient(middle)
    if (np.shape(value), np.shape(gradient)) != (here.shape[1:], here.shape):
        return (
            f"for points of shape {here.shape}, which is (dimension, lanes), the value has shape "
            f"{np.shape(value)} and the gradient {np.shape(gradient)}. Sum over axis 0 only."
        )
    slope, next_slope = dot(gradient, move), dot(reward.gradient(ahead), move)
    slack = 1e-4 * np.abs(slope).max() + 1e-9 * np.abs(value).max()
    rise = (reward.value(ahead) - value) / 1e-5
    if not (np.abs(rise - slope) <= np.abs(next_slope - slope) + slack).all():
        return "its derivative isn't the gradient of its function, or one of them isn't finite."
    if (reward.value(here) + reward.value(there) > 2 * value + slack).any():
        return "it isn't concave in the seat's own point. A convex cost needs a minus sign."
    if isinstance(reward, ConcaveReward) and isinstance(other, ConcaveReward) and reward.affine:
        mean = reward.function(middle, (reward.data + other.data) / 2)
        if (np.abs(value + other.value(middle) - 2 * mean) > slack).any():
            return "it isn't affine in its data. Leave out affine=True, or pass other data."
    return None


def _terms(reward: Reward) -> dict[str, Array | float]:
    """The fields that a reward is affine in, if they are all that varies between rounds."""
    if isinstance(reward, ConcaveReward):
        return {"data": reward.data} if reward.affine else {}
    if not isinstance(reward, LinearReward | QuadraticReward):
        return {}
    terms = {field.name: getattr(reward, field.name) for field in fields(reward)}
    return {name: term for name, term in terms.items() if term is not None}


def _take(term: Array | float, lanes: Array | slice | int) -> Array | float:
    return term if isinstance(term, int | float) or term.ndim == 0 else take_lanes(term, lanes)
