"""The strategy objects that play the seats of a job, and the lanes that each one has."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from arena.core.arrays import Array, frozen, take_lanes
from arena.core.feedback import Feedback
from arena.core.matrix import pays_by_tables
from arena.core.rewards import LinearReward, Reward
from arena.core.seat import Seat
from arena.core.seating import Player, seated
from arena.core.sharing import family, merged, per_lane
from arena.core.strategy import Strategy
from arena.core.watched import vouched_for
from arena.engine.guard import Guard
from arena.engine.job import Job
from arena.engine.settings import labels_of

OBJECT = 4000
"""One object's calls in a round cost as much as laying out so many probabilities anew."""
TABLES = 1_000_000
"""The most payoffs to copy, so that an object has its own seat's table in each lane."""
FEW_ACTIONS = 32
"""With more, NumPy is slower on two lanes than on one lane twice."""
_ALL, _SEAT, _LABELS, _CELL = range(4)
"""What the lanes of one object have in common: nothing, a seat, labels, or a game and a seat."""


def traceable(strategy: Strategy) -> bool:
    """Whether a strategy and all its voters say that they are."""
    return all(member.traceable and member.batched for member in strategy.members())


def group_numbers(job: Job) -> Array:
    """``(seats, lanes)``: numbers that are equal where one object may play.

    An object plays a whole family in all its games if its class allows that. Only our own classes
    are known to play the same in any seat. A plain strategy has a copy in each lane, so its games
    and seats need only name their actions alike, unless it has a bound: an object gives one kind
    of bound for all its lanes. Any other has an object for each game and seat.
    """
    seats, firsts = job.game.n_seats, dict[Hashable, int]()
    scopes, leaders = [], []
    for number, one in enumerate(job.strategies):
        shares = per_lane(one)
        leaders.append(firsts.setdefault(family(one), number) if shares else number)
        if shares:
            scopes.append(_ALL if all(map(vouched_for, one.members())) else _SEAT)
        else:
            bounded = type(one).bound is not Strategy.bound
            scopes.append(_CELL if one.batched or bounded else _LABELS)
    cells = np.arange(len(job.games) * seats).reshape(-1, seats).T
    named = _first_named_alike(job) if _LABELS in scopes else cells
    within = np.array([0 * cells, cells % seats, named, cells])
    own = within[np.take(scopes, job.lineups), np.arange(seats)[:, None], job.which]
    numbers: Array = np.take(leaders, job.lineups) * cells.size + own
    return numbers


def _first_named_alike(job: Job) -> Array:
    """``(seats, games)``: the first seat of any game whose actions have the same labels."""
    firsts: dict[Hashable, int] = {}
    cells = enumerate(product(job.games, range(job.game.n_seats)))
    found = [firsts.setdefault(labels_of(*cell), place) for place, cell in cells]
    return np.reshape(found, (len(job.games), -1)).T


@dataclass
class Group:
    """One strategy object, and where it plays."""

    player: Player
    seat: Seat
    seats: Array
    lanes: Array
    """With ``seats``: for each of its own lanes, which seat of which of the job's lanes that is."""
    span: slice
    """Its lanes once all are sorted by group."""


def seating(job: Job, careful: bool, sharing: bool) -> list[SeatPlayers]:
    """The players of each seat or, if ``sharing`` is allowed and saves calls, of all at once."""
    numbers = group_numbers(job)
    if sharing and not careful and _alike_seats(job):
        saved = sum(len(np.unique(own)) for own in numbers) - len(np.unique(numbers))
        if saved * OBJECT >= numbers.size * job.game.domain(0).dimension:
            return [AllPlayers(job, 0, numbers.ravel(), careful)]
    return [SeatPlayers(job, seat, own, careful) for seat, own in enumerate(numbers)]


def _alike_seats(job: Job) -> bool:
    """Whether the seats have the same few actions, and learn at the same time.

    A job of one lane hands back each seat's own object, as trained.
    """
    game = job.games[0]
    if not pays_by_tables(game) or job.settings.alternating:
        return False
    fits = 1 < job.lanes <= TABLES // (game.n_seats * game.payoffs[0].size)
    return fits and min(game.shape) == max(game.shape) <= FEW_ACTIONS


