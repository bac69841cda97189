"""Decides whether a job is played in NumPy or compiled with JAX."""

import sys
from functools import cache
from importlib.util import find_spec
from typing import Literal

import numpy as np

from arena.core.errors import ArenaError
from arena.core.generators import uses
from arena.engine.compiled.tiles import large_tables
from arena.engine.job import Job, scored_inside
from arena.engine.players import group_numbers, traceable

LONG = 100_000
"""The rounds of a narrow job that repay importing JAX and compiling."""
SHORT = 500
"""Fewer rounds never do, since the first of them and the checkpoints are worked in NumPy."""
NARROW = 2_000
"""Numbers in a round's points, over all seats and lanes, that a loop can hand out at a profit."""
OBJECTS = 48
"""The most strategy objects to compile for a job's width alone: compiling outgrows their number."""
_INSTALL = 'pip install ".[jit]" in a clone of Arena'


class NotCompiledWarning(UserWarning):
    """A job that was declared traceable isn't, and is played in NumPy."""


def jax_installed() -> bool:
    return find_spec("jax") is not None


def choose_backend(job: Job) -> Literal["numpy", "jax"]:
    """The backend for a job. It depends only on the job and on whether JAX is installed."""
    if job.backend == "jax":
        obstacle = undeclared(job) if jax_installed() else f"JAX isn't installed ({_INSTALL})"
        if obstacle:
            raise refusal(obstacle)
        return "jax"
    return "jax" if repays(job) and jax_installed() else "numpy"


def refusal(obstacle: str) -> ArenaError:
    return ArenaError(f'backend "jax" can\'t be used: {obstacle}. Backend "auto" always works.')


def show_hint(job: Job) -> None:
    """Say, once in a process, that the ``jit`` extra would speed this job up."""
    if repays(job) and not jax_installed():
        _print_hint()


@cache
def _print_hint() -> None:
    print(f"hint: long or wide jobs run several times faster after {_INSTALL}", file=sys.stderr)


def undeclared(job: Job) -> str | None:
    if not job.game.traceable:
        return f"the game {job.games[0].name} doesn't declare traceable = True"
    for one in (one for top in job.strategies for one in top.members() if uses(type(one))):
        return f"{one.name} draws from random or np.random. Draw from seat.random"
    # Voters come after their ensemble, so the last one named is at fault itself.
    names = [one.name for top in job.strategies for one in top.members() if not traceable(one)]
    return f"{names[-1]} doesn't declare batched = traceable = True" if names else None


def repays(job: Job) -> bool:
    """Whether ``auto`` would compile a job, given JAX."""
    game, rounds = job.games[0], job.settings.rounds
    numbers = job.lanes * sum(game.domain(seat).dimension for seat in range(game.n_seats))
    if job.backend != "auto" or rounds < SHORT or undeclared(job):
        return False
    if rounds >= LONG and numbers <= NARROW:
        return True
    if not scored_inside(job):
        return False
    objects = 0
    for lineup, groups in zip(job.lineups, group_numbers(job), strict=True):
        _, firsts = np.unique(groups, return_index=True)
        objects += sum(len(list(job.strategies[one].members())) for one in lineup[firsts])
    # Rough seconds on one core. Only their ratio matters, and that changes little between machines.
    numpy = rounds * 15e-6 * (objects + numbers / 1000)
    tracing, compiling = 0.1 + 0.02 * objects, 0.7 + 0.08 * objects
    if numpy < 2 * (tracing + compiling / job.alike + 30e-6 * job.lanes) or objects > OBJECTS:
        return False
    # Such lanes are played one at a time, each with its own calls.
    return not large_tables(job) or (objects == game.n_seats and numpy > 2e-3 * job.lanes)
