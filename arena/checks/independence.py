"""Checks that a match depends on its seed alone, and on no other match."""

import pickle
import random
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import numpy as np

from arena.checks.bench import Bench, Played, Trial
from arena.checks.report import Finding
from arena.checks.subject import Subject
from arena.checks.trials import of_different_boxes
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.generators import borrowed
from arena.core.matrix import MatrixGame
from arena.core.sharing import per_lane as shares
from arena.core.strategy import Strategy
from arena.core.streams import Streams
from arena.engine.leaks import OWN_STATE, ROUNDING, parting
from arena.engine.run import run

_OWN_STREAM = "Draw from seat.random, random or np.random. All three follow the tournament's seed."
_EACH_LANE = (
    "Each float parameter, both ends of seat.reward_range and seat.gradient_bound may be arrays "
    "with a value for each lane, and seat.payoffs may have lanes last. Use NumPy's functions on "
    "them, with no `if`, float() or math; or drop per_lane = True, which only makes sweeps faster."
)


def repeatable(subject: Subject) -> Finding:
    """The same seed gives the same play."""
    if place := subject.unrepeated:
        return Finding(
            "fail",
            f"With the same seed it plays differently, {place}. It may use a generator of its own "
            "with no seed, or the clock.",
            _OWN_STREAM,
        )
    if name := _fixed_generator(subject):
        message = f"self.{name} starts alike in every match, so all have the same draws."
        return Finding("warn", message, _OWN_STREAM)
    return Finding("pass", "The same seed gives the same play.")


def _fixed_generator(subject: Subject) -> str | None:
    """An attribute of a plain strategy that holds the same generator whatever its seat's seed."""
    trial, states = subject.sound[0], []
    if subject.strategy.batched or not trial.game.finite:
        return None
    kinds = np.random.Generator | np.random.RandomState | random.Random
    for key in (1, 2):
        player = deepcopy(subject.strategy)
        with borrowed(key):
            player.start(replace(trial.told(), random=Streams(np.array(key, np.uint64))))
        states.append({k: pickle.dumps(v) for k, v in vars(player).items() if isinstance(v, kinds)})
        player.stop()
    return next((name for name, state in states[0].items() if state == states[1].get(name)), None)


def fresh(subject: Subject) -> Finding:
    """No match leaves anything behind for another."""
    if subject.confined:
        return Finding("skip", "Each submitted match has a process of its own.")
    if subject.unrepeated:
        return Finding("skip", "It can't be told until play is repeatable.")
    if (leak := subject.leak) and leak.shared:
        return Finding("fail", f"From round {leak.round} on, {leak.cause}.", leak.fix)
    if changed := " and ".join(subject.changes(subject.sound[0])):
        return Finding(
            "warn",
            f"Playing changes {changed}, which all matches share. No effect on play was seen.",
            f"A cache is fine. Otherwise: {OWN_STATE}",
        )
    return Finding("pass", "No state is left between matches.")


def lanes(subject: Subject) -> Finding:
    """Each lane of a batched strategy plays as it would beside any others."""
    if subject.confined or not subject.strategy.batched:
        return Finding("skip", "It plays one match at a time.")
    leak = subject.leak
    if subject.unrepeated or (leak and leak.shared):
        return Finding("skip", "It can't be told until its matches are repeatable and fresh.")
    if leak:
        message = f"From round {leak.round} on, {leak.cause}."
        return Finding("fail", message, f"{leak.fix} Draw only from seat.random.")
    return Finding("pass", "Each lane plays the same beside any others.")


def per_lane(subject: Subject) -> Finding:
    """One object that plays several games and parameter values plays each as it would alone."""
    strategy = subject.strategy
    if subject.confined or not vars(type(strategy)).get("per_lane"):
        return Finding("skip", "It isn't declared per_lane.")
    if not strategy.batched:
        message = "It is declared per_lane but not batched."
        return Finding("fail", message, "Write it for lanes and add batched = True, or drop both.")
    if not shares(strategy):
        return Finding("skip", "Not all of its parts are declared per_lane.")
    if subject.unrepeated or subject.leak:
        return Finding("skip", "It can't be told until its lanes are independent.")
    usual, markets = subject.sound[-1], of_different_boxes()
    mixes = {"games": (usual, [*_rescaled(usual.game)], [strategy])}
    mixes |= {f"values of {name}": (usual, [usual.game], own) for name, own in _retuned(strategy)}
    mixes["boxes"] = Trial(markets[0], usual.settings), markets, [strategy]
    tried = []
    for what, (trial, games, versions) in mixes.items():
        if any(Bench(v).objection(replace(trial, game=g)) for v in versions for g in games):
            continue
        job = subject.job(trial)
        number = np.arange(job.lanes)
        lineups = np.full_like(job.lineups, len(versions))
        lineups[trial.seat] = number % len(versions)
        strategies = [*versions, job.strategies[1]]
        mixed = replace(
            job, games=games, which=number % len(games), strategies=strategies, lineups=lineups
        )
        lanes = np.arange(max(len(games), len(versions)))
        each = [Played(trial, run(mixed.only(lane))) for lane in lanes[:, None]]
        if any(alone.forfeit for alone in each):  # other checks report that
            continue
        tried.append(what)
        together = Played(trial, run(mixed))
        if forfeit := together.forfeit:
            message = f"With different {what} in its lanes, it forfeits: {forfeit.reason}"
            return Finding("fail", message, _EACH_LANE, forfeit.details)
        for lane, alone in enumerate(each):
            if how := _otherwise(together, alone, lane):
                message = f"With different {what} in its lanes, {how} than it does alone."
                return Finding("fail", message, _EACH_LANE)
    if not tried:
        return Finding("skip", "It can't play the games that would tell.")
    return Finding("pass", f"Lanes with different {', '.join(tried)} play as they do alone.")


def _otherwise(together: Played, alone: Played, lane: int) -> str | None:
    domain = alone.trial.told().domain
    if round := parting(together.points[..., [lane]], alone.points, domain):
        return f"one plays otherwise from round {round}"
    if "regret_bound" not in alone.recording.columns:
        return None
    bounds = together.column("regret_bound")[:, lane], alone.column("regret_bound")[:, 0]
    return None if np.allclose(*bounds, ROUNDING, equal_nan=True) else "one gives another bound"


def _rescaled(game: Game) -> Iterator[Game]:
    """The game and, if it is a table, others of its shape whose rewards lie elsewhere."""
    yield game
    if type(game) is MatrixGame and game.stack_key() is not None:
        tables = np.array(game.payoffs)
        yield MatrixGame(np.flip(tables) / 64 + 1, labels=game.labels)
        yield MatrixGame(tables * -4, labels=game.labels)


def _retuned(strategy: Strategy) -> Iterator[tuple[str, list[Strategy]]]:
    """For each parameter that takes a float, the strategy with two values of it."""
    given = strategy._arguments()
    for name, value in given.items():
        if value is None or isinstance(value, float):
            with suppress(ArenaError, TypeError):  # not a value that it takes
                values = (value, value / 2) if value else (0.25, 0.125)
                yield name, [type(strategy)(**given | {name: x}) for x in values]
