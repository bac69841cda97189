"""A started submission, in its own process: requests in, the bytes of its answers out."""

from collections.abc import Sequence
from copy import deepcopy
from os import read, write
from struct import Struct
from typing import Any, ClassVar

import numpy as np

from arena.core.arrays import Array
from arena.core.feedback import Feedback
from arena.core.moves import Moves
from arena.core.rewards import LinearReward, Reward
from arena.core.seat import Seat
from arena.core.seating import seated
from arena.core.strategy import Bound, Strategy
from arena.sandbox import wire
from arena.sandbox.loading import Unfit
from arena.sandbox.wire import REPLIES, REQUESTS, Layout

_FLOAT = np.dtype(np.float64)
_NUMBERS = {int, float, np.int64, np.float64}
_PURE = {int, str, np.int64}
_REMEMBERED = 32
_ZERO, _ONE = np.float64(0).tobytes(), np.float64(1).tobytes()
_FIRST = wire.HEADER.size
_number_at = Struct("d").unpack_from


class Seated:
    """Any strategy, with one player for each seat: in routing, for each group of simplices."""

    def __init__(self, strategy: Strategy, seats: Sequence[Seat]) -> None:
        self.unpacker = wire.Unpacker(seats)
        self.observing = False
        self.seats = seats
        self.players = [seated(strategy, seat) for seat in seats]
        self._check()

    def _check(self) -> None:
        for _, reason, details in self.seats[0].forfeits:
            raise Unfit(reason, details)

    def act(self) -> bytes:
        points = b""
        for player, shape in zip(self.players, self.unpacker.shapes, strict=True):
            point = np.asarray(player.act(), dtype=np.float64)
            if point.shape != shape:
                raise Unfit(
                    f"act returned the wrong shape, {point.shape}; a batched strategy must return "
                    f"(actions, lanes), here {shape}"
                )
            points += point.tobytes()
        self._check()
        return points

    def observe(self, request: bytes) -> None:
        self.observing = True
        for player, feedback in zip(self.players, self.unpacker.unpack(request), strict=True):
            player.observe(feedback)
        self._check()
        self.observing = False

    def bounds(self, rounds: int) -> bytes:
        pairs = zip(self.players, self.seats, strict=True)
        return b"".join(_rows(player.bound(seat, rounds), seat.lanes) for player, seat in pairs)


def _rows(bound: Bound | None, lanes: tuple[int, ...]) -> bytes:
    """A row each of kinds, certainties and values."""
    rows = np.zeros((3, *lanes))
    if bound:
        rows[0] = wire.BOUND_KINDS.index("swap" if bound.kind == "swap" else "external")
        rows[1], rows[2] = bound.sure, bound.value
    return rows.tobytes()


