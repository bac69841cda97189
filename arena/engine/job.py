"""A job: matches that advance together, one lane each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import shake_128
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from arena.core.arrays import Array, frozen, take_lanes
from arena.core.game import Game
from arena.core.measure import Measure
from arena.core.seat import Seat
from arena.core.strategy import Strategy
from arena.engine.settings import Backend, Settings
from arena.measures.standard import records_swaps


@dataclass(frozen=True)
class Job:
    games: Sequence[Game]
    """One game, or several with the same ``stack_key``."""
    strategies: Sequence[Strategy]
    lineups: Array
    """``(seats, lanes)``: which of ``strategies`` takes each seat of each match."""
    keys: Array
    """``(1 + 2 × seats, lanes)``: the game's stream key, then each seat's draws' and its own."""
    settings: Settings
    backend: Backend = "auto"
    history: bool = False
    which: Array = field(default_factory=lambda: np.zeros(1, np.intp))
    """``(lanes,)``: which of ``games`` each match plays. By default the first."""
    measures: Sequence[Measure] = ()
    """What to record beyond the standard columns."""
    alike: int = 1
    """How many jobs of a run have this one's lineups, and so could share one compiled loop."""
    nudged: Array | None = None
    """``(lanes,)``: the matches whose play is moved in its last bits, as rounding might move it."""
    twins: bool = False
    """Whether a nudged twin of each match without chance is wanted, where it costs little."""
    whole: Job | None = None
    """If this is a tile, the job whose every n-th lane it has."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "which", np.broadcast_to(self.which, self.lanes))

    @cached_property
    def game(self) -> Game:
        """The game of all the lanes at once."""
        first = self.games[0]
        if len(self.games) == 1:
            return first
        keys = {game.stack_key() for game in self.games}
        if len(keys) > 1 or None in keys:
            raise ValueError("the games of a job must have one stack_key")
        return first.stacked(self.games, self.which)

    def only(self, lanes: Array) -> Job:
        """The job of some of these lanes, in the order given."""
        used, which = np.unique(self.which[lanes], return_inverse=True)
        return replace(
            self,
            games=[self.games[index] for index in used],
            which=which,
            lineups=self.lineups[:, lanes],
            keys=self.keys[:, lanes],
            nudged=None if self.nudged is None else self.nudged[lanes],
        )

    def tile(self, count: int) -> Job:
        """Every ``count``-th lane, set up to share between lanes only what this job shares."""
        every = slice(None, None, count)
        lineups, keys = self.lineups[:, every], self.keys[:, every]
        which, nudged = self.which[every], None if self.nudged is None else self.nudged[every]
        return replace(self, lineups=lineups, keys=keys, which=which, nudged=nudged, whole=self)

    def across(self, name: Literal["lineups", "which"], lanes: Array) -> Array:
        """``lineups`` or ``which`` in some lanes and, in a tile, in those that they stand for."""
        values: Array = getattr(self.whole or self, name)
        return values.reshape(*values.shape[:-1], self.lanes, -1)[..., lanes, :]

    def seat(self, index: int, lanes: Array) -> Seat:
        """Seat ``index`` in some lanes. It has a value for each only where their games differ."""
        which, keys = self.which[lanes], self.own_keys(index)[lanes]
        if (self.across("which", lanes) == which[0]).all():
            return self.settings.seat(self.games[which[0]], index, keys)
        domain = self.game.domain(index).relaid(lambda x: take_lanes(x, lanes))
        seat = self.settings.seat(self.game, index, keys, domain)

        def own(values: Any) -> Any:
            return frozen(np.broadcast_to(values, self.lanes)[lanes])

        return replace(
            seat,
            reward_range=(own(seat.reward_range[0]), own(seat.reward_range[1])),
            gradient_bound=own(seat.gradient_bound),
            payoffs=None if seat.payoffs is None else take_lanes(seat.payoffs, lanes),
        )

    @property
    def lanes(self) -> int:
        return int(self.lineups.shape[1])

    @cached_property
    def checkpoints(self) -> Array:
        """The settings' checkpoints, and as many again in each stretch that a shock begins."""
        settings = self.settings
        calm = [shock - 1 for shock in self.game.shocks if 1 < shock <= settings.rounds]
        stretches = [
            before + replace(settings, rounds=end - before).checkpoints()
            for before, end in pairwise([*calm, settings.rounds])
        ]
        return np.unique(np.concatenate([settings.checkpoints(), calm[:1], *stretches])).astype(int)

    def draw_keys(self, seat: int) -> Array:
        keys: Array = self.keys[1 + 2 * seat]
        return keys

    def own_keys(self, seat: int) -> Array:
        keys: Array = self.keys[2 + 2 * seat]
        return keys


def words(identity: Sequence[object], repetitions: int, width: int) -> Array:
    """``(repetitions, width)`` 64-bit words that depend on ``identity`` and the repetition alone.

    They are cut from a cryptographic hash, so that no word gives away another, or the identity.
    """
    digest = shake_128(repr(list(identity)).encode()).digest(8 * repetitions * width)
    return np.frombuffer(digest, dtype="<u8").reshape(repetitions, width)


def scores_by_column(job: Job, seat: int) -> bool:
    """Whether the seat has one table, with few enough columns to keep a tally for each."""
    single = len(job.games) == 1 and records_swaps(job.game, seat)
    table = job.game.own_payoffs(seat) if single else None
    return table is not None and table[0].size <= max(2 * len(table), 32)


def scored_inside(job: Job) -> bool:
    """Whether a compiled loop would keep the scores itself, and hand out no record of its rounds.

    With many actions, scoring whole blocks in NumPy is faster than one round at a time.
    """
    few = all(job.game.domain(seat).dimension <= 24 for seat in range(job.game.n_seats))
    return few and not job.history and all(measure.traceable for measure in job.measures)


def block_rounds(job: Job, compiled: bool = False) -> int:
    """How many rounds to play before recording them together.

    Few enough to stay in the cache, but enough to repay one pass over the swap-regret tables.
    """
    game = job.game
    sizes = [game.domain(seat).dimension for seat in range(game.n_seats)]
    least = 1
    if records_swaps(game, 0) and not (job.settings.draws(game) and scores_by_column(job, 0)):
        least = max(min(max(sizes), 32), max(sizes) // 4)
    scale = 4 if compiled else 1  # a call into compiled code costs as much as many of its rounds
    return int(np.clip(scale * 2**16 // (sum(sizes) * job.lanes), least, scale * 2048))


def bytes_per_lane(game: Game, stacked: bool = False) -> int:
    """A generous estimate of the memory that one match of a wide job takes.

    ``stacked`` says that other games share the job, so that each lane holds its own tables.
    """
    numbers, profiles = 500, 0
    for seat in range(game.n_seats):
        n = game.domain(seat).width
        numbers += 5 * n * n + 8 * n * min(n, 32) if records_swaps(game, seat) else 40 * n
        if (table := game.own_payoffs(seat)) is not None:
            numbers += 4 * table.size * stacked
            profiles = max(profiles, table.size // n)  # listed for one seat at a time
    return 8 * (numbers + profiles * (4 if game.n_seats <= 5 else 1))
