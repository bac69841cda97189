"""The lane engine against a plain loop over one match."""

import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import arena
from arena import ArenaError, PluginError, Strategy
from arena.core import products


def hedge(eta):
    def point(rewards, plays, n):
        weights = np.exp(eta * np.sum([np.zeros(n), *rewards], axis=0))
        return weights / weights.sum()

    return point


def rm_plus(rewards, plays, n):
    regret = np.zeros(n)
    for reward, play in zip(rewards, plays, strict=True):
        regret = np.maximum(regret + reward - reward @ play, 0)
    return regret / regret.sum() if regret.any() else np.full(n, 1 / n)


def ftl(rewards, plays, n):
    return np.eye(n)[np.argmax(np.sum([np.zeros(n), *rewards], axis=0))]


LEARNERS = {"hedge(eta=0.3)": hedge(0.3), "rm_plus": rm_plus, "ftl": ftl}


def action_values(tables, seat, mixes):
    values = np.zeros(len(mixes[seat]))
    for profile in itertools.product(*map(range, tables[0].shape)):
        chance = np.prod([mixes[s][a] for s, a in enumerate(profile) if s != seat])
        values[profile[seat]] += chance * tables[seat][profile]
    return values


def nash_conv(tables, mixes):
    values = [action_values(tables, seat, mixes) for seat in range(len(tables))]
    return sum(v.max() - v @ mix for v, mix in zip(values, mixes, strict=True))


def external(plays, rewards):
    return rewards.sum(axis=0).max() - (plays * rewards).sum()


def swap(plays, rewards):
    return (plays.T @ rewards).max(axis=1).sum() - (plays * rewards).sum()


def reference(tables, specs, rounds, actions=None):
    """Each seat's plays and measures, given the drawn actions if there are any."""
    seats, shape = range(len(tables)), tables[0].shape
    plays, rewards, fallen = ([[] for _ in seats] for _ in range(3))
    for t in range(rounds):
        mixes = [LEARNERS[specs[s]](rewards[s], plays[s], shape[s]) for s in seats]
        real = mixes if actions is None else [np.eye(shape[s])[actions[s][t]] for s in seats]
        for s in seats:
            plays[s].append(mixes[s])
            fallen[s].append(real[s])
            rewards[s].append(action_values(tables, s, real))
    plays, rewards, fallen = ([np.array(x) for x in xs] for xs in (plays, rewards, fallen))
    measures = {
        "mean_payoff": [(fallen[s] * rewards[s]).sum() / rounds for s in seats],
        "external_regret": [external(plays[s], rewards[s]) for s in seats],
        "swap_regret": [swap(plays[s], rewards[s]) for s in seats],
        "gap_last": nash_conv(tables, [p[-1] for p in plays]),
        "gap_average": nash_conv(tables, [p.mean(axis=0) for p in plays]),
        "cce_gap": max(0, *(external(fallen[s], rewards[s]) / rounds for s in seats)),
        "ce_gap": max(swap(fallen[s], rewards[s]) / rounds for s in seats),
    }
    if actions is not None:
        measures["realized_regret"] = [external(fallen[s], rewards[s]) for s in seats]
    return plays, measures


def random_tables(shape):
    return tuple(np.random.default_rng(sum(shape)).normal(size=(len(shape), *shape)))


@pytest.mark.parametrize("shape", [(2, 3), (5, 2), (14, 3), (3, 2, 4)])
@pytest.mark.parametrize(("mode", "noise"), [("expected", 0), ("sampled", 0), ("sampled", 0.2)])
def test_a_match_equals_a_plain_loop(shape, mode, noise):
    tables, specs = random_tables(shape), list(LEARNERS)[: len(shape)]
    match = arena.play(tables, specs, rounds=40, mode=mode, noise=noise, history=True)
    plays, measures = reference(tables, specs, 40, match.actions)
    for seat, points in enumerate(plays):
        assert_allclose(match.history[seat], points, atol=1e-9)
    for column, expected in measures.items():
        assert_allclose(match.summary[column], expected, atol=1e-9, err_msg=column)
    _, early = reference(tables, specs, 10, match.actions)
    for column, expected in early.items():
        assert_allclose(match.curves.query("round == 10")[column], expected, atol=1e-9)


