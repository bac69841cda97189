"""A lane is any match: beside other games and parameters, it plays as it would alone."""

from dataclasses import replace

import numpy as np
import pytest

import arena
from arena import objection
from arena.engine import players
from arena.engine.repeats import run_distinct
from arena.engine.run import run
from arena.engine.settings import Settings
from arena.engine.stage import Stage

from .jobs import built_in_strategies, job_of


def random_games(shape, count=3):
    """General-sum games whose payoffs differ in scale by a million."""
    random = np.random.default_rng(0)
    scales = np.geomspace(1e-3, 1e3, count)
    return [arena.MatrixGame(s * random.normal(size=(len(shape), *shape))) for s in scales]


def assert_each_lane_plays_as_alone(job):
    together = run(job)
    assert not any(together.forfeits)
    for lane in range(job.lanes):
        alone = run(job.only(np.array([lane])))
        scale = np.abs(job.games[job.which[lane]].reward_range(0)).max()
        for name, column in alone.columns.items():
            ours = together.columns[name][..., lane]
            np.testing.assert_allclose(ours, column[..., 0], 1e-6, 1e-8 * scale, err_msg=name)
        for ours, theirs in zip(together.last, alone.last, strict=True):
            np.testing.assert_allclose(ours[..., lane], theirs[..., 0], 1e-6, 1e-9)


class Timid(arena.Strategy):
    """Written for one game and one parameter value at a time."""

    batched = True
    eta: float = 1.0

    def start(self, seat):
        low, high = seat.reward_range
        self.rate = float(self.eta) / float(high - low)
        self.score = seat.zeros() + seat.payoffs.reshape(seat.n_actions, -1).mean(1)[:, None]

    def act(self):
        return arena.softmax(self.rate * self.score)

    def observe(self, feedback):
        self.score = self.score + feedback.rewards


class Shared(arena.Strategy):
    batched = per_lane = True
    eta: float = 1.0

    def start(self, seat):
        low, high = seat.reward_range
        self.rate, self.score = self.eta / (high - low), seat.zeros()

    act, observe = Timid.act, Timid.observe


@pytest.mark.parametrize("shape", [(4,), (2, 3), (3, 2, 4), (15, 17)])
@pytest.mark.parametrize(
    "settings", [{"noise": 0.1}, {"mode": "expected"}, {"mode": "expected", "alternating": True}]
)
def test_each_lane_of_a_stack_plays_as_it_would_alone(shape, settings):
    seats = len(shape)
    lineups = [[Shared(0.3), Timid(0.5), "rm"][:seats], [Shared(0.7), "hedge", Timid(2)][:seats]]
    assert_each_lane_plays_as_alone(job_of(random_games(shape), lineups, 12, **settings))


@pytest.mark.parametrize(
    ("games", "seats"),
    [
        (["cournot(cost=[0, 0.2], capacity=1)", "cournot(intercept=9, slope=3, capacity=1)"], 2),
        (["moving_target(spread=0.1)", "moving_target(spread=2)"], 1),
        (["stochastic_sequence([0.1, 0.5, 0.9])", "stochastic_sequence([0.7, 0.2, 0.3])"], 1),
        (["two_bridges", "sequence(losses=[[5, 0], [1, 3]])"], 1),
    ],
)
def test_other_built_in_games_stack_too(games, seats):
    lineups = [["ogd"] * seats, ["ogd(eta=0.1)"] * seats]
    assert_each_lane_plays_as_alone(job_of(games, lineups, 12))


@pytest.mark.parametrize("random_starts", [False, True])
def test_every_built_in_plays_a_stack_of_boxes_of_different_sizes(random_starts):
    def third(history):
        return history.seat.domain.high / 3

    games = [arena.game(f"cournot(firms=2, intercept={x})") for x in (1, 40)]
    seat = Settings(rounds=12).seat(games[0], 0)
    specs = [*built_in_strategies(), "ftrl(regularizer=euclidean)", "compromise(ogd, ftl)", third]
    specs += ["optimistic_ftrl(regularizer=euclidean, eta=horizon)", "lottery(ogd, ogda)"]
    specs += ["adaptive_compromise(ogd, ogda)", "ftpl(eta=0.1)"]
    lineups = [[spec, "ogd"] for spec in specs if not objection(arena.strategy(spec), seat)]
    assert len(lineups) > 10
    assert_each_lane_plays_as_alone(job_of(games, lineups, 12, random_starts=random_starts))


def test_a_quantity_is_held_against_its_own_games_box():
    games = [f"cournot(intercept={x})" for x in (1, 40, 2)]
    recording = run(job_of(games, [[lambda history: 1.5, "uniform"]], 3))
    assert list(recording.forfeits[0]) == [0]
    assert "Box([0.0], [1.0])" in recording.forfeits[0][0].reason
    assert recording.last[0].ravel().tolist() == [0.5, 1.5, 1.5]


def test_a_function_shares_an_object_among_the_games_and_seats_that_name_actions_alike():
    def cautious(history):
        seat = history.seat
        safest = seat.payoffs.min(axis=1).argmax()
        assert seat.reward_range == (seat.payoffs.min(), seat.payoffs.max())
        return seat.labels[(safest + seat.index * history.round) % 2]

    names = [["ab", "ab"], ["ab", "ab"], ["ba", "ab"], ["ab", "ab"]]
    tables = (game.payoffs for game in random_games((2, 2), 4))
    job = job_of([*map(arena.MatrixGame, tables, names)], [[cautious, cautious]], 12)
    assert len(Stage(job, sharing=True).groups) == 2
    assert_each_lane_plays_as_alone(job)


