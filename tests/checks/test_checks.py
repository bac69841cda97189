"""Each check fails on a strategy that is wrong in its way, and passes every built-in."""

import random
import threading
import time
from itertools import count

import numpy as np
import pytest

import arena
from arena import Bound, Needs, Strategy
from arena.catalog.registry import catalog
from arena.checks import speed, watchdog
from arena.checks.run import CHECKS


def finding(strategy, name, rounds=100, **options):
    """One check's finding, with only that check and the vital one run."""
    skip = [other for other in [*CHECKS, "scorecard"] if other not in (name, "valid")]
    report = arena.check(strategy, rounds=rounds, skip=skip, raises=False, **options)
    return report.checkups[0].findings[name]


def says(found, status, *words):
    assert found.status == status, found
    for word in words:
        assert word in f"{found.message} {found.fix} {found.details} {found.paste}"


class Leader(Strategy):
    """Sound, plain, and without declarations."""

    def start(self, seat):
        self.seat = seat
        self.score = seat.zeros()

    def act(self):
        return int(np.argmax(self.score))

    def observe(self, feedback):
        self.score = self.score + feedback.rewards


class Soft(Leader):
    """Sound and batched."""

    batched = True

    def act(self):
        return arena.softmax(self.score, 0.01)


def variant(base=Leader, **attributes):
    return type("Wrong", (base,), attributes)


BUILT_IN = [
    f"{plugin.name}(hedge, exp3)" if "voters" in plugin.signature.parameters else plugin.name
    for plugin in catalog().listed("strategy")
    if plugin.origin.startswith("arena.strategies.") and plugin.name not in ("axelrod", "roshambo")
]


@pytest.mark.parametrize("spec", BUILT_IN)
def test_every_built_in_passes_without_a_warning(spec):
    # Tracing has a sweep of its own, with the backends. Times depend on the machine.
    report = arena.check(spec, rounds=20, skip=["traceable", "speed", "long", "scorecard"])
    findings = report.checkups[0].findings
    assert {found.status for found in findings.values()} <= {"pass", "skip"}, report
    assert [findings[name].status for name in ("repeatable", "fresh", "lanes")] == ["pass"] * 3


def writes_into_rewards(self, feedback):
    rewards = feedback.rewards
    rewards -= rewards.max()


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (variant(act=lambda self: np.ones(len(self.score))), ["the sum is 2, not 1"]),
        (variant(act=lambda self: None), ["needs a return statement"]),
        (variant(observe=writes_into_rewards), ["read-only", ".copy()", "rewards -= rewards"]),
        (variant(Soft, observe=writes_into_rewards), ["read-only", ".copy()"]),
        (variant(Soft, act=lambda self: self.score.argmax(axis=0)), ["one_hot"]),
        (variant(Soft, act=lambda self: (self.score * 0 + 1) / self.score.size), ["axis=0"]),
        (
            variant(unmet=lambda self, seat: "is fussy"),
            ["refuses every game", "is fussy", "--game"],
        ),
    ],
)
def test_invalid_play(wrong, words):
    says(finding(wrong, "valid"), "fail", *words)


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda self: [0.5, 0.5], ["rps", "--game prisoners_dilemma", "shape=(2, 2))"]),
        (lambda self: self.seat.shape[1] - 1, ["seat 0 of a 3×5", "from 0 to 2"]),
        (lambda self: 2 * (self.seat.n_actions == 5) * 9, ["seat 1 of a 3×5"]),
    ],
)
def test_a_fault_in_a_game_that_nobody_named_is_a_warning(act, words):
    says(finding(variant(act=act), "valid"), "warn", *words)


def test_an_error_in_unmet_is_a_failure_with_its_traceback():
    says(finding(variant(unmet=lambda self, seat: 1 / 0), "valid"), "fail", "unmet", "1 / 0")


def test_it_is_tried_on_the_shape_it_declares_and_on_games_given():
    says(finding(variant(needs=Needs(shape=(4, 6))), "valid"), "pass", "6×4")
    says(finding(variant(needs=Needs(shape=(7, 2, 3))), "valid"), "pass", "7×2×3")
    wrong = variant(act=lambda self: 99 * (self.seat.n_actions == 11))
    says(finding(wrong, "valid"), "pass")
    says(finding(wrong, "valid", games="random_game(11)"), "fail", "random_game(actions=11)")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_overflow_that_only_long_matches_reach():
    def act(self):
        weights = np.exp(self.score / np.ptp(self.seat.reward_range) * 8)
        return weights / weights.sum()

    says(finding(variant(act=act), "long"), "fail", "NaN", "softmax")
    says(finding(Soft, "long"), "pass")


