"""What follows when one seat is forced off its play at the end of a match."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from arena.core.arrays import Array, dot, frozen, one_hot
from arena.core.errors import ArenaError, suggest
from arena.core.game import Game, Play
from arena.core.measure import Block, Measure, Scope
from arena.core.parameters import Index
from arena.engine.stage import Stage
from arena.engine.trained import copied, in_process
from arena.measures.optional.frequencies import action_names


class Deviation(Measure):
    """Carries on after the match, forces one seat to deviate once, and records the response.

    ``seat`` plays ``action``, an index or a label, or else its best response to the others' play.
    Step 0 is the round before that, step 1 the deviation, and the last is step ``rounds``. Each
    has the columns ``deviation.action.STEP`` and ``deviation.payoff.STEP``. An action is given as
    its label if the labels are numbers, such as prices, and otherwise as its index.
    """

    seat: Index = 0
    action: Index | str | None = None
    rounds: Annotated[int, Ge(1), Le(200)] = 15
    traceable = at_end = True

    def columns(self, game: Game) -> Sequence[str]:
        if not game.finite:
            return []
        if self.seat >= game.n_seats:
            raise ArenaError(f"{self!r}: the seats of {game} are 0 to {game.n_seats - 1}")
        if game.max_rounds is not None:
            raise ArenaError(f"{self!r} plays on after the match, and {game} has a fixed length")
        self._index(game)
        steps = range(self.rounds + 1)
        return [f"deviation.{what}.{step}" for what in ("action", "payoff") for step in steps]

    def _index(self, game: Game) -> int | None:
        names = action_names(game, self.seat)
        if isinstance(self.action, str) and self.action in names:
            return names.index(self.action)
        if self.action is None or (isinstance(self.action, int) and self.action < len(names)):
            return self.action
        hint = suggest(str(self.action), names)
        raise ArenaError(f"{self!r}: that seat of {game} has no such action. {hint}")

    def start(self, scope: Scope) -> None:
        if not all(map(in_process, scope.job.strategies)):
            raise ArenaError(f"{self!r} plays on with copies, which confined entries can't give")
        self.scope = scope
        if scope.seat == 0:
            self._copy()  # better to refuse now than after a long match

    def _copy(self) -> Stage:
        stage: Stage = copied(self.scope.stage, {id(self.scope.game): self.scope.game}, repr(self))
        return stage

    def add(self, block: Block) -> None:
        """Only the state at the end counts."""

    def read(self, rounds: int) -> dict[str, Array]:
        scope, own = self.scope, self.scope.seat
        stage = self._copy()
        stage.by_column = [False] * scope.game.n_seats
        values = np.array([_values(game, own) for game in scope.games]).T[:, scope.which]
        found = {}
        for step, uniforms in enumerate(stage.uniforms(self.rounds + 1)):
            force = partial(self._force, stage, rounds + step) if step == 1 else None
            record = stage.step(rounds + step, uniforms, force)
            played = record["point", own]
            if scope.drawn:
                played = one_hot(record["action", own], scope.n_actions)
            found[f"deviation.action.{step}"] = dot(played, values)
            found[f"deviation.payoff.{step}"] = dot(played, record["gradient", own])
        failed = [lane for forfeits in stage.forfeits() for lane in forfeits]
        for column in found.values():
            column[failed] = np.nan
        return found

    def _force(self, stage: Stage, round: int, points: list[Array]) -> list[Array]:
        scope = self.scope
        if self.action is None:
            outcome = scope.game.outcome(Play(points, None, round, deepcopy(stage.chance)))
            reward = (outcome.means or outcome.rewards)[self.seat]
            actions = reward.gradient(points[self.seat]).argmax(axis=0)
        else:
            actions = np.array([self._index(game) for game in scope.games])[scope.which]
        forced = frozen(one_hot(actions, len(points[self.seat])))
        return [forced if seat == self.seat else point for seat, point in enumerate(points)]


def _values(game: Game, seat: int) -> list[float]:
    """What each action is recorded as."""
    names = action_names(game, seat)
    try:
        return [float(name) for name in names]
    except ValueError:
        return list(range(len(names)))
