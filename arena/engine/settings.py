"""The rules that a match is played under."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

import numpy as np

from arena.core import limits
from arena.core.arrays import Array
from arena.core.domains import Domain
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.matrix import MatrixGame
from arena.core.parameters import Count, Probability, checked
from arena.core.seat import Seat
from arena.core.streams import Streams

Mode = Literal["sampled", "expected"]
Backend = Literal["auto", "numpy", "jax"]
FeedbackKind = Literal["full", "bandit"]


@dataclass(frozen=True)
class Settings:
    """Everything about a match but the game, the strategies and the seed.

    Each field is a keyword of the verbs, a key of their TOML files and a flag of their commands.
    """

    rounds: Annotated[Count, "Rounds in a match."] = 1000
    mode: Annotated[
        Mode, '"sampled" draws actions, and "expected" scores the mixed play itself.'
    ] = "sampled"
    noise: Annotated[Probability, "The chance that a drawn action is replaced by another."] = 0.0
    feedback: Annotated[
        FeedbackKind, '"full" reveals every action\'s reward, and "bandit" only the one earned.'
    ] = "full"
    reveal_horizon: Annotated[bool, "Tell strategies the number of rounds."] = True
    reveal_payoffs: Annotated[bool, "Tell strategies their own payoff table."] = True
    alternating: Annotated[
        bool, "Seats update in turn: each learns from the earlier seats' updated play."
    ] = False
    random_starts: Annotated[
        bool, "Start learners from random points. A strategy's own `initial=` is kept."
    ] = False
    settle: Annotated[
        Count | None, "End a match early once no seat's policy has changed for this many rounds."
    ] = None
    checkpoints_per_decade: Annotated[
        Count, "How often the curves are recorded, in each tenfold stretch of rounds."
    ] = 5
    keep_points: Annotated[
        bool, "Record the last and the average point at every checkpoint, not only at the end."
    ] = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = checked(field.name, field.type, getattr(self, field.name))
            object.__setattr__(self, field.name, value)
        limits.require_within(self.rounds, limits.ROUNDS, "a match would have {} rounds")
        what = "there would be {} checkpoints per decade"
        limits.require_within(self.checkpoints_per_decade, limits.CHECKPOINTS_PER_DECADE, what)
        if self.noise and self.mode == "expected":
            raise ArenaError('noise replaces drawn actions, so it needs mode "sampled"')
        if self.alternating and self.mode == "sampled":
            raise ArenaError('alternating updates need mode "expected"')

    def checkpoints(self) -> Array:
        """The rounds at which measures are recorded: log-spaced, from the first to the last."""
        steps = np.arange(np.log10(self.rounds) * self.checkpoints_per_decade)
        spaced = np.rint(10 ** (steps / self.checkpoints_per_decade)).astype(np.int64)
        return np.union1d(spaced, [self.rounds])

    def draws(self, game: Game) -> bool:
        return game.finite and self.mode == "sampled"

    def check(self, game: Game) -> None:
        """Refuse a game that can't be played under these settings."""
        if game.max_rounds is not None and self.rounds > game.max_rounds:
            raise ArenaError(
                f"{game.name} has only {game.max_rounds:,} rounds, not {self.rounds:,}. "
                f"Ask for rounds={game.max_rounds} or fewer."
            )
        for low, high in map(game.reward_range, range(game.n_seats) if game.finite else ()):
            huge = limits.PAYOFF_SCALE < max(abs(low), abs(high)) < np.inf
            if huge or 0 < high - low < 1 / limits.PAYOFF_SCALE:
                raise ArenaError(
                    f"{game.name} has payoffs from {low:g} to {high:g}, whose squares are beyond "
                    "floating point. Rescale them to between 1e-100 and 1e100."
                )
        if self.alternating and not game.finite:
            raise ArenaError(
                f"alternating updates need a game with actions, which {game.name} isn't"
            )

    def seat(
        self, game: Game, index: int, keys: Array | None = None, domain: Domain | None = None
    ) -> Seat:
        """What a strategy is told about seat ``index``, in lanes with the given stream keys.

        ``domain`` is that of these lanes, if they are only some of a stack's.
        """
        random = Streams(np.zeros(1, np.uint64) if keys is None else keys)
        domain = domain or game.domain(index)
        others = [other for other in range(game.n_seats) if other != index]
        return Seat(
            domain=domain,
            random=random,
            reward_range=game.reward_range(index),
            gradient_bound=game.gradient_bound(index),
            rounds=self.rounds if self.reveal_horizon else None,
            payoffs=game.own_payoffs(index) if self.reveal_payoffs else None,
            shape=tuple(game.domain(s).dimension for s in [index, *others])
            if game.finite
            else None,
            drawn=self.draws(game),
            sampled=self.mode == "sampled",
            full_feedback=self.feedback == "full",
            linear=game.linear,
            index=index,
            labels=labels_of(game, index),
            start=domain.sample(random.fork("start")) if self.random_starts else None,
        )


def labels_of(game: Game, seat: int) -> tuple[str, ...] | None:
    return game.labels[seat] if isinstance(game, MatrixGame) else None
