"""``arena.study``: grids of games and lineups."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import arena
from arena import ArenaError
from arena.catalog.specs import parse
from arena.study import plan

MEASURES = ["mean_payoff", "external_regret", "swap_regret", "gap_last", "gap_average"]


def test_hedge_in_many_games_follows_its_formula():
    random = np.random.default_rng(5)
    tables = random.normal(size=(6, 2, 3, 4)) * np.geomspace(1e-3, 1e3, 6)[:, None, None, None]
    games = {f"game {i}": tuple(table) for i, table in enumerate(tables)}
    results = arena.study(games, arena.sweep("hedge", eta=[1e-4, 1e-3]), 30, mode="expected")
    assert len(results.manifest.jobs) == 1
    grid = results.grid.query("seat == 0").set_index(["game", "strategy.eta"])
    last = results.points.query("seat == 0").set_index("match_id")["last"]
    for (i, (a, b)), eta in product(enumerate(tables), [1e-4, 1e-3]):
        rows, columns, earned = np.zeros(3), np.zeros(4), 0
        for _ in range(30):
            x, y = (np.exp(eta * s) / np.exp(eta * s).sum() for s in (rows, columns))
            rows, columns, earned = rows + a @ y, columns + x @ b, earned + x @ a @ y
        cell = grid.loc[f"game {i}", eta]
        assert cell["external_regret"] == pytest.approx(rows.max() - earned)
        np.testing.assert_allclose(last[cell["match_id"]], x)


class Wary(arena.Strategy):
    """Written for one game at a time: it reads its range as two numbers."""

    batched = True

    def start(self, seat):
        self.middle, self.point = float(sum(seat.reward_range)) / 2, seat.initial()

    def act(self):
        return self.point

    def observe(self, feedback):
        self.point = arena.normalize(1.0 * (feedback.rewards > self.middle))


def copy_them(history):
    return history.others[0][-1] % 2 if history.round else 0


@pytest.mark.parametrize("players", [2, 3])
def test_each_cell_is_that_match_played_alone(players, monkeypatch):
    monkeypatch.setattr(plan, "STACKED_JOB_LANES", 7)
    games = arena.sweep("random_game", actions=[2, 3], players=[players], seed=[1, 2])
    lineups = ["rm", Wary, (copy_them, *["exp3"] * (players - 1))]
    grid = arena.study(games, lineups, rounds=25, repetitions=2, seed=3).grid
    assert len(grid) == 4 * 3 * 2 * players
    strategies = {"rm": "rm", "wary": Wary, "copy_them": copy_them, "exp3": "exp3"}
    for _, rows in grid.groupby("match_id"):
        first, lineup = rows.iloc[0], [strategies[name] for name in rows["strategy"]]
        alone = arena.play(first["game"], lineup, 25, 3, repetition=int(first["repetition"]))
        np.testing.assert_allclose(rows[MEASURES], alone.summary[MEASURES], atol=1e-9)


def test_the_grid_has_the_parameters_that_vary_with_their_defaults():
    games = arena.sweep("random_covariant", actions=[2], correlation=[-0.5, 0.5])
    ensembles = [
        f"compromise(hedge(eta={eta}), ogd, weights=[{eta}, {1 - eta}])" for eta in (0.5, 0.1)
    ]
    grid = arena.study(games, [(ensembles, "hedge")], rounds=3).grid
    added = {name for name in grid if "." in name}
    assert added == {"game.correlation", "strategy.weights", "strategy.voters.0.eta"}
    assert set(grid["game.correlation"]) == {-0.5, 0.5}
    assert grid.groupby("strategy.weights").size().to_dict() == {(0.1, 0.9): 2, (0.5, 0.5): 2}
    assert grid.query("seat == 1")["strategy.voters.0.eta"].isna().all()


def test_a_study_ranks_nobody_and_says_what_it_could_not_play():
    games = ["rps", "random_game(players=3)"]
    results = arena.study(
        games, ["hedge", ("hedge", "hedge"), "hedge vs ftl", "memory_one(p=[1, 0, 1, 0])"], rounds=3
    )
    assert not hasattr(results, "ranking")
    played = results.matches.groupby("game")["match_id"].nunique().to_dict()
    assert played == {"rps": 2, "random_game(players=3)": 1}
    assert "is in a lineup of 2, for 3 seats" in set(results.skipped["reason"])


def test_a_lineup_sets_the_seats_of_a_game_that_takes_any_number():
    assert len(arena.study("pigou", ("hedge", "ogd", "ftl"), rounds=3).matches) == 3


def test_a_study_carries_on_and_gives_the_same_on_workers(tmp_path):
    def run(seeds, lineups, **more):
        games = arena.sweep("random_game", actions=[2, 3], seed=range(seeds))
        return arena.study(games, lineups, rounds=10, **more)

    before = run(3, ["hedge"], out=tmp_path).matches
    run(5, ["hedge", ("ftl", "rm")], out=tmp_path)
    after, fresh = arena.load(tmp_path).grid, run(5, ["hedge", ("ftl", "rm")], workers=2).grid
    kept = before[["match_id", "seat"]].merge(after)
    assert_frame_equal(kept[MEASURES], before[MEASURES], check_exact=True)
    ordered = (x.sort_values(["match_id", "seat"], ignore_index=True) for x in (after, fresh))
    assert_frame_equal(*ordered, check_like=True)
    with pytest.raises(ArenaError, match="it also has ftl vs rm"):
        run(5, ["hedge", ("rm", "ftl")], out=tmp_path)


def test_flags_and_a_file_give_the_python_call(cli):
    Path("grid.toml").write_text(
        'games = [{ spec = "random_game", sweep = { seed = "range(3)" } }]\n'
        'lineups = ["rm", [{ spec = "hedge", sweep = { eta = [0.1, 0.2] } }, "ogd"]]\n'
        'rounds = 5\nmeasures = ["late_payoff"]\n'
    )
    flags = ["--game", "sweep(random_game, seed=range(3))", "--lineup", "rm", "--rounds", 5]
    flags += ["--lineup", "sweep(hedge, eta=[0.1, 0.2]) vs ogd", "--measure", "late_payoff"]
    lineups = ["rm", (arena.sweep("hedge", eta=[0.1, 0.2]), "ogd")]
    games = arena.sweep("random_game", seed=range(3))
    expected = arena.study(games, lineups, 5, measures=["late_payoff"]).grid
    for arguments in (["grid.toml"], flags):
        status, output, errors = cli("study", *arguments, "--json", "--no-report")
        assert status == 0, errors
        grid = pd.DataFrame(json.loads(output)["grid"])
        for column in ("match_id", "late_payoff", "game.seed"):
            assert grid[column].tolist() == expected[column].tolist()


@pytest.mark.parametrize(
    ("series", "values"),
    [
        ("range(1, 4)", [1, 2, 3]),
        ("linspace(0, 0.3, 4)", [0, 0.1, 0.2, 0.3]),
        ("geomspace(0.01, 1, 3)", [0.01, 0.1, 1]),
        ("simplex(3, 1)", [[0, 0, 1], [0, 1, 0], [1, 0, 0]]),
    ],
)
def test_series_in_sweeps(series, values):
    assert [parse(spec).kwargs["x"] for spec in arena.sweep("name", x=series)] == values


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: arena.sweep("hedge", eta="range(10000000000)"), "the limit is"),
        (lambda: arena.sweep("hedge", eta="linspace(1)"), "linspace\\(first, last, count\\)"),
        (lambda: arena.study("rps", "hedge", repetitions=10**9), "the limit is"),
        (lambda: arena.study("rps", "hedge", checkpoints_per_decade=10**9), "the limit is"),
        (lambda: arena.study("rps", []), "at least one lineup"),
        (lambda: arena.study("rps", ("hedge", "ogd", "ftl")), "lineup of 3, for 2 seats"),
        (lambda: arena.study("pigou", "hedge", noise=0.1), "draws none"),
        (lambda: arena.play("cournot", ["ogd", "ogd"], noise=0.1), "draws none"),
        (lambda: arena.tournament("rps", ["hedge", "ogd"], seats=3), "would change nothing"),
        (lambda: arena.study("rps", "hedge", round=3), 'Did you mean "rounds"'),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ArenaError, match=message):
        call()


def test_a_spec_nested_to_the_limit_plays():
    spec = "compromise(" * 31 + "hedge" + ")" * 31
    nested, plain = (arena.play("chicken", [s, "ftl"], 5, mode="expected") for s in (spec, "hedge"))
    np.testing.assert_allclose(nested.last[0], plain.last[0])


def test_a_functions_parameter_is_swept_and_mixed_values_are_exported(tmp_path):
    def biased(history, p=0.5):
        return [p, 1 - p]

    lineups = [arena.sweep(biased, p=[0.1, 0.2]), "hedge(eta=1)", "hedge(eta=horizon)"]
    arena.study("chicken", lineups, rounds=2).export(tmp_path, "json")
    rows = json.loads((tmp_path / "grid.json").read_bytes())[::2]
    assert [row["strategy.p"] for row in rows] == [0.1, 0.2, None, None]
    assert [row["strategy.eta"] for row in rows] == [None, None, 1, "horizon"]


@pytest.mark.parametrize("sizes", [[1, 3, 4], [4, 1, 3]])
def test_a_start_outside_one_markets_box_leaves_out_that_market_alone(sizes):
    games = arena.sweep("cournot", intercept=sizes)
    results = arena.study(games, "ogd(initial=[2.0])", rounds=1)
    assert results.skipped["game"].tolist() == ["cournot"]
    # Both firms sell 2, at the intercept less 4.
    assert results.grid.groupby("game.intercept").mean_payoff.mean().to_dict() == {3: -2, 4: 0}
