"""Turns blocks of rounds into the measures at each checkpoint."""

from dataclasses import dataclass, field

import numpy as np

from arena.core.arrays import Array
from arena.core.measure import Measure, Record
from arena.core.strategy import Strategy
from arena.engine.accounts import Accounts
from arena.engine.certificates import Certificates, VoterReading
from arena.engine.columns import blamed, column_names
from arena.engine.guard import EXACT, Forfeit
from arena.engine.job import Job
from arena.engine.players import Group
from arena.engine.settling import Settling, looks, reading_rounds
from arena.engine.stage import Stage
from arena.engine.trained import Trained, in_process
from arena.measures.standard import Learned


@dataclass
class Recording:
    """All that is kept of a job."""

    checkpoints: Array
    ends: Array
    """The rounds that each lane played. Its later checkpoints hold what was measured then."""
    columns: dict[str, Array]
    """Each measure as ``(checkpoints, seats, lanes)``."""
    bound_kind: Array
    bound_sure: Array
    """Both ``(seats, lanes)``, with None where no bound is declared."""
    forfeits: list[dict[int, Forfeit]]
    """For each seat, by lane."""
    voters: list[VoterReading]
    last: list[Array]
    average: list[Array]
    """For each seat ``(checkpoints, actions, lanes)``; only the last without ``keep_points``."""
    history: list[Array] = field(default_factory=list)
    """For each seat ``(rounds, actions, lanes)``, if asked for."""
    actions: list[Array] = field(default_factory=list)
    """For each seat ``(rounds, lanes)``, with history, if actions are drawn."""
    backend: str = "numpy"
    trained: list[Strategy | None] = field(default_factory=list)
    """In a job of one lane, each seat's strategy as play left it. None if it can't be had."""
    twin_payoffs: Array | None = None
    """The column ``mean_payoff`` of each match's nudged twin, if those were played."""


class InvalidPlayError(Exception):
    """An unguarded strategy left its domain, or gave up a lane."""


