"""An array that answers NumPy's calls with JAX's, and refuses what a trace would get wrong."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import jax.scipy.special
import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from arena.core.arrays import Symbolic
from arena.engine.compiled import lookups
from arena.engine.compiled.notes import alarm, noted, vouch, writing
from arena.engine.compiled.state import UntraceableError
from arena.engine.compiled.unrolled import einsum

_METHODS = {
    *("all", "any", "argmax", "argmin", "argsort", "clip", "copy", "cumprod", "cumsum", "diagonal"),
    *("dot", "max", "mean", "min", "prod", "ravel", "repeat", "round", "squeeze", "std", "sum"),
    *("swapaxes", "take", "trace", "var"),
}
"""The array methods that are the NumPy function of the same name."""

_WRITES = "it writes into an array. Write `x = x + y` for `x += y`, and np.where for `x[i] = y`"


_OPERATORS = {
    *(np.add, np.subtract, np.multiply, np.divide, np.floor_divide, np.remainder, np.power),
    np.left_shift,
}
"""The arithmetic that Python's numbers and the machine's can disagree on."""


_CLOSED = {
    *(np.negative, np.positive, np.absolute, np.right_shift, np.bitwise_and, np.bitwise_or),
    *(np.bitwise_xor, np.invert, np.equal, np.not_equal),
    *(np.less, np.less_equal, np.greater, np.greater_equal),
}
"""The other operators, which also make one of Python's numbers of two."""


def _refusal(reason: str) -> Callable[..., NoReturn]:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise noted(UntraceableError(reason))

    return refuse


class Traced(NDArrayOperatorsMixin, Symbolic):
    """A value that changes from round to round, or from tile to tile.

    With ``python`` it stands for one of Python's own numbers, such as a count of rounds.
    """

    def __init__(self, value: Any, python: bool = False) -> None:
        self.value = value if isinstance(value, np.ndarray | jax.Array) else np.asarray(value)
        self.python = python
        self.shape, self.dtype = self.value.shape, self.value.dtype
        self.ndim, self.size = self.value.ndim, self.value.size

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (out, *_) = options.pop("out", [None])
        # On a number, as in `self.t += 1`, Python rebinds the name and writes nothing.
        writes = out is not None and not (out is self and self.ndim == 0)
        if method == "at" or (writes and not (writing() and isinstance(out, Traced))):
            raise noted(UntraceableError(_WRITES))
        function = _counterpart(ufunc.__name__, jnp, jax.scipy.special)
        if method != "__call__":
            result = _call(getattr(function, method), *inputs, **options)
        elif all(type(x) in (bool, int, float) or getattr(x, "python", False) for x in inputs):
            result = _python(ufunc, function, inputs)
        else:
            result = _call(lambda *x: function(*_promoted(ufunc, x), **options), *inputs)
        if writes:
            out.value = jnp.broadcast_to(result.value, out.shape).astype(out.dtype)
        return out if writes else result

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if options.get("out") is not None:
            raise noted(UntraceableError(_WRITES))
        library = jnp.linalg if "linalg" in function.__module__ else jnp
        return _call(
            _OWN.get(function) or _counterpart(function.__name__, library), *args, **options
        )

    def __getitem__(self, index: Any) -> Any:
        return _call(lookups.indexed, self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not writing():
            raise noted(UntraceableError(_WRITES))
        self.value = _call(lookups.replaced, self, index, value).value

    @classmethod
    def replacing(cls, table: Any, index: tuple[Any, ...], values: Any) -> Any:
        return _call(lookups.replaced, table, index, values)

    def adding(self, index: tuple[Any, ...], values: Any) -> Any:
        return _call(lookups.updated, self, index, values, True)

    def drawing(self, uniform: Any) -> Any:
        action = _call(lookups.drawn, self, uniform)
        vouch(action.value, len(self))
        return action

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return partial(getattr(np, name), self)
        if name in ("T", "mT"):
            return Traced(getattr(self.value, name))
        if name in ("astype", "flatten", "reshape", "transpose"):
            return partial(_call, getattr(self.value, name))
        error = AttributeError(f"an array's .{name} can't be traced")
        real = not name.startswith("__") and any(hasattr(k, name) for k in (np.ndarray, int, float))
        raise noted(error) if real else error

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that an author's ``isinstance`` takes the branch that it would take in NumPy."""
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if caller.partition(".")[0] in ("arena", "jax", "jaxlib"):
            return Traced
        if self.ndim:
            return np.ndarray
        return type(self.dtype.type().item()) if self.python else self.dtype.type

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __deepcopy__(self, memo: Any) -> Traced:
        return Traced(self.value, self.python)

    def setflags(self, write: bool) -> None:
        """It is read-only already."""

    fill = sort = _refusal(_WRITES)
    __bool__ = _refusal("it branches on a value that changes between rounds. Use np.where")
    __int__ = __float__ = __round__ = item = tolist = _refusal(
        "it turns a value that changes between rounds into a Python number. Use NumPy's functions "
        "in place of int, float and math's"
    )
    __array__ = __index__ = __hash__ = __str__ = __format__ = _refusal(
        "it needs the contents of a value that changes between rounds. Use np.stack for np.array, "
        "and arena.gather(table, index) for table[index]"
    )


def bare(tree: Any) -> Any:
    """``tree`` with JAX's own arrays in place of the traced ones."""
    return jax.tree.map(lambda x: x.value if isinstance(x, Traced) else x, tree)


def _call(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    try:
        result = function(*bare(args), **bare(options))
    except Exception as error:
        raise noted(error) from None
    return jax.tree.map(lambda x: Traced(x) if isinstance(x, jax.Array) else x, result)


def _counterpart(name: str, *libraries: Any) -> Any:
    for library in libraries:
        if hasattr(library, name):
            return getattr(library, name)
    raise noted(UntraceableError(f"it calls {name}, which JAX doesn't have"))


def _python(ufunc: np.ufunc, function: Any, inputs: tuple[Any, ...]) -> Any:
    """An operation on Python's numbers, which never wrap round and never divide by zero."""
    values = [jnp.asarray(bare(x)) for x in inputs]
    if ufunc in _OPERATORS:
        values = [x.astype(int) if x.dtype == bool else x for x in values]
    result = _call(function, *_promoted(ufunc, tuple(values)))
    if not isinstance(result, Traced):
        return result
    if ufunc in _OPERATORS:
        x, y = (value.astype(float) for value in values)
        rough = x * 2**y if ufunc is np.left_shift else function(x, y)
        fits = jnp.isfinite(rough) | ~jnp.isfinite(x) | ~jnp.isfinite(y)
        if result.dtype.kind == "i":
            fits = abs(rough) < 2.0**62
            if ufunc in (np.power, np.left_shift):
                fits &= y >= 0
        alarm(~fits, "its arithmetic on Python's numbers leaves what 64 bits can hold")
    return Traced(result.value, python=ufunc in _OPERATORS or ufunc in _CLOSED)


def _promoted(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> list[Any]:
    """The inputs in the types that NumPy would compute in. JAX's own rules often pick float32."""
    values = [x if type(x) in (int, float) else jnp.asarray(x) for x in inputs]
    given = tuple(getattr(x, "dtype", type(x)) for x in values)
    wanted = ufunc.resolve_dtypes(given + (None,) * ufunc.nout)
    return [
        x.astype(dtype) if isinstance(x, jax.Array) else x
        for x, dtype in zip(values, wanted, strict=False)
    ]


_OWN: dict[Any, Callable[..., Any]] = {
    np.einsum: einsum,
    np.take: lookups.take,
    np.take_along_axis: lookups.take_along_axis,
}
