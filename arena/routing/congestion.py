"""The congestion game, in which each driver takes one route."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from arena.core.arrays import Array, dot, draw, one_hot
from arena.core.compiler import sized
from arena.core.domains import Domain
from arena.core.errors import ArenaError
from arena.core.game import Outcome, Play
from arena.core.parameters import Count, Positive, Probability, checked
from arena.core.rewards import LinearReward
from arena.routing.base import COST_COLUMNS, NetworkGame, relative_gap
from arena.routing.changes import Rows
from arena.routing.classes import Classes
from arena.routing.commuters import Roster, TripReward, in_drivers
from arena.routing.costs import aligned
from arena.routing.dijkstra import least_for_each
from arena.routing.graphs import Demand, as_network
from arena.routing.links import Tolls
from arena.routing.listing import RoutesOption, route_list
from arena.routing.meetings import expected_costs
from arena.routing.network import Network

SHORTEST = 8
"""The routes that a driver has by default, where there are too many to list all."""


class CongestionGame(NetworkGame):
    """The demand is ``drivers`` equal, unsplittable loads, and each learns and draws alone.

    By default each unit of demand is a driver. They are ordered by origin, then destination. With
    as many strategies as drivers each is a seat, whose actions are its pair's routes and whose
    reward is minus its route's cost. Fewer seats share the drivers, and earn their mean reward.
    Where there are too many routes to list, a pair has its 8 shortest. The other parameters are
    those of ``RoutingGame``.

    >>> import networkx as nx
    >>> roads = nx.MultiDiGraph([("a", "b", {"cost": 2.5}), ("a", "b", {"cost": [0, 1]})])
    >>> game = CongestionGame(roads, {("a", "b"): 3})
    >>> float(game.gap([np.array([0.0, 1.0]), np.array([0.0, 1.0]), np.array([1.0, 0.0])]))
    0.0
    """

    name = "congestion"
    measured = COST_COLUMNS

    def __init__(
        self,
        roads: Any,
        demand: Demand | None = None,
        *,
        drivers: Count | None = None,
        routes: RoutesOption = None,
        value_of_time: Positive | list[Positive] = 1.0,
        seats: Count | None = None,
        shares: list[Positive] | None = None,
        tolls: Tolls = None,
        incidents: Rows = None,
        demand_changes: Rows = None,
        cost_noise: Probability = 0.0,
        name: str | None = None,
    ) -> None:
        drivers = checked("drivers", Count | None, drivers)
        network, self.pairs = in_drivers(as_network(roads, demand), drivers)
        super().__init__(network, tolls, incidents, demand_changes, cost_noise, name)
        self.routes = checked("routes", RoutesOption, routes)
        if self.routes == "discover":
            raise ArenaError(
                "with drivers=, each driver chooses from a fixed list, so routes can't be "
                "discovered. Give routes=k for the k shortest."
            )
        listed = route_list(network, self.routes) or route_list(network, SHORTEST)
        assert listed is not None
        every = listed.routes + listed.fixed
        self.listed = every.take(np.argsort(every.pair, kind="stable"))
        self.complete = listed.complete
        self._classes = Classes(seats, shares, False, value_of_time)
        self._seat(self._classes.count or (len(self.pairs) if len(self.pairs) <= 100 else 2))

    def _seat(self, n_seats: int) -> None:
        if n_seats > len(self.pairs):
            raise ArenaError(f"there are {n_seats} seats, but only {len(self.pairs)} drivers")
        self._classify(self._classes.seated(n_seats))
        self.finite = n_seats == len(self.pairs)
        self.roster = Roster(self.pairs, self.listed, [seat.share for seat in self.drivers])
        values = np.array([seat.value_of_time for seat in self.drivers])
        self._values = values[self.roster.seat]
        """Each driver's value of time."""
        self._tolls = (
            self.network.toll[self.roster.link]
            / np.append(self._values, np.inf)[self.roster.driver]
        )
        """Each stake's toll, in units of time."""
        vars(self).pop("_ranges", None)

    def with_seats(self, n_seats: int) -> Self:
        if self._classes.count or min(n_seats, len(self.pairs)) == self.n_seats:
            return self
        game = copy(self)
        game._seat(min(n_seats, len(self.pairs)))
        return game

    def domain(self, seat: int) -> Domain:
        domain = self.roster.domains[seat]
        return domain.factors[0] if self.finite else domain

    def _load(self, network: Network) -> float:
        """The flow that one driver is."""
        return float(network.total_demand / len(self.pairs))

    @cached_property
    def _ranges(self) -> Array:
        """What each row's route costs alone and with all who could meet it, in every phase."""
        roster, crowd = self.roster, np.diff(self.roster.bounds) - 1
        costs = [
            network.social_costs.at(self._load(network) * count)[roster.link] + self._tolls
            for network in self.phases
            for count in (np.ones(len(crowd)), crowd)
        ]
        return roster.to_routes @ np.transpose(costs)  # type: ignore[no-any-return]

    def reward_range(self, seat: int) -> tuple[float, float]:
        costs, noise = self._ranges[self.roster.rows[seat]], self.cost_noise
        return -float(costs.max()) * (1 + noise), -float(costs.min()) * (1 - noise)

    def _chances(self, points: Sequence[Array]) -> Array:
        """For each stake, the chance that the driver takes the link."""
        return self.roster.to_stakes @ np.concatenate(points)  # type: ignore[no-any-return]

    def _counts(self, chances: Array) -> Array:
        return np.add.reduceat(chances, self.roster.bounds[:-1])

    def link_flows(self, points: Sequence[Array]) -> Array:
        flow: Array = self._load(self.phases[0]) * self._counts(self._chances(points))
        return flow

    def _expected(self, chances: Array, network: Network) -> Array:
        """Each stake's cost without tolls, on average over the others' independent draws."""
        kernel = sized(expected_costs, 10 * len(chances))
        terms = network.social_costs.parts, self._load(network), self.roster.bounds
        lanes = np.clip(chances.reshape(len(chances), -1).T, 0, 1, order="C")
        return np.transpose([kernel(*terms, lane) for lane in lanes]).reshape(chances.shape)

    def _drawn(self, taken: Array, network: Network) -> Array:
        """The same, where each driver either takes a link or doesn't."""
        count, load = self._counts(taken), self._load(network)
        stakes = np.diff(self.roster.bounds)
        staying, joining = (network.social_costs.at(load * n) for n in (count, count + 1))
        # Exact, since one term is 0, and faster than np.where on a random pattern.
        costs: Array = staying.repeat(stakes, axis=0)
        costs *= taken
        costs += joining.repeat(stakes, axis=0) * (1 - taken)
        return costs

    def outcome(self, play: Play) -> Outcome:
        phase = self.changes.phase(play.round + 1)
        network, roster, points = self.phases[phase], self.roster, play.points
        actions: Sequence[list[Array]] = ()
        if play.actions is not None:
            points = list(map(one_hot, play.actions, map(len, points)))
        elif play.sampled:
            points, actions = zip(
                *(self._draw(play, seat) for seat in range(self.n_seats)), strict=True
            )
        chances = self._chances(points)
        drawn = play.sampled or play.actions is not None
        costs = (self._drawn if drawn else self._expected)(chances, network)
        social = self._load(network) * dot(chances, costs)
        tallies = self._social_tally(social, phase)
        if network.toll.any():
            costs = costs + aligned(self._tolls, costs)
        if self.cost_noise:
            factor = np.take(self._disturbance(play), roster.link, axis=0)
            costs = factor * costs
        if not self.complete:
            tallies["costs"] = costs
            if self.cost_noise:
                tallies["noise"] = factor[roster.bounds[:-1]]
        routes = roster.to_routes @ costs
        slopes = [
            routes[rows] * (-1 / n) for rows, n in zip(roster.rows, roster.counts, strict=True)
        ]
        return Outcome([*map(TripReward, slopes, actions)] or [*map(LinearReward, slopes)], tallies)

    def _draw(self, play: Play, seat: int) -> tuple[Array, list[Array]]:
        """The point that a seat's drivers draw, and each group's routes as ``(drivers, lanes)``."""
        domain, lanes = self.roster.domains[seat], play.points[seat].shape[1:]
        taken, actions = [], []
        for point, weights in zip(domain.split(play.points[seat]), domain.weights, strict=True):
            action = draw(point, play.random.random(len(weights)).ravel())
            taken.append(one_hot(action, len(point)))
            actions.append(action.reshape(-1, *lanes))
        return domain.join(taken, lanes), actions

    def _least(self, seat: int, costs: Array, toll_factor: Any = 1.0) -> Array:
        """The mean cost of the seat's cheapest routes in the whole network, from each stake's.

        An outsider's stake has no toll, so that is added here, times ``toll_factor``.
        """
        roster, network = self.roster, self.network
        drivers = np.concatenate(roster.groups[seat])
        order = np.argsort(roster.driver, kind="stable")
        spans = np.searchsorted(roster.driver[order], [drivers, drivers + 1])
        pairs, lanes = self.pairs[drivers], costs.reshape(len(costs), -1)
        tolls = network.toll[:, None] / self.drivers[seat].value_of_time * toll_factor
        outside = lanes[roster.bounds[1:] - 1] + tolls
        kernel = sized(least_for_each, len(drivers) * len(network.tail))
        trips = network.graph, network.origin[pairs], network.destination[pairs], spans
        least = [
            kernel(*trips, roster.link[order], own[order], base.copy()).mean()
            for own, base in zip(lanes.T, outside.T, strict=True)
        ]
        return np.reshape(least, costs.shape[1:])

    def best_total(self, seat: int, tallies: Mapping[str, Array], rounds: int) -> Array | None:
        if self.complete:
            return None
        return -self._least(seat, tallies["costs"], tallies.get("noise", rounds))

    def _gap(self, chances: Array, costs: Array) -> Array:
        roster, costs, least = self.roster, costs + aligned(self._tolls, costs), np.zeros(())
        routes = roster.to_routes @ costs
        for seat, domain in enumerate(roster.domains):
            if self.complete:
                parts = [part.min(axis=0) for part in domain.split(routes[roster.rows[seat]])]
                least = least + domain.join(parts, costs.shape[1:]).sum(axis=0)
            else:
                least = least + roster.counts[seat] * self._least(seat, costs)
        return relative_gap(dot(chances, costs), least)

    def gap(self, points: Sequence[Array]) -> Array:
        """What the drivers could save by each changing route alone, as a part of what they pay."""
        chances = self._chances(points)
        return self._gap(chances, self._expected(chances, self.phases[0]))

    def measures(
        self,
        last: Sequence[Array],
        average: Sequence[Array],
        tallies: Mapping[str, Array],
        rounds: int,
    ) -> dict[str, Array]:
        phase, columns = self.changes.phase(rounds), {}
        network, load = self.phases[phase], self._load(self.phases[phase])
        for name, points in ("gap_average", average), ("gap_last", last):
            chances = self._chances(points)
            costs = self._expected(chances, network)
            columns[name] = self._gap(chances, costs)
        social, revenue = load * dot(chances, costs), network.revenue(load * self._counts(chances))
        return columns | self._cost_measures(social + revenue, revenue, social, tallies, rounds)

    def record(self) -> dict[str, Any]:
        """``row_routes`` says which of ``routes`` each row is, of the seats' points end to end."""
        routes = {"routes": self.listed.tolist(), "row_routes": self.roster.route.tolist()}
        load = {"driver_load": self._load(self.network), "all_routes_listed": self.complete}
        return super().record() | routes | load

    def content(self) -> Sequence[Any]:
        return [*super().content(), "unsplittable", len(self.pairs), self.drivers, self.routes]
