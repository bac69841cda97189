"""What a strategy is told before a match."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from arena.core.arrays import Array, PerLane, column, frozen
from arena.core.domains import Domain
from arena.core.streams import Streams


class Late(str):
    """A reason for a forfeit that came to light a round after it happened."""


@dataclass(frozen=True)
class Seat:
    """One place at a game: its domain, and as much about the game as the tournament reveals.

    A ``per_lane`` strategy may get ranges, a gradient bound, a table and a box with lanes last.
    """

    domain: Domain
    random: Streams
    """This seat's own random streams, one for each lane."""
    reward_range: tuple[PerLane, PerLane]
    """The least and the greatest reward of one round."""
    gradient_bound: PerLane
    """No gradient is longer than this, in the Euclidean norm."""
    rounds: int | None = None
    """The length of the match, or None when it is hidden."""
    payoffs: Array | None = None
    """This seat's table, its own action first and the others' in seat order; None when hidden."""
    shape: tuple[int, ...] | None = None
    """Every seat's number of actions, this seat's first; None unless all have finitely many."""
    drawn: bool = False
    """Whether actions are drawn, so that feedback has ``action`` and ``opponent_actions``."""
    full_feedback: bool = True
    linear: bool = True
    """Whether every reward function is affine in this seat's own point."""
    start: Array | None = None
    """Where a study with random starts wants each lane to begin. Read it through ``initial()``."""
    forfeits: list[tuple[int, str, str]] = field(default_factory=list, repr=False)
    """What ``forfeit`` has been told since the engine last looked."""
    index: int = 0
    """Which of the game's seats this is, counted from 0."""
    labels: tuple[str, ...] | None = None
    """The names of this seat's actions, if they have any."""
    sampled: bool = False
    """Whether the mode is sampled, even if no one action is drawn for this seat."""
    _places: Sequence[tuple[int, tuple[str, ...] | None]] = field(default=(), repr=False)
    """Each lane's own ``index`` and ``labels``, for ``lane`` to give where they may differ."""

    @property
    def n_actions(self) -> int:
        """The number of actions, or of coordinates if the domain isn't a simplex."""
        return self.domain.dimension

    @property
    def lanes(self) -> tuple[int, ...]:
        """The shape of one value for each lane: ``(lanes,)`` when batched, ``()`` otherwise."""
        return self.random.keys.shape

    @property
    def largest_reward(self) -> PerLane:
        """No reward is further from 0 than this."""
        low, high = self.reward_range
        largest = np.maximum(np.abs(low), np.abs(high))
        return largest if largest.ndim else float(largest)

    def zeros(self) -> Array:
        """A zero for each action (and lane)."""
        return np.zeros((self.n_actions, *self.lanes))

    def initial(self) -> Array:
        """The point to start from: the domain's center (uniform play) unless starts are random."""
        zeros = self.zeros()
        point: Array = zeros + (
            column(self.domain.center, zeros) if self.start is None else self.start
        )
        return point

    def forfeit(self, lane: int, reason: str, details: str = "") -> None:
        """Give up the match in one lane of a batch. The other lanes play on."""
        self.forfeits.append((lane, reason, details))

    def scaled(self, factor: PerLane) -> Seat:
        """This seat with every reward multiplied by a positive ``factor``."""
        low, high = self.reward_range
        table = self.payoffs
        if table is not None and np.ndim(factor) and not self._has_tables:
            table = table[..., None]
        return replace(
            self,
            reward_range=(factor * low, factor * high),
            gradient_bound=factor * self.gradient_bound,
            payoffs=None if table is None else factor * table,
        )

    def copies(self, count: int) -> Seat:
        """A seat with ``count`` times the lanes, copy after copy, each with its own streams."""
        return self._relaid(lambda x: np.tile(x, count), random=self.random.copies(count))

    @staticmethod
    def joined(seats: Sequence[Seat]) -> Seat:
        """One seat with the lanes of all these, end to end. They must have one domain."""
        first = seats[0]
        if len(seats) == 1:
            return first

        def laid(values: Sequence[Any], axes: int) -> Any:
            """``axes`` is how many one lane's value has."""
            if values[0] is None or all(
                np.ndim(x) == axes and np.array_equal(x, values[0]) for x in values
            ):
                return values[0]
            own = (np.reshape(x, (*np.shape(x)[:axes], -1)) for x in values)
            wide = [x + np.zeros(seat.lanes) for x, seat in zip(own, seats, strict=True)]
            return frozen(np.concatenate(wide, axis=-1))

        low, high = zip(*(seat.reward_range for seat in seats), strict=True)
        return replace(
            first,
            random=Streams(np.concatenate([seat.random.keys for seat in seats])),
            reward_range=(laid(low, 0), laid(high, 0)),
            gradient_bound=laid([seat.gradient_bound for seat in seats], 0),
            payoffs=laid([seat.payoffs for seat in seats], len(first.shape or ())),
            start=laid([seat.start for seat in seats], 1),
        )

    def lane(self, index: int) -> Seat:
        """One lane of this seat, as a plain strategy sees it."""
        places = self._places or [(self.index, self.labels)]
        own, labels = places[index % len(places)]
        return self._relaid(
            lambda x: frozen(x[..., index].copy()) if x.ndim > 1 else float(x[index]),
            random=Streams(np.array(self.random.keys[index])),
            forfeits=[],
            index=own,
            labels=labels,
            _places=(),
        )

    @property
    def _has_tables(self) -> bool:
        """Whether ``payoffs`` holds a table for each lane."""
        return self.payoffs is not None and self.payoffs.ndim > len(
            self.shape or self.payoffs.shape
        )

    def _relaid(self, lay: Callable[[Array], Any], **changes: Any) -> Seat:
        """This seat with ``lay`` applied to everything that has a lane axis."""

        def laid(x: Any) -> Any:
            return lay(x) if isinstance(x, np.ndarray) and x.ndim else x

        return replace(
            self,
            domain=self.domain.relaid(lay),
            reward_range=(laid(self.reward_range[0]), laid(self.reward_range[1])),
            gradient_bound=laid(self.gradient_bound),
            payoffs=laid(self.payoffs) if self._has_tables else self.payoffs,
            start=laid(self.start),
            **changes,
        )
