"""One solve's particulars, and the call that carries it out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, DType, complex_like, dense, in_columns
from ._result import Progress, Result

Callback = Callable[[Array], object]
Monitor = Callable[[Progress], object]


def _start(x0: ArrayLike | None, shape: tuple[int, ...], dtype: DType) -> Array:
    """The array that the solution goes to."""
    if x0 is None:
        return np.empty(shape, dtype, order="F")
    guess = dense(x0, "x0", shape[0])
    if guess.shape != shape and {guess.shape[1:], shape[1:]} != {(), (1,)}:
        raise ValueError(f"x0 has shape {guess.shape}, but the solution has shape {shape}")
    if guess.dtype.kind == "c":
        dtype = complex_like(dtype, guess.dtype)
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

    def run(self, solver: "_core.SolverHandle", b: Array, unknowns: int, dtype: DType) -> Result:
        """Solves for a checked b, in this dtype or, after a complex guess, its complex form."""
        x0, op, limits, callback, monitor = self
        x = _start(x0, (unknowns, *b.shape[1:]), dtype)
        observe = None if callback is None and monitor is None else self.observe
        history, outcome = _core.solver_solve(
            solver,
            in_columns(b, x.dtype),
            x,
            op,
            x0 is not None,
            limits,
            observe,
            callback is not None,
        )
        return Result(x, *outcome, np.frombuffer(history))
