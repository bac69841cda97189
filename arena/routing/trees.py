"""A round's work on discovered routes, as kernels for ``compiler.sized``.

Routes are kept as trees of shared beginnings. A *branch* is a route from an origin: it has a
``parent`` branch and a last ``link``, and comes after its parent. The first branches are the nodes
themselves. Pricing all routes, or loading them, is then one pass over the branches.
"""

import numpy as np

from arena.core.arrays import Array

_DEAREST = 1e300

Tree = tuple[Array, Array, int]
"""``parent``, ``link``, and the number of nodes."""

Slots = tuple[Array, Array, Array]
"""The groups of a ``Simplices``, its weights end to end, and each slot's branch or, if empty, 0.

A group is its first slot, its first weight, and its numbers of slots a pair and of pairs.
"""


def load(
    tree: Tree, slots: Slots, point: Array, shares: Array, use: Array, tolerance: float
) -> bool:
    """Spread each pair's play over its filled slots into ``shares``, and add it up into ``use``.

    Returns whether ``point`` gives probabilities.
    """
    parent, link, roots = tree
    mass, valid = np.zeros(len(parent)), True
    for group in slots[0]:
        weights, branch = _weights(slots, group), _rows(slots[2], group)
        chance, share = _rows(point, group), _rows(shares, group)
        total, listed, filled = (
            np.zeros(len(weights)),
            np.zeros(len(weights)),
            np.zeros(len(weights)),
        )
        wrong = 0
        for k in range(len(branch)):
            for i in range(len(weights)):
                total[i] += chance[k, i]
                wrong += not chance[k, i] >= -tolerance
                listed[i] += max(chance[k, i], 0.0) * (branch[k, i] > 0)
                filled[i] += branch[k, i] > 0
        for i in range(len(weights)):
            wrong += abs(total[i] - 1) > tolerance
        valid &= not wrong
        for k in range(len(branch)):
            for i in range(len(weights)):
                part = max(chance[k, i], 0.0) if listed[i] > 0 else 1.0
                share[k, i] = (
                    part * (branch[k, i] > 0) / (listed[i] if listed[i] > 0 else filled[i])
                )
            for i in range(len(weights)):
                mass[branch[k, i]] = weights[i] * share[k, i]
    for j in range(len(parent) - 1, roots - 1, -1):
        mass[parent[np.uint64(j)]] += mass[np.uint64(j)]
        use[link[np.uint64(j)]] += mass[np.uint64(j)]
    return valid


def pay(
    tree: Tree,
    slots: Slots,
    costs: Array,
    shares: Array,
    cap: float,
    regrets: Array,
    rewards: Array,
) -> None:
    """Fill in each slot's weighted reward, and add to its regret.

    No route costs more than ``cap`` times its pair's cheapest. An empty slot earns the mean.
    """
    prices = _prices(tree, costs)
    for group in slots[0]:
        weights, share = _weights(slots, group), _rows(shares, group)
        regret, reward = _rows(regrets, group), _rows(rewards, group)
        price, least = _priced(_rows(slots[2], group), prices)
        # A free route would make all the others seem free too.
        most, mean = np.empty(len(least)), np.zeros(len(least))
        for i in range(len(most)):
            most[i] = cap * least[i] if least[i] > 0 else _DEAREST
        for k in range(len(price)):
            for i in range(len(mean)):
                mean[i] += share[k, i] * min(price[k, i], most[i])
        for k in range(len(price)):
            for i in range(len(mean)):
                told = min(price[k, i], most[i]) if price[k, i] < np.inf else mean[i]
                reward[k, i] = -weights[i] * told
                regret[k, i] += mean[i] - told


def to_beat(
    tree: Tree, slots: Slots, costs: Array, shares: Array, idle: float
) -> tuple[Array, Array]:
    """For each weight's pair, the cost of its cheapest route, and the slot a new one would take.

    That is the first empty slot, or else the dearest with a share under ``idle``, or else -1.
    """
    prices = _prices(tree, costs)
    cheapest, free = np.empty(len(slots[1])), np.full(len(slots[1]), -1)
    for group in slots[0]:
        first, pair, _, count = group
        price, least = _priced(_rows(slots[2], group), prices)
        share = _rows(shares, group)
        for i in range(count):
            cheapest[pair + i] = dearest = least[i]
            for k in range(len(price)):
                if share[k, i] < idle and price[k, i] > dearest:
                    free[pair + i], dearest = first + k * count + i, price[k, i]
    return cheapest, free


def graft(tree: Tree, origins: Array, starts: Array, links: Array) -> tuple[Array, Array, Array]:
    """Add routes, given as in ``Routes``. Returns ``parent``, ``link`` and each route's branch."""
    count, roots = len(tree[0]), tree[2]
    parent, link = np.empty((2, count + len(links)), np.uint32)
    for i in range(count):
        parent[i], link[i] = tree[0][i], tree[1][i]
    child, sibling = np.zeros((2, len(parent)), np.uint32)  # 0 is a root, so it can mean none
    for i in range(roots, count):
        sibling[i], child[parent[i]] = child[parent[i]], i
    branches = np.empty(len(origins), np.uint32)
    for route in range(len(origins)):
        at = int(origins[route])
        for j in range(starts[route + 1] - 1, starts[route] - 1, -1):
            onward = int(child[at])
            while onward and link[onward] != links[j]:
                onward = int(sibling[onward])
            if not onward:
                onward, count = count, count + 1
                parent[onward], link[onward] = at, links[j]
                sibling[onward], child[at] = child[at], onward
            at = onward
        branches[route] = at
    return parent[:count].copy(), link[:count].copy(), branches


def living(tree: Tree, branches: Array) -> Array:
    """Whether each branch is a node, or begins one of ``branches``."""
    parent, _, roots = tree
    alive = np.arange(len(parent)) < roots
    alive[branches] = True
    for i in range(len(parent) - 1, roots - 1, -1):
        alive[parent[i]] |= alive[i]
    return alive


def _prices(tree: Tree, costs: Array) -> Array:
    """Each branch's cost."""
    parent, link, roots = tree
    prices = np.empty(len(parent))
    prices[:roots] = 0
    for i in range(np.uint64(roots), np.uint64(len(parent))):  # unsigned indexes aren't checked
        prices[i] = prices[parent[i]] + costs[link[i]]
    prices[0] = np.inf
    return prices


def _priced(branch: Array, prices: Array) -> tuple[Array, Array]:
    """A group's cost in each slot, which is infinite in an empty one, and each pair's least."""
    price, least = np.empty(branch.shape), np.full(branch.shape[1], np.inf)
    for k in range(len(branch)):
        for i in range(len(least)):
            price[k, i] = prices[branch[k, i]]
            least[i] = min(least[i], price[k, i])
    return price, least


def _rows(values: Array, group: Array) -> Array:
    """A group's part of ``values``, as slots × pairs."""
    return values[group[0] : group[0] + group[2] * group[3]].reshape((group[2], group[3]))


def _weights(slots: Slots, group: Array) -> Array:
    return slots[1][group[1] : group[1] + group[3]]
