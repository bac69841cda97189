"""Submissions play as they do in process, and enter tournaments as the organiser expects."""

import os
from threading import Thread

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.sandbox import Confinement, wire
from arena.tournament.intake import take_in
from tests.sandbox.submitting import against_uniform, confined, doing, load, write

pytestmark = confined

GAME = "random_game(actions=[3, 5], seed=4)"
SOURCES = {
    "plain": """
        class Plain(Strategy):
            def start(self, seat):
                self.seat, self.score, self.t = seat, seat.zeros(), 0
            def act(self):
                self.t += 1
                noisy = self.score + self.seat.random.normal(size=self.seat.n_actions)
                kinds = [np.argmax, softmax, lambda x: softmax(x).tolist(),
                         lambda x: tuple(softmax(x)), lambda x: int(x.argmax())]
                return kinds[self.t % 5](noisy)
            def observe(self, feedback):
                self.score = self.score + feedback.regrets + feedback.payoff * feedback.point
                self.score += feedback.at(self.seat.domain.center).payoff * feedback.rewards
                if self.seat.drawn:
                    assert type(feedback.action) is int and type(feedback.payoff) is float
                    self.score[sum(feedback.actions) % self.seat.n_actions] += 1
            def bound(self, seat, rounds):
                return Bound(1000.0 * self.t, "swap", sure=False)
        """,
    "wide": """
        class Wide(Strategy):
            batched = True
            def start(self, seat):
                self.seat, self.score = seat, seat.zeros()
            def act(self):
                return softmax(self.score + self.seat.random.random(self.seat.n_actions))
            def observe(self, feedback):
                self.score = self.score + feedback.regrets + feedback.payoff * feedback.point
                if self.seat.drawn:
                    self.score[0] += feedback.action - 2 * feedback.opponent_actions[0]
            def bound(self, seat, rounds):
                return Bound(1e6 + self.score[0])
        """,
    "arm": """
        class Arm(Strategy):
            needs = Needs(own_action=True)
            def start(self, seat):
                self.score = seat.zeros()
            def act(self):
                return softmax(self.score, 0.3)
            def observe(self, feedback):
                self.score[feedback.action] += feedback.payoff
        """,
    "blind": """
        class Blind(Strategy):
            def start(self, seat):
                self.seat, self.point = seat, seat.initial()
            def act(self):
                return self.point
            def observe(self, feedback):
                nudge = self.seat.random.normal(size=self.seat.n_actions) * np.sin(feedback.payoff)
                self.point = self.seat.domain.project(self.point + nudge)
        """,
    "climber": """
        class Climber(Strategy):
            splits = False
            def start(self, seat):
                self.domain, self.point = seat.domain, seat.initial()
            def act(self):
                return self.point
            def observe(self, feedback):
                ahead = self.domain.project(self.point + 0.05 * feedback.gradient)
                if feedback.at(ahead).payoff > feedback.payoff:
                    self.point = ahead
        """,
}


