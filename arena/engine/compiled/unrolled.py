"""Rewrites a traced round so that XLA can run it as elementwise work along the lanes.

XLA reduces, sorts and looks up one lane at a time. Over a few actions it is several times faster
to spell the work out, action by action, on all the lanes at once. XLA also works a value out
afresh for everything that reads it, so those with several readers are marked to be stored.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate
from math import prod
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import Literal

from arena.engine.compiled.kernel import Fuse

FEW = 24
"""The longest axis to spell out."""
_VIEWS = {"broadcast_in_dim", "reshape", "slice", "squeeze", "transpose", "iota"}
"""Operations that cost little or nothing to repeat."""
_WRITES = {"dynamic_update_slice", "scatter", "scatter-add"}
"""These would no longer be made in place, if their results were marked to be stored."""


def evaluate(closed: Any, arguments: Sequence[Any], fuse: Fuse) -> list[Any]:
    """Trace a closed jaxpr again, rewritten."""
    jaxpr = closed.jaxpr
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*closed.consts, *arguments], strict=True))
    reads = _reads(jaxpr)

    def read(variables: Sequence[Any]) -> list[Any]:
        return [v.val if isinstance(v, Literal) else values[v] for v in variables]

    for equation in jaxpr.eqns:
        if any(reads[v] for v in equation.outvars):
            results = _apply(equation.primitive, read(equation.invars), equation.params, fuse)
            for v, x in zip(equation.outvars, results, strict=True):
                kept = not _repeated(equation) and equation.primitive.name not in _WRITES
                values[v] = _stored(x) if kept and reads[v] > 1.5 * v.aval.size else x
    return read(jaxpr.outvars)


def _apply(primitive: Any, inputs: list[Any], options: dict[str, Any], fuse: Fuse) -> Any:
    if primitive.name in ("jit", "custom_jvp_call"):
        return evaluate(options.get("jaxpr") or options["call_jaxpr"], inputs, fuse)
    if primitive.name == "dynamic_update_slice" and FEW * inputs[1].size < inputs[0].size:
        # XLA copies a table to write into it, if the same piece of code also reads it.
        inputs[1] = fuse(lambda values: values)(inputs[1])
    rule = _RULES.get(primitive.name)
    result = rule(*inputs, **options) if rule else None
    if result is None:
        result = primitive.bind(*inputs, **options)
    return result if primitive.multiple_results else [result]


def _reads(jaxpr: Any) -> Counter[Any]:
    """How many entries of each value are read, were every view of it worked out afresh."""
    reads = Counter({v: v.aval.size for v in jaxpr.outvars if not isinstance(v, Literal)})
    for equation in reversed(jaxpr.eqns):
        if wanted := sum(reads[v] for v in equation.outvars):
            size = max(v.aval.size for v in (*equation.invars, *equation.outvars))
            for v in equation.invars:
                if not isinstance(v, Literal):
                    reads[v] += wanted if _repeated(equation) else size
    return reads


def _repeated(equation: Any) -> bool:
    """Whether each reader works it out afresh. Flags can't be marked, so their inputs are."""
    flags = all(v.aval.dtype == bool for v in equation.outvars)
    return flags or equation.primitive.name in _VIEWS


def _stored(x: Any) -> Any:
    """XLA repeats cheap work in every reader, but never a division. LLVM then drops this one."""
    return x if x.dtype == bool else lax.div(x, lax.full_like(x, 1))


def rows(x: Any, axis: int) -> list[Any]:
    return [lax.index_in_dim(x, i, axis, keepdims=False) for i in range(x.shape[axis])]


def choose(options: Sequence[Any], index: Any) -> Any:
    """``options[index]``, entry by entry."""
    chosen = options[0]
    for number, option in enumerate(options[1:], 1):
        chosen = jnp.where(index == number, option, chosen)
    return jnp.broadcast_to(chosen, jnp.broadcast_shapes(jnp.shape(chosen), jnp.shape(index)))


def einsum(subscripts: Any, *operands: Any, **options: Any) -> Any:
    """A short sum as a product of whole arrays. JAX's own would move the lanes to the front."""
    plain = not options and re.fullmatch(r"([a-z]+),([a-z]+)->([a-z]+)", str(subscripts))
    if plain and all(len(set(term)) == len(term) for term in plain.groups()):
        *terms, result = plain.groups()
        summed = set("".join(terms)) - set(result)
        order = list(result)
        for term in terms:  # each summed axis goes where it needs no transposing
            for place, axis in enumerate(term):
                if axis not in order:
                    order.insert(order.index(term[place - 1]) + 1 if place else 0, axis)
        x, y = (
            jnp.expand_dims(
                jnp.transpose(operand, [term.index(axis) for axis in order if axis in term]),
                [place for place, axis in enumerate(order) if axis not in term],
            )
            for term, operand in zip(terms, operands, strict=True)
        )
        axes, shape = tuple(map(order.index, summed)), np.broadcast_shapes(x.shape, y.shape)
        if prod(shape[axis] for axis in axes) <= FEW and x.dtype == y.dtype == float:
            return (x * y).sum(axis=axes)
    return jnp.einsum(subscripts, *operands, **options)