class OwnGenerator(Leader):
    def __init__(self):
        self.generator = np.random.default_rng()

    def act(self):
        return int(self.generator.integers(2))


def seeds_the_global_generator(self, seat):
    np.random.seed(0)  # noqa: NPY002
    Leader.start(self, seat)


def draws_globally(self):
    return np.random.randint(2)  # noqa: NPY002


@pytest.mark.parametrize(
    "wrong", [variant(act=lambda self: int(np.random.default_rng().integers(2))), OwnGenerator]
)
def test_play_that_the_seed_does_not_decide(wrong):
    says(finding(wrong, "repeatable"), "fail", "with no seed", "seat.random")
    says(finding(wrong, "fresh"), "skip")


@pytest.mark.parametrize(
    "drawing",
    [
        variant(act=draws_globally),
        variant(act=draws_globally, start=seeds_the_global_generator),
        variant(act=lambda self: random.randrange(2)),
        lambda history: random.choice([0, 1]),
        lambda history: history.seat.random.choice([0, 1]),
    ],
)
def test_the_global_generators_pass(drawing):
    says(finding(drawing, "repeatable"), "pass")
    says(finding(drawing, "fresh"), "pass")


def test_the_seat_streams_are_repeatable_and_the_global_ones_are_left_alone():
    before = random.getstate()
    says(finding(variant(act=lambda self: self.seat.random.choice(2)), "repeatable"), "pass")
    assert random.getstate() == before


def test_a_generator_with_a_fixed_seed_is_a_warning_and_one_seeded_by_the_seat_is_not():
    def seeded(seed):
        def start(self, seat):
            Leader.start(self, seat)
            self.generator = np.random.default_rng(seed(seat))

        return variant(start=start, act=OwnGenerator.act)

    says(finding(seeded(lambda seat: 42), "repeatable"), "warn", "self.generator", "seat.random")
    says(finding(seeded(lambda seat: seat.random.integers(2**53)), "repeatable"), "pass")


TICKS = count()


def test_state_in_a_class_attribute_a_global_or_a_default_argument():
    class Hoarder(Leader):
        seen = []

        def act(self):
            self.seen.append(0)
            return int(len(self.seen) > 100)

    says(finding(Hoarder, "fresh"), "fail", "the class attribute Hoarder.seen", "in start")
    assert Hoarder.seen == []
    says(finding(variant(act=lambda self: next(TICKS) % 3 % 2), "fresh"), "fail", "global TICKS")

    def act(self, seen=[]):  # noqa: B006
        seen.append(0)
        return int(len(seen) > 100)

    says(finding(variant(act=act), "fresh"), "fail", "a default argument of act")


def test_shared_state_that_each_match_resets_still_leaks_between_lanes():
    class Echo(Leader):
        last = []

        def start(self, seat):
            self.last[:] = [0]

        def act(self):
            return self.last[0]

        def observe(self, feedback):
            self.last[0] = feedback.opponent_actions[0] % 2

    says(finding(Echo, "fresh"), "fail", "Echo.last")


def test_a_cache_is_only_a_warning_and_an_annotated_list_is_not_shared():
    class Cached(Leader):
        cache = {}

        def act(self):
            return self.cache.setdefault(len(self.score), 0)

    class Annotated(Leader):
        seen: list[int] = []

        def act(self):
            self.seen.append(0)
            return int(len(self.seen) > 10)

    says(finding(Cached, "fresh"), "warn", "Cached.cache")
    says(finding(Annotated, "fresh"), "pass")


@pytest.mark.parametrize(
    "act",
    [
        lambda self: arena.softmax(self.score / (1 + np.abs(self.score).max())),
        lambda self: arena.softmax(self.score[:, :1] + 0 * self.score, 0.01),
        lambda self: arena.softmax(np.random.default_rng(0).random(self.score.shape)),
    ],
    ids=["a maximum over all lanes", "the first lane for all", "one generator for all"],
)
def test_lanes_that_see_each_other(act):
    says(finding(variant(Soft, act=act), "lanes"), "fail", "axis=0")