@pytest.mark.parametrize(
    ("name", "game", "options"),
    [
        ("plain", GAME, {"noise": 0.1}),
        ("plain", GAME, {"mode": "expected", "reveal_horizon": False}),
        ("plain", "random_game(actions=[2, 3, 4], players=3)", {}),
        ("plain", "grid(size=3, pairs=3)", {}),
        ("wide", GAME, {}),
        ("wide", "grid(size=3, pairs=3)", {}),
        ("arm", GAME, {"feedback": "bandit"}),
        ("arm", GAME, {"feedback": "bandit", "mode": "expected"}),
        ("arm", "grid(size=3, pairs=3)", {"feedback": "bandit"}),
        ("blind", "grid(size=3, pairs=3)", {"feedback": "bandit"}),
        ("blind", "cournot", {"feedback": "bandit"}),
        ("climber", "cournot", {}),
        ("climber", "braess", {}),
        ("climber", "braess(atomic=True)", {}),
    ],
)
def test_a_submission_plays_as_it_does_in_process(tmp_path, name, game, options):
    file = write(tmp_path, name, SOURCES[name])
    options = {
        "rounds": 12,
        "repetitions": 2,
        "seed": 7,
        "workers": 1,
        "panel": "uniform",
    } | options
    inside = arena.tournament(game, submissions=file, **options)
    outside = arena.tournament(game, file, **options)
    assert set(inside.matches["status"]) == {"ok"}
    for table in ("matches", "curves"):
        ours, theirs = (
            getattr(results, table).drop(columns=["match_id", "rounding"], errors="ignore")
            for results in (inside, outside)
        )
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("options", [{}, {"mode": "expected", "alternating": True}])
@pytest.mark.parametrize("unconfined", [False, True])
def test_one_match_has_the_same_bits(tmp_path, options, unconfined):
    files = [write(tmp_path, name, SOURCES[name]) for name in ("plain", "wide")]
    proxies = [load(file, unconfined=unconfined) for file in files]
    inside, outside = (
        arena.play(GAME, lineup, rounds=60, history=True, **options) for lineup in (proxies, files)
    )
    for ours, theirs in zip(inside.history, outside.history, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("others", [[], ["uniform"]])
def test_each_match_is_told_its_own_seat_and_its_own_games_labels(tmp_path, others):
    source = """
        def strategy(history):
            row, column = history.seat.labels
            assert row + column in (["ab", "wx"], ["cd", "yz"])[history.seat.index]
            return history.seat.labels[history.seat.index]
        """
    table = np.array([[1.0, 2.0], [3.0, 4.0]])
    games = [
        arena.MatrixGame([table, 10 * table], ["ab", "cd"], "first"),
        arena.MatrixGame([-table, -10 * table], ["wx", "yz"], "second"),
    ]
    results = arena.tournament(games, [load(write(tmp_path, "named", source)), *others], 5, 2)
    assert results.failures.empty
    own = results.matches.query("strategy == 'named' and self_play")
    assert own.groupby(["game", "seat"]).mean_payoff.max().tolist() == [2, 20, -2, -20]


def test_messages_larger_than_a_pipe_arrive_whole(tmp_path):
    file = write(tmp_path, "wide", SOURCES["wide"])
    game = np.random.default_rng(0).random((40_000, 2))
    inside, outside = (
        arena.play(game, [entry, "uniform"], rounds=3, history=True) for entry in (load(file), file)
    )
    np.testing.assert_array_equal(inside.history[0], outside.history[0])


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.integers(1, 4), st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3)), min_size=1))
def test_a_match_is_sent_its_own_lanes_and_nothing_else(matches, groups):
    random = np.random.default_rng(0)
    seats, feedbacks = [], []
    for n, copies in groups:
        streams = arena.Streams(np.zeros(copies * matches, np.uint64))
        seats.append(arena.Seat(arena.Simplex(n), streams, (0, 1), 1))
        slope, point = random.random((2, n, copies * matches))
        feedbacks.append(arena.Feedback(arena.LinearReward(slope), point))
    news, numbers = wire.Packer(seats, matches).pack(feedbacks)
    size = 8 * sum(2 * n * copies for n, copies in groups)
    assert len(numbers) == matches * size
    for match in range(matches):
        own = [arena.Streams(np.zeros(copies, np.uint64)) for _, copies in groups]
        unpacker = wire.Unpacker(
            [
                arena.Seat(seat.domain, keys, (0, 1), 1)
                for seat, keys in zip(seats, own, strict=True)
            ]
        )
        unpacker.learn(news[match][wire.HEADER.size :])
        told = unpacker.unpack(wire.message(wire.ACT, numbers[match * size : (match + 1) * size]))
        for ours, whole in zip(told, feedbacks, strict=True):
            np.testing.assert_array_equal(ours.rewards, whole.rewards[:, match::matches])
            np.testing.assert_array_equal(ours.point, whole.point[:, match::matches])


