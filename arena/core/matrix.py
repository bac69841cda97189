"""Games given by payoff tables, for any number of seats."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from math import prod
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from arena.core import limits, products
from arena.core.arrays import Array, Symbolic, dot, frozen, gather
from arena.core.convert import entries, floats, parts_of
from arena.core.domains import Simplex
from arena.core.errors import ArenaError
from arena.core.game import Game, Outcome, Play
from arena.core.rewards import ColumnReward, LinearReward

STACKED_ENTRIES = 20_000
"""A round on a larger table is mostly arithmetic, and gains little from other games beside it."""


class _NormalForm(Game):
    """What a game of tables shares with a stack of them."""

    finite = traceable = True
    shape: tuple[int, ...]

    def domain(self, seat: int) -> Simplex:
        return Simplex(self.shape[seat])

    @abstractmethod
    def action_rewards(self, seat: int, points: Sequence[Array]) -> Array:
        """What each of the seat's actions earns against the others' mixed play, by lane."""

    @abstractmethod
    def _drawn_reward(self, seat: int, column: Array) -> LinearReward:
        """The seat's reward when the others' actions select ``column`` of its table."""

    def _profiles(self, seat: int, points: Sequence[Array]) -> Array:
        """The chance of each profile of the other seats' actions."""
        return _joint([*points[:seat], *points[seat + 1 :]])

    def _column(self, seat: int, actions: Sequence[Array]) -> Array:
        """The index of the profile that the other seats played."""
        if self.n_seats == 2:
            return actions[1 - seat]
        first, *rest = (other for other in range(self.n_seats) if other != seat)
        column = actions[first]
        for other in rest:
            column = column * self.shape[other] + actions[other]
        return column

    def _expected(self, play: Play) -> Sequence[Array]:
        """Every seat's ``action_rewards``."""
        return [self.action_rewards(seat, play.points) for seat in range(self.n_seats)]

    def outcome(self, play: Play) -> Outcome:
        if play.actions is None or self.n_seats == 1:
            return Outcome([*map(LinearReward, self._expected(play))])
        seats = range(self.n_seats)
        return Outcome([self._drawn_reward(s, self._column(s, play.actions)) for s in seats])

    def gap(self, points: Sequence[Array]) -> Array:
        """NashConv: the sum over seats of the gain from a best response."""
        total = np.zeros(points[0].shape[1:])
        for seat, point in enumerate(points):
            rewards = self.action_rewards(seat, points)
            total += dot(point, rewards.max(axis=0) - rewards)
        return total


