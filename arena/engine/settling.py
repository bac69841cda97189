"""Tells when the play of each lane has stopped changing, for the setting ``settle``."""

import numpy as np

from arena.core.arrays import Array
from arena.core.errors import PluginError, explain
from arena.core.measure import Block, Measure, Scope
from arena.engine.job import Job
from arena.engine.players import Group
from arena.engine.trained import inner_strategies

STILL = 1e-6
"""How far a point may move and still count as unchanged, relative to its domain's diameter."""


def looks(job: Job) -> list[int]:
    """When to look: ten times in ``settle`` rounds, but at most every thousandth of the match."""
    settle, found = job.settings.settle, [0]
    while settle and found[-1] < job.settings.rounds:
        found.append(found[-1] + max(settle // 10, found[-1] // 1000, 1))
    return [*found[1:-1], job.settings.rounds]


def reading_rounds(job: Job) -> Array:
    """The rounds after which a job's columns may be needed."""
    return np.union1d(job.checkpoints, looks(job))


class Spread(Measure):
    """The least and the greatest value that each coordinate of a seat's point has taken."""

    traceable = True

    def start(self, scope: Scope) -> None:
        self.tolerance = STILL * scope.domain.diameter
        self.low = scope.zeros(scope.n_actions) + np.inf
        self.high = -self.low

    def add(self, block: Block) -> None:
        self.low = np.minimum(self.low, block.points.min(axis=0))
        self.high = np.maximum(self.high, block.points.max(axis=0))

    def read(self, rounds: int) -> dict[str, Array]:
        return {}

    def moved(self) -> Array:
        return np.asarray((self.high - self.low > self.tolerance).any(axis=0))

    def restart(self, lanes: Array, point: Array) -> None:
        self.low, self.high = np.where(lanes, point, self.low), np.where(lanes, point, self.high)


class Settling:
    """Watches each strategy's ``learned_policy`` or, where it has none, its point."""

    def __init__(self, groups: list[Group], lanes: int) -> None:
        self.groups = groups
        self.policies = list(map(_policy, groups))
        self.spreads = {
            seat: Spread()
            for group, policy in zip(groups, self.policies, strict=True)
            if not any(policy)
            for seat in np.unique(group.seats).tolist()
        }
        self.since = np.zeros(lanes, np.int64)
        """The last look at which each lane had changed."""

    def look(self, rounds: int, last: list[Array]) -> None:
        moved = np.zeros((len(last), len(self.since)), bool)
        for seat, spread in self.spreads.items():
            moved[seat] = spread.moved()
        for place, group in enumerate(self.groups):
            before = self.policies[place]
            if any(before) or group.seats[0] not in self.spreads:
                now = self.policies[place] = _policy(group)
                moved[group.seats, group.lanes] = [a != b for a, b in zip(before, now, strict=True)]
        changed = moved.any(axis=0)
        self.since[changed] = rounds
        for seat, spread in self.spreads.items():
            spread.restart(changed, last[seat])


def _policy(group: Group) -> list[bytes]:
    """Each lane's policy, as something to compare. It is empty for none, or after a forfeit."""
    found: list[bytes] = []
    for strategy in inner_strategies(group.player):
        count = len(group.lanes) if strategy.batched else 1
        try:
            policy = strategy.learned_policy()
            lanes = np.empty((0, count)) if policy is None else np.asarray(policy, float)
            found += [lane.tobytes() for lane in lanes.reshape(lanes.size // count, count).T]
        except Exception as error:
            raise PluginError(
                f"{strategy!r}: learned_policy must return numbers, with lanes last if it is "
                f"batched.\n{explain(error)[1]}"
            ) from error
    return found or [b""] * len(group.lanes)
