"""What drivers who draw their routes independently expect to pay, as a kernel for ``sized``."""

import numpy as np

from arena.core.arrays import Array

_NEGLIGIBLE = 1e-25


def expected_costs(curves: tuple[Array, ...], load: float, bounds: Array, chances: Array) -> Array:
    """What each driver would pay on a link, on average over the others' draws.

    ``chances[bounds[link] : bounds[link + 1]]`` are the chances that each of its drivers takes a
    link. ``curves`` are the four arrays of ``Costs``, and one driver is a flow of ``load``.
    """
    constant, coefficient, power, capacity = curves
    costs = np.zeros(len(chances))
    for link in range(len(constant)):
        own, cost = chances[bounds[link] : bounds[link + 1]], costs[bounds[link] : bounds[link + 1]]
        low = True
        for term in range(len(power)):
            low &= power[term, link] <= 4 and power[term, link] % 1 == 0
        if low:
            _by_moments(own, coefficient[:, link], power[:, link], load / capacity[link], cost)
        else:
            fewest, counts = _count(own)
            table = np.zeros(len(counts) + 1)
            for term in range(len(power)):
                for k in range(len(table)):
                    crowd = load / capacity[link] * (fewest + k)
                    table[k] += coefficient[term, link] * crowd ** power[term, link]
            _without(own, counts, table, cost)
        for i in range(len(cost)):
            cost[i] += constant[link]
    return costs


def _by_moments(chances: Array, terms: Array, powers: Array, load: float, costs: Array) -> None:
    """Add the cost of whole powers of the count up to 4, in linear time: cumulants add up."""
    all1 = all2 = all3 = all4 = 0.0
    for chance in chances:
        k1, k2, k3, k4 = _cumulants(chance)
        all1, all2, all3, all4 = all1 + k1, all2 + k2, all3 + k3, all4 + k4
    for term in range(len(terms)):
        size, power = terms[term] * load ** powers[term], int(powers[term])
        for i in range(len(chances)):
            k1, k2, k3, k4 = _cumulants(chances[i])
            k1, k2, k3, k4 = all1 - k1 + 1, all2 - k2, all3 - k3, all4 - k4
            m2 = k2 + k1 * k1
            m3 = k3 + k1 * (2 * k2 + m2)
            costs[i] += size * (k1, m2, m3, k4 + 3 * k3 * k1 + 3 * k2 * m2 + k1 * m3)[power - 1]


def _cumulants(chance: float) -> tuple[float, float, float, float]:
    variance = chance * (1 - chance)
    return chance, variance, variance * (1 - 2 * chance), variance * (1 - 6 * variance)


def _count(chances: Array) -> tuple[int, Array]:
    """The distribution of the number of drivers: its least value, and the chances from there on."""
    old, new = np.zeros(len(chances) + 2), np.zeros(len(chances) + 2)
    old[0], low, end = 1.0, 0, 1
    for chance in chances:
        if chance > 0:
            stays, joins, into = old[low + 1 : end], old[low : end - 1], new[low + 1 : end]
            for k in range(len(into)):
                into[k] = stays[k] * (1 - chance) + joins[k] * chance
            new[low], new[end] = old[low] * (1 - chance), old[end - 1] * chance
            old, new, end = new, old, end + 1
            while old[low] < _NEGLIGIBLE:
                low += 1
            while old[end - 1] < _NEGLIGIBLE:
                end -= 1
    return low, old[low:end]


def _without(chances: Array, counts: Array, table: Array, costs: Array) -> None:
    """Add the mean of ``table[1:]`` over the count with each driver in turn taken out of it.

    Taking a driver out is stable from the end of the count that it is less likely to add to.
    """
    n, last = len(chances), len(counts) - 1
    others, least, scale = np.zeros(n), np.empty(n), np.empty(n)
    for i in range(n):
        least[i] = min(chances[i], 1 - chances[i])
        scale[i] = 1 / (1 - least[i])
    for k in range(len(counts)):
        up, down, low, high = counts[k], counts[last - k], table[k + 1], table[last - k]
        for i in range(n):
            rare = chances[i] <= 0.5
            others[i] = ((up if rare else down) - least[i] * others[i]) * scale[i]
            costs[i] += others[i] * (low if rare else high)