class MatrixGame(_NormalForm):
    """A game in normal form: ``payoffs[seat][action of seat 0, action of seat 1, ...]``.

    >>> MatrixGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]]).own_payoffs(1)
    array([[3., 0.],
           [5., 1.]])
    """

    def __init__(
        self,
        payoffs: Sequence[ArrayLike] | Array,
        labels: Sequence[Sequence[str]] | None = None,
        name: str | None = None,
        description: str = "",
    ) -> None:
        self.payoffs = _tables(payoffs)
        self.n_seats = len(self.payoffs)
        self.shape = self.payoffs[0].shape
        if labels is not None:
            self.labels = tuple(tuple(map(str, actions)) for actions in labels)
            if (counts := tuple(map(len, self.labels))) != self.shape:
                raise ArenaError(f"the seats have {self.shape} actions but {counts} labels")
        self.description = description
        if name is not None:
            self.name = name

    @classmethod
    def of(cls, source: Any) -> MatrixGame:
        """The game held by one table (zero-sum), a table for each seat, or another library.

        One table may be an array, nested lists or a DataFrame. Lists of tuples hold a pair of
        payoffs in each cell. A ``nashpy.Game`` and an OpenSpiel matrix or tensor game work too.

        >>> MatrixGame.of([[1, 0, -2]]).payoffs[1]
        array([[-1.,  0.,  2.]])
        >>> MatrixGame.of([[(3, 3), (0, 5)], [(5, 0), (1, 1)]]).payoffs[0]
        array([[3., 0.],
               [5., 1.]])
        """
        return source if isinstance(source, MatrixGame) else cls(*parts_of(source))

    def to_nashpy(self) -> Any:
        """This game as a ``nashpy.Game``."""
        import nashpy

        if self.n_seats != 2:
            raise ArenaError(f"Nashpy takes games of two seats, and {self} has {self.n_seats}")
        return nashpy.Game(*(table.copy() for table in self.payoffs))

    @cached_property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        """Each seat's names for its actions. Unless given, they are the indices."""
        return tuple(tuple(map(str, range(n_actions))) for n_actions in self.shape)

    @cached_property
    def zero_sum(self) -> bool:
        """Whether there are two seats whose payoffs add up to one constant."""
        if self.n_seats != 2:
            return False
        rounding = 4 * np.finfo(float).eps * max(np.abs(table).max() for table in self.payoffs)
        return bool(np.ptp(self.payoffs[0] + self.payoffs[1]) <= rounding)

    def stack_key(self) -> Hashable | None:
        patched = not _METHODS.isdisjoint(vars(self))
        return None if patched or self.payoffs[0].size > STACKED_ENTRIES else ("matrix", self.shape)

    @classmethod
    def stacked(cls, games: Sequence[MatrixGame], which: Array) -> Game:
        return MatrixStack(np.array([game.payoffs for game in games])[which])

    def reward_range(self, seat: int) -> tuple[float, float]:
        return self._ranges[seat]

    @cached_property
    def _ranges(self) -> list[tuple[float, float]]:
        return [(float(table.min()), float(table.max())) for table in self.payoffs]

    def own_payoffs(self, seat: int) -> Array:
        return frozen(np.moveaxis(self.payoffs[seat], seat, 0))

    @cached_property
    def _large(self) -> bool:
        """Whether there are two seats, with tables too large for the cache."""
        return self.n_seats == 2 and self.payoffs[0].size > products.ENTRIES

    @cached_property
    def _opposed(self) -> bool:
        """Whether seat 1's table is large, and exactly minus seat 0's."""
        large = self.n_seats == 2 and self.payoffs[0].size > 50_000
        return large and np.array_equal(self.payoffs[1], -self.payoffs[0])

    @cached_property
    def _columns(self) -> list[Array]:
        """Each seat's table as own actions × the others' profiles."""
        return [self.own_payoffs(seat).reshape(n, -1) for seat, n in enumerate(self.shape)]

    @cached_property
    def _lookups(self) -> list[Array]:
        """The same, stored so that looking up a column in each lane is fast."""
        return [np.asarray(x, order="F" if len(x) > 32 else "C") for x in self._columns]

    def _expected(self, play: Play) -> Sequence[Array]:
        entries = self.payoffs[0].size
        long = self._large and products.repays_numba(play.points[0], entries, play.round)
        if long and pays_by_tables(self):
            rows = [table.T for table in self._lookups]
            if both := products.compiled_products(rows, play.points, self._opposed, play.round):
                return both
        return super()._expected(play)

    def action_rewards(self, seat: int, points: Sequence[Array]) -> Array:
        if self.n_seats == 1:
            return self._columns[seat] + np.zeros(points[seat].shape)
        if self._large and products.few_actions(other := points[1 - seat]):
            played = np.flatnonzero(other)
            return np.asarray(self._lookups[seat][:, played] @ other[played])
        if seat == 1 and self._opposed:
            # A large table's product is as slow as reading it, so both seats read the same one.
            opposite: Array = np.dot(self.payoffs[0].T, -points[0])
            return opposite
        if self.n_seats > 5 and isinstance(points[0], np.ndarray):
            # The others' profiles are too many to list in each lane, but those of half are few.
            others = [*points[:seat], *points[seat + 1 :]]
            near, far = _joint(others[: len(others) // 2]), _joint(others[len(others) // 2 :])
            rows, places = self._halves[seat]
            earned = np.dot(rows, far)
            return np.array([(earned[own] * near).sum(axis=0) for own in places])
        rewards: Array = np.dot(self._columns[seat], self._profiles(seat, points))
        return rewards

    @cached_property
    def _halves(self) -> list[tuple[Array, Array]]:
        """For each seat, its table's distinct rows over the last half of the others, and which
        row each own action has with each profile of the first half. Symmetry leaves few."""
        halves = []
        for seat, table in enumerate(self._columns):
            others = self.shape[:seat] + self.shape[seat + 1 :]
            table = table.reshape(-1, prod(others[len(others) // 2 :]))
            rows, places = np.unique(table, axis=0, return_inverse=True)
            halves.append((rows, places.reshape(self.shape[seat], -1)))
        return halves

    def _drawn_reward(self, seat: int, column: Array) -> ColumnReward:
        return ColumnReward(gather(self._lookups[seat], column), column)

    def content(self) -> Sequence[Any]:
        return self.payoffs


_METHODS = frozenset(name for name in dir(MatrixGame) if callable(getattr(MatrixGame, name)))


def pays_by_tables(game: Game) -> TypeGuard[MatrixGame]:
    """Whether it is a matrix game whose rewards no subclass or patch has changed."""
    return isinstance(game, MatrixGame) and all(
        getattr(getattr(game, name), "__func__", None) is getattr(MatrixGame, name)
        for name in ("outcome", "action_rewards")
    )


class MatrixStack(_NormalForm):
    """A game of one shape in each lane, from payoffs ``(lanes, seats, *shape)``."""

    name = "a stack of matrix games"

    def __init__(self, payoffs: Array) -> None:
        lanes, self.n_seats, *shape = payoffs.shape
        self.shape = tuple(shape)
        self.elementwise = payoffs[0, 0].size <= min(200, 4 * lanes)
        """Whether work runs along the lanes. Otherwise each lane's table lies together."""
        self.columns = []
        """Each seat's table as own actions × the others' profiles × lanes."""
        for seat, n in enumerate(shape):
            own = np.moveaxis(payoffs[:, seat], 1 + seat, -1).reshape(lanes, -1, n)
            self.columns.append(frozen(own.T.copy() if self.elementwise else own.copy().T))
        self.ranges = [(x.min(axis=(0, 1)), x.max(axis=(0, 1))) for x in self.columns]

    def reward_range(self, seat: int) -> tuple[Any, Any]:
        return self.ranges[seat]

    def own_payoffs(self, seat: int) -> Array:
        others = self.shape[:seat] + self.shape[seat + 1 :]
        return frozen(self.columns[seat].reshape(self.shape[seat], *others, -1))

    def action_rewards(self, seat: int, points: Sequence[Array]) -> Array:
        table = self.columns[seat]
        if self.n_seats == 1:
            return table[:, 0]
        profiles = self._profiles(seat, points)
        if self.elementwise or isinstance(profiles, Symbolic):
            rewards: Array = np.einsum("icl,cl->il", table, profiles)
            return rewards
        return np.ascontiguousarray((profiles.T.copy()[:, None] @ table.T)[:, 0].T)

    def _drawn_reward(self, seat: int, column: Array) -> LinearReward:
        table, lanes = self.columns[seat], len(column)
        if isinstance(column, Symbolic):
            return LinearReward(np.take_along_axis(table, column[None, None], axis=1)[:, 0])
        if self.elementwise:
            cells = column * lanes + np.arange(lanes)
            return LinearReward(table.reshape(len(table), -1).take(cells, axis=1))
        return LinearReward(np.ascontiguousarray(table.T[np.arange(lanes), column].T))


def _joint(points: Sequence[Array]) -> Array:
    """The chance of each profile of these seats' actions."""
    profiles, *rest = points
    for point in rest:
        profiles = (profiles[:, None] * point).reshape(-1, *profiles.shape[1:])
    return profiles


def _tables(payoffs: Sequence[ArrayLike] | Array) -> tuple[Array, ...]:
    if not np.iterable(payoffs):
        raise ArenaError(f"a game needs one payoff table for each seat, not {payoffs!r}")
    total = sum(map(entries, payoffs))
    limits.require_within(total, limits.PAYOFF_ENTRIES, "the game has {} payoffs")
    tables = tuple(frozen(floats(table)) for table in payoffs)
    shapes = [table.shape for table in tables]
    if len(set(shapes)) != 1 or len(shapes[0]) != len(tables) or 0 in shapes[0]:
        raise ArenaError(
            "a game needs one payoff table for each seat, all of one shape, with one non-empty "
            f"axis for each seat; these have shapes {shapes}"
        )
    for seat, table in enumerate(tables):
        if not np.isfinite(table).all():
            where = tuple(np.argwhere(~np.isfinite(table))[0].tolist())
            raise ArenaError(f"seat {seat}'s payoff at {where} is {table[where]}, not a number")
    return tables
