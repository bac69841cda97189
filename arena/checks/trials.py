"""The games and rules that strategies are tried on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import prod

import numpy as np

from arena.catalog.resolve import game as build_game
from arena.catalog.resolve import strategy as build_strategy
from arena.checks.bench import Trial
from arena.checks.competition import Competition
from arena.core.game import Game
from arena.core.matrix import MatrixGame
from arena.engine.settings import Settings

_ADVERSARIES = {
    "two_bridges": "two_bridges",
    "punisher(3)": "punisher",
    "stochastic_sequence([0.2, 0.5, 0.8])": "stochastic_sequence",
    "switching_sequence": "switching_sequence",
}
_LARGEST_SHAPE = 1_000_000
ORDINARY = 1000
"""The most rounds of a competition's trials, but for the long ones."""


@cache
def _game(spec: str, name: str = "") -> Game:
    game = build_game(spec).with_seats(2)
    game.name = name or game.name
    return game


@cache
def _random(*shape: int) -> Game:
    """A game far from the unit range, since rewards are in each game's own units."""
    payoffs = np.random.default_rng(0).uniform(-300, 100, (len(shape), *shape))
    return MatrixGame(payoffs, name=f"a {'×'.join(map(str, shape))} game with rewards in ±300")


def _rules(rounds: int) -> Settings:
    return Settings(rounds=rounds, checkpoints_per_decade=2)


def ordinary(rounds: int, shape: Sequence[int] | None) -> list[Trial]:
    """Matches under a tournament's default rules, one of them in a game of ``shape``."""
    seats = [(_game("prisoners_dilemma"), 0), (_game("rps"), 1)]
    seats += [(_random(3, 5), 0), (_random(3, 5), 1)]
    if shape and tuple(shape) not in ((2, 2), (3, 3)) and 0 < prod(shape) <= _LARGEST_SHAPE:
        seats.append((_random(*shape[::-1]), 1) if len(shape) == 2 else (_random(*shape), 0))
    return [Trial(game, _rules(rounds), seat) for game, seat in seats]


def of_competition(competition: Competition) -> list[Trial]:
    """Each game under the competition's rules, against chance and then against the obvious."""
    rules = replace(competition.settings, checkpoints_per_decade=2)
    found = []
    for game in competition.tried:
        seats = [0] if competition.only_rows else sorted({0, game.n_seats // 2, game.n_seats - 1})
        own = [Trial(game, rules, seat).lasting(min(rules.rounds, ORDINARY)) for seat in seats]
        own[0].settings.check(game)
        found += [*own, *_obvious(own[0], competition.self_play)]
    return found


def _obvious(trial: Trial, self_play: bool) -> Iterator[Trial]:
    """Opponents that every field has, and that chance never imitates for long."""
    game = trial.game
    if game.n_seats > 1 and self_play:
        yield replace(trial, opponent="itself", condition="against itself")
    if game.n_seats > 1 and isinstance(game, MatrixGame):
        actions = min(game.shape[1:])
        for action in sorted({0, actions // 2, actions - 1}):
            condition = f'against an opponent that always plays "{game.labels[1][action]}"'
            opponent = build_strategy("constant", action=action)
            yield replace(trial, opponent=opponent, condition=condition)


def unusual(base: Trial) -> list[tuple[Trial, str | None]]:
    """Variations on ``base``, each with the field of ``Needs`` that rules it out, if one does."""

    def varied(condition: str, **rules: object) -> Trial:
        settings = replace(base.settings, **rules)  # type: ignore[arg-type]
        return replace(base, settings=settings, condition=condition)

    return [
        (varied("with noise", noise=0.2), None),
        (varied("under bandit feedback", feedback="bandit"), "full_feedback"),
        (varied("in expected mode", mode="expected"), "drawn_actions"),
        (varied("with the horizon hidden", reveal_horizon=False), "horizon"),
        (varied("with the payoffs hidden", reveal_payoffs=False), "payoffs"),
        (Trial(_game("moving_target"), base.settings, 0, "where points lie in a ball"), "simplex"),
        (Trial(_game("cournot"), base.settings), "simplex"),
        (Trial(_game("braess"), base.settings, 1), None),
        (Trial(_random(2, 4, 3), base.settings, 1), None),
        (against_adversaries(base.settings.rounds)[0], None),
    ]


def of_different_boxes() -> list[Game]:
    """Games that share a job, though their points lie in boxes of different sizes."""
    return [_game(f"cournot(intercept={size})") for size in (1, 40, 0.1)]


def against_adversaries(rounds: int) -> list[Trial]:
    return [
        Trial(_game(spec, name), _rules(rounds), oblivious=name != "punisher")
        for spec, name in _ADVERSARIES.items()
    ]


def scored(rounds: int) -> list[Trial]:
    """The scorecard's rows. The last is open to strategies that need an opponent."""
    return [*against_adversaries(rounds), Trial(_game("prisoners_dilemma"), _rules(rounds))]
