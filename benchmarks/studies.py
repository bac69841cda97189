"""Studies: many games and many parameter values, against the loop that an expert would write."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np
from harness import Row, seconds, versus

import arena

ROUNDS = 2000
PLAIN = {"rounds": ROUNDS, "backend": "numpy", "workers": 1}


def by_hand(games: int, eta: float, rounds: int = ROUNDS) -> np.ndarray:
    """Hedge against itself in the games of ``random_game``, lanes last, keeping swap regret."""
    tables = np.array([np.random.default_rng(seed).random((2, 5, 5)) for seed in range(games)])
    a = np.ascontiguousarray(tables[:, 0].transpose(1, 2, 0))
    b = np.ascontiguousarray(tables[:, 1].transpose(2, 1, 0))
    scores, swaps = np.zeros((2, 5, games)), np.zeros((2, 5, 5, games))
    for _ in range(rounds):
        weights = np.exp(eta * (scores - scores.max(axis=1, keepdims=True)))
        x, y = weights / weights.sum(axis=1, keepdims=True)
        for seat, (table, own, other) in enumerate([(a, x, y), (b, y, x)]):
            rewards = np.einsum("ijl,jl->il", table, other)
            scores[seat] += rewards
            swaps[seat] += own[:, None] * rewards
    return swaps.max(axis=2).sum(axis=1) - np.einsum("siil->sl", swaps)


def random_games(count: int) -> arena.Results:
    games = arena.sweep("random_game", actions=[5], seed=range(count))
    return arena.study(games, "hedge(eta=0.1)", mode="expected", **PLAIN)


def tit_for_tat(history: arena.History) -> int:
    return history.theirs[-1] if history.round else 0


def against_one_game(job: str, games: list[str], lineup: object) -> Row:
    """A sweep should cost little more than as many repetitions of its first game."""
    options = PLAIN | {"random_starts": True}
    return versus(
        job,
        seconds(lambda: arena.study(games, lineup, **options).grid, 2),
        f"{len(games):,} repetitions in one",
        seconds(lambda: arena.study(games[0], lineup, repetitions=len(games), **options).grid, 2),
        0.5,
    )


def end_to_end(games: int) -> tuple[float, float]:
    """The seconds and megabytes of playing, storing, loading and reporting, in a fresh process."""
    command = [sys.executable, __file__, str(games)]
    took, megabytes = map(float, subprocess.check_output(command, text=True).split())
    return took, megabytes


def rows() -> Iterator[Row]:
    ours = random_games(20).grid["swap_regret"].to_numpy()
    assert np.allclose(ours.reshape(-1, 2).T, by_hand(20, 0.1))
    yield versus(
        "5,000 random 5×5 games × 2,000 rounds of `hedge(eta=0.1)`, expected, without JAX",
        seconds(lambda: random_games(5000).grid, 2),
        "a NumPy loop with swap regret",
        seconds(lambda: by_hand(5000, 0.1), 2),
        0.33,
    )
    game, rates = "random_game(actions=5)", np.geomspace(0.001, 1, 1000)
    yield versus(
        "1,000 rates of `hedge` on one game, sampled, without JAX",
        seconds(lambda: arena.study(game, arena.sweep("hedge", eta=rates), **PLAIN).grid, 3),
        "1,000 repetitions of one rate",
        seconds(lambda: arena.study(game, "hedge(eta=0.1)", repetitions=1000, **PLAIN).grid, 3),
        0.5,
    )
    games = list(arena.sweep("random_game", seed=range(500)))
    yield against_one_game("A function in 500 random games", games, tit_for_tat)
    markets = list(arena.sweep("cournot", intercept=np.linspace(1, 9, 500)))
    yield against_one_game("`ogd` in 500 Cournot markets of different sizes", markets, "ogd")
    yield versus(
        "A default `converge` of `hedge(eta=0.1)` in one 5×5 game, with its verdict",
        seconds(lambda: arena.converge(game, "hedge(eta=0.1)").verdicts, 3),
        "a NumPy loop with swap regret",
        seconds(lambda: by_hand(10, 0.1, 10_000), 3),
    )
    (small, _), (large, megabytes) = end_to_end(10_000), end_to_end(100_000)
    job = "100,000 3×3 games × 200 rounds, played, stored, loaded and reported"
    yield Row(job, large, "ten times 10,000 games", 10 * small, "linear", large <= 12 * small)
    yield Row("The same, peak memory", megabytes, "", None, "under 2 GB", megabytes < 2000, "MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        sweep = arena.sweep("random_game", seed=range(int(sys.argv[1])))
        arena.study(sweep, "hedge", rounds=200, mode="expected", workers=1, out=folder)
        arena.report.write_report(arena.load(folder), folder)
        took = time.perf_counter() - start
    print(took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
