"""Plays submissions in a batch of lanes, with one process for each match."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Protocol

import numpy as np

from arena.core.arrays import Array
from arena.core.domains import Simplex
from arena.core.feedback import Feedback
from arena.core.seat import Late, Seat
from arena.core.seating import seated
from arena.core.strategy import Bound, Needs, Strategy
from arena.core.streams import Streams
from arena.core.voter import Voter
from arena.core.watched import Vouching
from arena.sandbox import wire
from arena.sandbox.confinement import Confinement
from arena.sandbox.process import Failure, Process
from arena.sandbox.referee import Referee

_FEW_ACTIONS = 64


@dataclass(frozen=True)
class Traits:
    """What a submission says of itself. A lie changes only what it is itself told or asked."""

    splits: bool = False
    own_action: bool = False
    choosy: bool = False
    """It may refuse a seat."""
    bounded: bool = False


class Entry(Protocol):
    """What a relay needs of a submission."""

    traits: Traits
    confinement: Confinement
    flaw: Failure | None

    def launch(self, kind: int, seats: Sequence[Seat], seed: int) -> Process: ...


class _Slot(Strategy):
    """Sits where the submission itself would sit in process, and holds what passes there.

    ``seated`` wraps it as it would the submission, making a copy for each group of simplices and
    reducing bandit feedback. So what a slot is told is just what the submission may know.
    """

    batched = True
    point: Any = None
    declared: Any = None
    feedback: Any = None

    def __init__(self, slots: list[_Slot], splits: bool, own_action: bool) -> None:
        self.slots = slots
        vars(self).update(splits=splits, needs=Needs(own_action=own_action))

    def __deepcopy__(self, memo: object) -> _Slot:
        return _Slot(self.slots, self.splits, self.needs.own_action)

    def start(self, seat: Seat) -> None:
        self.seat = seat
        self.slots.append(self)

    def act(self) -> Any:
        return self.point

    def observe(self, feedback: Feedback) -> None:
        self.feedback = feedback

    def bound(self, seat: Seat, rounds: int) -> Any:
        return self.declared


class Relay(Vouching):
    """Started submissions. Feedback travels with the next request: one exchange a round."""

    def __init__(self, entries: Sequence[Entry], seat: Seat) -> None:
        """``entries`` take the lanes in turn. They have the same traits and limits."""
        self.entries, self.seat = entries, seat
        self.traits = traits = entries[0].traits
        self.matches = seat.lanes[0]
        self.round = 0
        self.asked = False
        """Whether the next move has been asked for already."""
        self.referee = Referee(self._cpu_budget)
        self.processes: dict[int, Process] = {}
        self.untold: tuple[list[bytes] | None, bytes] = None, b""
        self.slots: list[_Slot] = []
        self.player = seated(_Slot(self.slots, traits.splits, traits.own_action), seat)
        seats = [slot.seat for slot in self.slots]
        self.packer = wire.Packer(seats, self.matches)
        self.points = _Table([replace(own, start=None).initial() for own in seats], seat)
        self.bounds = _Table([np.zeros((3, *own.lanes)) for own in seats], seat)
        few = isinstance(seat.domain, Simplex) and seat.n_actions <= _FEW_ACTIONS
        self.actions = {*map(bytes, np.eye(seat.n_actions * few))}
        """The replies that play one action for sure."""
        try:
            self._launch(seats)
        except BaseException:
            self.stop()
            raise

    def _launch(self, seats: Sequence[Seat]) -> None:
        for match, seed in enumerate(self.seat.random.fork("global generators").keys.tolist()):
            entry = self.entries[match % len(self.entries)]
            if entry.flaw:
                self._forfeit(match, entry.flaw)
            else:
                own = self._share(seats, match)
                self.processes[match] = entry.launch(wire.START, own, seed)

    def _share(self, seats: Sequence[Seat], match: int) -> list[Seat]:
        """One match's lanes of the slots' seats, with one list of forfeits between them."""
        lanes = slice(match, None, self.matches)
        forfeits: list[tuple[int, str, str]] = []
        return [
            replace(
                seat.lane(match),  # which has its own game's table and ranges
                random=Streams(seat.random.keys[lanes]),
                start=None if seat.start is None else seat.start[:, lanes],
                forfeits=forfeits,
            )
            for seat in seats
        ]

    def _cpu_budget(self) -> float:
        """Where the horizon is hidden, the budget grows with the rounds played."""
        rounds = self.seat.rounds or self.round
        return self.entries[0].confinement.cpu_budget(rounds, self.seat.domain.width)

    def _forfeit(self, match: int, failure: Failure, late: bool = False) -> None:
        self.seat.forfeit(match, Late(failure.reason) if late else failure.reason, failure.details)

    def _ask(self, kind: int, rounds: int = 0) -> None:
        """Send every process a request, and with it any feedback that it hasn't had."""
        (news, numbers), self.untold = self.untold, (None, b"")
        size = len(numbers) // self.matches
        header = wire.HEADER.pack(kind, size, rounds)
        for match, process in self.processes.items():
            request = header + numbers[match * size : (match + 1) * size]
            process.send(news[match] + request if news else request)

    def _hear(self, kind: int, table: _Table) -> list[Array]:
        """Every process's answer, as a row of ``table``."""
        replies = self.referee.replies([*self.processes.values()], kind, table.size)
        self.pure = self.actions.issuperset(replies)
        if len(replies) == self.matches and all(replies):
            return table.parts(replies)
        answers = table.fallback.copy()
        for match, reply in zip([*self.processes], replies, strict=True):
            if reply:
                answers[match] = reply
            elif failure := self.processes.pop(match).failure:
                self._forfeit(match, failure, failure.late and kind == wire.ACT)
        return table.parts(answers)

    def act(self) -> Array:
        self.round += 1
        if not self.asked:
            self._ask(wire.ACT)
        self.asked = False
        for slot, point in zip(self.slots, self._hear(wire.ACT, self.points), strict=True):
            slot.point = point
        return self.player.act()

    def observe(self, feedback: Feedback) -> None:
        self.player.observe(feedback)
        self.untold = self.packer.pack([slot.feedback for slot in self.slots])
        # Asked now, all of a job's processes work at the same time, and while the engine does.
        self.asked = self._only_moves_follow(self.round)
        if self.asked:
            self._ask(wire.ACT)

    def _only_moves_follow(self, rounds: int) -> bool:
        """Whether it has no bound to give, and another round for certain after these."""
        return not self.traits.bounded and rounds < (self.seat.rounds or 0)

    def bound(self, seat: Seat, rounds: int) -> Bound | None:
        """Also passes on the last round's feedback, which no request for a move will carry."""
        if self.asked or self._only_moves_follow(rounds):
            return None
        self._ask(wire.BOUND, rounds)
        for slot, rows in zip(self.slots, self._hear(wire.BOUND, self.bounds), strict=True):
            slot.declared = _bound(*rows)
        return self.player.bound(seat, rounds)

    def voting(self) -> Sequence[Voter]:
        return ()

    def stop(self) -> None:
        while self.processes:
            self.processes.popitem()[1].close()


