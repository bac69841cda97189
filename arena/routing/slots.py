"""The slots that a learner plays when routes are discovered, and one match's routes in them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from arena.core.arrays import Array
from arena.core.compiler import compiled
from arena.core.domains import TOLERANCE, Simplices
from arena.routing import trees
from arena.routing.network import Network
from arena.routing.routes import Routes, cheaper_routes, cheapest_routes

CAP = 2.0
"""A learner is told that a route costs at most this many times its pair's cheapest.

A closed road would otherwise set the scale of every adaptive rate, and freeze the learner.
"""

IDLE = 1e-3
"""A route with less than this share of its pair's trips may give its slot to a better one."""

_BUSIEST = 5_000
"""This many pairs have all their slots. The rest have few, since every slot slows every round."""
_FEW = 3
_GROUP = 32_000
"""The most slots that one learner object plays, so that its arrays stay in the cache."""


def default_slots(network: Network) -> int:
    """An equilibrium needs at most pairs + links routes, so few pairs need many slots each."""
    return min(8 + 4 * len(network.tail) // len(network.demand), 128)


class Layout:
    """Where each pair's slots are in a learner's point."""

    def __init__(self, network: Network, slots: int | None) -> None:
        self.network = network
        n_pairs = len(network.demand)
        self.size = np.full(n_pairs, slots or default_slots(network))
        if slots is None:
            self.size[np.argsort(-network.demand, kind="stable")[_BUSIEST:]] = _FEW
        self.first, self.step = np.empty((2, n_pairs), np.intp)
        """A pair's slots are ``first``, ``first + step`` and so on."""
        members = [
            pairs
            for size in np.unique(self.size).tolist()
            for alike in [np.flatnonzero(self.size == size)]
            for pairs in np.array_split(alike, len(alike) * size // _GROUP + 1)
        ]
        groups, slot, count = [], 0, 0
        for pairs in members:
            size = int(self.size[pairs[0]])
            self.first[pairs], self.step[pairs] = slot + np.arange(len(pairs)), len(pairs)
            groups.append((slot, count, size, len(pairs)))
            slot, count = slot + size * len(pairs), count + len(pairs)
        self.groups, self.weights = np.array(groups), network.weights[np.concatenate(members)]
        self.place = np.argsort(np.concatenate(members))
        """Each pair's place among ``weights``."""
        self.domain = Simplices([(size, self.weights[i : i + n]) for _, i, size, n in groups])

    @cached_property
    def free_flow(self) -> Routes:
        """Each pair's shortest route on empty roads, tolls aside."""
        return cheapest_routes(self.network, self.network.social_costs.constant)


class Known:
    """The routes that one learner knows in one match."""

    def __init__(self, layout: Layout, routes: Routes) -> None:
        """``routes`` are sorted by pair. Those that find no slot are left out."""
        self.layout, self.network = layout, layout.network
        roots = np.arange(len(self.network.nodes), dtype=np.uint32)
        self.tree: trees.Tree = roots, roots, len(roots)
        self.branch = np.zeros(layout.domain.dimension, np.uint32)
        self.shares = np.zeros(layout.domain.dimension)
        """Each slot's share of its pair's trips in the last round."""
        self.regrets = np.zeros(layout.domain.dimension)
        """Each slot's regret, on the rewards that the learner was told."""
        self.evicted = 0
        place = np.arange(len(routes)) - np.searchsorted(routes.pair, routes.pair)
        fitting = np.flatnonzero(place < layout.size[routes.pair])
        slots = layout.first[routes.pair] + place * layout.step[routes.pair]
        self._add(routes if len(fitting) == len(routes) else routes.take(fitting), slots[fitting])

    def _run(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        slots = self.layout.groups, self.layout.weights, self.branch
        return compiled(kernel)(self.tree, slots, *arguments)

    def load(self, point: Array, use: Array) -> bool:
        """Add up the links' ``use``. Returns whether ``point`` is in the slots' domain."""
        return bool(self._run(trees.load, point, self.shares, use, TOLERANCE))

    def pay(self, costs: Array, rewards: Array) -> None:
        """Fill in the slots' ``rewards`` at these link costs."""
        self._run(trees.pay, costs, self.shares, CAP, self.regrets, rewards)

    def search(self, costs: Array) -> None:
        """Add each pair's cheapest route, if it is new and a slot can be had."""
        known, free = (
            x[self.layout.place] for x in self._run(trees.to_beat, costs, self.shares, IDLE)
        )
        # The margin keeps out a route that only ties, but was summed in another order.
        found = cheaper_routes(self.network, costs, known * (free >= 0) * (1 - 1e-12))[1]
        if len(found):
            self._add(found, free[found.pair])

    def _add(self, routes: Routes, slots: Array) -> None:
        origins = self.network.origin[routes.pair]
        *grown, branches = compiled(trees.graft)(self.tree, origins, routes.starts, routes.links)
        self.tree = grown[0], grown[1], self.tree[2]
        self.evicted += int(np.count_nonzero(self.branch[slots]))
        self.branch[slots] = branches
        if self.evicted > len(self.layout.size) // 4:
            self._prune()

    def _prune(self) -> None:
        """Forget the branches that only evicted routes took."""
        parent, link, roots = self.tree
        alive = compiled(trees.living)(self.tree, self.branch)
        place = (alive.cumsum() - 1).astype(np.uint32)
        self.tree = place[parent[alive]], link[alive], roots
        self.branch, self.evicted = place[self.branch], 0

    def told_regret(self) -> float:
        """The learner's external regret on the rewards that it was told."""
        domain = self.layout.domain
        parts = zip(domain.weights, domain.split(self.regrets), strict=True)
        return sum(float(weights @ regrets.max(axis=0)) for weights, regrets in parts)
