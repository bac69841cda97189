"""Maps of a network with its flows."""

from collections import Counter
from typing import Any, Literal

import networkx as nx
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.ticker import PercentFormatter

from arena.core.arrays import Array
from arena.core.errors import ArenaError
from arena.core.parameters import checked
from arena.report.data import report_data
from arena.report.figures.style import (
    FAINT,
    INK,
    SMALL,
    Style,
    canvas,
    colour_bar,
    key,
    legend,
    literal,
)
from arena.report.roads import final_record, learned
from arena.report.words import number
from arena.routing.stored import link_costs
from arena.study.results import Results

Flows = Literal["equilibrium", "optimum", "last", "average"]
_ROADS = ["#9DB9D0", "#E9B949", "#D55E00", "#5C1030"]
_SIGNS = [FAINT, "#D55E00", "#0072B2"]
"""The colours of no difference, of more flow and of less."""
_FEW_LINKS = 16
"""Up to this many, each link has an arrow and its flow written on it."""


def network(
    results: Results,
    game: str | None = None,
    strategy: str | None = None,
    flows: Flows | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The network, each link as wide as its flow and coloured by its congestion.

    ``flows`` is "equilibrium" (the default) or "optimum"; or, for a ``strategy`` in self-play,
    "last" (the default) or "average". Congestion is the share of a link's cost, tolls aside, that
    an empty road wouldn't have. Figures of one game share their scales. A network that changes is
    drawn as it was in the last round.
    """
    data = report_data(results)
    game = data.game(game)
    flows = checked("flows", Flows, flows or ("equilibrium" if strategy is None else "last"))
    if (strategy is None) != (flows in ("equilibrium", "optimum")):
        raise ArenaError(f'flows="{flows}" {"takes no" if strategy else "needs a"} strategy')
    if strategy is None:
        record = final_record(data, game)
        flow = np.array(record[f"{flows}_flow"])
    else:
        flow, record = learned(data, game, strategy, str(flows))
    loaded, empty = (link_costs(record, x) - record["toll"] for x in (flow, 0 * flow))
    congestion = 1 - np.divide(empty, loaded, np.ones(len(flow)), where=loaded > 0)
    scale = ScalarMappable(Normalize(0, 1), LinearSegmentedColormap.from_list("roads", _ROADS))
    widest = max(record["equilibrium_flow"] + record["optimum_flow"]) or 1
    ax, widths = _draw(ax, record, flow, widest, scale.to_rgba(congestion))
    colour_bar(ax, scale, "congestion", shrink=0.7, format=PercentFormatter(1))
    if len(flow) > _FEW_LINKS:
        legend(ax, {f"flow {amount}": sample for amount, sample in widths.items()})
    return ax


def flow_difference(
    results: Results,
    game: str | None = None,
    strategy: str | None = None,
    flows: Literal["last", "average"] = "last",
    ax: Axes | None = None,
) -> Axes:
    """The network, each link as wide as the learned flow's distance from the equilibrium's.

    The flows are the "last" or the "average" of ``strategy`` in self-play. A link is red where
    they are greater and blue where they are less. The key gives the scale, which fits the figure.
    """
    data = report_data(results)
    game, flows = data.game(game), checked("flows", Literal["last", "average"], flows)
    if strategy is None and len(data.entrants) > 1:
        raise ArenaError(f"say whose flows, with strategy= one of: {', '.join(data.entrants)}")
    flow, record = learned(data, game, strategy or next(iter(data.entrants)), flows)
    difference = flow - record["equilibrium_flow"]
    # What is within the solver's error is no difference.
    error = max(record.get("equilibrium_gap", 0), 1e-9) * max(record["equilibrium_flow"])
    difference[np.abs(difference) <= error] = 0
    widest = float(np.abs(difference).max())
    signs = np.where(np.abs(difference) > 5e-3 * widest, np.sign(difference), 0).astype(int)
    ax, widths = _draw(ax, record, difference, widest or 1, to_rgba_array(_SIGNS)[signs])
    entries: dict[str, Artist] = {"more than at equilibrium": key(color=_SIGNS[1], linewidth=2.5)}
    entries["less"] = key(color=_SIGNS[-1], linewidth=2.5)
    entries |= {f"by {amount}": sample for amount, sample in widths.items()}
    legend(ax, entries if widest else {"as at equilibrium": key(color=FAINT)})
    return ax


def _draw(
    ax: Axes | None, record: dict[str, Any], amounts: Array, widest: float, colours: Array
) -> tuple[Axes, dict[str, Artist]]:
    """Draw each link as wide as its amount. Returns the axes, and a key to the widths."""
    places, few = _positions(record), len(amounts) <= _FEW_LINKS
    ax = canvas(ax, 2.7 if few else 4.2, grid="")
    thickest = 5.3 if few else float(np.clip(35 / np.sqrt(len(amounts)), 2.4, 4))

    def width(amount: Any) -> Any:
        return thickest * (0.12 + 0.88 * np.minimum(np.abs(amount) / widest, 1.5))

    if few:
        shown = np.where(np.abs(amounts) > 5e-4 * widest, amounts, 0)
        _draw_few(ax, record, places, shown, width(amounts), colours)
    else:
        _draw_many(ax, record, places, width(amounts), colours, thickest)
    ax.set_axis_off()
    samples = (float(f"{share * widest:.1g}") for share in (0.2, 0.5, 1))
    return ax, {
        number(x): key(color=INK, linewidth=width(x), solid_capstyle="butt") for x in samples
    }


def _positions(record: dict[str, Any]) -> Array:
    """The nodes' own coordinates, or else places that keep the distances along links."""
    if record["positions"] is not None:
        return np.array(record["positions"], float)
    graph = nx.empty_graph(len(record["nodes"]))
    graph.add_edges_from(zip(record["tail"], record["head"], strict=True))
    if len(graph) <= 60:
        return np.array(list(nx.kamada_kawai_layout(graph).values()))
    # Scaling by the distances from a few landmarks takes time in proportion to the links.
    landmarks = range(0, len(graph), len(graph) // 50)
    hops = (nx.single_source_shortest_path_length(graph, node) for node in landmarks)
    squares = np.array([[own.get(node, 0) for node in graph] for own in hops], float).T ** 2
    squares -= squares.mean(axis=0)
    vectors, sizes, _ = np.linalg.svd(squares - squares.mean(axis=1)[:, None], full_matrices=False)
    return np.asarray(vectors[:, :2] * np.sqrt(sizes[:2]))


def _draw_few(
    ax: Axes, record: dict[str, Any], places: Array, flow: Array, widths: Array, colours: Array
) -> None:
    links = list(zip(record["tail"], record["head"], strict=True))
    graph, at = nx.DiGraph(links), dict(enumerate(places))
    between, seen = Counter(map(frozenset, links)), Counter[frozenset[int]]()
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "linewidth": 0}
    for link, amount, width, colour in zip(links, flow, widths, colours, strict=True):
        # Links between the same two nodes fan out, whichever way each runs.
        ends = frozenset(link)
        bend = (seen[ends] - (between[ends] - 1) / 2) * min(0.5, 1 / between[ends])
        bend *= 1 if link[0] < link[1] else -1
        seen[ends] += 1
        style = {"width": width, "style": "-" if amount else ":"}
        style |= {"edge_color": [colour], "connectionstyle": f"arc3,rad={bend}"}
        nx.draw_networkx_edges(graph, at, [link], ax=ax, node_size=900, arrowsize=12, **style)
        start, end = places[list(link)]
        middle = (start + end) / 2 + bend / 2 * (end - start)[::-1] * [1, -1]
        text = number(float(f"{amount:.3g}"))
        ax.text(
            middle[0], middle[1], text, ha="center", va="center", size=SMALL, color=INK, bbox=box
        )
        ax.update_datalim([middle])
    names = {node: literal(name[:12]) for node, name in enumerate(record["nodes"])}
    box |= {"facecolor": "#E8EAED", "boxstyle": "round,pad=0.35"}
    nx.draw_networkx_labels(graph, at, names, ax=ax, font_size=8, bbox=box, clip_on=False)
    ax.set_aspect("equal", "datalim")
    ax.margins(0.04)


def _draw_many(
    ax: Axes, record: dict[str, Any], places: Array, widths: Array, colours: Array, thickest: float
) -> None:
    start, end = places[record["tail"]], places[record["head"]]
    lengths = np.linalg.norm(end - start, axis=1, keepdims=True)
    # Each link keeps to its right, so that both directions of a road can be seen.
    right = (end - start)[:, ::-1] * [1, -1] / np.where(lengths > 0, lengths, 1)
    aside = right * np.ptp(places, axis=0).max() * thickest / 450
    at = dict(enumerate(np.stack([start + aside, end + aside], axis=1).reshape(-1, 2)))
    order = np.argsort(widths)
    links = [(2 * link, 2 * link + 1) for link in order]
    style: Style = {"width": widths[order], "edge_color": colours[order]}
    drawn: Any = nx.draw_networkx_edges(nx.Graph(links), at, links, ax=ax, **style)
    drawn.set_rasterized(len(links) > 500)
    if len(places) <= 50:
        graph, at = nx.empty_graph(len(places)), dict(enumerate(places))
        style = {"node_color": "white", "edgecolors": INK, "linewidths": 0.5}
        nx.draw_networkx_nodes(graph, at, ax=ax, node_size=130, **style)
        if max(map(len, record["nodes"])) <= 3:
            names = dict(enumerate(map(literal, record["nodes"])))
            nx.draw_networkx_labels(graph, at, names, ax=ax, font_size=6)
    ax.set_aspect("equal", "datalim")
    ax.margins(0)
