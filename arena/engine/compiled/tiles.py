"""Cuts a job's lanes into tiles of one layout, each small enough to stay in the processor's cache.

With n tiles, tile k is every n-th lane from lane k. Whatever a strategy makes of its lanes (some
of them, copies of them, one for each simplex), a tile's share is then every n-th entry along the
last axis. So one tile is traced, and its compiled loop plays them all.
"""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np

from arena.core.arrays import Array
from arena.engine.compiled import state
from arena.engine.compiled.state import State, UntraceableError
from arena.engine.job import Job, scored_inside
from arena.engine.players import group_numbers

WIDTH = 40
"""The lanes that one strategy object plays in a tile.

With 32 or fewer, LLVM unrolls the loops over lanes where it should vectorise them. A power of two
crowds a table's rows into the same lines of the cache.
"""
LARGE = 256
"""A lane with a table of more numbers than this is played alone, so that only one is written."""

Packed = dict[str, Any]
"""For each dtype, values laid end to end. A call into compiled code pays for each argument."""


class TilingError(UntraceableError):
    """Why a job can't be compiled in tiles. It may still be compiled whole."""


class Layout(NamedTuple):
    count: int  # type: ignore[assignment]
    lanes: Array
    """The job's lane for each lane of the tiles."""

    @property
    def places(self) -> Array:
        """Where each of the job's lanes is played."""
        return np.unique(self.lanes, return_index=True)[1]


def layout(job: Job) -> Layout:
    """How to tile a job. Every tile has the same lineups, so a few lanes may be played twice."""
    groups = group_numbers(job)
    kinds, kind, sizes = np.unique(groups, axis=1, return_inverse=True, return_counts=True)
    alone = large_tables(job)
    if not scored_inside(job) or (job.lanes < 8 and not alone):
        return Layout(1, np.arange(job.lanes))
    if len(sizes) == 1:
        # Small games leave room in the cache for wider tiles, which take fewer calls.
        actions = sum(job.game.domain(seat).dimension for seat in range(job.game.n_seats))
        wider = np.clip(min(12 // actions, job.lanes // 1000), 1, 3)
        shares = np.array([1 if alone else WIDTH * wider])
    else:
        options = -(-sizes // np.unique(np.geomspace(1, sizes.max(), 200).astype(int))[:, None])
        shares = min(options, key=lambda shares: _cost(shares, sizes, kinds))
    count = int((-(-sizes // shares)).max())
    members = np.split(np.argsort(kind.ravel(), kind="stable"), sizes.cumsum()[:-1])
    parts = [np.resize(lanes, share * count) for lanes, share in zip(members, shares, strict=True)]
    return Layout(count, np.concatenate(parts))


def _cost(shares: Array, sizes: Array, kinds: Array) -> float:
    """Roughly the work of a round, in tiles with so many lanes of each kind of lineup."""
    widths = np.concatenate(
        [np.bincount(np.unique(seat, return_inverse=True)[1], shares) for seat in kinds]
    )
    work = np.where(widths <= 32, 4 * widths, widths + 3 * (widths % 8))
    return float((-(-sizes // shares)).max() * work.sum() * (1 + shares.sum() / 2000))


def large_tables(job: Job) -> bool:
    """Whether a strategy of the job keeps a large table in each lane."""
    game = job.games[0]
    seats = [job.settings.seat(game, seat) for seat in range(game.n_seats)]
    members = (member for strategy in job.strategies for member in strategy.members())
    return any(member.lane_size(seat) > LARGE for member in members for seat in seats)


def varying(whole: State, first: State, count: int) -> list[str]:
    """The paths whose values differ between tiles, given the first tile's and the whole job's."""
    paths = []
    for path, own in first.items():
        if state.numeric(own) != state.numeric(whole[path]):
            raise TilingError(f"{state.shown(path)} depends on the number of lanes")
        if not state.numeric(own) or isinstance(own, int | np.integer):  # such as a count of lanes
            continue
        tiles = by_tile(whole[path], np.shape(own), count, path)
        if tiles.dtype.kind == "i" and (tiles == np.add.outer(range(count), own * count)).all():
            continue  # it numbers the lanes, and each tile numbers its own
        if not np.array_equal(tiles, np.broadcast_to(own, tiles.shape), equal_nan=True):
            paths.append(path)
    return paths


def by_tile(value: Any, shape: tuple[int, ...], count: int, path: str) -> Array:
    """A value of the whole job as ``(tiles, *shape)``."""
    if np.shape(value) == shape:
        return np.broadcast_to(value, (count, *shape))
    if not shape or np.shape(value) != (*shape[:-1], shape[-1] * count):
        raise TilingError(f"{state.shown(path)} doesn't have its lanes on the last axis")
    tiles: Array = np.moveaxis(value.reshape(*shape, count), -1, 0)
    return tiles


class Packing:
    """Where each of a tile's values lies when they are packed."""

    def __init__(self, examples: State) -> None:
        self.sizes: dict[str, int] = {}
        self.places: dict[str, tuple[str, slice, tuple[int, ...]]] = {}
        for path, value in examples.items():
            dtype, shape = np.result_type(value).name, np.shape(value)
            start = self.sizes.get(dtype, 0)
            self.sizes[dtype] = start + prod(shape)
            self.places[path] = dtype, slice(start, self.sizes[dtype]), shape

    def empty(self, *tiles: int) -> Packed:
        return {dtype: np.empty((*tiles, size), dtype) for dtype, size in self.sizes.items()}

    def unpacked(self, packed: Mapping[str, Any]) -> State:
        """Views of the values: of one tile, or of all with tiles on the first axis."""
        return {
            path: packed[dtype][..., span].reshape(packed[dtype].shape[:-1] + shape)
            for path, (dtype, span, shape) in self.places.items()
        }

    def packed(self, whole: State, count: int, chosen: Array) -> Packed:
        """The whole job's values, dealt out to the ``chosen`` of its ``count`` tiles."""
        packed = self.empty(len(chosen))
        for path, tiles in self.unpacked(packed).items():
            tiles[...] = by_tile(whole[path], tiles.shape[1:], count, path)[chosen]
        return packed

    def gathered(self, packed: Packed, old: State, count: int, chosen: Array) -> State:
        """The inverse of ``packed``. Each value has the type and layout of the ``old`` one."""
        whole = {}
        for path, tiles in self.unpacked(packed).items():
            value, shape = np.array(old[path], order="K"), tiles.shape[1:]
            if value.shape != shape:
                by_tile(value, shape, count, path)[chosen] = tiles
            elif len(tiles) > 1 and ((tiles != tiles[0]) & (tiles == tiles)).any():
                raise TilingError(f"{state.shown(path)} mixes the lanes of different matches")
            else:
                value[...] = tiles[0]
            whole[path] = value if isinstance(old[path], np.ndarray) else type(old[path])(value)
        return whole
