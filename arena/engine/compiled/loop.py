"""Traces one round of a tile, and compiles it into a loop."""

from itertools import accumulate, batched, pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from arena.core.arrays import Array, frozen
from arena.core.measure import Record
from arena.engine.accounts import Accounts
from arena.engine.compiled import kernel, state
from arena.engine.compiled.notes import INVALID, alarm, taking_notes
from arena.engine.compiled.state import State, UntraceableError
from arena.engine.compiled.tiles import Packed, Packing
from arena.engine.compiled.traced import Traced, bare
from arena.engine.compiled.unrolled import evaluate
from arena.engine.guard import EXACT
from arena.engine.recorder import InvalidPlayError
from arena.engine.stage import Stage


class Parts(NamedTuple):
    """All that a compiled round changes."""

    stage: Stage
    accounts: Accounts | None
    """None where the measures stay outside the loop, which then hands out every round's record."""


class Loop:
    """Rounds of ``parts``, as a function of the values that they change and the values given.

    ``given`` has the paths to take as arguments, and tracing adds any others that change. All else
    is built in. ``sample`` is a block already played, and ``size`` the most rounds to hand out.
    """

    def __init__(self, parts: Parts, given: list[str], sample: Record, size: int) -> None:
        self.parts, self.given, self.size = parts, set(given), size
        self.sample = sample if parts.accounts is None else {}
        self.spans = list(pairwise(accumulate((x.size for x in self.sample.values()), initial=0)))
        self.start = state.read(parts)
        with kernel.float64():
            while True:
                values = {path: np.asarray(self.start[path]) for path in sorted(self.given)}
                with taking_notes() as self.notes, jax.disable_jit():
                    self.round, self.results = jax.make_jaxpr(self._step, return_shape=True)(
                        values, 0
                    )
                if len(values) == len(self.given):
                    break
            self.reasons = [reason for reason, _ in self.notes.alarms]
            self.carried = Packing({path: values[path] for path in self.results[0]})
            jaxpr = self.round.jaxpr
            read = {id(v) for v in (*jaxpr.outvars, *(v for e in jaxpr.eqns for v in e.invars))}
            used = (path for path, v in zip(values, jaxpr.invars, strict=False) if id(v) in read)
            self.fixed = Packing({p: values[p] for p in used if p not in self.carried.places})
            self.arguments = self.carried.places.keys() | self.fixed.places.keys()
            small = not self.spans or parts.stage.lanes == 1 or self.spans[-1][1] <= 1024
            arguments = self.carried.empty(), self.fixed.empty(), np.zeros(2, int)
            self.compiled = kernel.compiled(self._rounds, arguments, small)

    def _step(self, values: State, round: Any) -> tuple[State, list[Any], Any]:
        """Trace one round on the tile's own objects, and put them back as they were."""
        stage, accounts = self.parts
        now = Traced(round, python=True)
        arrays = {path: x for path, x in self.start.items() if isinstance(x, np.ndarray)}
        state.write(
            self.parts,
            {path: frozen(x.view()) for path, x in arrays.items()}
            | {p: Traced(x, type(self.start[p]) in (bool, int, float)) for p, x in values.items()},
        )
        try:
            before = state.read(self.parts)
            block = stage.play(now, 1)  # type: ignore[arg-type]
            if accounts is not None:
                # Constant play too, or a measure might take a path that is meant for NumPy alone.
                block = {key: Traced(bare(x)) for key, x in block.items()}  # type: ignore[misc]
                for scope in accounts.scopes:
                    alarm(bare(~scope.domain.within(block["point", scope.seat][0], EXACT)))
                self.notes.writing = True
                accounts.add(block, now)  # type: ignore[arg-type]
            after = state.read(self.parts)
        finally:
            state.write(self.parts, {p: x for p, x in self.start.items() if state.numeric(x)})
        self.given.update(state.changed(before, after))
        following = {
            p: jnp.asarray(bare(after[p])) for p in values if bare(after[p]) is not values[p]
        }
        for path, x in following.items():
            if x.dtype != values[path].dtype:
                raise UntraceableError(
                    f"{state.shown(path)} turns from {values[path].dtype} into {x.dtype}"
                )
        # One row for the whole record: a loop that fills several arrays isn't made one kernel.
        row = [jnp.ravel(bare(block[key])).astype(float) for key in self.sample]
        return following, [flags for _, flags in self.notes.alarms], row and jnp.concatenate(row)

    def _rounds(self, fuse: kernel.Fuse) -> Any:
        shapes = sorted({flags.shape for flags in self.results[1]})
        unused = {path: np.asarray(self.start[path]) for path in sorted(self.given)}

        def step(values: State, fixed: State, sounded: list[Any], round: Any) -> Any:
            arguments = [*(unused | fixed | values).values(), round]
            results = evaluate(self.round, arguments, fuse)
            values, alarms, row = jax.tree.unflatten(jax.tree.structure(self.results), results)
            # For each shape of flags, the highest number of an alarm that has sounded.
            sounded, joined = list(sounded), dict[tuple[int, int], Any]()
            for number, flags in zip(self._numbers(), alarms, strict=True):
                key = number, shapes.index(flags.shape)
                joined[key] = flags | joined[key] if key in joined else flags
            for (number, place), flags in joined.items():
                sounded[place] = jnp.maximum(sounded[place], jnp.where(flags, number, 0))
            return values, sounded, row

        def loop(values: State, fixed: State, first: Any, count: Any) -> Any:
            def body(t: Any, carry: Any) -> Any:
                inner = fuse(step) if self.spans else step
                values, sounded, row = inner(carry[0], fixed, carry[1], first + t)
                rows = (
                    jax.lax.dynamic_update_index_in_dim(carry[2], row, t, 0) if self.spans else ()
                )
                return values, sounded, rows

            # This is lax.scan with a variable length, so that one compilation serves every block.
            rows = jnp.zeros((self.size, self.spans[-1][1])) if self.spans else ()
            silence = [jnp.zeros(shape, int) for shape in shapes]
            return jax.lax.fori_loop(0, count, body, (values, silence, rows))

        def rounds(carried: Packed, fixed: Packed, span: Any) -> Any:
            values, sounded, rows = loop(
                self.carried.unpacked(carried), self.fixed.unpacked(fixed), span[0], span[1]
            )
            packed = {
                dtype: jnp.concatenate([x.ravel() for x in values.values() if x.dtype == dtype])
                for dtype in carried
            }
            return packed, jnp.max(jnp.array([0, *(x.max() for x in sounded)])), rows

        return fuse(rounds)

    def _numbers(self) -> list[int]:
        """Each alarm's number. An invalid move has the lowest, since other alarms may cause it."""
        last = len(self.reasons) + 1
        return [1 if reason is INVALID else last - i for i, reason in enumerate(self.reasons)]

    def packed(self, whole: State, count: int, chosen: Array) -> list[Packed]:
        """The carried values and the fixed ones, for the ``chosen`` of a job's ``count`` tiles."""
        for path in self.arguments - whole.keys():
            raise UntraceableError(f"{state.shown(path)} comes or goes during play")
        return [packing.packed(whole, count, chosen) for packing in (self.carried, self.fixed)]

    def play(self, carried: Packed, fixed: Packed, first: int, count: int) -> Record:
        """Advance each tile's ``carried`` by ``count`` rounds from round ``first``.

        Gives their record, if the measures are outside the loop.
        """
        span = np.array([first, count])

        def start(tile: int) -> Any:
            own = ({dtype: x[tile] for dtype, x in side.items()} for side in (carried, fixed))
            return self.compiled(*own, span)

        with kernel.float64():
            # Waiting for each call in turn would cost more than a short stretch does.
            for tiles in batched(range(len(next(iter(carried.values())))), 16, strict=False):
                for tile, result in zip(tiles, [*map(start, tiles)], strict=True):
                    packed, sounded, rows = result
                    self._heed(int(np.asarray(sounded)), first + count)
                    for dtype, values in packed.items():
                        carried[dtype][tile] = values
        rows = np.asarray(rows)[:count]
        if self.spans and count > 8 * rows.shape[1]:
            rows = np.asfortranarray(rows)  # NumPy is fast along the axis that is contiguous
        return {
            key: rows[:, start:end].reshape(count, *x.shape[1:]).astype(x.dtype, copy=False)
            for (key, x), (start, end) in zip(self.sample.items(), self.spans, strict=True)
        }

    def _heed(self, alarm: int, rounds: int) -> None:
        if alarm:
            reason = self.reasons[self._numbers().index(alarm)]
            if reason is INVALID:
                raise InvalidPlayError
            raise UntraceableError(f"{reason}, by round {rounds:,}")