def test_global_generators_differ_between_seats_and_follow_the_seed(tmp_path):
    source = """
        class Dice(Strategy):
            def act(self):
                a, b = np.random.random() / 2, random.random() / 2
                return [a, b, 1 - a - b]
        """
    dice = load(write(tmp_path, "dice", source))
    first, again, other = (
        np.array(arena.play("rps", [dice, dice], rounds=2, seed=seed, history=True).history)
        for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert (first[0] != first[1]).all()
    assert (first != other).all()


def test_prints_disturb_nothing_and_stay_off_the_terminal(tmp_path, capfd):
    deed = "print('chatter'); os.write(1, b'chatter'); print('chatter', file=sys.stderr)"
    assert against_uniform(doing(tmp_path, "chatty", deed)).failures.empty
    assert "chatter" not in "".join(capfd.readouterr())


def test_files_are_named_by_their_stems_whatever_those_are(tmp_path):
    stems = ["Zoë O'Brien", "hedge", "numpy", "2nd try (final)", "_draft", "red\x1b[31m"]
    for stem in stems:
        doing(tmp_path, stem, "pass")
    (tmp_path / "._hedge.py").write_bytes(b"\0\5\26\7")
    (tmp_path / "__init__.py").touch()
    with pytest.warns(UserWarning, match="__init__.py: its name begins with two underscores"):
        results = arena.tournament("rps", "hedge", 3, 1, panel="uniform", submissions=tmp_path)
    assert results.failures.empty
    assert set(results.ranking["strategy"]) == {*stems[:-1], "red [31m", "hedge #2"}


def test_declared_needs_unrank_a_submission_rather_than_excuse_it(tmp_path):
    source = """
        class Picky(Strategy):
            {}
            def act(self):
                return 1
        """
    write(tmp_path, "small", source.format("needs = Needs(shape=(2, 2))"))
    write(tmp_path, "evasive", source.format("def unmet(self, seat): os._exit(0)"))
    results = arena.tournament(
        ["prisoners_dilemma", "rps"], "uniform", 3, 1, submissions=tmp_path, workers=1
    )
    ranks = results.ranking.set_index("strategy")["rank"]
    assert pd.isna(ranks["small"])
    assert pd.notna(ranks["evasive"])
    assert results.skipped[["strategy", "game", "reason"]].to_numpy().tolist() == [
        ["small", "rps", "needs a 2×2 game"]
    ]


@pytest.mark.filterwarnings("ignore:.*EXCEEDED")
@pytest.mark.parametrize("bound", ["Bound(-1.0)", "Bound(float('inf'), kind=object(), sure=7)"])
def test_a_false_bound_changes_no_score(tmp_path, bound):
    source = f"""
        class Entry(Strategy):
            def act(self):
                return 0
            def bound(self, seat, rounds):
                return {bound}
        """
    honest = against_uniform(doing(tmp_path / "a", "entry", "pass")).matches
    boastful = against_uniform(write(tmp_path / "b", "entry", source)).matches
    assert boastful["score"].tolist() == honest["score"].tolist()
    assert boastful["bound_exceeded"].any() == (bound == "Bound(-1.0)")


def test_workers_confine_submissions_too_and_need_no_file(tmp_path):
    canary = tmp_path / "canary"
    canary.touch()
    file = doing(tmp_path, "entry", f"assert not os.path.exists({str(canary)!r})")
    entry = load(file, matches_at_once=2)
    file.unlink()
    alone, shared = (
        arena.tournament("rps", [entry, "uniform"], 5, 2, workers=workers) for workers in (1, 2)
    )
    assert shared.failures.empty
    pd.testing.assert_frame_equal(alone.matches, shared.matches)


def test_threads_can_share_a_sandbox_as_a_dask_workers_do(tmp_path):
    entry, scores = load(write(tmp_path, "plain", SOURCES["plain"])), []

    def play():
        scores.append(arena.play(GAME, [entry, entry], rounds=50).summary["score"].tolist())

    threads = [Thread(target=play) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    play()
    assert scores == [scores[-1]] * 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda folder: load(folder / "absent"), "no file or folder"),
        (lambda folder: take_in(folder, Confinement()), "holds no entries"),
        (lambda folder: load(os.path.dirname(np.__file__)), "which every submission can read"),  # noqa: PTH120
        (
            lambda folder: arena.tournament("rps", submissions=folder, out=f"{np.__path__[0]}/out"),
            "every submission can read. Choose another out folder",
        ),
        (lambda folder: take_in(folder, {}), "should be an arena.Confinement"),
        (lambda folder: Confinement(cpu_seconds=0), "cpu_seconds should be greater than 0"),
        (lambda folder: Confinement(memory_mb=10), "memory_mb should be greater than"),
    ],
)
def test_an_organisers_mistake_is_refused(tmp_path, call, message):
    with pytest.raises(arena.ArenaError, match=message):
        call(tmp_path)
