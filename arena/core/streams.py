"""Per-lane random streams: a hash of (lane key, counter), the same on every backend."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import blake2b
from math import prod
from numbers import Integral
from random import Random
from typing import Any

import numpy as np

from arena.core.arrays import Array, draw, gather

_STEP = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 1024
"""Values hashed at a time for narrow streams, where a NumPy call costs more than its work."""

Size = int | tuple[int, ...]


_watcher: ContextVar[list[int] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching_draws() -> Iterator[list[int]]:
    """Gives a list that stays empty unless this thread draws from some stream."""
    draws: list[int] = []
    token = _watcher.set(draws)
    try:
        yield draws
    finally:
        _watcher.reset(token)


def _mix(z: Array) -> Array:
    """The output function of SplitMix64."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed: Array = z ^ (z >> np.uint64(31))
    return mixed


def _words(keys: Array, start: int, count: int) -> Array:
    steps = (np.arange(1, count + 1) + start).astype(np.uint64) * _STEP
    return _mix(keys + steps.reshape((-1,) + (1,) * keys.ndim))


def _uniforms(keys: Array, start: int, count: int) -> Array:
    if (draws := _watcher.get()) is not None and not draws:
        draws.append(count)
    words = _words(keys, start, count) >> np.uint64(11)
    # NumPy is faster at making floats of signed words, and the compiled loop of unsigned ones.
    return (words.view(np.int64) if isinstance(words, np.ndarray) else words) * 2.0**-53


class Streams:
    """One independent random stream for each lane, with ``numpy.random.Generator``'s method names.

    A draw of ``size`` has shape ``(*size, lanes)`` in a batched strategy and ``size`` in a plain
    one. A lane's values depend on its key alone, never on the lanes beside it. A plain
    strategy's stream has every other method of ``Generator`` and of the ``random`` module too.

    >>> Streams(np.array([1, 2, 3], dtype=np.uint64)).random(2).shape
    (2, 3)
    """

    def __init__(self, keys: Array) -> None:
        self.keys = keys
        self.counter = 0
        self._ahead = np.empty((0, *keys.shape))
        self._ahead_start = 0
        self._few = _AHEAD // max(keys.size, 1)

    def __getattr__(self, name: str) -> Any:
        numpy = name[0] != "_" and hasattr(np.random.Generator, name)
        if name[0] != "_" and (numpy or hasattr(Random, name)) and self.keys.ndim == 0:
            return getattr(self._generator(numpy), name)
        raise AttributeError(f"'Streams' object has no attribute {name!r}")

    def _generator(self, numpy: bool) -> Any:
        """A library's generator, seeded from this stream when it is first wanted."""
        made = vars(self).setdefault("_generators", {})
        if numpy not in made:
            made[numpy] = (np.random.default_rng if numpy else Random)(int(self.integers(2**53)))
        return made[numpy]

    def random(self, size: Size | None = ()) -> Array:
        """Uniform on [0, 1)."""
        if size == () or size is None:  # a plain strategy's usual call, kept short
            first, values = self._advance(1)
            value: Array = values[first]
            return value
        shape = tuple(size) if isinstance(size, tuple | list) else (int(size),)
        first, values = self._advance(prod(shape))
        return values[first : first + prod(shape)].reshape(shape + self.keys.shape)

    def _advance(self, count: int) -> tuple[int, Array]:
        """Use up ``count`` values. Gives an array that holds them, and where in it they begin."""
        start = self.counter
        self.counter = start + count
        if type(start) is not int or count > self._few:
            return 0, _uniforms(self.keys, start, count)
        first = start - self._ahead_start
        if not 0 <= first <= len(self._ahead) - count:
            self._ahead, self._ahead_start = _uniforms(self.keys, start, self._few), start
            first = 0
        return first, self._ahead

    def uniform(
        self, low: Array | float = 0.0, high: Array | float = 1.0, size: Size = ()
    ) -> Array:
        """Uniform on [low, high)."""
        return low + (high - low) * self.random(size)

    def exponential(self, scale: Array | float = 1.0, size: Size = ()) -> Array:
        """Exponential with mean ``scale``."""
        values: Array = -scale * np.log1p(-self.random(size))
        return values

    def normal(
        self, loc: Array | float = 0.0, scale: Array | float = 1.0, size: Size = ()
    ) -> Array:
        """Gaussian, by the Box-Muller transform."""
        radius = np.sqrt(self.exponential(2.0, size))
        values: Array = loc + scale * radius * np.cos(2 * np.pi * self.random(size))
        return values

    def integers(
        self, low: int, high: int | None = None, size: Size = (), endpoint: bool = False
    ) -> Array:
        """Uniform on ``range(low)``, or on ``range(low, high)``."""
        low, high = (0, low) if high is None else (low, high)
        return low + (self.random(size) * (high - low + endpoint)).astype(np.intp)

    def choice(self, n: Any, p: Any = None, **options: Any) -> Any:
        """One of ``range(n)``, or of a sequence, for each lane. ``p`` has their probabilities.

        >>> Streams(np.array(1, dtype=np.uint64)).choice(["rock", "paper"], p=[0, 1])
        'paper'
        """
        if isinstance(p, Integral):  # NumPy's second argument is the size
            p, options = None, {"size": p, **options}
        if options:
            if self.keys.ndim:
                raise TypeError("Streams.choice() takes only n and p in a batched strategy")
            return self._generator(True).choice(n, p=p, **options)
        items = None if isinstance(n, Integral) else n if hasattr(n, "__getitem__") else list(n)
        count = n if items is None else len(items)
        if count < 1:
            raise ValueError("there is nothing to choose from")
        alone = p is not None and self.keys.ndim == 0
        if alone and (len(p) != count or min(p) < 0 or not abs(sum(p) - 1) < 1e-6):
            raise ValueError(f"p must be {count} probabilities that sum to 1")
        index = self.integers(count) if p is None else draw(np.asarray(p), self.random())
        if items is None:
            return index
        return gather(np.asarray(items), index) if self.keys.ndim else items[int(index)]

    def fork(self, purpose: str) -> Streams:
        """Separate streams for a named purpose, whatever this one has drawn so far."""
        salt = np.frombuffer(blake2b(purpose.encode(), digest_size=8).digest(), dtype="<u8")
        return Streams(_mix(self.keys ^ salt).reshape(self.keys.shape))

    def copies(self, count: int) -> Streams:
        """Separate streams for ``count`` copies of these lanes, laid out copy after copy."""
        return Streams(_words(self.fork("copies").keys, 0, count).reshape(-1))
