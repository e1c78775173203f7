"""What a solve reports, while it runs and at its end."""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array
from ._paths import Path


@dataclass(slots=True, eq=False)
class Result:
    """The outcome of a solve. NumPy takes it as x.

    With several columns, the figures are those of the worst one.

    Attributes:
        x: The solution, or the best approximation found. It has as many dimensions as b.
        converged: Whether the residual, recomputed from A, b and x, meets the tolerance.
        reason: Why the solve stopped, as a name.
        iterations: The number of iterations.
        residual: norm(b - A x) / norm(b), or norm(A^H r) / norm(A^H b) for least squares.
        message: The reason in words and, after a failure, a next step.
        method: The method that finished.
        preconditioner: Its preconditioner or factorisation.
        format: The storage format of the products.
        factorised: Whether the whole matrix was factorised.
        projected: The share of b that a declared null space removed, in norm.
        seconds: The time of the call, with any set-up that it needed.
        device: Where it ran.
        ranks: On how many processes.
        history: The relative residuals of the last column, from iteration 0.
        explanation: With `explain=True`, each route that was tried and why.
    """

    x: Array = field(repr=False)
    converged: bool
    reason: str
    iterations: int
    residual: float
    message: str = field(repr=False)
    method: str
    preconditioner: str
    format: str
    factorised: bool
    projected: float = field(repr=False)
    seconds: float
    device: str = field(repr=False)
    ranks: int = field(repr=False)
    history: Array = field(repr=False)
    explanation: str | None = field(default=None, repr=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.x, dtype) if copy else np.asarray(self.x, dtype)

    def plot(self, path: Path, title: str | None = None) -> None:
        """Draw the history as an SVG file."""
        _core.plot_convergence(self.history, title, os.fsencode(path))


class Progress(NamedTuple):
    """What a monitor sees after each iteration. `residual` is the method's own estimate."""

    column: int
    iteration: int
    residual: float
    target: float
    seconds: float
    method: str
    preconditioner: str


class NotConverged(RuntimeError):
    """A solve or a ranking did not converge. `result` holds the best found, and the reason."""

    def __init__(self, result: Any) -> None:
        super().__init__(result.message)
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return NotConverged, (self.result,)
