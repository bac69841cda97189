"""One round of every match in a job. Every kind of game and both backends go through here."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from arena.core.arrays import Array, draw, frozen
from arena.core.game import Play
from arena.core.measure import Record
from arena.core.rewards import ColumnReward
from arena.core.streams import Streams
from arena.engine.guard import Forfeit, Guard
from arena.engine.job import Job, block_rounds, scores_by_column
from arena.engine.players import Group, seating


class Stage:
    def __init__(self, job: Job, careful: bool = False, sharing: bool = False) -> None:
        """``careful`` checks every move, and ``sharing`` lets one object play several seats."""
        self.game = job.game
        self.settings, self.lanes = job.settings, job.lanes
        self.players = seating(job, careful, sharing)
        self.chance = Streams(job.keys[0])
        self.draws = Streams(np.stack([job.draw_keys(seat) for seat in range(job.game.n_seats)]))
        self.drawn = job.settings.draws(job.game)
        self.sampled = job.settings.mode == "sampled"
        self.memory: dict[str, Any] = {}
        self.block = block_rounds(job)
        self.by_column = [scores_by_column(job, seat) for seat in range(job.game.n_seats)]
        self.means = any(measure.reads_means for measure in job.measures)
        self.moved: list[Array] = []
        """Under alternating updates, the next points of the seats that have already learned."""

    def blocks(self, first: int, end: int) -> Iterator[Record]:
        """Play the rounds from ``first`` up to ``end``, a block at a time."""
        for start in range(first, end, self.block):
            yield self.play(start, min(self.block, end - start))

    def uniforms(self, count: int) -> Any:
        """What decides the draws in each of the next ``count`` rounds."""
        return self.draws.random(count) if self.drawn else [None] * count

    def play(self, first: int, count: int) -> Record:
        """Play ``count`` rounds, from round ``first``."""
        rounds = [self.step(first + t, own) for t, own in enumerate(self.uniforms(count))]
        if count == 1:
            return {key: value[None] for key, value in rounds[0].items()}
        return {key: np.array([record[key] for record in rounds]) for key in rounds[0]}

    def step(
        self,
        round: int,
        uniforms: Array | None,
        force: Callable[[list[Array]], list[Array]] | None = None,
    ) -> Record:
        """Play one round, with ``uniforms[seat]`` deciding the draws.

        ``force`` is given the points that the seats intend, and returns those to be played.
        """
        points = self.moved.copy()
        for players in self.players[len(points) :]:
            points += players.act()
        points = points if force is None else force(points)
        actions = None
        if uniforms is not None:
            actions = [self._draw(point, uniforms[seat]) for seat, point in enumerate(points)]
        play = Play(points, actions, round, self.chance, self.sampled, self.memory)
        outcome = self.game.outcome(play)
        record: Record = {("tally", name): tally for name, tally in outcome.tallies.items()}
        for seat, reward in enumerate(outcome.rewards):
            record["point", seat] = points[seat]
            gradient = frozen(reward.gradient(points[seat]))
            if isinstance(reward, ColumnReward) and self.by_column[seat]:
                record["column", seat] = reward.column
            else:
                record["gradient", seat] = gradient
            if self.means and outcome.means is not None:
                record["mean", seat] = outcome.means[seat].gradient(points[seat])
            if actions is not None:
                record["action", seat] = actions[seat]
            elif not self.game.finite:
                record["value", seat] = reward.value(points[seat])
        for players in self.players:
            if self.settings.alternating:
                record["told", players.index] = self._alternate(players.index, points, round)
            else:
                players.observe(outcome.rewards, actions)
        return record

    def _draw(self, point: Array, uniform: Array) -> Array:
        noise = self.settings.noise
        if noise and len(point) > 1:
            # One draw from the blurred point has the law of a draw that is then sometimes replaced.
            other = noise / (len(point) - 1)
            point = point * (1 - noise - other) + other
        return frozen(draw(point, uniform))

    def _alternate(self, seat: int, points: Sequence[Array], round: int) -> Array:
        """Teach a seat its rewards against the earlier seats' next play, and return them."""
        self.moved = self.moved[:seat]
        play = Play([*self.moved, *points[seat:]], None, round, self.chance)
        rewards = self.game.outcome(play).rewards
        told = frozen(rewards[seat].gradient(points[seat]))
        self.players[seat].observe(rewards, None)
        if seat + 1 < len(self.players):
            self.moved = self.moved + self.players[seat].act()
        return told

    @property
    def groups(self) -> list[Group]:
        return [group for players in self.players for group in players.groups]

    def forfeits(self) -> list[dict[int, Forfeit]]:
        """The forfeits so far: for each seat, by lane."""
        found: list[dict[int, Forfeit]] = [{} for _ in range(self.game.n_seats)]
        for group in self.groups:
            if isinstance(group.player, Guard):
                for own, forfeit in group.player.forfeits.items():
                    found[group.seats[own]][int(group.lanes[own])] = forfeit
        return found

    def stop(self) -> None:
        for group in self.groups:
            group.player.stop()