class _Table:
    """Joins the matches' replies into one array for each slot, shaped like ``examples``.

    A match that has forfeited is given its share of the examples.
    """

    def __init__(self, examples: Sequence[Array], seat: Seat) -> None:
        rows = [example.reshape(-1, *seat.lanes) for example in examples]
        self.fallback = [row.tobytes() for row in np.concatenate(rows).T]
        self.size = len(self.fallback[0])
        spans = pairwise(accumulate(map(len, rows), initial=0))
        self.places = [(slice(*span), e.shape) for span, e in zip(spans, examples, strict=True)]

    def parts(self, replies: Sequence[bytes]) -> list[Array]:
        shape = self.size // 8, len(replies)
        whole = np.ndarray(shape, np.float64, b"".join(replies), order="F").copy()
        return [whole[rows].reshape(shape) for rows, shape in self.places]


def _bound(kinds: Array, sure: Array, values: Array) -> Bound | None:
    """One bound for all lanes, from numbers that could be anything: the weakest of their claims."""
    claimed = (kinds > 0) & (np.abs(values) < 1e100)  # not NaN, nor so vast as to overflow sums
    if not claimed.any():
        return None
    swap = (kinds[claimed] == wire.BOUND_KINDS.index("swap")).all()
    always = bool((sure[claimed] == 1).all())
    return Bound(np.where(claimed, values, np.nan), "swap" if swap else "external", always)
