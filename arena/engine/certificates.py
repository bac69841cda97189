"""Holds each seat's regret against the bounds that its strategies, and their voters, declare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arena.core.arrays import Array, PerLane
from arena.core.strategy import Bound
from arena.core.voter import Voter
from arena.engine.job import Job
from arena.engine.players import Group
from arena.measures.standard import Learned

BOUNDS = ("regret_bound", "bounded_regret")


@dataclass(frozen=True)
class VoterReading:
    """One voter's own regret and bound at one checkpoint, in the lanes of its ensemble."""

    seat: int
    round: int
    lanes: Array
    path: str
    """Its place among the voters: "1" is the second, and "1.0" the first of that one's own."""
    spec: Array | str
    weight: PerLane
    """With ``spec``, one for each of ``lanes`` where they differ."""
    regret: Array
    bound: Array

    def only(self, keep: Array) -> VoterReading:
        """The reading of those of its lanes that are true in ``keep``."""
        arrays: dict[str, Any] = {
            name: x[keep] for name, x in vars(self).items() if isinstance(x, np.ndarray) and x.ndim
        }
        return replace(self, **arrays)


class Certificates:
    """The bounds of every seat and lane. ``learned`` and all results are ``(seats, lanes)``."""

    def __init__(self, groups: Sequence[Group], job: Job) -> None:
        self.groups, self.complete = groups, job.game.complete
        self.kind, self.sure = np.full((2, *job.lineups.shape), None, dtype=object)

    def read(self, learned: Learned, rounds: int) -> dict[str, Array]:
        """Each bound, and the regret that it speaks of."""
        bounds, held = np.full((2, *self.kind.shape), np.nan)
        for group in self.groups:
            bound = group.player.bound(group.seat, rounds) if self.complete else None
            if bound is None:
                continue
            own = group.seats, group.lanes
            bounds[own], self.kind[own], self.sure[own] = bound.value, bound.kind, bound.sure
            regret = learned.external[own]
            if bound.kind == "swap" and not np.isnan(learned.swap[own]).all():
                regret = learned.swap[own]
            elif np.isnan(regret).all() and not group.player.voting():
                # A learner sees only gradients, so its bound covers the linearised regret. An
                # ensemble's doesn't: its voters see gradients at other points.
                regret = learned.linearized[own]
            held[own] = regret
        return dict(zip(BOUNDS, (bounds, held), strict=True))

    def voters(self, learned: Learned, rounds: int, wanted: Array) -> list[VoterReading]:
        """The voters' readings in the ``wanted`` lanes, seat by seat."""
        best, readings = learned.earned + learned.external, []
        for group in self.groups:
            seats, lanes = group.seats, group.lanes
            for path, weight, voter in _nested(group.player.voting(), "", 1.0):
                regret = weight * best[seats, lanes] - voter.earned
                bound = _value(voter.bound(rounds) if self.complete else None) + 0.0 * lanes
                for seat in dict.fromkeys(seats.tolist()):
                    one = VoterReading(seat, rounds, lanes, path, voter.spec, weight, regret, bound)
                    keep = wanted[lanes] & (seats == seat)
                    readings.append(one if keep.all() else one.only(keep))
        return sorted(readings, key=lambda reading: reading.seat)


def _value(bound: Bound | None) -> Array | float:
    return np.nan if bound is None else bound.value


def _nested(
    voters: Sequence[Voter], path: str, scale: PerLane
) -> Iterator[tuple[str, PerLane, Voter]]:
    for voter in voters:
        yield f"{path}{voter.index}", scale * voter.weight, voter
        yield from _nested(voter.player.voting(), f"{path}{voter.index}.", scale * voter.weight)
