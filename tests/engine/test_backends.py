"""Every built-in traces and agrees with NumPy, and the backend is chosen as documented."""

from dataclasses import replace

import numpy as np
import pytest

import arena
from arena.catalog.registry import catalog
from arena.engine import backend
from arena.engine.run import run

from .jobs import built_in_strategies, job_of

jax = pytest.importorskip("jax")


def assert_agrees(job):
    compiled, plain = run(replace(job, backend="jax")), run(replace(job, backend="numpy"))
    assert (compiled.backend, plain.backend) == ("jax", "numpy")
    close = {"rtol": 1e-6, "atol": 1e-7}
    for ours, theirs in zip(compiled.actions, plain.actions, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    for ours, theirs in zip(
        compiled.history + compiled.last, plain.history + plain.last, strict=True
    ):
        np.testing.assert_allclose(ours, theirs, **close)
    for name, column in plain.columns.items():
        np.testing.assert_allclose(compiled.columns[name], column, err_msg=name, **close)
    for ours, theirs in zip(compiled.voters, plain.voters, strict=True):
        np.testing.assert_allclose(
            [ours.regret, ours.bound], [theirs.regret, theirs.bound], **close
        )
    return compiled


def traceable_games():
    """One game of each class that declares it. Those outside the suites need files."""
    games = [plugin.build() for suite in catalog().suites().values() for plugin in suite]
    return {type(game).__name__: game for game in games if game.traceable}


def test_every_built_in_strategy_agrees_with_numpy():
    specs = built_in_strategies()
    lineups = list(zip(specs[::2], [*specs[1::2], "uniform"], strict=False))
    assert_agrees(job_of("prisoners_dilemma", lineups, noise=0.1, history=True))


@pytest.mark.parametrize("name", sorted(GAMES := traceable_games()))
def test_every_traceable_game_agrees_with_numpy(name):
    game = GAMES[name]
    assert_agrees(job_of(game, [["ogd"] * game.n_seats]))


@pytest.mark.parametrize(
    ("game", "lineup", "settings"),
    [
        ("random_game(actions=[40, 3])", ["ogd", "exp3"], {"mode": "expected"}),  # a long sort
        ("random_game(actions=[40, 35])", ["rm", "hedge"], {}),  # tables stored by column
        ("random_game(actions=[2, 3, 4])", ["rm"] * 3, {"mode": "expected", "alternating": True}),
    ],
)
def test_other_shapes_and_settings_agree_with_numpy(game, lineup, settings):
    assert_agrees(job_of(game, [lineup], history=True, **settings))


def test_compiled_words_become_the_floats_that_python_makes_of_them():
    from arena.engine.compiled import kernel, unrolled

    words = np.random.default_rng(0).integers(2**64, size=640, dtype=np.uint64)
    words >>= np.arange(640, dtype=np.uint64) % 64
    words[:4] = 0, 2**64 - 1, 2**53 + 1, 2**63 + 2**10 + 1
    with kernel.float64():
        traced = jax.make_jaxpr(lambda x: x.astype(float))(words)

        def build(fuse):
            return lambda x: unrolled.evaluate(traced, [x], fuse)[0]

        for small in False, True:
            floats = kernel.compiled(build, (words,), small)(words)
            assert floats.tolist() == list(map(float, words.tolist()))


class Plain(arena.Strategy):
    def act(self):
        return 0


def test_auto_compiles_only_traceable_jobs_that_repay_it():
    def chosen(lineup, rounds, lanes=1, **changes):
        job = job_of("rps", [lineup], rounds, "auto", repetitions=lanes)
        return backend.choose_backend(replace(job, **changes))

    assert chosen(["hedge", "rm"], 100_000) == chosen(["hedge", "rm"], 10_000, 4000) == "jax"
    assert chosen(["hedge", "rm"], 10_000) == chosen(["hedge", "rm"], 1000, 4000) == "numpy"
    assert chosen(["hedge", "rm"], 2500, 4000, alike=20) == "jax"
    assert chosen(["hedge", "rm"], 100_000, 4000, history=True) == "numpy"
    assert chosen(["hedge", Plain], 100_000) == "numpy"


def test_an_explicit_jax_names_the_voter_that_rules_it_out():
    agent = type(arena.strategy("compromise(rm)"))(arena.strategy("rm"), Plain())
    with pytest.raises(arena.ArenaError, match="plain doesn't declare batched = traceable"):
        arena.play("rps", [agent, "rm"], backend="jax")


def test_without_the_extra_jax_is_refused_and_a_long_job_hints_once(monkeypatch, capsys):
    monkeypatch.setattr(backend, "jax_installed", lambda: False)
    backend._print_hint.cache_clear()
    with pytest.raises(arena.ArenaError, match=r"isn't installed.*\[jit\]"):
        arena.play("rps", ["rm", "rm"], backend="jax")
    arena.play("rps", ["rm", "rm"], rounds=10)
    assert capsys.readouterr().err == ""
    long = job_of("rps", [["rm", "rm"]], 10**6, "auto")
    assert backend.choose_backend(long) == "numpy"
    backend.show_hint(long)
    backend.show_hint(long)
    assert capsys.readouterr().err.count("[jit]") == 1


def test_a_compiled_match_reports_progress_stops_on_ctrl_c_and_leaves_jax_as_it_was():
    seen = []

    def progress(rounds):
        seen.append(rounds)
        assert not jax.config.jax_enable_x64
        if rounds > 50_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(job_of("rps", [["uniform"] * 2], 10**9, "auto"), progress)
    assert 0 < np.diff(seen).min() <= np.diff(seen).max() <= 10_000
    assert jax.numpy.ones(1).dtype == np.float32
