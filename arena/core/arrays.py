"""Array helpers. Actions are on axis 0, so each serves ``(actions,)`` and ``(actions, lanes)``.

They are traceable: fixed shapes, no writes, and no branch on an array's values.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
PerLane = Array | float
"""One number for all lanes, or an array with one for each."""

TINY = 1e-300
"""A floor for denominators, far below any reward and far from overflow."""


class Symbolic:
    """An array whose contents aren't known, because the compiled backend is tracing its use."""

    def __init__(self, value: Any) -> None:
        """Stand for a known array."""

    @classmethod
    def replacing(cls, table: Any, index: tuple[Any, ...], values: Any) -> Array:
        """A copy of ``table`` after ``table[index] = values``. Any of them may be known arrays."""
        raise NotImplementedError

    def adding(self, index: tuple[Array, ...], values: Any) -> Any:
        """A copy with ``values[..., lane]`` added at each lane's ``index`` on the first axes.

        The index must be in range.
        """
        raise NotImplementedError

    def drawing(self, uniform: Any) -> Array:
        """What ``draw`` makes of these probabilities."""
        raise NotImplementedError


def column(values: Any, like: Array) -> Array:
    """One value per action, or per action and lane, shaped to broadcast against ``like``."""
    lanes = getattr(values, "shape", ())[1:]
    shaped: Array = np.reshape(values, (-1,) + (1,) * (like.ndim - 1 - len(lanes)) + lanes)
    return shaped


def dot(x: Array, y: Array) -> Array:
    """The inner product over actions, lane by lane."""
    product: Array = np.add.reduce(x * y)
    return product


def normalize(weights: Array) -> Array:
    """Scale non-negative weights to sum to 1. Where all are zero, give the uniform point.

    >>> normalize(np.array([[1.0, 0.0], [3.0, 0.0]]))
    array([[0.25, 0.5 ],
           [0.75, 0.5 ]])
    """
    total = np.add.reduce(weights)
    empty = total == 0
    point: Array = (weights + empty) / (total + len(weights) * empty)
    return point


def softmax(scores: Array, rate: Array | float | None = None) -> Array:
    """The point proportional to ``exp(rate * scores)``, without overflow."""
    shortfall = scores - np.maximum.reduce(scores)
    weights = np.exp(shortfall if rate is None else rate * shortfall)
    point: Array = weights / np.add.reduce(weights)
    return point


def one_hot(action: Array, n_actions: int) -> Array:
    """The point that plays ``action`` for sure."""
    index = np.arange(n_actions).reshape((-1,) + (1,) * np.ndim(action))
    point: Array = (index == action).astype(np.float64)
    return point


def gather(table: Array, index: Array) -> Array:
    """``table[..., index]``: look up one entry or column of a fixed table for each lane."""
    if isinstance(index, Symbolic) and not isinstance(table, Symbolic):
        table = type(index)(table)
    if isinstance(table, np.ndarray) and not table.flags.c_contiguous and table.ndim == 2:
        # Stored column by column, as large tables should be. `take` would first copy all of it.
        return np.ascontiguousarray(table[:, index])
    return table.take(index, axis=-1)


def pick(values: Array, action: Array) -> Array:
    """Each lane's entry of ``values`` for its own ``action``.

    From a table ``(actions, states, lanes)``, it is each lane's column for its own state.
    """
    if isinstance(action, Symbolic):
        index = action.reshape((1,) * (values.ndim - action.ndim) + action.shape)
        axis = values.ndim - action.ndim - 1
        return np.squeeze(np.take_along_axis(values, index, axis=axis), axis)
    if not np.ndim(action):
        return values[..., action] if values.ndim > 1 else values[action]
    if values.shape[1:] == (1, len(action)) and isinstance(values, np.ndarray):
        return values[:, 0].copy()  # a table with one state
    if values.ndim == 3 and isinstance(values, np.ndarray) and values.flags.f_contiguous:
        columns = action + np.arange(0, values[0].size, values.shape[1])
        return values.T.reshape(-1, len(values)).take(columns, axis=0).T.copy()
    wide = values.ndim > 1 and values.shape[-1] == len(action) > 100
    if wide and isinstance(values, np.ndarray) and values.flags.c_contiguous:
        # Several times faster than indexing, which would also leave the lanes apart in memory.
        cells = action * np.intp(len(action)) + np.arange(len(action))
        return values.reshape(*values.shape[:-2], -1).take(cells, axis=-1)
    return values[action] if values.ndim == 1 else values[..., action, np.arange(len(action))]