@pytest.mark.parametrize("shape", [(2, 3), (3, 2, 4)])
@pytest.mark.parametrize("mode", ["expected", "sampled"])
def test_every_lane_of_a_tournament_equals_a_plain_loop(shape, mode):
    tables = random_tables(shape)
    results = arena.tournament([tables], list(LEARNERS), rounds=12, repetitions=2, mode=mode)
    for _, rows in results.matches.query("repetition == 1").groupby("match_id"):
        specs = list(rows["strategy"])
        alone = arena.play(tables, specs, rounds=12, mode=mode, repetition=1, history=True)
        for column, expected in reference(tables, specs, 12, alone.actions)[1].items():
            assert_allclose(rows[column], expected, atol=1e-9, err_msg=column)


def test_sparse_play_in_a_large_game_earns_what_the_tables_say():
    a, b = random_tables((450, 600))
    match = arena.play((a, b), ["ftl", "fictitious_play"], 12, mode="expected", history=True)
    x, y = match.history
    assert_allclose(match.summary["external_regret"], [external(x, y @ a.T), external(y, x @ b)])


@pytest.mark.parametrize("lineup", [["hedge(eta=3)", "rm"], ["ftl", "fictitious_play"]])
@pytest.mark.parametrize(("rows", "zero_sum"), [(452, True), (451, True), (453, False)])
def test_a_long_match_on_large_tables_earns_what_they_say(lineup, rows, zero_sum, monkeypatch):
    monkeypatch.setattr(products, "_REPAID", 3 * rows * 602)
    a, b = random_tables((rows, 602))
    b = -a if zero_sum else b
    match = arena.play((a, b), lineup, 12, mode="expected", history=True)
    x, y = match.history
    assert_allclose(match.summary["external_regret"], [external(x, y @ a.T), external(y, x @ b)])
    both = products.compiled_products([a.T.copy(), b], [x[-1:].T, y[-1:].T], zero_sum, round=11)
    assert_allclose(np.concatenate(both).ravel(), [*a @ y[-1], *x[-1] @ b])


def test_alternating_updates_equal_a_plain_loop():
    a, b = random_tables((3, 4))
    learner, rewards, x, y = hedge(0.3), ([], []), np.full(3, 1 / 3), np.full(4, 1 / 4)
    for _ in range(19):
        rewards[0].append(a @ y)
        x = learner(rewards[0], None, 3)
        rewards[1].append(x @ b)
        y = learner(rewards[1], None, 4)
    match = arena.play((a, b), ["hedge(eta=0.3)"] * 2, 20, mode="expected", alternating=True)
    assert_allclose(match.last[0], x)
    assert_allclose(match.last[1], y)


class Fixed(Strategy):
    point: object = 0

    def act(self):
        return self.point


def test_draws_follow_the_point_and_noise_spreads_evenly_over_other_actions():
    players = [Fixed(point=[0.2, 0.0, 0.8]), "constant(1)"]
    quiet = arena.play("rps", players, rounds=4000, history=True)
    assert_allclose(np.bincount(quiet.actions[0]) / 4000, [0.2, 0, 0.8], atol=0.02)
    assert 1 not in quiet.actions[0]
    noisy = arena.play("rps", ["constant(0)", "constant(1)"], 4000, noise=0.3, history=True)
    assert_allclose(np.bincount(noisy.actions[1]) / 4000, [0.15, 0.7, 0.15], atol=0.02)
    both_replaced = ((noisy.actions[0] != 0) & (noisy.actions[1] != 1)).mean()
    assert both_replaced == pytest.approx(0.09, abs=0.015)


def test_draws_depend_on_the_seed_and_the_match_but_not_on_the_field():
    def payoffs(field, seed):
        matches = arena.tournament("rps", field, rounds=50, repetitions=3, seed=seed).matches
        return matches.query("strategy == 'uniform' and opponents == 'ftl'")["mean_payoff"].tolist()

    assert payoffs(["uniform", "ftl"], 1) == payoffs(["uniform", "rm", "ftl", "hedge"], 1)
    assert payoffs(["uniform", "ftl"], 1) != payoffs(["uniform", "ftl"], 2)
    assert len(set(payoffs(["uniform", "ftl"], 1))) > 3


