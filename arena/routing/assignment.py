"""Traffic assignment by column generation and gradient projection.

Each pass looks for every pair's cheapest route in the whole network, which also gives the exact
gap. It then levels the costs of the routes found so far, by Newton steps between two routes.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import Any

import numpy as np

from arena.core.arrays import TINY, Array
from arena.core.compiler import sized
from arena.routing.classes import Drivers
from arena.routing.costs import Costs
from arena.routing.flow_shift import level
from arena.routing.network import Network
from arena.routing.routes import cheaper_routes, cheapest_routes

_PATIENCE = 60
"""Passes without progress after which the gap is as small as it will get."""


class Fleet:
    """Flow that is ``share`` of every pair's demand, with every route it has met.

    It is split equally among owners who each hold ``ownership`` of it and minimise their own cost:
    0 for a crowd of tiny drivers, 1 for a single planner.
    """

    def __init__(self, network: Network, costs: Costs, share: float, ownership: float) -> None:
        self.network, self.costs, self.ownership = network, costs, float(ownership)
        self.routes = cheapest_routes(network, costs.constant)
        self.flow = share * network.demand
        self.link_flow = self.routes.load(self.flow)
        self._choices = np.zeros(1, np.intp), np.zeros(0, np.intp)
        self.explored: tuple[float, float] | None = None
        """What ``explore`` returned, until flow is shifted. A later ``settle`` goes on from it."""

    def explore(self, total_flow: Array) -> tuple[float, float]:
        """List cheaper routes. Returns the fleet's excess cost and its cost, at the margin."""
        if self.explored:
            return self.explored
        cost = self.costs.marginal(total_flow, self.ownership * self.link_flow)
        prices, pair = self.routes.costs(cost), self.routes.pair
        known = np.full(len(self.network.demand), np.inf)
        np.minimum.at(known, pair, prices)
        # The margin keeps a listed route, summed in another order, from being found again.
        least, found = cheaper_routes(self.network, cost, known * (1 - 1e-14))
        excess = self.flow @ np.maximum(prices - least[pair], 0)
        paid = self.flow @ prices
        promising = (self.flow > 0) | (prices <= known[pair])
        if len(found):
            self.routes += found
            self.flow = np.concatenate([self.flow, np.zeros(len(found))])
        self._choose(np.concatenate([np.flatnonzero(promising), len(pair) + np.arange(len(found))]))
        self.explored = float(excess), float(paid)
        return self.explored

    def _choose(self, routes: Array) -> None:
        """Group ``routes`` by pair for ``level``, leaving out the pairs with only one."""
        pair = self.routes.pair[routes]
        counts = np.bincount(pair)
        routes = routes[counts[pair] > 1]
        members = routes[np.argsort(self.routes.pair[routes], kind="stable")]
        self._choices = np.concatenate([[0], counts[counts > 1].cumsum()]), members

    def level(self, others: Array, tolerance: float, sweeps: int, effort: float) -> int:
        """Shift flow toward cheaper routes, while the ``others`` stay where they are.

        Returns the effort spent.
        """
        self.explored = None
        kernel = sized(level, len(others) * len(self.network.demand))
        routes = self.routes.starts, self.routes.links, self.flow
        return kernel(
            (*self.costs.parts, others, self.ownership),
            routes,
            self._choices,
            self.link_flow,
            tolerance,
            sweeps,
            float(effort),
        )

    def recount(self) -> None:
        """Make the link flows agree with the route flows, from which rounding parts them."""
        self.link_flow = self.routes.load(self.flow)


def settle(fleets: Sequence[Fleet], gap: float, effort: float = inf) -> float:
    """Bring the fleets to equilibrium with each other. Returns the relative gap reached.

    It stops early once ``effort`` is spent. That counts links visited and not seconds, so that
    the result is the same on every machine.
    """
    best, waited = np.inf, 0
    while True:
        total: Any = sum(fleet.link_flow for fleet in fleets)
        excess, paid = map(sum, zip(*(fleet.explore(total) for fleet in fleets), strict=True))
        reached = float(excess / max(paid, TINY))
        best, waited = (reached, 0) if reached < 0.9 * best else (best, waited + 1)
        if reached <= gap or waited > _PATIENCE or effort <= 0:
            return reached
        effort -= len(fleets) * search_effort(fleets[0].network)
        tolerance = max(0.02 * excess, 0.1 * gap * paid)
        # A lone fleet levels at one go. Several take short turns, since each moves the others' aim.
        turns, sweeps = (1, 200) if len(fleets) == 1 else (40, 4)
        for _ in range(turns):
            for fleet in fleets:
                others = np.maximum(total - fleet.link_flow, 0)
                effort -= fleet.level(others, tolerance / turns, sweeps, effort)
                total = others + fleet.link_flow
            if effort <= 0:
                break
        for fleet in fleets:
            fleet.recount()


def search_effort(network: Network) -> int:
    """What one search of the network counts as."""
    return len(network.tail) * (1 + int(np.count_nonzero(np.diff(network.origin))))


def optimum(network: Network, gap: float, effort: float = inf) -> tuple[Fleet, float]:
    """The routing of least social cost, and the gap reached."""
    fleet = Fleet(network, network.social_costs, 1, 1)
    return fleet, settle([fleet], gap, effort)


def equilibrium(
    network: Network, seats: Sequence[Drivers], gap: float
) -> tuple[list[tuple[Fleet, float]], float]:
    """The ``seat_fleets`` at equilibrium, and the gap reached."""
    parts = seat_fleets(network, seats)
    return parts, settle(list(dict(parts)), gap)


def seat_fleets(network: Network, seats: Sequence[Drivers]) -> list[tuple[Fleet, float]]:
    """Each seat's fleet, with the part of that fleet which is the seat's.

    Seats that play alike are one fleet: tiny drivers with one value of time, or equal atomic seats.
    """
    kinds = [seat if seat.atomic else seat._replace(share=0) for seat in seats]
    shares: dict[Drivers, float] = defaultdict(float)
    for kind, seat in zip(kinds, seats, strict=True):
        shares[kind] += seat.share
    fleets = {
        kind: Fleet(network, network.costs_for(kind.value_of_time), share, kind.share / share)
        for kind, share in shares.items()
    }
    return [(fleets[k], s.share / shares[k]) for k, s in zip(kinds, seats, strict=True)]
