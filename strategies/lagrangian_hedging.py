"""Lagrangian Hedging, on a simplex or on any other domain."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge

from arena import (
    TINY,
    ArenaError,
    Array,
    Bound,
    Feedback,
    Needs,
    Positive,
    Seat,
    Simplex,
    column,
    dot,
)
from arena.learning import Adaptive, Constant, Learner, Opening, Prior, RoundingFilter, shortfall


class LagrangianHedging(Learner):
    """Lagrangian Hedging: play in proportion to a potential's gradient at the cumulative regrets.

    The "polynomial" potential is the squared p-norm of the positive regrets, for p = ``power``
    (by default 2 ln K, and at least 2). Regret is at most √((p − 1) K^(2/p) S), where S sums each
    round's largest squared regret. "quadratic" is ``rm``, and "exponential" is ``hedge`` with its
    ``eta``. A Python function is taken as the gradient of your own potential: it maps regrets
    ``(actions, lanes)`` to weights that aren't negative, and no bound is declared.

    Any other domain has one potential, the quadratic: the squared length of the regret vector's
    projection on the domain's cone. Regret is then at most 2D√S, for diameter D and S the sum of
    squared gradient lengths.

    Source: Gordon (2007), as named by Calliess (2008).

    >>> game = arena.game("sequence([[0, 4, 5], [0, 0, 0]])")
    >>> arena.play(game, ["lagrangian_hedging(power=3)"], rounds=2).last[0].round(9)
    array([0. , 0.2, 0.8])
    """

    per_lane = True
    needs = Needs(full_feedback=True)

    potential: Literal["polynomial", "quadratic", "exponential"] | Callable[[Any], Any] = (
        "polynomial"
    )
    power: Annotated[float, Ge(2)] | None = None
    eta: Positive | None = None

    def validate(self) -> None:
        for name, potential in {"power": "polynomial", "eta": "exponential"}.items():
            if getattr(self, name) is not None and self.potential != potential:
                raise ArenaError(f'{self.name}: {name} goes with potential="{potential}"')

    def unmet(self, seat: Seat) -> str | None:
        quadratic = self.potential in ("polynomial", "quadratic") and self.power in (None, 2)
        if not quadratic and not isinstance(seat.domain, Simplex):
            return f'needs potential="quadratic" to play a point of {seat.domain}'
        return super().unmet(seat)

    def start(self, seat: Seat) -> None:
        self.domain = seat.domain
        self.rounding = RoundingFilter(seat)
        self.point = self.first(seat)
        self.opening, self.prior = Opening(seat, self.given(seat)), Prior(seat, self.given(seat))
        complexity = float(np.log(seat.n_actions))
        self.order = max(2.0, 2 * complexity) if self.power is None else self.power
        self.rate = Adaptive(seat, complexity) if self.eta is None else Constant(seat, self.eta)
        self.regret = seat.zeros()
        self.earned: Array = np.zeros(seat.lanes)
        self.squares: Array = np.zeros(seat.lanes)

    def act(self) -> Array:
        return self.point

    def observe(self, feedback: Feedback) -> None:
        if not isinstance(self.domain, Simplex):
            self._project_on_cone(self.rounding.rewards(feedback))
            return
        regrets = self.rounding.regrets(feedback)
        self.regret = self.regret + regrets
        if callable(self.potential):
            self.point = self.opening.normalize(self.potential(self.regret))
        elif self.potential == "exponential":
            self.rate.add(regrets)
            self.point = self.prior.times(np.exp(self.rate.value * shortfall(self.regret)))
        elif self.potential == "quadratic":
            self.squares = self.squares + dot(regrets, regrets)
            self.point = self.opening.normalize(np.maximum(self.regret, 0))
        else:
            self.squares = self.squares + np.maximum.reduce(regrets * regrets)
            positive = np.maximum(self.regret, 0)
            shares = positive / (np.maximum.reduce(positive) + TINY)
            self.point = self.opening.normalize(shares ** (self.order - 1))

    def _project_on_cone(self, gradient: Array) -> None:
        # With x written as center + D·z, the regret against x is regret · z − earned.
        center, diameter = column(self.domain.center, self.point), self.domain.diameter
        size = diameter + (diameter == 0)
        earned, regrets = dot(gradient, self.point - center), size * gradient
        self.earned, self.regret = self.earned + earned, self.regret + regrets
        self.squares = self.squares + earned * earned + dot(regrets, regrets)
        # The nearest point of the cone is height · (1, z). Finding each from the other in turn
        # cuts the error fivefold on a box or a ball.
        point = self.domain.best(self.regret)
        for _ in range(20):
            z = (point - center) / size
            height = (dot(self.regret, z) - self.earned) / (1 + dot(z, z))
            regretful = height > 0
            point = self.domain.project(
                center + size * self.regret / np.where(regretful, height, np.inf)
            )
        self.point = np.where(regretful, point, self.point)

    def bound(self, seat: Seat, rounds: int) -> Bound | None:
        if not isinstance(self.domain, Simplex):
            return Bound(np.sqrt(2 * self.squares))
        if self.potential == "polynomial":
            norms = (self.order - 1) * seat.n_actions ** (2 / self.order)
            return Bound(np.sqrt(norms * self.squares))
        if self.potential == "exponential":
            return Bound(self.rate.regret(self.prior.radius, rounds))
        return None if callable(self.potential) else Bound(np.sqrt(self.squares))