def put(table: Array, index: Array | tuple[Array, ...], values: Array) -> Array:
    """``table`` with one entry of each lane replaced, at a cost that doesn't grow with the table.

    Write ``self.q = put(self.q, index, values)`` and keep no other name for the table, which may
    be changed in place. ``index`` has an array for each axis but the lanes.

    >>> put(np.zeros((3, 2)), np.array([2, 0]), np.array([5.0, 7.0])).T
    array([[0., 0., 5.],
           [7., 0., 0.]])
    """
    parts = index if isinstance(index, tuple) else (index,)
    if table.ndim > len(parts):
        parts = (*parts, np.arange(table.shape[-1]))
    for part in (table, values, *parts):
        if isinstance(part, Symbolic):
            return part.replacing(table, parts, values)
    table[parts] = values
    return table


def running_sum(x: Array) -> Array:
    """``np.cumsum`` over actions, which is several times slower on many lanes than adding rows."""
    if x.size <= 128 * len(x):
        return np.cumsum(x, axis=0) if isinstance(x, Symbolic) else np.add.accumulate(x)
    sums = [x[0]]
    for row in x[1:]:
        sums.append(sums[-1] + row)
    return np.stack(sums)


def draw(point: Array, uniform: Array) -> Array:
    """The action that ``uniform``, from [0, 1), selects under the probabilities ``point``."""
    if isinstance(point, Symbolic) and len(point) > 1:
        return point.drawing(uniform)
    if len(point) == 2:
        second: Array = point[0] <= uniform
        return second.astype(np.intp)
    if point.shape[1:] == (1,) and type(point) is type(uniform) is np.ndarray:
        return np.add.accumulate(point[:-1, 0]).searchsorted(uniform, "right")
    action: Array = np.add.reduce(running_sum(point[:-1]) <= uniform, dtype=np.intp)
    return action


def project_simplex(x: Array) -> Array:
    """The nearest point of the simplex.

    It is ``max(x - level, 0)``, where the level is the largest of (sum of the k largest − 1) / k.

    >>> project_simplex(np.array([1.0, 0.5, -1.0]))
    array([0.75, 0.25, 0.  ])
    """
    x = x - np.maximum.reduce(x)  # keeps the 1 from being lost in large inputs
    sums = running_sum(_descending(x))
    level = np.maximum.reduce((sums - 1) / column(np.arange(1.0, len(x) + 1), x))
    point: Array = np.maximum(x - level, 0)
    return point


def _descending(x: Array) -> Array:
    if len(x) > 6 or x.size < 64 * len(x):
        return np.sort(x, axis=0)[::-1]
    # np.sort pays a call for each lane. For few actions, an insertion sort of whole rows is faster.
    rows = list(x)
    for end in range(1, len(rows)):
        for i in range(end, 0, -1):
            upper, lower = rows[i - 1], rows[i]
            rows[i - 1], rows[i] = np.maximum(upper, lower), np.minimum(upper, lower)
    return np.stack(rows)


def frozen(x: Array) -> Array:
    """Mark an array read-only, so that no strategy can change what the engine scores."""
    x.setflags(False)  # type: ignore[call-arg]  # by position, it is several times faster
    return x


def take_lanes(x: Array, lanes: Array | slice | int) -> Array:
    """Some of the lanes of ``x``, read-only if copied."""
    if isinstance(lanes, np.ndarray):
        return frozen(x.take(lanes, -1))
    return x[..., lanes]