class PlainHedge(Strategy):
    def start(self, seat):
        self.score = seat.zeros()

    def act(self):
        return np.exp(0.3 * self.score) / np.exp(0.3 * self.score).sum()

    def observe(self, feedback):
        self.score += feedback.rewards


@pytest.mark.parametrize("game", [random_tables((2, 3)), "braess(atomic=True)"])
def test_plain_and_batched_twins_score_alike_in_an_asymmetric_game(game):
    field = {"plain": PlainHedge, "batched": "hedge(eta=0.3)", "copy": "hedge(eta=0.3)", "rm": "rm"}
    if isinstance(game, str):
        field = {"plain": "hedge", "batched": "hedge", "copy": "hedge", "rm": "rm"}
    results = arena.tournament([game], field, rounds=30, repetitions=2, mode="expected")
    ranking = results.ranking.set_index("strategy")
    assert_allclose(ranking.loc[["plain", "copy"], "score"], ranking.loc["batched", "score"])
    assert ranking.loc[["plain", "copy", "batched"], "rank"].nunique() == 1


def test_an_equal_compromise_of_two_hedges_is_hedge_at_half_the_rate():
    def history(spec):
        players = [spec, "rm"]
        return arena.play(random_tables((4, 3)), players, 50, mode="expected", history=True).history

    halves = history("compromise(hedge(eta=0.02), hedge(eta=0.02))")
    assert_allclose(halves[0], history("hedge(eta=0.01)")[0])


