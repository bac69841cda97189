"""Lists of routes, and searches for the cheapest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from arena.core.arrays import Array
from arena.core.compiler import sized
from arena.routing.dijkstra import all_or_nothing, search
from arena.routing.flow_shift import load, price
from arena.routing.network import Network

_STRETCH = 5
"""The mean number of links between two cuts: see ``Routes.factors``."""


@dataclass(frozen=True, eq=False)
class Routes:
    """Route ``i`` serves ``pair[i]``, and ``links[starts[i] : starts[i + 1]]`` is it backwards."""

    pair: Array
    starts: Array
    links: Array
    n_links: int

    @classmethod
    def of(cls, routes: Sequence[Any], n_links: int) -> Self:
        """From each route's pair and its links, backwards."""
        pairs, links = zip(*routes, strict=True)
        starts = np.cumsum([0, *map(len, links)])
        return cls(np.array(pairs), starts, np.concatenate(links, dtype=np.int32), n_links)

    def __len__(self) -> int:
        return len(self.pair)

    def load(self, flow: Array) -> Array:
        """The flow on each link, from that on each route."""
        kernel = sized(load, len(self.links))
        return kernel(self.starts, self.links, flow, self.n_links)

    def costs(self, link_costs: Array) -> Array:
        """Each route's cost."""
        return sized(price, len(self.links))(self.starts, self.links, link_costs)

    def matrix(self) -> Any:
        """The sparse incidence matrix, routes × links."""
        return incidence(self.links, self.starts, self.n_links)

    def factors(self) -> list[Any]:
        """``matrix`` as the product of two: routes × stretches, and stretches × links.

        Routes are cut at a fixed, scattered set of links. Those that run along the same roads then
        share their stretches, and the factors have about a third of the matrix's entries.
        """
        marks = np.random.default_rng(0).integers(2**64, size=self.n_links, dtype=np.uint64)
        begins = (marks % _STRETCH == 0)[self.links]
        begins[self.starts[:-1]] = True
        firsts = np.flatnonzero(begins)
        hashes = np.add.reduceat(marks[self.links], firsts)
        _, examples, stretch = np.unique(hashes, return_index=True, return_inverse=True)
        cut = replace(self, pair=firsts, starts=np.append(firsts, len(self.links)))
        outer = incidence(stretch, np.searchsorted(firsts, self.starts), len(examples))
        return [outer, cut.take(examples).matrix()]

    def take(self, routes: Array) -> Self:
        """Some of the routes, in the order given."""
        lengths = np.diff(self.starts)[routes]
        starts = np.concatenate([[0], lengths.cumsum()])
        places = np.repeat(self.starts[routes] - starts[:-1], lengths) + np.arange(starts[-1])
        return type(self)(self.pair[routes], starts, self.links[places], self.n_links)

    def tolist(self) -> list[list[int]]:
        """Each route's links, from origin to destination."""
        links = self.links.tolist()
        return [links[start:end][::-1] for start, end in pairwise(self.starts.tolist())]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            np.concatenate([self.pair, other.pair]),
            np.concatenate([self.starts, other.starts[1:] + self.starts[-1]]),
            np.concatenate([self.links, other.links]),
            self.n_links,
        )


def incidence(columns: Array, starts: Array, n_columns: int) -> Any:
    """The sparse matrix whose row i has a 1 in each of ``columns[starts[i] : starts[i + 1]]``."""
    from scipy.sparse import csr_array

    narrow = np.int32 if len(columns) < 2**31 else np.int64
    data = np.ones(len(columns)), columns.astype(narrow, copy=False), starts.astype(narrow)
    return csr_array(data, shape=(len(starts) - 1, n_columns))


def least_costs(network: Network, cost: Array) -> Array:
    """Each pair's least cost in the whole network, from each link's."""
    return cheaper_routes(network, cost, np.zeros(len(network.demand)))[0]


def cheaper_routes(network: Network, cost: Array, known: Array) -> tuple[Array, Routes]:
    """Each pair's least cost, and its cheapest route where that costs less than ``known``."""
    kernel = sized(search, len(cost) * len(known))
    least, *found = kernel(
        network.graph, network.origin, network.destination, _searchable(cost), known
    )
    return least, Routes(found[0], found[1], found[2], len(cost))


_free_flow = WeakKeyDictionary[Network, Routes]()


def cheapest_routes(network: Network, cost: Array) -> Routes:
    """Each pair's cheapest route. Those on empty roads, where everyone starts, are found once."""
    empty = np.array_equal(cost, network.social_costs.constant)
    if empty and network in _free_flow:
        return _free_flow[network]
    routes = cheaper_routes(network, cost, np.full(len(network.demand), np.inf))[1]
    if empty:
        _free_flow[network] = routes
    return routes


def cheapest_use(network: Network, cost: Array) -> Array:
    """The share of the trips on each link, if every pair takes its cheapest route."""
    kernel = sized(all_or_nothing, len(cost) * len(network.demand))
    ends = network.origin, network.destination
    return kernel(network.graph, *ends, _searchable(cost), network.weights)


def _searchable(cost: Array) -> Array:
    """An ensemble may hand its voters any costs, and a search needs finite ones of at least 0."""
    return np.fmin(np.fmax(cost, 0.0), 1e290)


def least_in_network(network: Network, link_costs: Array) -> Array:
    """The mean cost of a trip in each lane, if every pair takes its cheapest route."""
    lanes, places = distinct_lanes(link_costs.reshape(len(link_costs), -1))
    means = np.array([network.weights @ least_costs(network, cost) for cost in lanes])
    return means[places].reshape(link_costs.shape[1:])


def distinct_lanes(x: Array) -> tuple[Array, Array]:
    """The different lanes of ``x`` on a first axis, and each lane's place among them.

    Repetitions without chance are equal, and one search serves them all.
    """
    lanes, seen = np.moveaxis(x, -1, 0), dict[bytes, int]()
    places = np.array([seen.setdefault(lane.tobytes(), len(seen)) for lane in lanes])
    return lanes[np.unique(places, return_index=True)[1]], places
