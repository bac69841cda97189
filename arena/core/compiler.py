"""Running a loop as plain Python when it is short, and compiled by Numba when it is long.

Kernels spell out their loops. Numba takes seconds to compile ``x[a:b] = y`` or ``np.where``, and
users wait for that on first use.
"""

import sys
from collections.abc import Callable
from functools import cache
from inspect import getmembers, isfunction
from typing import Any, cast

_SMALL = 400
"""Links × pairs up to which a job takes the interpreter a few milliseconds."""


def sized[Kernel: Callable[..., Any]](kernel: Kernel, work: int) -> Kernel:
    """``kernel`` itself for little work, so that a small network never waits for the compiler."""
    return kernel if work <= _SMALL else compiled(kernel)


def compiled[Kernel: Callable[..., Any]](kernel: Kernel, reordered: bool = False) -> Kernel:
    """``kernel`` as Numba compiles it, for a loop that runs in every round.

    ``reordered`` lets it add in any order, as BLAS does, so that sums can be vectorised.
    """
    return cast(Kernel, _compiled(kernel, reordered))


@cache
def _compiled(kernel: Callable[..., Any], reordered: bool) -> Any:
    try:
        from numba import njit
    except ModuleNotFoundError:  # it has no build for Intel Macs
        return kernel

    _register_helpers(kernel.__module__)
    options = {"error_model": "numpy", "fastmath": reordered and {"reassoc", "contract"}}
    try:
        return njit(cache=True, **options)(kernel)
    except RuntimeError:  # Numba found no folder to write in, so each process compiles afresh
        return njit(**options)(kernel)


@cache
def _register_helpers(module: str) -> None:
    """A module's public functions are kernels, and the private ones are their helpers."""
    from numba.extending import register_jitable

    for name, helper in getmembers(sys.modules[module], isfunction):
        if name.startswith("_"):
            register_jitable(error_model="numpy", forceinline=True)(helper)
