"""What is noticed while a round is traced: what it can't follow, and what to watch for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from inspect import getfile
from pathlib import Path
from traceback import walk_stack, walk_tb
from typing import Any

from arena.core.errors import explain
from arena.core.game import Game
from arena.core.measure import Measure
from arena.core.strategy import Strategy
from arena.engine.compiled.state import UntraceableError

INVALID = "invalid"
"""The reason of an alarm that a move-by-move replay in NumPy will explain."""


@dataclass
class Notes:
    refusals: list[str] = field(default_factory=list)
    alarms: list[tuple[str, Any]] = field(default_factory=list)
    """Each reason to distrust a compiled round, with the traced flags that say when it applies."""
    indices: list[tuple[Any, int]] = field(default_factory=list)
    """Traced values that need no check, each with a size that it is sure to be an index for."""
    writing: bool = False
    """Whether arrays may be written into just now, as a measure may write into its totals."""


_notes: ContextVar[Notes] = ContextVar("notes")


@contextmanager
def taking_notes() -> Iterator[Notes]:
    """Any error within leaves as ``UntraceableError``, even a refusal that a ``try`` caught."""
    token = _notes.set(notes := Notes())
    try:
        yield notes
    except Exception as error:
        place = _place(reversed(list(walk_tb(error.__traceback__))))
        raise UntraceableError(place + _reason(error)) from error
    finally:
        _notes.reset(token)
    if notes.refusals:
        raise UntraceableError(notes.refusals[0])


def noted(error: Exception) -> Exception:
    """Note an error that NumPy wouldn't raise, in case the traced code catches it."""
    _notes.get(Notes()).refusals.append(_here() + _reason(error))
    return error


def writing() -> bool:
    return _notes.get().writing


def vouch(index: Any, size: int) -> None:
    _notes.get().indices.append((index, size))


def in_range(index: Any, size: int) -> bool:
    return any(known is index and bound <= size for known, bound in _notes.get().indices)


def alarm(flags: Any, reason: str = INVALID) -> None:
    """Give up the compiled match if any of ``flags`` is true in any round."""
    _notes.get().alarms.append((reason if reason is INVALID else _here() + reason, flags))


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, UntraceableError) else explain(error)[0]


def _here() -> str:
    return _place(walk_stack(sys._getframe()))


def _place(frames: Any) -> str:
    """The first of these frames that is in a strategy's, game's or measure's own code."""
    core = Path(getfile(Strategy)).parent
    for frame, line in frames:
        owner, file = frame.f_locals.get("self"), Path(frame.f_code.co_filename)
        if isinstance(owner, Strategy | Game | Measure) and file.parent != core:
            return f"{owner.name} ({file.name}, line {line}): "
    return ""