class Swept(Soft):
    """Sound with a game and a rate for each lane."""

    per_lane = True
    eta: float = 0.5

    def act(self):
        low, high = self.seat.reward_range
        return arena.softmax(self.score * self.eta / (high - low))


def swept(act=Swept.act, **attributes):
    return variant(Swept, per_lane=True, act=act, **attributes)


def test_a_claim_to_take_a_game_and_parameters_for_each_lane():
    def scaled(by):
        return swept(lambda self: arena.softmax(self.score * by(self) / 400))

    says(finding(Swept, "per_lane"), "pass", "games, values of eta")
    says(finding(variant(Swept), "per_lane"), "skip")
    says(finding(variant(per_lane=True), "per_lane"), "fail", "batched = True")
    says(finding(scaled(lambda self: float(self.eta)), "per_lane"), "fail", "eta", "TypeError")
    says(finding(scaled(lambda self: np.mean(self.eta)), "per_lane"), "fail", "eta", "otherwise")
    widest = scaled(lambda self: 400 / np.ptp(self.seat.reward_range))
    says(finding(widest, "per_lane"), "fail", "different games", "otherwise")
    loose = swept(bound=lambda self, seat, rounds: Bound(rounds * np.ptp(seat.reward_range)))
    says(finding(loose, "per_lane"), "fail", "another bound")


def test_a_claim_to_take_a_box_for_each_lane():
    def stepping(size):
        def act(self):
            domain = self.seat.domain
            return domain.project(self.score * 1e-4 * size(domain.diameter))

        return swept(act, needs=Needs(full_feedback=True))

    says(finding(stepping(np.asarray), "per_lane"), "pass", "boxes")
    says(finding(stepping(np.max), "per_lane"), "fail", "different boxes", "otherwise")


def test_needs_left_out_of_a_declaration():
    def start(self, seat):
        self.score = seat.zeros() + seat.payoffs.mean() / seat.rounds

    wrong = variant(start=start, needs=Needs(simplex=True))
    declaration = "Needs(simplex=True, full_feedback=True, horizon=True, payoffs=True)"
    says(finding(wrong, "needs"), "fail", "bandit", "horizon hidden", declaration)
    says(finding(variant(start=start, needs=eval(declaration)), "needs"), "pass")


def test_one_that_declares_nothing_is_only_told_what_to_declare():
    says(finding(Leader, "needs"), "warn", "Needs(simplex=True, full_feedback=True)")


def test_a_need_that_has_no_field_is_a_warning():
    def observe(self, feedback):
        _, _ = feedback.actions

    two_seats = variant(observe=observe, needs=Needs(full_feedback=True, drawn_actions=True))
    says(finding(two_seats, "needs"), "warn", "2×4×3", "two_bridges", "unmet")


def root(self, seat, rounds, **kind):
    return Bound(2 * np.ptp(seat.reward_range) * np.sqrt(rounds * np.log(seat.n_actions)), **kind)


@pytest.mark.parametrize("sure", [True, False])
def test_follow_the_leader_has_no_bound(sure):
    wrong = variant(bound=lambda *arguments: root(*arguments, sure=sure))
    says(finding(wrong, "bound", rounds=1000), "fail", "two_bridges", "above its bound")


def test_a_bound_in_the_wrong_units_or_of_the_wrong_kind():
    hedge = type(arena.strategy("hedge"))
    says(finding(variant(hedge, bound=root), "bound"), "pass")
    unit_range = variant(hedge, bound=lambda self, seat, rounds: Bound(10 * rounds**0.5))
    says(finding(unit_range, "bound"), "fail", "3×5", "reward_range")
    swap = variant(hedge, bound=lambda self, seat, rounds: Bound(0.0, "swap"))
    says(finding(swap, "bound"), "fail", "swap regret")


