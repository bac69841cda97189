"""Plays a plain strategy in many lanes: one fresh object for each."""

from collections.abc import Callable, Iterator
from copy import copy, deepcopy
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from arena.core.arrays import Array, frozen
from arena.core.errors import explain
from arena.core.feedback import Feedback
from arena.core.functions import Function, Observer
from arena.core.generators import Own, Use, current_loan
from arena.core.moves import Moves
from arena.core.rewards import Reward
from arena.core.seat import Seat
from arena.core.strategy import Bound, Strategy


class Each(Strategy):
    """A batched strategy made of plain ones. A lane that fails forfeits, and the rest play on.

    It takes one strategy, or one for each lane. With ``use``, each has its own global generators.
    """

    batched = True

    def __init__(self, strategy: Strategy | list[Strategy], use: Use | None = None) -> None:
        self.templates = strategy if isinstance(strategy, list) else [strategy]
        self.use = use

    def start(self, seat: Seat) -> None:
        self.seat, self.moves = seat, Moves(seat)
        self.seats = [seat.lane(lane) for lane in range(seat.lanes[0])]
        templates = self.templates * (len(self.seats) // len(self.templates))
        self.players = [_copied(template) for template in templates]
        self.own = [Own(own, self.use) for own in self.seats] if self.use else []
        self.pure = False
        """Whether the last points came from actions alone, and so are valid beyond doubt."""
        failures = {}
        for lane, (player, own) in enumerate(zip(self.players, self.seats, strict=True)):
            try:
                self._method(lane, player.start)(own)
            except (Exception, SystemExit) as error:
                failures[lane] = explain(error)
        self.acts = [self._method(lane, player.act) for lane, player in enumerate(self.players)]
        self.observes = [self._method(lane, p.observe) for lane, p in enumerate(self.players)]
        together = isinstance(templates[0], Function) and not failures
        self.observe_all = Observer(cast(list[Function], self.players)) if together else None
        for lane, failure in failures.items():
            self._retire(lane, *failure)

    def _method(self, lane: int, method: Callable[..., Any]) -> Callable[..., Any]:
        return partial(self.own[lane].call, current_loan(), method) if self.own else method

    def _retire(self, lane: int, reason: str, details: str = "") -> None:
        self.seat.forfeit(lane, reason, details)
        self.players[lane].stop()
        self.players[lane] = _Retired(self.seats[lane].domain.center)
        self.acts[lane], self.observes[lane] = self.players[lane].act, self.players[lane].observe

    def act(self) -> Array:
        moves: list[Any] = []
        for act in self.acts:
            try:
                moves.append(act())
            except (Exception, SystemExit) as error:
                self._retire(len(moves), *explain(error))
                moves.append(self.seats[len(moves)].domain.center)
        points = self.moves.actions(moves)
        self.pure = points is not None
        if points is None:
            points, wrong = self.moves.points(moves)
            for lane, reason in wrong.items():
                self._retire(lane, reason)
        return points

    def observe(self, feedback: Feedback) -> None:
        if self.observe_all:
            self.observe_all(feedback)
            return
        lists = _Lists(feedback)
        for lane, observe in enumerate(self.observes):
            try:
                observe(LaneFeedback(lists, lane))
            except (Exception, SystemExit) as error:
                self._retire(lane, *explain(error))

    def bound(self, seat: Seat, rounds: int) -> Bound | None:
        if type(self.templates[0]).bound is Strategy.bound:
            return None
        bounds: list[Bound | None] = [None] * len(self.players)
        for lane, player in enumerate(self.players):
            try:
                if own := self._method(lane, player.bound)(self.seats[lane], rounds):
                    bounds[lane] = Bound(float(own.value), own.kind, own.sure)
            except (Exception, SystemExit) as error:
                self._retire(lane, *explain(error))
        if not (claims := [*filter(None, bounds)]):
            return None
        values = np.array([np.nan if bound is None else bound.value for bound in bounds])
        swap = all(bound.kind == "swap" for bound in claims)  # the weakest claim holds for all
        return Bound(values, "swap" if swap else "external", all(bound.sure for bound in claims))

    def stop(self) -> None:
        for player in self.players:
            player.stop()


def _copied(template: Strategy) -> Strategy:
    """A copy for one match. An iterator made in ``__init__`` can't be copied, so is made again."""
    try:
        return deepcopy(template)
    except TypeError:
        anew = vars(type(template)(*template._call[0], **template._call[1]))
        own = vars(template)
        made = {id(x): anew[k] for k, x in own.items() if isinstance(x, Iterator) and k in anew}
        return deepcopy(template, {key: x for key, x in made.items() if id(x) != key})


class _Retired(Strategy):
    """Stands in for a lane that has forfeited."""

    def __init__(self, point: Array) -> None:
        self.point = point

    def act(self) -> Array:
        return self.point


def _rows(x: Array) -> list[Array]:
    return list(frozen(x.T.copy()))


class _Lists:
    """A batch's feedback as a list for each field, made the first time that any lane reads it."""

    def __init__(self, batch: Feedback) -> None:
        self.batch = batch

    @cached_property
    def point(self) -> list[Array]:
        return _rows(self.batch.point)

    @cached_property
    def gradient(self) -> list[Array]:
        return _rows(self.batch.gradient)

    @cached_property
    def regrets(self) -> list[Array]:
        return _rows(self.batch.regrets)

    @cached_property
    def payoff(self) -> list[float]:
        return list(self.batch.payoff.tolist())

    @cached_property
    def action(self) -> list[int | None]:
        action = self.batch.action
        return [None] * self.batch.point.shape[1] if action is None else list(action.tolist())

    @cached_property
    def actions(self) -> list[tuple[int, ...]]:
        return list(zip(*(action.tolist() for action in self.batch.actions), strict=True))

    @cached_property
    def opponent_actions(self) -> list[tuple[int, ...] | None]:
        others = self.batch.opponent_actions
        if not others:
            return [None if others is None else ()] * self.batch.point.shape[1]
        return list(zip(*(other.tolist() for other in others), strict=True))


class LaneFeedback(Feedback):
    """One lane of a batch's feedback, with Python numbers. Only what is read is paid for."""

    __slots__ = ("_lane", "_lists")

    def __init__(self, lists: _Lists, lane: int) -> None:
        self._lists = lists
        self._lane = lane

    def __reduce__(self) -> tuple[Any, ...]:
        return copy, (self._lists.batch.take(self._lane),)

    def as_batch(self) -> Feedback:
        """This lane as a batch of one."""
        return self._lists.batch.take(slice(self._lane, self._lane + 1))

    @property
    def reward(self) -> Reward:
        return self._lists.batch.reward.take(self._lane)

    point = property(lambda self: self._lists.point[self._lane])
    gradient = rewards = property(lambda self: self._lists.gradient[self._lane])
    regrets = property(lambda self: self._lists.regrets[self._lane])
    payoff = property(lambda self: self._lists.payoff[self._lane])
    action = property(lambda self: self._lists.action[self._lane])
    actions = property(lambda self: self._lists.actions[self._lane])
    opponent_actions = property(lambda self: self._lists.opponent_actions[self._lane])