@pytest.mark.parametrize(
    ("weights", "cause"),
    [("[-0.5, 1.5]", "negative"), ("[1]", "1 for 2 voters"), ("[0.5, 0.6]", "sum to 1.1")],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(ArenaError, match=cause):
        arena.strategy(f"compromise(hedge, ogd, weights={weights})")


BAD_MOVES = [
    ([0.5, 0.5], "wrong shape"),
    ([np.nan, 0.5, 0.5], "NaN"),
    ([5, -1, -3], "negative"),
    ([0.5, 0.5, 0.5], "sum is 1.5"),
    (3, "int from 0 to 2"),
    (-1, "int from 0 to 2"),
    (1.0, "int from 0 to 2"),
    (None, "int from 0 to 2"),
    ("lizard", "int from 0 to 2"),
]


class Lapse(Strategy):
    """Plays rock, but makes ``move`` in round 3."""

    move: object = 0

    def start(self, seat):
        self.round, self.zeros = 0, seat.zeros()

    def act(self):
        self.round += 1
        return self.move if self.round == 3 else 0


class BatchedLapse(Lapse):
    batched = traceable = True

    def act(self):
        move = super().act() or [1, 0, 0]
        return np.array(move, dtype=float)[:, None] + self.zeros[0]


@pytest.mark.parametrize(("move", "cause"), BAD_MOVES)
def test_an_invalid_point_is_reported_with_strategy_match_and_round(move, cause):
    kinds = [Lapse, BatchedLapse] if isinstance(move, list) else [Lapse]
    for kind in kinds:
        with pytest.raises(
            PluginError, match=rf"lapse.* in round 3 of rps against hedge .*{cause}"
        ):
            arena.play("rps", [kind(move=move), "hedge"], rounds=5)


class Quitter(Strategy):
    """Defects, and raises once it has been defected on."""

    def act(self):
        return 1

    def observe(self, feedback):
        if feedback.opponent_actions[0] == 1:
            raise RuntimeError("I quit")


@pytest.mark.parametrize("quitter", [Quitter(), arena.strategy("compromise(uniform)")])
def test_a_forfeit_scores_the_minimum_and_the_opponent_finishes_against_uniform(quitter):
    if quitter.name == "compromise":
        quitter = type(quitter)(Quitter())
    field = {"quitter": quitter, "nice": "constant(0)", "nasty": "constant(1)"}
    with pytest.warns(UserWarning, match="quitter forfeited"):
        results = arena.tournament("prisoners_dilemma", field, rounds=400, repetitions=2)
    own = results.matches.query("strategy == 'quitter'").set_index("opponents")
    assert (own.loc["nice", "status"] == "ok").all()
    assert_allclose(own.loc["nice", "mean_payoff"], 5)
    assert (own.loc["nasty", "status"] == "forfeit in round 1: RuntimeError: I quit").all()
    assert (own.loc["nasty", ["mean_payoff", "score"]] == 0).all(axis=None)
    assert own.loc["nasty", "external_regret"].isna().all()
    opponent = results.matches.query("strategy == 'nasty' and opponents == 'quitter'")
    assert opponent["mean_payoff"].mean() == pytest.approx((5 + 1) / 2, abs=0.15)
    assert 'raise RuntimeError("I quit")' in results.failures["details"][0]


class Spy(Strategy):
    seen = None

    def start(self, seat):
        Spy.seen = {"seat": seat}

    def act(self):
        return 1

    def observe(self, feedback):
        Spy.seen["feedback"] = feedback


def test_a_strategy_is_told_its_own_side_and_cannot_change_it():
    a, b = random_tables((2, 3))
    arena.play((a, b), ["constant(0)", Spy], rounds=2)
    seat, feedback = Spy.seen["seat"], Spy.seen["feedback"]
    assert (seat.n_actions, seat.rounds, seat.reward_range) == (3, 2, (b.min(), b.max()))
    assert_allclose(seat.payoffs, b.T)
    for told in (feedback, pickle.loads(pickle.dumps(feedback))):
        assert (told.action, tuple(told.opponent_actions), told.payoff) == (1, (0,), b[0, 1])
        assert_allclose(told.rewards, b[0])
        assert_allclose(told.regrets, b[0] - b[0, 1])
        assert_allclose(told.at(np.array([0.5, 0, 0.5])).payoff, b[0, [0, 2]].mean())
    for array in (feedback.rewards, seat.payoffs):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_what_the_tournament_hides_is_hidden():
    hidden = {"feedback": "bandit", "reveal_horizon": False, "reveal_payoffs": False}
    arena.play("prisoners_dilemma", [Spy, "constant(0)"], rounds=2, **hidden)
    seat, feedback = Spy.seen["seat"], Spy.seen["feedback"]
    assert (seat.rounds, seat.payoffs, feedback.opponent_actions) == (None, None, None)
    assert (feedback.action, feedback.payoff) == (1, 5)
    with pytest.raises(ArenaError, match="bandit feedback"):
        feedback.rewards  # noqa: B018
    with pytest.raises(ArenaError, match="needs full feedback"):
        arena.play("rps", ["hedge", "uniform"], **hidden)


class Boaster(Fixed):
    def bound(self, seat, rounds):
        return arena.Bound(2.0)


def test_a_sure_bound_that_is_exceeded_is_flagged():
    with pytest.warns(UserWarning, match="boaster EXCEEDED"):
        match = arena.play("prisoners_dilemma", [Boaster, "constant(1)"], rounds=4)
    assert match.summary["bound_exceeded"].tolist() == [True, False]
    assert match.curves.query("seat == 0")["bound_exceeded"].tolist() == [False, False, True, True]


def test_memory_does_not_grow_with_rounds():
    def peak(rounds):
        tracemalloc.start()
        arena.play("random_game(actions=200)", ["uniform", "uniform"], rounds, backend="numpy")
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert peak(4000) < 1.2 * peak(1000)


def test_a_history_past_the_limit_is_refused():
    with pytest.raises(ArenaError, match="history would hold 6,000,000,000 numbers"):
        arena.play("rps", ["hedge", "hedge"], rounds=10**9, history=True)


@pytest.mark.parametrize("other", ["rm", Quitter()])
def test_a_bug_of_the_engine_is_raised_even_if_a_replay_would_hide_it(monkeypatch, other):
    def broken(strategy, seat):
        raise KeyError("ours")

    monkeypatch.setattr("arena.engine.players.seated", broken)
    with pytest.raises(KeyError, match="No strategy was at fault"):
        arena.tournament("prisoners_dilemma", ["hedge", other], 20, 2, workers=1)
