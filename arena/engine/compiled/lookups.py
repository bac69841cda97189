"""Reads and writes at traced indices, in the forms that XLA runs fastest.

An index out of range sounds an alarm: NumPy would raise there, and XLA would carry on.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, eq
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from arena.engine.compiled.notes import alarm, in_range
from arena.engine.compiled.unrolled import FEW, choose, rows

CHOICES = 8
"""Up to so many entries, comparing every lane with each beats fetching lane by lane."""
SWEPT = 256
"""Up to so many entries a lane, rewriting a whole table beats writing lane by lane."""


def _checked(index: Any, size: int) -> Any:
    """``index`` counted from the front."""
    if in_range(index, size):
        return index
    index = jnp.asarray(index).astype(int)
    index = jnp.where(index < 0, index + size, index)
    alarm(index.astype(np.uint64) >= size)
    return index


def take(table: Any, indices: Any, axis: int | None = None, **options: Any) -> Any:
    if options:
        return jnp.take(table, indices, axis, **options)
    if axis is None:
        table, axis = table.ravel(), 0
    axis %= table.ndim
    size, fixed = table.shape[axis], isinstance(table, np.ndarray)
    if not isinstance(indices, jax.Array):
        return jnp.take(table, np.arange(size)[indices], axis, mode="clip")
    index = _checked(indices, size)
    shape = (*table.shape[:axis], *index.shape, *table.shape[axis + 1 :])
    if size <= CHOICES and index.size > 1:
        spread = (*table.shape[:axis], *[1] * index.ndim, *table.shape[axis + 1 :])
        entries = np.moveaxis(table, axis, 0) if fixed else rows(table, axis)
        index = index.reshape(index.shape + (1,) * (table.ndim - axis - 1))
        return choose([entry.reshape(spread) for entry in entries], index)
    if fixed:  # stored so that what one index selects lies together
        table = np.ascontiguousarray(np.moveaxis(table, axis, 0))
    if index.size == 1:
        return lax.dynamic_index_in_dim(
            table, index.reshape(()), 0 if fixed else axis, allow_negative_indices=False
        ).reshape(shape)
    if not fixed:
        return jnp.take(table, index, axis, mode="clip")
    found = jnp.take(table, index, 0, mode="clip")
    return jnp.moveaxis(found, range(index.ndim), range(axis, axis + index.ndim))


def take_along_axis(table: Any, indices: Any, axis: int = -1) -> Any:
    size = table.shape[axis]
    index = _checked(indices, size)
    if index.size == 1:
        return lax.dynamic_index_in_dim(
            table, index.reshape(()), axis % table.ndim, allow_negative_indices=False
        )
    if size <= FEW:
        return choose([jnp.expand_dims(row, axis) for row in rows(table, axis)], index)
    return jnp.take_along_axis(table, index, axis, mode="clip")


def drawn(point: Any, uniform: Any) -> Any:
    """How many of ``point``'s running sums, the last aside, are at most ``uniform``."""
    n = len(point)
    if n <= FEW:
        return reduce(jnp.add, ((x <= uniform).astype(int) for x in accumulate(point[:-1])))
    if n <= 4 * FEW or point.shape[1:] != (1,):
        return (jnp.cumsum(point[:-1], axis=0) <= uniform).sum(axis=0)
    # XLA is slow at long running sums, so find a block of actions first, and then one of those.
    blocks = jnp.pad(point, [(0, -n % FEW), (0, 0)]).reshape(-1, FEW, 1)
    totals = blocks.sum(axis=1)
    block = drawn(totals, uniform)
    before = jnp.where(np.arange(len(totals))[:, None] < block, totals, 0).sum(axis=0)
    within = drawn(take_along_axis(blocks, block, 0)[0], uniform - before)
    return jnp.minimum(block * FEW + within, n - 1)


def indexed(table: Any, index: Any) -> Any:
    """``table[index]``."""
    parts = index if isinstance(index, tuple) else (index,)
    taking = [part for part in parts if part is not None and part is not Ellipsis]
    axis = 0
    for part in parts:
        if part is Ellipsis:
            axis += table.ndim - len(taking)
        elif part is not None:
            if isinstance(part, jax.Array):
                _checked(part, table.shape[axis])
            axis += 1
    return jnp.asarray(table)[index]


def replaced(table: Any, index: Any, values: Any) -> Any:
    """``table`` after ``table[index] = values``."""
    table, parts = jnp.asarray(table), index if isinstance(index, tuple) else (index,)
    if all(isinstance(part, slice) and part.step is None for part in parts):
        starts = [part.indices(size)[0] for part, size in zip(parts, table.shape, strict=False)]
        values = jnp.broadcast_to(values, table[index].shape).astype(table.dtype)
        return lax.dynamic_update_slice(table, values, starts + [0] * (table.ndim - len(starts)))
    *leading, last = parts
    by_lane = isinstance(last, np.ndarray) and np.array_equal(last, range(table.shape[-1]))
    if by_lane and len(parts) == table.ndim and all(np.ndim(part) == 1 for part in leading):
        return updated(table, [*map(_checked, leading, table.shape)], values, add=False)
    indexed(table, index)
    return table.at[index].set(values)


def updated(table: Any, index: Sequence[Any], values: Any, add: bool) -> Any:
    """``table`` with ``values[..., lane]`` put, or added, where ``index`` says for each lane.

    ``index`` has an array ``(lanes,)`` for each of the first axes, which must be in range.
    """
    shape, lanes = table.shape[len(index) :], table.shape[-1]
    values = jnp.broadcast_to(values, shape).astype(table.dtype)
    if lanes == 1:
        starts = [part.reshape(()) for part in index] + [0] * len(shape)
        values = values.reshape((1,) * len(index) + shape)
        if add:
            values = values + lax.dynamic_slice(
                table, starts, values.shape, allow_negative_indices=False
            )
        return lax.dynamic_update_slice(table, values, starts, allow_negative_indices=False)
    if table.size <= SWEPT * lanes:
        here = reduce(and_, map(eq, jnp.indices(table.shape, sparse=True), index), True)
        return jnp.where(here, table + values if add else values, table)
    cells = table.at[(*index, ..., np.arange(lanes))]
    return (cells.add if add else cells.set)(jnp.moveaxis(values, -1, 0), mode="clip")