def test_a_false_claim_to_be_traceable(monkeypatch):
    monkeypatch.setattr("arena.checks.declarations._COMPILED", 200)
    says(finding(variant(traceable=True), "traceable"), "fail", "batched = True")
    pytest.importorskip("jax")

    def observe(self, feedback):
        self.score = self.score + np.array([max(r) for r in feedback.rewards.T]) + feedback.rewards

    says(finding(variant(Soft, traceable=True, observe=observe), "traceable"), "fail", "compiled")
    says(finding(variant(Soft, traceable=True), "traceable"), "pass")


def test_a_whole_number_that_overflows_only_once_compiled(monkeypatch):
    monkeypatch.setattr("arena.checks.declarations._COMPILED", 500)
    pytest.importorskip("jax")

    class Halving(Soft):
        traceable = True
        t = 0

        def act(self):
            chance = 1 / 2**self.t
            return (1 - chance) * super().act() + chance / len(self.score)

        def observe(self, feedback):
            super().observe(feedback)
            self.t = self.t + 1

    says(finding(Halving, "traceable", rounds=20), "fail", "compiled")


def spins(history):
    while history.round == 3:
        pass
    return 0


def sleeps(history):
    try:
        time.sleep(60)
    except BaseException:
        time.sleep(60)


@pytest.mark.parametrize("hanging", [spins, sleeps])
def test_a_hang_is_reported_with_its_place_and_hides_no_other(hanging, monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE", 0.4)
    skip = [name for name in [*CHECKS, "scorecard"] if name != "valid"]
    report = arena.check([hanging, "uniform"], rounds=50, skip=skip, raises=False)
    says(report.checkups[0].findings["valid"], "fail", "It hangs", f"in {hanging.__name__}")
    assert not report.checkups[1].failed


def test_a_hang_is_reported_outside_the_main_thread(monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE", 0.4)
    found = []
    thread = threading.Thread(target=lambda: found.append(finding(spins, "valid")), daemon=True)
    thread.start()
    thread.join(30)
    says(found[0], "fail", "It hangs")


@pytest.mark.parametrize(
    ("cost", "status", "words"),
    [
        (lambda t: 2e-5, "pass", "20 µs a round"),
        (lambda t: 2e-3, "warn", "2 ms a round"),
        (lambda t: 2e-6 * t, "warn", "slow down"),
        (lambda t: 0.5, "fail", "500 ms a round"),
    ],
)
def test_time_per_round_on_a_clock_that_the_strategy_moves(cost, status, words, monkeypatch):
    spent = []
    monkeypatch.setattr(time, "process_time", lambda: sum(spent))
    monkeypatch.setattr(time, "perf_counter", lambda: sum(spent))

    def act(self):
        spent.append(cost(len(spent)))
        return 0

    says(finding(variant(act=act), "speed"), status, words)
    assert status != "fail" or sum(spent) < 3 * speed._PATIENCE


def test_the_scorecard_tells_a_learner_from_follow_the_leader():
    skip = [name for name in CHECKS if name != "valid"]
    report = arena.check(["ftl", "hedge(eta=horizon)"], rounds=300, skip=skip)
    ftl, hedge = ({score.game: score for score in c.scorecard} for c in report.checkups)
    # It loses every round on the two bridges, where either bridge loses half.
    assert (ftl["two_bridges"].regret, ftl["two_bridges"].growth) == (150, pytest.approx(1))
    assert ftl["two_bridges"].verdict == ftl["punisher"].verdict == "linear"
    assert ftl["stochastic_sequence"].verdict == "sublinear"
    assert {score.verdict for score in hedge.values()} == {"sublinear"}
    alone = arena.play("two_bridges", ["hedge"], rounds=300).summary["external_regret"].item()
    assert ftl["two_bridges"].hedge_regret == pytest.approx(alone)


def test_a_failure_fails_the_test_that_asked():
    with pytest.raises(AssertionError, match=r"FAILED: wrong \(valid\)") as raised:
        arena.check(variant(act=lambda self: -1))
    assert not raised.value.report


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": []}, "no strategy to check"),
        ({"strategies": "hedg"}, 'Did you mean "hedge"'),
        ({"strategies": "hedge", "skip": "lane"}, 'Did you mean "lanes"'),
        ({"strategies": "hedge", "rounds": 5}, "rounds should be greater than or equal to 20"),
    ],
)
def test_mistakes_in_the_call(options, message):
    with pytest.raises(arena.ArenaError, match=message):
        arena.check(**options)