class Recorder:
    """Takes a job's blocks in order. ``checkpoint`` is due at each of ``stops``, until ``done``."""

    def __init__(self, job: Job, stage: Stage) -> None:
        self.job, self.stage = job, stage
        self.accounts: Accounts | None = None
        self.certificates = Certificates(stage.groups, job)
        self.rounds = 0
        self.checkpoints = job.checkpoints
        due = reading_rounds(job)
        self.pauses = [_pauses(measure, due) for measure in job.measures]
        self.stops = sorted(set(due.tolist()).union(*self.pauses))
        self.looks = set(looks(job))
        self.settling = Settling(stage.groups, job.lanes) if job.settings.settle else None
        self.playing = np.ones(job.lanes, bool)
        self.ends = np.full(job.lanes, job.settings.rounds)
        shape = (len(self.checkpoints), *job.lineups.shape)
        names = column_names(job.games, job.settings, job.measures)
        self.columns = {name: np.full(shape, np.nan) for name in names}
        self.voters: list[VoterReading] = []
        kept = len(self.checkpoints) if job.settings.keep_points else 1
        sizes = [job.game.domain(seat).dimension for seat in range(job.game.n_seats)]
        self.last, self.average = ([np.empty((kept, n, job.lanes)) for n in sizes] for _ in "la")
        self.history: Record = {}

    @property
    def done(self) -> bool:
        return not self.playing.any()

    def add(self, block: Record) -> None:
        if self.accounts is None:
            spreads = self.settling.spreads.items() if self.settling else ()
            self.accounts = Accounts(self.job, block, self.stage, spreads)
        gave_up = any(group.seat.forfeits for group in self.stage.groups)
        for scope in self.accounts.scopes:
            points = block["point", scope.seat].swapaxes(0, 1)
            if gave_up or not scope.domain.holds(points, EXACT):
                raise InvalidPlayError
        self.accounts.add(block, self.rounds)
        count = len(block["point", 0])
        for key, values in block.items():
            if self.job.history and key[0] in ("point", "action"):
                if key not in self.history:
                    shape = (self.job.settings.rounds, *values.shape[1:])
                    self.history[key] = np.empty(shape, values.dtype)
                self.history[key][self.rounds : self.rounds + count] = values
        self.rounds += count

    def checkpoint(self) -> None:
        assert self.accounts is not None
        row = int(self.checkpoints.searchsorted(self.rounds))
        ending = self._ending(row)
        due = self.playing if self.checkpoints[row] == self.rounds else ending
        if due.any():
            self._read(self.accounts, row, due)
        else:
            asked = zip(self.job.measures, self.pauses, strict=True)
            self.accounts.pause(self.rounds, [one for one, own in asked if self.rounds in own])
        if ending.any():
            self._end(self.accounts, row, ending)

    def _ending(self, row: int) -> Array:
        """Whether each lane's match ends here."""
        ending = self.playing & (self.rounds == self.job.settings.rounds)
        if self.accounts and self.settling and self.rounds in self.looks:
            self.settling.look(self.rounds, self.accounts.profile.last)
            since = self.settling.since
            settled = self.playing & (self.rounds - since >= (self.job.settings.settle or 0))
            np.copyto(self.columns["settled_round"][row], since, where=settled)
            ending |= settled
        return ending

    def _read(self, accounts: Accounts, row: int, lanes: Array) -> None:
        where = True if lanes.all() else lanes
        for name, seats, values in accounts.read(self.rounds):
            np.copyto(self.columns[name][row, seats], values, where=where)
        parts = zip(*(regret.learned() for regret in accounts.regrets), strict=True)
        learned = Learned(*map(np.array, parts))
        for name, values in self.certificates.read(learned, self.rounds).items():
            np.copyto(self.columns[name][row], values, where=where)
        self.voters += self.certificates.voters(learned, self.rounds, lanes)
        if self.job.settings.keep_points:
            self._keep_points(accounts, slice(row, row + 1), lanes)

    def _end(self, accounts: Accounts, row: int, lanes: Array) -> None:
        for name, seat, values in accounts.read_at_end(self.rounds):
            np.copyto(self.columns[name][row, seat], values, where=lanes)
        for column in self.columns.values():
            np.copyto(column[row + 1 :], column[row], where=lanes)
        self._keep_points(accounts, slice(row * self.job.settings.keep_points, None), lanes)
        self.ends[lanes] = self.rounds
        self.playing = self.playing & ~lanes

    def _keep_points(self, accounts: Accounts, rows: slice, lanes: Array) -> None:
        last, average = accounts.profile.points(self.rounds)
        for kept, points in zip([*self.last, *self.average], [*last, *average], strict=True):
            np.copyto(kept[rows], points, where=lanes)

    def finish(self, backend: str) -> Recording:
        history = {key: values[: self.rounds] for key, values in self.history.items()}
        return Recording(
            checkpoints=self.checkpoints,
            ends=self.ends,
            columns=self.columns,
            bound_kind=self.certificates.kind,
            bound_sure=self.certificates.sure,
            forfeits=[
                {lane: x for lane, x in forfeits.items() if x.round <= self.ends[lane]}
                for forfeits in self.stage.forfeits()
            ],
            voters=self.voters,
            last=self.last,
            average=self.average,
            history=[x for (what, _), x in history.items() if what == "point"],
            actions=[x for (what, _), x in history.items() if what == "action"],
            backend=backend,
            trained=list(map(self._trained, self.stage.groups)) if self.job.lanes == 1 else [],
        )

    def _trained(self, group: Group) -> Strategy | None:
        template = self.job.strategies[self.job.lineups[group.seats[0], 0]]
        if not in_process(template) or self.stage.forfeits()[group.seats[0]]:
            return None
        return Trained(template, group.player, group.seat)


def _pauses(measure: Measure, checkpoints: Array) -> set[int]:
    with blamed(measure, "pauses"):
        return {int(round) for round in measure.pauses(checkpoints) if 0 < round < checkpoints[-1]}
