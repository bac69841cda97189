"""Plays on from the end of a match, to see every round of it and how a small nudge grows.

Checkpoints lie too far apart to show a period. The match itself is left as it was: a copy of it
is played, beside a twin that is nudged once and then kept close (Benettin's method).
"""

import re
from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arena.core.arrays import TINY, Array
from arena.core.game import Outcome, Play
from arena.core.streams import Streams
from arena.engine.compiled import state
from arena.engine.stage import Stage

NUDGE = 1e-7
"""The share of the way to a random point by which the twin's play is moved, for one round."""

_FAINT, _FAR, _JUMP = 1e-5, 1e2, 1e5
"""Distances, in nudges: too small to measure, large enough to pull back, and not a smooth step."""

_PATIENCE = 100
"""Rounds after which a nudge that can't be seen, or play that doesn't move, is followed no more."""

_PLAIN_LANE = re.compile(r"\neach\.players\[(\d+)\]")


@dataclass
class Probe:
    """What the extra rounds showed. Arrays have lanes last."""

    signal: Array
    """``(rounds, lanes)``: one fixed mixture of all the coordinates of all the seats' points."""
    chance: Array
    """Whether anything was left to chance."""
    stretch: Array
    """``(rounds, lanes)``: the logarithm of the nudge's growth, or NaN where it can't be seen."""


def mixture(points: Sequence[Array], count: int) -> Array:
    """``count`` fixed random mixtures of the points' coordinates, which roughly keep distances."""
    stacked = np.concatenate(points)
    return np.asarray(_directions(count, len(stacked)) @ stacked)


def _directions(count: int, size: int) -> Array:
    return np.random.default_rng(0).normal(0, count**-0.5, (count, size))


class _Copy:
    """A copy of a stage that notes the rewards of its last round."""

    def __init__(self, stage: Stage, nudged_in: int | None = None) -> None:
        self.game, self.nudged_in = stage.game, nudged_in
        self.stage = deepcopy(stage, {id(stage.game): stage.game})
        self.stage.game = copy(stage.game)
        vars(self.stage.game)["outcome"] = self._outcome

    def _outcome(self, play: Play) -> Outcome:
        if play.round == self.nudged_in:
            random = Streams(np.zeros(play.points[0].shape[1], np.uint64))
            targets = (self.game.domain(s).sample(random) for s in range(self.game.n_seats))
            points = [x + NUDGE * (to - x) for x, to in zip(play.points, targets, strict=True)]
            play = replace(play, points=points)
        outcome = self.game.outcome(play)
        self.latest = outcome.rewards, play.points
        return outcome

    def rewards(self) -> Array:
        """Every seat's gradient. Unlike points, they ignore a shift between duplicate actions."""
        return np.concatenate([reward.gradient(x) for reward, x in zip(*self.latest, strict=True)])

    def draws(self) -> Array:
        """For each lane, a count that rises when its game or one of its strategies draws."""
        counts = np.full(self.stage.chance.keys.shape, self.stage.chance.counter)
        for group in self.stage.groups:
            values = state.read(group.player)
            counts[group.lanes] += sum(
                int(values[path.removesuffix("__class__") + "counter"])
                for path, kind in values.items()
                if kind is Streams
            )
        return counts

    def pull(self, toward: _Copy, factor: Array) -> None:
        """Shrink every difference from another copy's state by each lane's ``factor``."""
        for own, other in zip(self.stage.groups, toward.stage.groups, strict=True):
            values, fixed = state.read(own.player), state.read(other.player)
            for path, value in values.items():
                if isinstance(value, float | np.ndarray) and path in fixed:
                    shares = factor[own.lanes]
                    if plain := _PLAIN_LANE.search(path):
                        shares = shares[[int(plain[1]) % len(shares)]]
                    values[path] = _between(fixed[path], value, shares)
            state.write(own.player, values)
        moved = zip(toward.stage.moved, self.stage.moved, strict=True)
        self.stage.moved = [_between(fixed, value, factor) for fixed, value in moved]


def _between(fixed: Any, value: Any, shares: Array) -> Any:
    """``shares`` of the way from one value to another. Copies of the lanes lie end to end."""
    copies, rest = divmod(np.shape(value)[-1] if np.ndim(value) else 1, len(shares))
    alike = np.shape(fixed) == np.shape(value) and np.result_type(value).kind == "f"
    if rest or not alike or np.array_equal(fixed, value):
        return value
    moved = np.where(fixed == value, value, fixed + (value - fixed) * np.tile(shares, copies))
    return moved if np.ndim(value) else moved.item()


def probe(stage: Stage, first: int, rounds: int) -> Probe:
    """Play ``rounds`` more rounds from round ``first``, on copies of ``stage``."""
    plain = _Copy(stage)
    twin = None if stage.drawn else _Copy(stage, nudged_in=first)
    draws = plain.draws()
    signal = np.empty((rounds, len(draws)))
    stretch = np.full(signal.shape, np.nan, np.float32)
    mixed, jumped = np.zeros((2, len(draws)), bool)
    pulled = np.zeros(len(draws))
    seats = range(stage.game.n_seats)
    weights = _directions(1, sum(stage.game.domain(seat).dimension for seat in seats))[0]
    for step in range(rounds):
        record = plain.stage.step(first + step, plain.stage.uniforms(1)[0])
        points = np.concatenate([record["point", seat] for seat in seats])
        signal[step] = weights @ points
        if stage.drawn:
            mixed |= ((points > 0) & (points < 1)).any(axis=0) | bool(stage.settings.noise)
        if step >= _PATIENCE and not step % _PATIENCE:
            if np.isnan(stretch[step - _PATIENCE : step]).all():
                twin = None
            if twin is None and (signal[: step + 1] == signal[0]).all() and not stage.drawn:
                signal[step:] = signal[0]
                break
        if twin is None:
            continue
        twin.stage.step(first + step, None)
        rewards = plain.rewards()
        distance = np.abs(twin.rewards() - rewards).max(axis=0)
        if not step:
            unit = np.maximum(distance, TINY)
            faint = np.maximum(_FAINT, 1e-14 * np.abs(rewards).max(axis=0) / unit)
            continue
        distance /= unit
        jumped |= distance > _JUMP
        seen = (distance > faint) & ~jumped
        stretch[step] = np.log(np.where(seen, distance, np.nan)) + pulled
        if (far := seen & (distance > _FAR)).any():
            factor = 1 / np.where(far, distance, 1)
            twin.pull(plain, factor)
            pulled -= np.log(factor)
    chance = mixed | (plain.draws() != draws)
    stretch[:, chance | jumped] = np.nan
    return Probe(signal, chance, stretch)
