"""Plays a job from its first round to its last."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from arena.core.errors import MachineError
from arena.engine.backend import NotCompiledWarning, choose_backend, refusal, show_hint, undeclared
from arena.engine.compiled import tiles
from arena.engine.compiled.state import UntraceableError
from arena.engine.job import Job
from arena.engine.players import traceable
from arena.engine.recorder import InvalidPlayError, Recorder, Recording
from arena.engine.seeded import seeded
from arena.engine.spread import spread
from arena.engine.stage import Stage

Progress = Callable[[int], object]
"""Told how many of the job's rounds have been played so far."""


@seeded
def run(job: Job, progress: Progress = lambda rounds: None) -> Recording:
    """Play a job. A strategy's failure is recorded as a forfeit; any other is raised."""
    show_hint(job)
    compiling = choose_backend(job) == "jax"
    try:
        return _play_or_replay(job, progress, compiling)
    except UntraceableError as error:
        if job.backend == "jax":
            raise refusal(str(error)) from error
        warnings.warn(f"playing in NumPy, since {error}", NotCompiledWarning, stacklevel=2)
    return _play_or_replay(job, progress, compiling=False)


def tracing_problem(job: Job) -> str | None:
    """Why a job can't be compiled, or None if it passes the audit throughout. Needs JAX."""
    try:
        if not (problem := undeclared(job)):
            _play_or_replay(replace(job, backend="jax"), lambda rounds: None, compiling=True)
    except UntraceableError as error:
        return str(error)
    return problem


def _play_or_replay(job: Job, progress: Progress, compiling: bool) -> Recording:
    """Play traceable strategies unguarded and, if anything fails, again with every move checked.

    The draws depend on the keys alone, so the replay finds the culprit and the round.
    """
    if not any(map(traceable, job.strategies)):
        return _play(job, progress)
    try:
        return _compiled(job, progress) if compiling else _play(job, progress)
    except MachineError, MemoryError, UntraceableError:
        raise
    except (Exception, SystemExit) as error:
        failure = error
    recording = _play(job, progress, careful=True)
    for lineup, forfeits in zip(job.lineups, recording.forfeits, strict=True):
        # Any other strategy was guarded the first time too, so its forfeit explains nothing.
        if any(traceable(job.strategies[one]) for one in set(lineup[list(forfeits)])):
            return recording
    if not isinstance(failure, InvalidPlayError):
        failure.add_note("No strategy was at fault when the job was replayed move by move.")
        raise failure
    if compiling:
        raise UntraceableError("a compiled move was invalid, though none forfeits in NumPy")
    return recording


def _play(job: Job, progress: Progress, careful: bool = False) -> Recording:
    stage = Stage(job, careful, sharing=True)
    try:
        recorder = Recorder(job, stage)

        def advance(end: int) -> Iterator[None]:
            return map(recorder.add, stage.blocks(recorder.rounds, end))

        return _record(recorder, advance, progress, "numpy")
    finally:
        stage.stop()


def _compiled(job: Job, progress: Progress) -> Recording:
    try:
        from arena.engine.compiled.audit import Compiled
    except (ImportError, RuntimeError) as error:
        raise UntraceableError(f"the installed JAX doesn't load ({error})") from error

    def play(job: Job, count: int) -> Recording:
        with Compiled(job, count) as compiled:
            return _record(compiled.recorder, compiled.advance, progress, "jax")

    layout = tiles.layout(job)
    if layout.count > 1 or len(layout.lanes) > job.lanes:
        # Code may keep its lanes on any axis, or branch on what is fixed, and so not suit tiles.
        with suppress(tiles.TilingError):
            return spread(play(job.only(layout.lanes), layout.count), layout.places)
    return play(job, 1)


def _record(
    recorder: Recorder, advance: Callable[[int], Iterator[None]], progress: Progress, backend: str
) -> Recording:
    for stop in recorder.stops:
        for _ in advance(stop):
            progress(recorder.rounds)
        recorder.checkpoint()
        if recorder.done:
            break
    return recorder.finish(backend)