class SeatPlayers:
    """Gathers the points of one seat's groups into one array, and deals their feedback out again.

    Traceable strategies play unguarded unless ``careful``: the recorder checks their points a
    block at a time, which costs far less.
    """

    def __init__(self, job: Job, index: int, numbers: Array, careful: bool) -> None:
        """``numbers`` has the group of each lane of seat ``index``, and then of any later seats."""
        order = np.argsort(numbers, kind="stable")
        in_order = bool((np.diff(numbers) >= 0).all())
        self.index = index
        self.order: Array | None = None if in_order else order
        self.inverse: Array | None = None if in_order else np.argsort(order)
        self.shape = (job.game.domain(index).dimension, len(order))
        seats, lanes = np.divmod(order + index * job.lanes, job.lanes)
        self.nudge = None if job.nudged is None else job.nudged[lanes] * 2.0**-29
        ends = pairwise([0, *(np.flatnonzero(np.diff(numbers[order])) + 1), len(order)])
        spans = (slice(*span) for span in ends)
        self.groups = [_group(job, seats[span], lanes[span], span, careful) for span in spans]

    def act(self) -> list[Array]:
        """The point of each of its seats."""
        # Always a copy, since a strategy may go on to change the array it returned.
        if len(self.groups) == 1:
            points = self.groups[0].player.act().astype(np.float64)
        else:
            parts = [group.player.act() for group in self.groups]
            points = np.concatenate(parts, axis=1, dtype=np.float64)
        if points.shape != self.shape:
            raise ValueError("a strategy returned the wrong shape")
        if self.nudge is not None:  # about 15 digits are kept. Equal numbers, and 0, ½ and 1, stay
            points = points + (points - np.floor(points * 2.0**20) / 2.0**20) * self.nudge
        self.points = frozen(points)
        return [points if self.inverse is None else take_lanes(points, self.inverse)]

    def observe(self, rewards: Sequence[Reward], actions: Sequence[Array] | None) -> None:
        """Both have an entry for every seat of the game."""
        index, reward = self.index, rewards[self.index]
        actions = actions and [actions[index], *actions[:index], *actions[index + 1 :]]
        if self.order is not None:
            actions = actions and [take_lanes(action, self.order) for action in actions]
        self._deal(reward, actions)

    def _deal(self, reward: Reward, actions: Sequence[Array] | None) -> None:
        """``actions`` are sorted by group, and have each lane's own first."""
        if self.order is not None:
            reward = reward.take(self.order)
        if actions is None:
            feedback = Feedback(reward, self.points)
        else:
            feedback = Feedback(reward, self.points, actions[0], tuple(actions[1:]))
        del self.points  # or a compiled loop would carry them from round to round
        if len(self.groups) == 1:
            self.groups[0].player.observe(feedback)
        else:
            for group in self.groups:
                group.player.observe(feedback.take(group.span))


class AllPlayers(SeatPlayers):
    """The same for all the seats of a matrix game, with their lanes laid end to end.

    One object can then play a strategy in every seat, for one call a round.
    """

    def __init__(self, job: Job, index: int, numbers: Array, careful: bool) -> None:
        super().__init__(job, index, numbers, careful)
        seats = range(job.game.n_seats)
        self.spans = [np.s_[:, seat * job.lanes : (seat + 1) * job.lanes] for seat in seats]
        told = np.array([[seat, *seats[:seat], *seats[seat + 1 :]] for seat in seats]).T
        self.told = np.hstack([told[:, own.seats] * job.lanes + own.lanes for own in self.groups])
        """Where each lane's own action lies among all seats' actions, and where the others' do."""

    def act(self) -> list[Array]:
        points = super().act()[0]
        return [points[span] for span in self.spans]

    def observe(self, rewards: Sequence[Reward], actions: Sequence[Array] | None) -> None:
        slopes = np.concatenate([reward.gradient(self.points) for reward in rewards], axis=1)
        actions = actions and [*frozen(np.concatenate(actions).take(self.told))]
        self._deal(LinearReward(frozen(slopes)), actions)


def _group(job: Job, seats: Array, lanes: Array, span: slice, careful: bool) -> Group:
    own = {index: lanes[seats == index] for index in dict.fromkeys(seats.tolist())}
    used = np.unique(np.vstack([job.across("lineups", own[index])[index] for index in own]))
    which = used.searchsorted(job.lineups[seats, lanes])
    strategy = merged([job.strategies[one] for one in used], which)
    seat = Seat.joined([job.seat(index, own[index]) for index in own])
    if not traceable(strategy):  # it may be played lane by lane, in several games and seats
        cells = zip(seats.tolist(), job.which[lanes].tolist(), strict=True)
        places = [(index, labels_of(job.games[game], index)) for index, game in cells]
        labels = {labels for _, labels in places}
        seat = replace(
            seat,
            labels=labels.pop() if len(labels) == 1 else None,
            _places=places if len(set(places)) > 1 else (),
        )
    start = seated if traceable(strategy) and not careful else Guard
    return Group(start(strategy, seat), seat, seats, lanes, span)