def test_a_plain_bound_keeps_its_own_kind_in_each_game():
    class Varied(arena.Strategy):
        def act(self):
            return 0

        def bound(self, seat, rounds):
            size = np.abs(seat.reward_range).max()
            return None if size > 100 else arena.Bound(1e9, "swap" if size < 0.1 else "external")

    recording = run(job_of(random_games((2, 2)), [[Varied(), "uniform"]], 5))
    assert recording.bound_kind[0].tolist() == ["swap", "external", None]


def test_a_plain_bound_that_fails_in_one_game_forfeits_that_match_alone():
    class Unsure(arena.Strategy):
        def act(self):
            return 0

        def bound(self, seat, rounds):
            assert seat.reward_range[1] < 100
            return arena.Bound(1e9)

    recording = run(job_of(random_games((2, 2)), [[Unsure(), "uniform"]], 5))
    assert [list(seat) for seat in recording.forfeits] == [[2], []]
    assert recording.columns["regret_bound"][-1, 0, :2].tolist() == [1e9, 1e9]


@pytest.mark.parametrize("count", [2, 40])
def test_a_stack_pays_each_lane_from_its_own_table(count):
    games = random_games((3, 2, 4), count)
    stack = arena.MatrixGame.stacked(games, np.arange(count)[::-1])
    points = [np.random.default_rng(n).dirichlet(np.ones(n), count).T for n in (3, 2, 4)]
    for lane, game in enumerate(games[::-1]):
        x, _, z = (point[:, lane] for point in points)
        expected = np.einsum("ijk,i,k->j", game.payoffs[1], x, z)
        np.testing.assert_allclose(stack.action_rewards(1, points)[:, lane], expected)
        np.testing.assert_array_equal(stack.own_payoffs(2)[..., lane], game.own_payoffs(2))


def test_only_a_class_that_says_so_shares_an_object_across_games_and_parameters():
    def objects(kind):
        job = job_of(random_games((2, 3)), [[kind(0.1), "uniform"], [kind(0.2), "uniform"]])
        return len(Stage(job).players[0].groups)

    assert (objects(Shared), objects(Timid), objects(type("Heir", (Shared,), {}))) == (1, 6, 6)


def test_a_game_that_changes_its_rules_is_not_stacked():
    class Taxed(arena.MatrixGame):
        def action_rewards(self, seat, points):
            return super().action_rewards(seat, points) - points[seat]

    plain, patched = random_games((2, 2), 2)
    assert plain.stack_key() == patched.stack_key() is not None
    patched.score_range = lambda seat: (0, 1)
    assert patched.stack_key() is Taxed(plain.payoffs).stack_key() is None
    with pytest.raises(ValueError, match="one stack_key"):
        run(job_of([plain, Taxed(plain.payoffs)], [["rm", "rm"]]))


def test_twins_played_alongside_are_those_played_apart_and_change_no_result():
    lineups = [["hedge(eta=30)", "rm"], ["ogd", "hedge(eta=30)"]]
    job = job_of(random_games((3, 4))[1], lineups, 200, mode="expected", repetitions=3)
    both = run_distinct(replace(job, twins=True), lambda rounds: None)
    plain, nudged = (
        run(replace(job, nudged=np.full(job.lanes, flag))).columns["mean_payoff"]
        for flag in (False, True)
    )
    np.testing.assert_allclose(both.columns["mean_payoff"], plain, atol=1e-9)
    np.testing.assert_allclose(both.twin_payoffs, nudged, atol=1e-9)
    assert (both.twin_payoffs != both.columns["mean_payoff"]).any()


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ((2, 2), {"noise": 0.1}),
        ((2, 2), {"feedback": "bandit"}),
        ((3, 3), {"mode": "expected", "random_starts": True}),
        ((3, 3, 3), {"settle": 4}),
    ],
)
def test_one_object_in_every_seat_plays_as_one_in_each(shape, settings, monkeypatch):
    games = random_games(shape, 2)
    seat = Settings(rounds=12, **settings).seat(games[0], 0)
    specs = [*built_in_strategies(), "hedge(eta=0.2)", "hedge(eta=2)", Timid(0.5), Shared(0.3)]
    specs = [spec for spec in specs if not objection(arena.strategy(spec), seat)]
    lineups = [[specs[i - seat] for seat in range(len(shape))] for i in range(len(specs))]
    job = job_of(games, lineups, 12, **settings)
    assert len(Stage(job, sharing=True).groups) < 0.7 * len(Stage(job).groups)
    shared = run(job)
    monkeypatch.setattr(players, "OBJECT", 0)
    apart = run(job)
    assert len(shared.voters) == len(apart.voters)
    for ours, theirs in zip([shared, *shared.voters], [apart, *apart.voters], strict=True):
        np.testing.assert_equal(vars(ours) | {"voters": ()}, vars(theirs) | {"voters": ()})


def test_an_authors_class_is_always_told_its_own_seat():
    class BySeat(Shared):
        per_lane = traceable = True

        def start(self, seat):
            self.point = arena.one_hot(np.full(seat.lanes, seat.index), 2)

        def act(self):
            return self.point

        def observe(self, feedback):
            pass

    last = run(job_of("chicken", [[BySeat(), BySeat()], ["hedge", "hedge"]], 3)).last
    assert [points[-1, :, 0].tolist() for points in last] == [[1, 0], [0, 1]]
