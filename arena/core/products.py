"""Products of one lane's points with tables too large for the cache.

Such a product takes as long as reading the table, so each way here reads less of it.
"""

from collections.abc import Sequence

import numpy as np

from arena.core.arrays import Array
from arena.core.compiler import compiled

ENTRIES = 250_000
"""The size from which a table counts as large."""
_REPAID = 1e9
"""The entries that a match reads of a table in about the time that Numba takes to load."""


def few_actions(point: Array) -> bool:
    """Whether a point is of one lane, and leaves out most actions, as many learners' do."""
    return _alone(point) and bool(np.count_nonzero(point) <= 0.2 * len(point))


def repays_numba(point: Array, entries: int, round: int) -> bool:
    """Whether a point is of one match, which has gone on for long on a table of that size."""
    return _alone(point) and round * entries >= _REPAID


def compiled_products(
    rows: Sequence[Array], points: Sequence[Array], opposed: bool, round: int
) -> list[Array] | None:
    """Both seats' rewards in one match, or None if Numba isn't installed.

    ``rows[seat]`` has a row of the seat's rewards for each of the other's actions. If they are
    ``opposed``, each is minus the other's transpose, and one pass over one of them can serve both.
    """
    if (add_rows := compiled(weighted_rows, reordered=True)) is weighted_rows:
        return None
    x, y = (point.flatten() for point in points)
    if opposed and np.count_nonzero(x) / len(x) + np.count_nonzero(y) / len(y) > 0.9:
        # Each pass starts where the last one ended, on the rows that are still in the cache.
        order = np.arange(len(x))[:: -1 if round % 2 else 1].copy()
        first, second = compiled(one_pass, reordered=True)(rows[1], x, y, order)
        return [-first[:, None], second[:, None]]
    return [add_rows(rows[0], y)[:, None], add_rows(rows[1], x)[:, None]]


def _alone(point: Array) -> bool:
    return isinstance(point, np.ndarray) and point.shape[1:] == (1,)


def weighted_rows(table: Array, x: Array) -> Array:
    """``x @ table``, from the rows that have weight. Four at a time spares passes over the sum."""
    total, played = np.zeros(table.shape[1]), np.flatnonzero(x)
    for i in range(0, len(played), 4):
        a, b, c, d, xa, xb, xc, xd = _four(table, x, played, i)
        for j in range(len(total)):
            total[j] += xa * a[j] + xb * b[j] + xc * c[j] + xd * d[j]
    return total


def one_pass(table: Array, x: Array, y: Array, order: Array) -> tuple[Array, Array]:
    """``table @ y`` and ``x @ table``, taking the rows in an ``order`` that is its own inverse."""
    dots, total = np.empty(len(x) + 3), np.zeros(len(y))
    for i in range(0, len(x), 4):
        a, b, c, d, xa, xb, xc, xd = _four(table, x, order, i)
        ay = by = cy = dy = 0.0
        for j in range(len(total)):
            ay, by, cy, dy = ay + a[j] * y[j], by + b[j] * y[j], cy + c[j] * y[j], dy + d[j] * y[j]
            total[j] += xa * a[j] + xb * b[j] + xc * c[j] + xd * d[j]
        dots[i], dots[i + 1], dots[i + 2], dots[i + 3] = ay, by, cy, dy
    return dots[order], total


def _four(table: Array, x: Array, rows: Array, i: int) -> tuple[Array, ...]:
    """Four of these ``rows`` from the i-th on, then their weights, which are 0 past the end."""
    left = len(rows) - i
    a, b, c, d = rows[i], rows[i + 1 % left], rows[i + 2 % left], rows[i + 3 % left]
    weights = x[a], x[b] * (left > 1), x[c] * (left > 2), x[d] * (left > 3)
    return (table[a], table[b], table[c], table[d]) + weights  # noqa: RUF005
