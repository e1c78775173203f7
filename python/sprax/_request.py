"""One solve's particulars, and the call that carries it out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, DType, complex_like, in_columns
from ._device import DeviceArray, operand, to_device
from ._distribution import Distribution
from ._result import Progress, Result

Callback = Callable[[Array], object]
Monitor = Callable[[Progress], object]


def _check_guess(guess: Array | DeviceArray, shape: tuple[int, ...], dtype: DType) -> DType:
    """Returns the type of the solution."""
    if guess.shape != shape and {guess.shape[1:], shape[1:]} != {(), (1,)}:
        raise ValueError(f"x0 has shape {guess.shape}, but the solution has shape {shape}")
    return complex_like(dtype, guess.dtype) if guess.dtype.kind == "c" else dtype


def _start_on(
    device: str, x0: ArrayLike | None, shape: tuple[int, ...], dtype: DType
) -> DeviceArray:
    """The array on a device that the solution goes to."""
    if x0 is None:
        return DeviceArray(device, shape, dtype)
    guess = to_device(operand(x0, "x0", shape[0]), device)
    x = DeviceArray(device, shape, _check_guess(guess, shape, dtype))
    _core.vector_assign(guess._handle, x._handle)
    return x


def _start(x0: ArrayLike | None, shape: tuple[int, ...], dtype: DType) -> Array:
    """The array that the solution goes to."""
    if x0 is None:
        return np.empty(shape, dtype, order="F")
    guess = np.asarray(operand(x0, "x0", shape[0]))
    dtype = _check_guess(guess, shape, dtype)
    return np.array(guess.reshape(shape), dtype, order="F")


class Request(NamedTuple):
    """A sprax_request."""

    x0: ArrayLike | None
    op: int
    limits: "_core.OptionsHandle | None"
    callback: Callback | None
    monitor: Monitor | None

    def observe(self, x: Array, progress: tuple[Any, ...]) -> bool:
        """Tells the caller's functions of an iteration. Returns whether to go on."""
        try:
            if self.callback is not None:
                self.callback(x)
            if self.monitor is not None:
                self.monitor(Progress(*progress))
        except StopIteration:
            return False
        return True

    def run(
        self, solver: "_core.SolverHandle", b: Array | DeviceArray, unknowns: int, dtype: DType
    ) -> Result:
        """Solves for a checked b, in this dtype or, after a complex guess, its complex form."""
        x0 = self.x0
        shape = (unknowns, *b.shape[1:])
        x: Any
        vectors: tuple[Any, Any]
        if isinstance(b, DeviceArray):
            x = _start_on(b.device, x0, shape, dtype)
            b = b.astype(x.dtype, copy=False)
            vectors = b._handle, x._handle
        else:
            x = _start(x0, shape, dtype)
            vectors = in_columns(b, x.dtype), x
        return self._call(solver, vectors, x, self.callback is not None)

    def run_shared(
        self,
        solver: "_core.SolverHandle",
        b: Array,
        sides: tuple[Distribution, Distribution],
        dtype: DType,
    ) -> Result:
        """The same for this rank's rows of b and of x, whose distributions are `sides`."""
        rows, cols = sides
        with rows._ranks.together():
            x = _start(self.x0, (cols.owned, *b.shape[1:]), dtype)
        rows._ranks.all_or_none(x0=self.x0)
        (iterates,) = rows._ranks.most(self.callback is not None)
        x = in_columns(x, rows._ranks.common(x.dtype))
        b = in_columns(b, x.dtype)
        return self._call(solver, (rows._vector(b), cols._vector(x)), x, bool(iterates))

    def _call(
        self, solver: "_core.SolverHandle", vectors: tuple[Any, Any], x: Any, wants_iterate: bool
    ) -> Result:
        observe = self.observe if wants_iterate or self.monitor is not None else None
        history, outcome = _core.solver_solve(
            solver, *vectors, self.op, self.x0 is not None, self.limits, observe, wants_iterate
        )
        return Result(x, *outcome, np.frombuffer(history))
