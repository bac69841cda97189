"""A match that is played a round at a time, with some seats moved from outside."""

from collections.abc import Mapping
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.core.arrays import Array, one_hot
from arena.core.errors import ArenaError, PluginError
from arena.core.feedback import Feedback
from arena.core.game import Game
from arena.core.generators import Own, Use
from arena.core.parameters import Count, bind, checked
from arena.core.seat import Seat
from arena.core.seating import adapter, objection
from arena.core.strategy import Strategy
from arena.engine.job import Job, words
from arena.engine.seeded import all_ours
from arena.engine.settings import Settings
from arena.engine.stage import Stage


class Agent(Strategy):
    """A seat whose moves come from outside, and what it has been shown."""

    batched = True
    splits = False
    seats_itself = True

    def __init__(self, seat: Seat, memory: int) -> None:
        if adapter(seat.domain, self) is not None:
            raise ArenaError("an agent needs a fixed list of routes: give the game routes=k")
        self.domain, self.drawn, self.full = seat.domain, seat.drawn, seat.full_feedback
        self.action_space: spaces.Space[Any]
        self.observation_space: spaces.Space[Any]
        if seat.drawn:
            shown = np.array(seat.shape if self.full else seat.n_actions, np.int64, ndmin=1)
            self.blank = np.tile(shown, memory)
            self.action_space = spaces.Discrete(seat.n_actions)
            self.observation_space = spaces.MultiDiscrete(self.blank + 1)
        else:
            low, high = _extent(seat)
            self.blank = np.tile(seat.domain.center, memory)
            self.action_space = spaces.Box(low, high, dtype=np.float64)
            bounds = np.tile(low, memory), np.tile(high, memory)
            self.observation_space = spaces.Box(*bounds, dtype=np.float64)

    def __deepcopy__(self, memo: object) -> Agent:
        return self  # the engine must seat the very object that is moved

    def start(self, seat: Seat) -> None:
        self.observation = self.blank.copy()

    def choose(self, action: Any) -> None:
        """Take the next move. A point outside the domain is moved to the nearest one inside."""
        given = np.asarray(action)
        if self.drawn and self.action_space.contains(action):
            self.point = one_hot(given.reshape(1), self.domain.dimension)
        elif not self.drawn and given.size == self.domain.dimension and np.isfinite(given).all():
            self.point = self.domain.project(given.reshape(-1, 1).astype(np.float64))
        else:
            raise ArenaError(f"the action {action!r} isn't in {self.action_space}")

    def act(self) -> Array:
        return self.point

    def observe(self, feedback: Feedback) -> None:
        latest = np.concatenate(feedback.actions) if self.drawn else feedback.point[:, 0]
        self.observation = np.concatenate([latest, self.observation])[: len(self.blank)]
        self.reward = float(feedback.payoff[0])
        self.info = {"rewards": feedback.rewards[:, 0].copy()} if self.full else {}


def _extent(seat: Seat) -> tuple[Array, Array]:
    """The smallest box around the domain."""
    n = seat.n_actions
    if seat.shape is not None or n > 1000:  # probabilities; the second are a road network's
        return np.zeros(n), np.ones(n)
    return seat.domain.best(-np.eye(n)).diagonal(), seat.domain.best(np.eye(n)).diagonal()


class Episodes:
    """One match after another. ``strategies`` take some seats, and agents the rest."""

    def __init__(
        self, game: Game, strategies: Mapping[int, Strategy], memory: int = 1, **rules: Any
    ) -> None:
        self.game = game
        self.settings = Settings(**bind("an environment", signature(Settings), (), rules))
        self.settings.check(game)
        if self.settings.alternating:
            raise ArenaError("in an environment all seats move at once, so it can't be alternating")
        self.agents: dict[int, Agent] = {}
        self.lineup: list[Strategy] = []
        for index in range(game.n_seats):
            seat = self.settings.seat(game, index)
            if index not in strategies:
                self.agents[index] = Agent(seat, checked("memory", Count, memory))
            elif reason := objection(strategies[index], seat):
                raise ArenaError(f"{strategies[index]} can't take seat {index}: it {reason}")
            self.lineup.append(strategies.get(index) or self.agents[index])
        self.stage: Stage | None = None

    def begin(self, seed: int) -> None:
        self.close()
        seats = self.game.n_seats
        keys = words(["episode", seed], 1 + 2 * seats, 1)
        job = Job([self.game], self.lineup, np.arange(seats)[:, None], keys, self.settings, "numpy")
        own = Own(job.seat(0, np.zeros(1, np.intp)), Use.STATE | Use.NUMPY)
        self.call = (lambda function: function()) if all_ours(job) else own.alone
        self.stage, self.round = self.call(partial(Stage, job, careful=True)), 0

    def step(self, actions: Mapping[int, Any]) -> bool:
        """Play a round, and say whether it was the last."""
        if (stage := self.stage) is None:
            raise ArenaError("no match is under way: call reset() first")
        for index, agent in self.agents.items():
            agent.choose(actions[index])
        self.call(partial(stage.play, self.round, 1))
        self.round += 1
        for strategy, forfeits in zip(self.lineup, stage.forfeits(), strict=True):
            for forfeit in forfeits.values():
                self.close()
                raise PluginError(
                    f"{strategy} failed in round {forfeit.round}: {forfeit.reason}\n"
                    f"{forfeit.details}".strip()
                )
        if over := self.round == self.settings.rounds:
            self.close()
        return over

    def close(self) -> None:
        if self.stage is not None:
            self.stage.stop()
        self.stage = None
