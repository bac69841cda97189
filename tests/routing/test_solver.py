"""The reference solver, against closed forms, published values and NetworkX's shortest paths."""

import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena import ArenaError, RoutingGame
from arena.cli.solve_routing import show


def two_roads(first, second, demand=1.0, **options):
    roads = nx.MultiDiGraph([("a", "b", first), ("a", "b", second)])
    return RoutingGame(roads, {("a", "b"): demand}, **options)


def test_braess_paradox():
    assert arena.solve("braess(shortcut=False)").mean_cost == pytest.approx(65)
    assert arena.solve("braess").mean_cost == pytest.approx(80)
    assert arena.solve("braess(demand=4500)").price_of_anarchy == pytest.approx(4 / 3)


@pytest.mark.parametrize("degree", [0.5, 1, 2.5, 4, 100])
def test_pigou_price_of_anarchy(degree):
    optimum = 1 - degree * (degree + 1) ** (-(degree + 1) / degree)
    solution = arena.solve(f"pigou({degree})")
    assert solution.link_flows == pytest.approx([0, 1], abs=1e-9)
    assert solution.price_of_anarchy == pytest.approx(1 / optimum, rel=1e-9)


def test_marginal_tolls_make_the_optimum_an_equilibrium():
    pigou = arena.solve("pigou(tolls='marginal')")
    assert pigou.links.toll.tolist() == pytest.approx([0, 0.5])
    assert (pigou.toll_revenue, pigou.social_cost) == pytest.approx((0.25, 0.75))
    tolled = arena.solve("grid(5, pairs=12, tolls='marginal')")
    free = arena.solve("grid(5, pairs=12)")
    assert free.price_of_anarchy > 1.01
    assert tolled.link_flows == pytest.approx(free.optimum.link_flows, abs=1e-5)


@pytest.mark.parametrize("tolls", ["[0, 0, 0, 0, 15]", {("a", "b"): 15}])
def test_a_toll_on_the_shortcut(tolls):
    from arena.games.networks import braess

    game = f"braess(tolls={tolls})" if isinstance(tolls, str) else braess(tolls=tolls)
    # Routes are level when a narrow link costs 45 − 15, so 3,000 take each.
    assert arena.solve(game).link_flows == pytest.approx([3000, 1000, 1000, 3000, 2000])


@pytest.mark.parametrize("seats", [1, 2, 5])
def test_atomic_pigou(seats):
    solution = arena.solve(f"pigou(atomic=True, seats={seats})")
    assert solution.link_flows[1] == pytest.approx(seats / (seats + 1))


def test_atomic_pigou_with_unequal_shares():
    # The small seat puts its whole 0.1 on the second road; the other's x has 0.1 + 2x = 1.
    routes = arena.solve("pigou(atomic=True, shares=[0.1, 0.9])").routes
    flows = {(row.seat, row.links[0]): row.flow for row in routes.itertuples()}
    assert flows == pytest.approx({(0, 1): 0.1, (1, 0): 0.45, (1, 1): 0.45})


def test_atomic_seats_use_only_routes_of_least_marginal_cost():
    game = arena.game("grid(5, pairs=10, atomic=True, shares=[0.2, 0.2, 0.6])")
    solution = arena.solve(game)
    time, flow = game.network.time, solution.link_flows
    slope = 4 * time.coefficient[0] * flow**3 / time.capacity**4
    for _, routes in solution.routes.groupby("seat"):
        assert_least(solution, routes, solution.link_costs + added(routes, len(flow)) * slope)


def added(routes, n_links):
    flow = np.zeros(n_links)
    for route in routes.itertuples():
        flow[route.links] += route.flow
    return flow


def assert_least(solution, routes, costs, zones=()):
    least = 0
    for (origin, destination), flow in routes.groupby(["origin", "destination"]).flow.sum().items():
        roads = nx.MultiDiGraph()
        for tail, head, cost in zip(
            solution.links["tail"], solution.links["head"], costs, strict=True
        ):
            if tail == origin or tail not in zones:
                roads.add_edge(tail, head, weight=cost)
        least += flow * nx.shortest_path_length(roads, origin, destination, "weight")
    assert added(routes, len(costs)) @ costs == pytest.approx(least, rel=1e-9)


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.integers(0, 2**32), st.integers(3, 12))
def test_random_networks_reach_wardrops_condition(seed, n):
    random = np.random.default_rng(seed)
    ends = [(i, (i + 1) % n) for i in range(n)] + random.integers(n + 2, size=(3 * n, 2)).tolist()
    roads = nx.MultiDiGraph()
    roads.add_nodes_from([n, n + 1], through=False)
    for tail, head in ends:
        polynomial = {"cost": (random.random(4) * (random.random(4) < 0.5)).tolist()}
        bpr = {"free_flow_time": random.random(), "capacity": 0.5, "power": random.uniform(0.2, 6)}
        roads.add_edge(tail, head, **(polynomial if random.random() < 0.5 else bpr))
    demand = {(i, (i + random.integers(1, n)) % n): random.uniform(0.1, 2) for i in range(n)}
    solution = arena.solve(RoutingGame(roads, demand))
    routes = solution.routes
    costs = [
        np.polyval(data["cost"][::-1], flow)
        if "cost" in data
        else data["free_flow_time"] * (1 + 0.15 * (flow / 0.5) ** data["power"])
        for (*_, data), flow in zip(roads.edges(data=True), solution.link_flows, strict=True)
    ]
    assert routes.groupby(["origin", "destination"]).flow.sum().to_dict() == pytest.approx(demand)
    assert added(routes, len(costs)) == pytest.approx(solution.link_flows)
    assert all(nx.is_path(roads, nodes) and max(nodes) < n for nodes in routes.nodes)
    assert_least(solution, routes, np.array(costs), zones=(n, n + 1))