def _reduce(operation: Callable[[Any, Any], Any], x: Any, axes: Sequence[int], **_: Any) -> Any:
    if len(axes) == 1 and x.size == x.shape[axes[0]] > 4 * FEW:
        return _folded(operation, x.ravel()).reshape(np.delete(x.shape, axes))
    if not 0 < prod(x.shape[axis] for axis in axes) <= FEW:
        return None
    for axis in sorted(axes, reverse=True):
        parts = rows(x, axis)
        # Pairs can be worked on at once, but a sum keeps NumPy's order, and so its rounding.
        while len(parts) > 1 and not (operation is lax.add and x.dtype == float):
            parts = [reduce(operation, parts[i : i + 2]) for i in range(0, len(parts), 2)]
        x = reduce(operation, parts)
    return x


def _folded(operation: Callable[[Any, Any], Any], x: Any) -> Any:
    """Reduce one long vector by combining its pieces, since that can be vectorised."""
    rest = []
    while len(x) > FEW:
        size = len(x) // 8
        rest += list(x[8 * size :])
        x = _stored(reduce(operation, (x[i * size : (i + 1) * size] for i in range(8))))
    return reduce(operation, [*x, *rest])


def _first_best(better: Any, x: Any, axes: Sequence[int], index_dtype: Any) -> Any:
    if x.shape[axes[0]] > FEW:
        return None
    best, *rest = rows(x, axes[0])
    place = jnp.zeros(best.shape, index_dtype)
    for number, row in enumerate(rest, 1):
        wins = better(row, best) | ((row != row) & (best == best))  # the first NaN wins
        best, place = jnp.where(wins, row, best), jnp.where(wins, number, place)
    return place


def _running_sum(x: Any, axis: int, reverse: bool) -> Any:
    if reverse or not 0 < x.shape[axis] <= FEW:
        return None
    return jnp.stack(list(accumulate(rows(x, axis))), axis)


def _product(x: Any, y: Any, dimension_numbers: Any, **_: Any) -> Any:
    (left, right), (x_batch, y_batch) = dimension_numbers
    if len(left) != 1 or not 0 < x.shape[left[0]] <= FEW or not x.dtype == y.dtype == float:
        return None
    # The result's axes are the shared ones, then x's own, then y's own.
    x = jnp.moveaxis(x, (*left, *x_batch), range(1 + len(x_batch)))
    y = jnp.moveaxis(y, (*right, *y_batch), range(1 + len(y_batch)))
    shared = 1 + len(x_batch)
    x, y = (
        jnp.expand_dims(x, range(x.ndim, x.ndim + y.ndim - shared)),
        jnp.expand_dims(y, range(shared, x.ndim)),
    )
    return reduce(jnp.add, map(jnp.multiply, rows(x, 0), rows(y, 0)))


def _sort(*operands: Any, dimension: int, **_: Any) -> Any:
    """XLA's own sort keeps a round from becoming one kernel."""
    x, n = operands[0], operands[0].shape[dimension]
    if len(operands) > 1 or not 0 < n <= 32:
        return None
    if n <= 8:
        parts = rows(x, dimension)
        for i in (i for end in range(1, n) for i in range(end, 0, -1)):
            low, high = parts[i - 1 : i + 1]
            parts[i - 1 : i + 1] = jnp.minimum(low, high), jnp.maximum(low, high)
        return [jnp.stack(parts, dimension)]
    x = jnp.moveaxis(x, dimension, -1)
    mine, other = x[..., :, None], x[..., None, :]
    ranks = jnp.where(np.tri(n, k=-1, dtype=bool), other <= mine, other < mine).sum(axis=-1)
    placed = jnp.where(ranks[..., None, :] == np.arange(n)[:, None], other, 0)
    return [jnp.moveaxis(placed.sum(axis=-1, dtype=x.dtype), -1, dimension)]


def _to_float(x: Any, new_dtype: Any, **_: Any) -> Any:
    """Most processors convert 64-bit words one by one. Their halves fit into floats' own bits."""
    if x.dtype != np.uint64 or new_dtype != np.float64:
        return None
    high, low = (
        lax.bitcast_convert_type(half | np.float64(scale).view(np.uint64), np.float64)
        for half, scale in ((x >> 32, 2.0**84), (x & 0xFFFFFFFF, 2.0**52))
    )
    return (high - (2.0**84 + 2.0**52)) + low


_RULES: dict[str, Callable[..., Any]] = {
    "reduce_sum": partial(_reduce, lax.add),
    "reduce_prod": partial(_reduce, lax.mul),
    "reduce_max": partial(_reduce, lax.max),
    "reduce_min": partial(_reduce, lax.min),
    "reduce_and": partial(_reduce, lax.bitwise_and),
    "reduce_or": partial(_reduce, lax.bitwise_or),
    "argmax": partial(_first_best, lax.gt),
    "argmin": partial(_first_best, lax.lt),
    "convert_element_type": _to_float,
    "cumsum": _running_sum,
    "dot_general": _product,
    "sort": _sort,
}
"""By JAX's name for an operation. A rule that returns None leaves it as it is."""
