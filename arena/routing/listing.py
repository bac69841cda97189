"""The option ``routes=``: lists of routes that are fixed before play, without the solver."""

from collections.abc import Hashable, Sequence
from itertools import pairwise, product
from typing import Any, Literal

import numpy as np

from arena.core import limits
from arena.core.compiler import sized
from arena.core.errors import ArenaError
from arena.core.parameters import Count
from arena.routing.choices import RouteList
from arena.routing.dijkstra import distances
from arena.routing.links import Links, node_text
from arena.routing.network import Network
from arena.routing.routes import Routes
from arena.routing.yen import shortest_routes

RoutesOption = Literal["discover", "all"] | Count | list[list[Any]] | None

FEW_ROUTES = 1_000
"""A network with no more routes than this, over all pairs, lists every one by default."""

MAX_ROUTES = 100_000
"""Routes in a network played with ``routes="all"``."""

MAX_SHORTEST = 5_000_000
"""Pairs × k, with ``routes=k``."""

_known: dict[Hashable, RouteList | None] = {}
"""The lists of the last few small layouts, since sweeps build thousands of games on one."""


def route_list(network: Network, routes: RoutesOption) -> RouteList | None:
    """The list that the option asks for, or None if routes are to be discovered."""
    if routes == "discover":
        return None
    few = _few_routes(network)
    if routes is None or (routes == "all" and few):
        return few
    if routes == "all":
        if (every := all_routes(network, MAX_ROUTES)) is None:
            raise ArenaError(
                f'routes="all": the network has too many to list; the limit is {MAX_ROUTES:,}. Use '
                'routes="discover", or a number k for the k shortest.'
            )
        return RouteList(every, complete=True)
    if isinstance(routes, int):
        listed = shortest(network, routes)
        return RouteList(listed, complete=bool(np.bincount(listed.pair).max() < routes))
    listed = _own(network, routes)
    return RouteList(listed, few is not None and len(listed) == len(few.routes) + len(few.fixed))


def _few_routes(network: Network) -> RouteList | None:
    if len(network.demand) > FEW_ROUTES:
        return None
    known = _known.copy()  # another thread may clear it
    if network.layout in known:
        return known[network.layout]
    if len(known) >= 16:
        _known.clear()
    every = all_routes(network, FEW_ROUTES)
    listed = _known[network.layout] = None if every is None else RouteList(every, complete=True)
    return listed


def all_routes(network: Network, most: int) -> Routes | None:
    """Every route without a loop, or None if there are more than ``most``."""
    starts, leaving = (part.tolist() for part in network.star)
    head, through = network.head.tolist(), network.through.tolist()
    found: list[tuple[int, list[int]]] = []
    steps = 100_000 + 30 * most  # dead ends can be exponentially many, even where routes are few
    for pair, ends in enumerate(zip(network.origin, network.destination, strict=True)):
        origin, destination = map(int, ends)
        route: dict[int, int] = {}  # each node reached so far, in order, with the link into it
        untried = [iter(leaving[starts[origin] : starts[origin + 1]])]
        while untried:
            steps -= 1
            link = next(untried[-1], None)
            if steps < 0 or len(found) > most:
                return None
            if link is None:
                untried.pop()
                if route:
                    route.popitem()
            elif (node := head[link]) == destination:
                found.append((pair, [link, *reversed(route.values())]))
            elif node != origin and node not in route and through[node]:
                route[node] = link
                untried.append(iter(leaving[starts[node] : starts[node + 1]]))
    return Routes.of(found, len(head))


def shortest(network: Network, count: int) -> Routes:
    """Each pair's ``count`` shortest routes on empty roads, tolls aside, the shortest first."""
    n_pairs, cost = len(network.demand), network.social_costs.constant
    limits.require_within(n_pairs * count, MAX_SHORTEST, "that would list {} routes")
    work = len(cost) * n_pairs * count
    entering = np.argsort(network.head, kind="stable")
    starts = np.searchsorted(network.head[entering], np.arange(len(network.nodes) + 1))
    graph = starts, entering, network.tail, network.head, network.through
    parts = []
    for first, end in pairwise([0, *np.flatnonzero(np.diff(network.origin)) + 1, n_pairs]):
        origin = network.origin[first]
        distance = sized(distances, work)(network.graph, origin, cost)
        pairs, lengths, links = sized(shortest_routes, work)(
            graph, cost, distance, origin, network.destination[first:end], count
        )
        parts.append((pairs + first, lengths, links))
    pairs, lengths, links = map(np.concatenate, zip(*parts, strict=True))
    return Routes(pairs, np.append(0, lengths.cumsum()), links, len(cost))


def _own(network: Network, routes: Sequence[Sequence[Any]]) -> Routes:
    """Routes given by their nodes. One that passes parallel links stands for each way to do so."""
    links, names = Links(network), list(map(node_text, network.nodes))
    ends = zip(network.origin, network.destination, strict=True)
    pairs = {(names[a], names[b]): pair for pair, (a, b) in enumerate(ends)}
    zones = {name for name, through in zip(names, network.through, strict=True) if not through}
    found: dict[tuple[int, ...], int] = {}
    for route in routes:
        nodes = list(map(node_text, route))
        if len(nodes) < 2 or len(set(nodes)) < len(nodes):
            raise ArenaError(f"routes: {route} must list two nodes or more, and none twice")
        steps = [links.named(step, f"the route {route}") for step in pairwise(nodes)]
        if passed := zones.intersection(nodes[1:-1]):
            raise ArenaError(f"routes: {route} passes through {min(passed)}, which is a zone")
        if (pair := pairs.get((nodes[0], nodes[-1]))) is not None:
            size = len(found) + np.prod(list(map(len, steps)), dtype=float)
            limits.require_within(size, MAX_SHORTEST, "that would list {} routes")
            found |= dict.fromkeys(product(*reversed(steps)), pair)
    served = set(found.values())
    for (origin, destination), pair in pairs.items():
        if pair not in served:
            raise ArenaError(f"routes: none leads from {origin} to {destination}, as trips do")
    listed = sorted(((pair, route) for route, pair in found.items()), key=lambda item: item[0])
    return Routes.of(listed, len(network.tail))
