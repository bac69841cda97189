"""Strategies written as one function of the match so far."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import partial
from inspect import Parameter, Signature
from types import ModuleType, new_class
from typing import Any, ClassVar, NoReturn

from arena.core.errors import ArenaError, HiddenError, suggest
from arena.core.feedback import Feedback
from arena.core.parameters import bind, parts_of, write_call
from arena.core.reach import Reach
from arena.core.seat import Seat
from arena.core.signatures import signature_of
from arena.core.strategy import Needs, Strategy

_append = list.append


class _Record(list[Any]):
    """A list that grows only as Arena adds rounds to it. Its slices are ordinary lists."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("the history can't be changed. Take a copy, as in list(history.theirs)")

    def __reduce__(self) -> tuple[Any, ...]:
        return _Record, (list(self),)

    append = extend = insert = pop = remove = clear = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse


class History:
    """The match so far, as a strategy written as a function sees it.

    >>> def copy_them(history):
    ...     return history.theirs[-1] if history.round else "rock"
    >>> arena.play("rps", [copy_them, "constant(2)"], rounds=3, history=True).actions[0]
    array([0, 2, 2])
    """

    __slots__ = ("memory", "mine", "others", "payoffs", "round", "seat", "theirs")

    mine: Sequence[int]
    """This seat's actions, oldest first, as they were played after any noise."""
    theirs: Sequence[int]
    """The opponent's actions, in a game of two seats."""
    others: Sequence[Sequence[int]]
    """The actions of each other seat, in seat order."""
    payoffs: Sequence[float]
    """What this seat has received in each round."""
    round: int
    """The coming round, counted from 0."""
    seat: Seat
    memory: dict[Any, Any]
    """Yours to write in. It lasts for the match."""

    def __init__(self, seat: Seat) -> None:
        self.seat, self.round, self.memory, self.payoffs = seat, 0, {}, _Record()
        if seat.drawn:
            self.mine = _Record()
        if seat.drawn and seat.full_feedback and seat.shape is not None:
            self.others = tuple(_Record() for _ in seat.shape[1:])
            if len(self.others) == 1:
                self.theirs = self.others[0]

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)}" for name in _SHOWN if hasattr(self, name))
        return f"History({', '.join(shown)})"


_SHOWN = ("round", "mine", "others", "payoffs", "memory")


class _Partial(History):
    """A history that lacks something, and says why. A whole one is spared the slower look-ups."""

    __slots__ = ()

    def __getattr__(self, name: str) -> NoReturn:
        if name not in ("mine", "theirs", "others"):
            hint = suggest(name, History.__slots__)
            raise AttributeError(f"'History' object has no attribute {name!r}. {hint}")
        if not self.seat.drawn:
            raise HiddenError(f"there is no history.{name}, since no actions are drawn here")
        if name == "theirs" and hasattr(self, "others"):
            raise HiddenError("history.theirs needs exactly one opponent. Read history.others")
        raise HiddenError(f"there is no history.{name}, since others' actions aren't shown here")