@pytest.mark.parametrize(
    ("name", "weights", "potential", "travel_time"),
    [
        ("SiouxFalls/SiouxFalls", (0, 0), 4231335.28710744, 7480225.344921),
        ("Anaheim/Anaheim", (0, 0), 1286032.17109603, 1419913.851059),
        ("Chicago-Sketch/ChicagoSketch", (0.02, 0.04), 17313018.7387478, 18371027.719673),
    ],
)
def test_published_equilibria(shared_data, name, weights, potential, travel_time):
    from arena.games.tntp import tntp

    solution = arena.solve(tntp(shared_data / f"tntp/{name}_net.tntp", None, *weights))
    assert solution.gap <= 1e-10
    assert solution.potential == pytest.approx(potential, rel=1e-12)
    assert solution.travel_time == pytest.approx(travel_time, rel=1e-8)
    published = np.loadtxt(shared_data / f"tntp/{name}_flow.tntp", skiprows=1)[:, 2]
    assert solution.link_flows == pytest.approx(published, abs=0.05)


def test_free_roads_have_no_price_of_anarchy():
    solution = arena.solve(two_roads({"cost": 0}, {"cost": [0, 1]}))
    assert (solution.gap, solution.total_cost, solution.price_of_anarchy) == (0, 0, 1)


def test_an_unreachable_gap_is_an_error():
    with pytest.raises(ArenaError, match="stopped falling"):
        arena.solve("grid(5, pairs=20)", gap=1e-30)


@pytest.mark.parametrize(
    ("edge", "message"),
    [
        ({"cost": -1}, "'a' → 'b': the cost is -1"),
        ({"cost": [5, -1]}, "coefficient of flow.1 is -1"),
        ({"cost": float("nan")}, "the cost is nan"),
        ({"cost": "slow"}, "'slow', not a number"),
        ({"cost": lambda flow: flow}, "Give its coefficients"),
        ({"weight": 1}, r"has the attributes \['weight'\]"),
        ({"free_flow_time": 1, "capacity": 0}, "capacity is 0"),
        ({"free_flow_time": 1, "capacity": 1e-9, "power": 50}, "overflows"),
        ({"cost": 1, "toll": -2}, "toll is -2"),
    ],
)
def test_bad_links_are_named(edge, message):
    with pytest.raises(ArenaError, match=message):
        two_roads({"cost": 1}, edge)


@pytest.mark.parametrize(
    ("demand", "options", "message"),
    [
        ({("b", "a"): 1}, {}, "from 'b' to 'a': there is demand but no route"),
        ({("a", "c"): 1}, {}, "no node 'c'"),
        ({("a", "b"): -1}, {}, "demand is -1"),
        ({("a", "a"): 1}, {}, "no trips"),
        ([("a", "b", 1)], {}, "must map pairs"),
        ({("a", "b"): 1}, {"shares": [0.5, 0.6]}, "add up to 1.1"),
        ({("a", "b"): 1}, {"shares": [0.5, 0.5], "seats": 3}, "3 for seats and 2 for shares"),
        ({("a", "b"): 1}, {"seats": 10**9}, "limit"),
        ({("a", "b"): 1}, {"tolls": [1, 2]}, "each of the 1 links"),
        ({("a", "b"): 1}, {"tolls": {("b", "a"): 1}}, "no link"),
    ],
)
def test_bad_demand_and_options_are_named(demand, options, message):
    with pytest.raises(ArenaError, match=message):
        RoutingGame(nx.DiGraph([("a", "b", {"cost": 1})]), demand, **options)


def test_undirected_graphs_are_refused():
    with pytest.raises(ArenaError, match="to_directed"):
        RoutingGame(nx.path_graph(2), {(0, 1): 1})


def test_the_command_prints_and_writes_flows(capsys, tmp_path):
    roads = nx.MultiDiGraph([("=a", 2, {"cost": 1}), ("=a", 2, {"cost": [0, 1]})])
    solution = arena.solve(RoutingGame(roads, {("=a", 2): 1}))
    show(solution, out=tmp_path)
    assert "Price of anarchy: 1.33333" in capsys.readouterr().out
    links = pd.read_csv(tmp_path / "links.csv")
    assert links.optimum_flow.tolist() == [0.5, 0.5]
    assert links["tail"][0] == "'=a"
    show(solution, as_json=True)
    printed = json.loads(capsys.readouterr().out)
    assert printed["optimum"]["total_cost"] == 0.75
    assert [link["flow"] for link in printed["links"]] == [0, 1]


def test_small_networks_never_wait_for_the_compiler():
    code = (
        "import sys; from arena.games import networks as n\n"
        "for game in n.pigou(), n.braess(), n.parallel_links(), n.grid(): game.record()\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    from numba.core.caching import CacheImpl

    from arena.core import compiler

    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert compiler.sized(doubled, 10**6)(21) == 42


def doubled(x):
    return 2 * x
