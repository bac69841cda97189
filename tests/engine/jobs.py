"""Builds jobs for the engine's tests."""

import inspect

import numpy as np

import arena
from arena.catalog.registry import catalog
from arena.engine.job import Job, words
from arena.engine.settings import Settings


def job_of(games, lineups, rounds=60, backend="numpy", history=False, repetitions=1, **settings):
    """A job with a lane for each lineup of specs, in each game, so many times."""
    seats = len(lineups[0])
    games = games if isinstance(games, list) else [games]
    games = [arena.game(game).with_seats(seats) for game in games]
    specs = list(dict.fromkeys(spec for lineup in lineups for spec in lineup))
    numbered = np.array([[specs.index(spec) for spec in lineup] for lineup in lineups]).T
    lanes = len(games) * len(lineups) * repetitions
    return Job(
        games,
        [arena.strategy(spec) for spec in specs],
        np.tile(numbered.repeat(repetitions, axis=1), len(games)),
        np.ascontiguousarray(words(["test"], lanes, 1 + 2 * seats).T),
        Settings(rounds=rounds, **settings),
        backend,
        history,
        which=np.arange(lanes) // (lanes // len(games)),
    )


def built_in_strategies():
    specs = []
    for plugin in catalog().listed("strategy"):
        parameters = plugin.signature.parameters.values()
        if plugin.name not in ("axelrod", "roshambo"):  # bridges to other libraries
            voters = any(p.kind is inspect.Parameter.VAR_POSITIONAL for p in parameters)
            specs.append(f"{plugin.name}(hedge, rm)" if voters else plugin.name)
    return specs
