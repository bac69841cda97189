"""Cuts a study into batches. The cut depends on the study alone, never on the workers."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, sqrt

import numpy as np

from arena.core import limits
from arena.core.arrays import Array
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.strategy import Strategy
from arena.engine.job import bytes_per_lane
from arena.engine.settings import Settings
from arena.results.manifest import Skipped
from arena.study.batch import Batch
from arena.study.definition import Study, lengths
from arena.study.entrants import Venue
from arena.study.fingerprint import fingerprint

JOB_BYTES = 400_000_000
"""The memory budget of one job."""
JOB_LANES = 16_384
"""Wider jobs fall out of the cache, and gain little more from sharing Python's overhead."""
STACKED_JOB_LANES = 4096
"""The same, where each lane has tables of its own."""
PLAIN_JOB_LANES = 1024
"""Plain strategies gain nothing from width, so their jobs are kept small enough to share out."""
WIDE_ALONE = 1000
"""A game with this many matches is faster by itself than stacked with others."""


@dataclass
class _Stack:
    """Games that can share a job, and that the same lineups play."""

    lineups: Array
    venues: list[Venue] = field(default_factory=list)


def plan(study: Study) -> tuple[list[Batch], list[Skipped]]:
    """Every match, in batches, and every entrant that can't play a game, with the reason."""
    stacks, skipped = _stacks(study)
    size = sum(len(stack.lineups) * len(stack.venues) for stack in stacks) * study.repetitions
    limits.require_within(size, limits.MATCHES, "there would be {} matches")
    if not size:
        reasons = "".join(f"\n  {s.strategy} in {s.game}: {s.reason}" for s in skipped[:20])
        raise ArenaError(f"there is no match that can be played.{reasons}")
    batches: list[Batch] = []
    everyone, by_length = study.everyone, _by_length(study)
    members = [member for entrant in everyone for member in entrant.strategy.members()]
    measures = fingerprint(*study.measures) if study.measures else ""
    for stack in stacks:
        venues = stack.venues
        for venue in venues:
            by_length[-1][0].check(venue.game)
        width = _width(venues, members, study.settings)
        scoring = study.scoring(stack.lineups)
        for settings, repetitions in by_length:
            for alike, tile, lanes in _jobs(stack.lineups, len(venues), len(repetitions), width):
                pairing, game, repetition = lanes
                used, local = np.unique(tile[pairing[0] : pairing[-1] + 1], return_inverse=True)
                games, which = np.unique(game, return_inverse=True)
                batch = Batch(
                    index=len(batches),
                    venues=[venues[index] for index in games.tolist()],
                    entrants=[everyone[entrant] for entrant in used.tolist()],
                    pairings=local.reshape(-1, tile.shape[1]),
                    which=which,
                    pairing=pairing - pairing[0],
                    repetition=repetitions[repetition],
                    settings=settings,
                    seed=study.seed,
                    measures=study.measures,
                    measures_fingerprint=measures,
                    alike=alike,
                    scoring=scoring,
                    all_points=study.keeps_all_points(venues[0].game),
                )
                batches.append(batch)
    return batches, skipped


def _stacks(study: Study) -> tuple[list[_Stack], list[Skipped]]:
    # Whether such strategies can take a seat depends only on a game's stack and its domains.
    alike = all(_asks_of_shape_alone(entrant.strategy) for entrant in study.everyone)
    alike &= study.lineups_follow_shape
    known: dict[Hashable, tuple[Array, list[Skipped]]] = {}
    stacks: dict[Hashable, _Stack] = {}
    skipped: list[Skipped] = []
    for venue in study.venues:
        game, key = venue.game, venue.game.stack_key()
        kind = key if game.finite else (key, repr([*map(game.domain, range(game.n_seats))]))
        if key is None or not alike or kind not in known:
            known[kind] = study.lineups(venue)
        lineups, unable = known[kind]
        skipped += [one.model_copy(update={"game": venue.label}) for one in unable]
        alone = key is None or len(lineups) * study.repetitions >= WIDE_ALONE
        place = venue if alone else (key, lineups.tobytes())
        if place not in stacks:
            stacks[place] = _Stack(lineups)
        stacks[place].venues.append(venue)
    return [stack for stack in stacks.values() if len(stack.lineups)], skipped


