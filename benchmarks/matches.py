"""One long match, against the fastest library for each size. Times are per round.

Our times include loading JAX or Numba, compiling, and recording every regret and gap. The peers
play fewer rounds, after a warm-up, and record at most their average play. They all score mixed play
against mixed play, which is our expected mode.
"""

import contextlib
import io
import os
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import Row, seconds, versus

import arena
from arena.core.arrays import frozen
from arena.core.products import ENTRIES, compiled_products

Play = Callable[[int], object]
"""Plays a number of rounds."""

ETA = 0.01
HEDGE = f"hedge(eta={ETA})"


def liteefg_rm(table: arena.Array) -> Play:
    """CFR on the game in extensive form, which is regret matching in both seats."""
    import LiteEFG
    from LiteEFG.baselines import CFR

    rows, columns = (range(n) for n in table.shape)
    lines = ["# Opt {", "#     openspiel,", "#     players: 2,", "# }"]
    lines += ["node root player 1 actions " + " ".join(f"r{i}" for i in rows)]
    lines += [f"node r{i} player 2 actions " + " ".join(f"r{i}c{j}" for j in columns) for i in rows]
    for i, j in product(rows, columns):
        lines += [f"node r{i}c{j} leaf payoffs 1={table[i, j]:f} 2={-table[i, j]:f}"]
    lines += ["infoset pl1_0__row nodes root"]
    lines += ["infoset pl2_0__column nodes " + " ".join(f"r{i}" for i in rows)]
    with TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "matrix.openspiel")
        path.write_text("\n".join(lines) + "\n")
        game, graph = LiteEFG.FileEnv(str(path), traverse_type="Enumerate"), CFR.graph()
        game.set_graph(graph)

    def play(rounds: int) -> float:
        for _ in range(rounds):
            graph.update_graph(game)
            game.update_strategy(graph.current_strategy())
        return float(sum(game.exploitability(graph.current_strategy(), "avg-iterate")))

    if play(20_000) > 0.05:
        raise RuntimeError("LiteEFG isn't solving the game it was given")
    return play


def quantecon_fictitious_play(table: arena.Array) -> Play:
    from quantecon.game_theory import FictitiousPlay, NormalFormGame, Player

    model = FictitiousPlay(NormalFormGame([Player(table), Player(-table.T)]))
    return lambda rounds: model.play(num_reps=rounds)


def openspiel_rm(table: arena.Array) -> Play:
    from open_spiel.python.algorithms.regret_matching import regret_matching

    tables = [table, -table]
    return lambda rounds: regret_matching(tables, iterations=rounds)


def noregret_hedge(table: arena.Array, swap: bool = False) -> Play:
    import noregret

    kernel = noregret.FloatingPointKernel()
    game = noregret.matrix_game(kernel, table)

    def hedge(kernel: object, n_actions: int) -> object:
        return noregret.MultiplicativeWeightsUpdate(kernel, n_actions, ETA)

    def play(rounds: int) -> object:
        learners = [
            noregret.BlumMansour(kernel, n, hedge) if swap else hedge(kernel, n)
            for n in table.shape
        ]
        return noregret.regret_minimization(
            game, *learners, iteration_count=rounds, progress_bar=False
        )

    return play


def per_round(play: Play) -> float:
    """A peer's best time, over three runs of about half a second."""
    play(10)
    rounds = max(int(0.5 / seconds(lambda: play(100)) * 100), 100)
    return seconds(lambda: play(rounds), repeats=3) / rounds


PEERS: dict[str, Callable[[arena.Array], Play]] = {
    "LiteEFG RM": liteefg_rm,
    "QuantEcon fictitious play": quantecon_fictitious_play,
    "OpenSpiel RM": openspiel_rm,
    "noregret Hedge": noregret_hedge,
    "noregret Blum-Mansour": lambda table: noregret_hedge(table, swap=True),
}

JOBS = [
    # actions, strategy, mode, rounds, backend, peer, target
    (3, "rm", "expected", 10**7, "auto", "LiteEFG RM", 4),
    (3, "hedge", "expected", 10**7, "auto", "LiteEFG RM", 4),
    (3, "hedge", "sampled", 10**7, "auto", "LiteEFG RM", 4),
    (100, "fictitious_play", "expected", 10**6, "auto", "QuantEcon fictitious play", 2),
    (100, "rm", "expected", 10**6, "auto", "OpenSpiel RM", 4),
    (100, "rm", "sampled", 10**6, "auto", "OpenSpiel RM", 4),
    (100, HEDGE, "expected", 10**6, "auto", "noregret Hedge", 4),
    (1000, "rm", "sampled", 10**5, "auto", "OpenSpiel RM", 4),
    (1000, "rm", "expected", 2 * 10**4, "auto", "OpenSpiel RM", 1),
    (1000, HEDGE, "expected", 2 * 10**4, "auto", "noregret Hedge", 1),
    (10, f"blum_mansour({HEDGE})", "expected", 10**6, "auto", "noregret Blum-Mansour", 20),
    (3, HEDGE, "expected", 10**5, "numpy", "noregret Hedge", 1),
    (3, HEDGE, "sampled", 10**5, "numpy", "noregret Hedge", 1),
]


def rows() -> Iterator[Row]:
    if hasattr(os, "sched_setaffinity"):  # XLA has no setting for its number of threads
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    arena.play("rps", ["rm", "rm"], rounds=10)  # Arena's own imports aren't timed, nor the peers'
    importing = seconds(lambda: import_module("arena.engine.compiled.audit"))
    ones = frozen(np.ones((4, 4)))
    numba = seconds(lambda: compiled_products([ones] * 2, [ones[:, :1]] * 2, True, 0))
    for actions, spec, mode, rounds, backend, peer, target in JOBS:
        table = np.random.default_rng().uniform(-1, 1, (actions, actions))
        start = time.perf_counter()
        match = arena.play(table, [spec, spec], rounds, mode=mode, backend=backend)
        loading = importing if match.backend == "jax" else numba * (table.size > ENTRIES)
        total = time.perf_counter() - start + loading
        job = f"{actions}×{actions}, `{spec}`, {mode}, {rounds:,} rounds, {match.backend}"
        yield versus(job, total / rounds, peer, per_round(PEERS[peer](table)), target)