class Function(Strategy):
    """The base of the class that ``from_function`` makes for each function."""

    function: ClassVar[Callable[..., Any]]
    _signature: ClassVar[Signature]
    _duel: ClassVar[bool] = False
    """It reads ``theirs`` and not ``others``."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        given = bind(self.name, self._signature, args, kwargs)
        defaults = {name: p.default for name, p in self._signature.parameters.items()}
        # Held by the object, so that a default such as `seen=[]` is copied for each match.
        self.parameters = defaults | given

    @classmethod
    def signature(cls) -> Signature:
        return cls._signature

    def __repr__(self) -> str:
        return write_call(self.name, self._signature, self.parameters)

    def unmet(self, seat: Seat) -> str | None:
        if reason := self.needs.unmet(seat):
            return reason
        return "needs exactly one opponent" if self._duel and len(seat.shape or ()) != 2 else None

    def start(self, seat: Seat) -> None:
        whole = seat.drawn and seat.full_feedback and len(seat.shape or ()) == 2
        self.history = history = (History if whole else _Partial)(seat)
        self.actions = [history.mine, *getattr(history, "others", ())] if seat.drawn else []
        # A callable object's state belongs to one match too. The call then skips our own frame.
        vars(self)["act"] = partial(deepcopy(type(self).function), history, **self.parameters)

    def act(self) -> NoReturn:
        raise ArenaError(f"{self} hasn't been started")

    def observe(self, feedback: Feedback) -> None:
        history, records = self.history, self.actions
        history.round += 1
        _append(history.payoffs, feedback.payoff)  # type: ignore[arg-type]
        actions = feedback.actions if records else ()
        for seat, record in enumerate(records):  # in a sandbox, zip's keyword alone costs more
            _append(record, actions[seat])  # type: ignore[arg-type]


class Observer:
    """Does the ``observe`` of started functions, one for each lane, with a call for all.

    It is no closure, so that a copy of a match in play writes to the copy's histories.
    """

    def __init__(self, players: Sequence[Function]) -> None:
        self.histories = [player.history for player in players]
        self.payoffs = [history.payoffs for history in self.histories]
        self.seats = list(zip(*(player.actions for player in players), strict=True))

    def __call__(self, feedback: Feedback) -> None:
        _extend(self.payoffs, feedback.payoff)
        for records, actions in zip(
            self.seats, feedback.actions if self.seats else (), strict=False
        ):
            _extend(records, actions)
        round = len(self.payoffs[0])
        for history in self.histories:
            history.round = round


def _extend(records: Iterable[Any], values: Any) -> None:
    deque(map(_append, records, values.tolist()), maxlen=0)


def is_function(thing: object) -> bool:
    """Whether something given for a strategy is to be called with a history."""
    return callable(thing) and not isinstance(thing, type | Strategy)


def from_function(function: Callable[..., Any], name: str | None = None) -> type[Function]:
    """The strategy class that plays ``function(history)``. Further arguments are its parameters.

    What it needs is read from the parts of the history that its code names, unless it has a
    ``needs`` attribute.
    """
    named = getattr(function, "func", function)  # a partial goes by what it wraps
    name = name or getattr(named, "__name__", type(named).__name__).strip("<>")
    names = Reach(function).names
    declared = getattr(function, "needs", None)
    if not isinstance(declared, Needs | None):
        raise ArenaError(f"{name}.needs must be a Needs, such as Needs(horizon=True)")
    needs = declared or _needs(names)
    namespace = {
        "__module__": getattr(named, "__module__", None) or __name__,
        "__doc__": named.__doc__,
        "name": name,
        "function": staticmethod(function),
        "needs": needs,
        "_signature": _parameters(function, name),
        "_duel": needs.drawn_actions and "theirs" in names and "others" not in names,
    }
    return new_class(name, (Function,), exec_body=lambda body: body.update(namespace))


def function_in(module: ModuleType, name: str) -> type[Function] | None:
    """The class for a file's function ``strategy``, unless that only serves the file's classes."""
    function: Any = vars(module).get("strategy")
    if not is_function(function) or getattr(function, "__module__", "") == "arena.catalog.resolve":
        return None
    classes = [x for x in vars(module).values() if isinstance(x, type) and issubclass(x, Strategy)]
    return None if function in Reach(*classes).functions else from_function(function, name)


def as_strategies(annotation: Any, value: Any) -> Any:
    """A parameter's value with its functions made strategies, if that is what it takes."""
    if isinstance(value, list | tuple):
        return type(value)(as_strategies(annotation, item) for item in value)
    wanted = is_function(value) and Strategy in parts_of(annotation)
    return from_function(value)() if wanted else value


def _needs(names: set[str]) -> Needs:
    if names & {"theirs", "others"}:
        return Needs(simplex=True, drawn_actions=True, full_feedback=True)
    return Needs(own_action="mine" in names)


def _parameters(function: Callable[..., Any], name: str) -> Signature:
    """The parameters after the history."""
    try:
        whole = signature_of(function)
    except ValueError:  # written in C
        return Signature()
    found = [*whole.parameters.values()]
    if not found or found[0].kind in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
        raise ArenaError(f"{name} must take the history, as in `def strategy(history):`.")
    return Signature(
        [
            p
            for p in found[1:]
            if p.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
        ]
    )