def _asks_of_shape_alone(strategy: Strategy) -> bool:
    """Others may refuse a game for its payoffs, as ``extortion`` does."""
    built_in = ("arena.core.", "arena.learning.", "arena.strategies.")
    return all(
        member.unmet.__module__.startswith(built_in) and not member.needs.payoffs
        for member in strategy.members()
    )


def _by_length(study: Study) -> list[tuple[Settings, Array]]:
    """The settings of each length of match, shortest first, with the repetitions that have it."""
    rounds = lengths(study.settings, study.options, study.repetitions)
    order = np.argsort(rounds, kind="stable")
    distinct, starts = np.unique(rounds[order], return_index=True)
    return [
        (replace(study.settings, rounds=length), repetitions)
        for length, repetitions in zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)
    ]


def _width(venues: Sequence[Venue], members: Sequence[Strategy], settings: Settings) -> int:
    game: Game = venues[0].game
    stacked = len(venues) > 1
    seats = [settings.seat(game, seat) for seat in range(game.n_seats)]
    large = [member for member in members if type(member).lane_size is not Strategy.lane_size]
    kept = max((sum(map(member.lane_size, seats)) for member in large), default=0)
    # Each checkpoint holds some twenty measures for each seat, three times over as it is laid out.
    points = 2 * settings.keep_points * sum(seat.domain.width for seat in seats)
    checkpoints, what = len(settings.checkpoints()), "each match would keep {} numbers as points"
    fix = "Ask for fewer checkpoints_per_decade."
    limits.require_within(checkpoints * points, limits.HISTORY_ENTRIES, what, fix)
    kept += 3 * checkpoints * (20 * game.n_seats + points)
    ceilings = [JOB_LANES, JOB_BYTES // (bytes_per_lane(game, stacked) + 8 * kept)]
    ceilings += [STACKED_JOB_LANES] * stacked
    ceilings += [PLAIN_JOB_LANES] * any(not member.batched for member in members)
    ceilings += [2 * m.max_lanes // max(game.n_seats, 2) for m in members if m.max_lanes]
    return max(1, min(ceilings))


def _jobs(
    lineups: Array, games: int, repetitions: int, width: int
) -> Iterator[tuple[int, Array, tuple[Array, ...]]]:
    """For each job: how many share its tile, that tile, and its lanes' lineup, game and repetition.

    Lanes run by lineup first, so that a job holds as few strategies as it can.
    """
    for tile in _tiles(lineups, width / (games * repetitions)):
        shape = (len(tile), games, repetitions)
        matches = np.arange(np.prod(shape))
        parts = np.array_split(matches, ceil(len(matches) / width))
        for part in parts:
            yield len(parts), tile, np.unravel_index(part, shape)


def _tiles(lineups: Array, size: float) -> Iterator[Array]:
    """Groups of about ``size`` lineups.

    A job pays Python's overhead once for each strategy in each seat, so a square of the table of
    pairings costs far less than a strip of the same area.
    """
    n = lineups.max() + 1
    sparse = len(lineups) < n * n / 4  # a panel or self-play: most squares would be nearly empty
    if lineups.shape[1] != 2 or len(lineups) <= size or sparse:
        yield lineups
        return
    blocks = ceil(n / max(int(sqrt(size)), 1))
    tile = (lineups * blocks // n) @ [blocks, 1]
    order = np.argsort(tile, kind="stable")
    yield from np.split(lineups[order], np.flatnonzero(np.diff(tile[order])) + 1)