class Solo:
    """A plain strategy in one lane, played as ``Seated`` would, with as little code as can be.

    A process wakes with cold caches, which makes every step several times dearer than usual. So
    the usual moves become bytes directly, and feedback is decoded only as it is read. The
    organiser checks the values of the points.
    """

    def __init__(self, strategy: Strategy, seats: Sequence[Seat]) -> None:
        self.unpacker = wire.Unpacker(seats)
        self.observing = False
        self.seats, self.seat = seats, seats[0].lane(0)
        self.n = self.seat.n_actions
        self.codes = Moves(self.seat).codes
        self.pack = Struct(f"{self.n}d").pack
        self.judge: Seated | None = None
        self.player = deepcopy(strategy)
        self.player.start(self.seat)

    def sprint(self) -> bytes:
        """Play rounds as long as each read is one ordinary request, and return any other."""
        if not self.unpacker.layouts or self.unpacker.rewards:
            return b""
        player, n, layout = self.player, self.n, self.unpacker.layouts[0]
        size = _FIRST + 8 * layout.rows
        usual = wire.HEADER.pack(wire.ACT, 8 * layout.rows, 0)
        header = wire.HEADER.pack(wire.ACT, 8 * n, 0)
        # In a small game the same few requests and moves recur, so each is worked out once.
        known, replies = dict[bytes, Feedback](), dict[Any, bytes]()
        while True:
            request = read(REQUESTS, size)
            if (feedback := known.get(request)) is None:
                if len(request) != size or request[:_FIRST] != usual:
                    return request
                feedback = _Told(request, n, layout, None)
                if layout.action and len(known) < _REMEMBERED:
                    feedback = known[request] = _Known(feedback, layout)
            self.observing = True
            player.observe(feedback)
            self.observing = False
            move = player.act()
            if type(move) not in _PURE:
                reply = header + self._point(move)
            elif move in replies:
                reply = replies[move]
            else:
                reply = header + self._point(move)
                if move in self.codes and len(replies) < _REMEMBERED:
                    replies[move] = reply
            if (written := write(REPLIES, reply)) < len(reply):
                wire.write(reply[written:])

    def act(self) -> bytes:
        return self._point(self.player.act())

    def _point(self, move: Any) -> bytes:
        kind = type(move)
        if kind in _PURE:
            if (action := self.codes.get(move)) is not None:
                return _ZERO * action + _ONE + _ZERO * (self.n - action - 1)
        elif kind is np.ndarray:
            if move.dtype is _FLOAT and move.shape == (self.n,):
                return bytes(move.tobytes())
        elif kind is list and len(move) == self.n and _NUMBERS.issuperset(map(type, move)):
            return self.pack(*move)
        _Repeat.move = move  # any other is converted, or refused, by the usual code
        self.judge = self.judge or Seated(_Repeat(), self.seats)
        return self.judge.act()

    def observe(self, request: bytes) -> None:
        layout, reward = self.unpacker.layouts[0], self.unpacker.rewards.get(0)
        self.observing = True
        self.player.observe(_Told(request, self.n, layout, reward))
        self.observing = False

    def bounds(self, rounds: int) -> bytes:
        return _rows(self.player.bound(self.seat, rounds), (1,))


class _Repeat(Strategy):
    move: ClassVar[Any] = None

    def act(self) -> Any:
        return _Repeat.move


class _Told(Feedback):
    """A plain strategy's feedback, with Python numbers, read from the bytes that it came in."""

    __slots__ = ("_batch", "_layout", "_n", "_request")

    def __init__(self, request: bytes, n: int, layout: Layout, batch: Reward | None) -> None:
        self._request, self._n, self._layout, self._batch = request, n, layout, batch

    def _number(self, row: int) -> Any:
        return _number_at(self._request, _FIRST + 8 * row)[0]

    @property
    def reward(self) -> Reward:
        if self._layout.slope is not None:
            offset = self._layout.offset
            return LinearReward(self.gradient, self._number(offset) if offset else None)
        return Feedback(self._batch and self._batch.take(0), self.point).reward

    @property
    def point(self) -> Array:
        return np.frombuffer(self._request, _FLOAT, self._n, _FIRST)

    @property
    def gradient(self) -> Array:
        if self._layout.slope is None:
            return self.reward.gradient(self.point)
        return np.frombuffer(self._request, _FLOAT, self._n, _FIRST + 8 * self._layout.slope)

    rewards = gradient
    _point = point

    @property
    def action(self) -> Any:
        return self._layout.action and int(self._number(self._layout.action))

    @property
    def opponent_actions(self) -> Any:
        rows = self._layout.opponents
        return None if rows is None else tuple([int(self._number(row)) for row in rows])

    @property
    def payoff(self) -> Any:
        layout = self._layout
        if layout.payoff is not None:
            return self._number(layout.payoff)
        if layout.action is not None and layout.slope is not None:
            return self._number(layout.slope + self.action)
        return float(Feedback(self.reward, self.point, self.action).payoff)


class _Known(Feedback):
    """Feedback that is decoded whole, to be given many times and read without running Python."""

    __slots__ = ("action", "actions", "opponent_actions", "payoff")

    def __init__(self, told: _Told, layout: Layout) -> None:
        reward = None if layout.slope is None else told.reward
        super().__init__(reward, told.point, told.action, told.opponent_actions, told.payoff)
        for name in self.__slots__:
            setattr(self, name, getattr(told, name))
