"""Turns what plain strategies return into points: indices, labels, or the points themselves."""

from collections.abc import Mapping
from numbers import Integral
from operator import itemgetter
from reprlib import repr as brief
from typing import Any

import numpy as np

from arena.core.arrays import Array, one_hot
from arena.core.domains import TOLERANCE, Domain, Simplex
from arena.core.errors import name_key
from arena.core.seat import Seat

_PURE = {int, str, bool, np.int64, np.bool_, np.str_}


class Moves:
    """Reads the moves of one seat."""

    def __init__(self, seat: Seat) -> None:
        self.domain, self.labels = seat.domain, seat.labels or ()
        self.simplex = isinstance(seat.domain, Simplex)
        self.codes: dict[Any, int] = {}
        """The action that each index and each label stands for."""
        if self.simplex:
            self.codes = {label: i for i, label in reversed(list(enumerate(self.labels)))}
            self.codes.update({index: index for index in range(seat.n_actions)})
        self.measuring: set[int] = set()
        """The lanes that have played a quantity, and so mean one by the 0 of ``max(0, x)``."""

    def actions(self, moves: list[Any]) -> Array | None:
        """The moves as ``(actions, lanes)``, if each is an index or an exact label."""
        if self.simplex and _PURE.issuperset(map(type, moves)):
            try:
                actions = np.fromiter(map(self.codes.__getitem__, moves), np.intp, len(moves))
            except KeyError:
                return None
            return one_hot(actions, self.domain.dimension)
        return None

    def points(self, moves: list[Any]) -> tuple[Array, dict[int, str]]:
        """Any moves as ``(actions, lanes)``, and the fault of each lane given the center."""
        rows = [self._row(lane, move) for lane, move in enumerate(moves)]
        points = _stacked(rows, self.domain)
        if points is not None:
            return points, {}
        alone, wrong = [], {}
        for lane, row in enumerate(rows):
            domain = self.domain.relaid(itemgetter((..., lane)))
            if (point := _stacked([row], domain)) is None:
                point = domain.center[:, None]
                wrong[lane] = invalid(moves[lane], domain, self.labels)
            alone.append(point)
        return np.hstack(alone), wrong

    def _row(self, lane: int, move: Any) -> Any:
        """A move as a number for each coordinate, unless it is of no known kind."""
        if type(move) is list or (type(move) is np.ndarray and move.ndim):
            self.measuring.add(lane)
            return move
        if isinstance(move, np.ndarray | np.generic) and not move.ndim:
            move = move.item()
        if not self.simplex:
            if isinstance(move, Integral) and lane not in self.measuring:
                return None
            self.measuring.add(lane)
            return move if np.iterable(move) else [move]
        if not isinstance(move, str | Integral | Mapping):
            return move
        row = [0.0] * self.domain.dimension
        for key, chance in move.items() if isinstance(move, Mapping) else [(move, 1.0)]:
            if (action := self._action(key)) is None:
                return None
            row[action] = chance
        return row

    def _action(self, key: Any) -> int | None:
        if isinstance(key, str) and key not in self.codes:
            alike = [i for i, label in enumerate(self.labels) if name_key(label) == name_key(key)]
            # Without its hyphen, "-1" would be taken for "1".
            return alike[0] if len(alike) == 1 and key.strip()[:1].isalpha() else None
        return self.codes.get(key)


def _stacked(rows: list[Any], domain: Domain) -> Array | None:
    try:
        array = np.array(rows)
    except ValueError, TypeError:
        return None
    if array.dtype.kind not in "biuf" or array.shape[1:] != (domain.dimension,):
        return None
    points = np.ascontiguousarray(array.T, dtype=np.float64)
    valid = np.isfinite(points).all() and domain.excess(points).max() <= TOLERANCE
    return points if valid else None


def invalid(move: Any, domain: Domain, labels: tuple[str, ...] = ()) -> str:
    """Why a move isn't a point of the domain, in words."""
    move = move.tolist() if isinstance(move, np.ndarray | np.generic) else move
    n = domain.dimension
    wanted = f"a point of {domain}"
    if isinstance(domain, Simplex):
        named = labels and labels != tuple(map(str, range(n)))
        names = f" one of {brief(list(labels))}," if named else ""
        wanted = f"an int from 0 to {n - 1},{names} or {n} probabilities"
    elif isinstance(move, Integral):
        example = f", such as the float {move:.1f}" if n == 1 else ""
        return (
            f"act returned {brief(move)} (an action's index, and this game has no actions); it "
            f"must return {wanted}{example}"
        )
    try:
        point = np.array(move, dtype=np.float64, ndmin=0 if isinstance(domain, Simplex) else 1)
    except ValueError, TypeError, OverflowError:
        point = np.empty(0)
    if move is None or isinstance(move, str):
        problem = "not an action"
    elif isinstance(move, Mapping):
        problem = "its keys must be actions, and its values probabilities that sum to 1"
    elif point.shape != (n,):
        problem = "the wrong shape" if point.ndim and point.size else "not an action"
    elif not np.isfinite(point).all():
        problem = "NaN or infinite"
    elif not isinstance(domain, Simplex):
        problem = "outside the domain"
    elif point.min() < -TOLERANCE:
        problem = "a negative probability"
    else:
        problem = f"the sum is {point.sum():.7g}, not 1"
    return f"act returned {brief(move)} ({problem}); it must return {wanted}"
