"""lsmr, with SciPy's stopping rules and its eight return values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import norm

from .._arrays import Array
from .._matrix import Matrix, as_operator
from .._operator import MatrixFree, Operator
from .._solver import Solver
from ._system import one_column

# SciPy's values of istop.
_GUESS_SOLVES, _SOLVED, _LEAST_SQUARES, _SOLVED_TO_ROUNDING, _LEAST_TO_ROUNDING, _LIMIT = (
    0,
    1,
    2,
    4,
    5,
    7,
)

# sprax's tolerance is relative to b, SciPy's to the norms of A and x. Where that makes SciPy's the
# stricter, the solve goes on with its tolerance this much smaller.
_TIGHTENING = 1e-3


def _damped(a: Operator, damp: float) -> Operator:
    """A stacked on damp I."""
    rows, cols = a.shape
    return MatrixFree(
        lambda x: np.concatenate([a @ x, damp * x]),
        (rows + cols, cols),
        a.dtype,
        rmatvec=lambda y: a.rmatvec(y[:rows]) + damp * y[rows:],
    )


def _size_of(a: Operator, b: Array) -> float:
    """The Frobenius norm or, without entries, a lower bound on it."""
    if isinstance(a, Matrix):
        return float(norm(a._entries().value))
    return float(norm(a.rmatvec(b)) / norm(b)) if b.any() else 0.0


def lsmr(
    A: Any,
    b: ArrayLike,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float | None = 1e8,
    maxiter: int | None = None,
    show: bool = False,
    x0: ArrayLike | None = None,
    **options: Any,
) -> tuple[Array, int, int, float, float, float, float, float]:
    """Minimise norm(b - A x)^2 + damp^2 norm(x - x0)^2 by LSMR.

    Returns (x, istop, itn, normr, normar, norma, conda, normx) as SciPy does, with recomputed
    norms. The condition number is not estimated: conda is NaN, and `conlim` has no effect.
    """
    a = as_operator(A, options, borrow=True)
    rows, cols = a.shape
    b = one_column(b, "b", rows)
    x = np.zeros(cols, np.result_type(a.dtype, b)) if x0 is None else one_column(x0, "x0", cols)
    limit = min(rows, cols) if maxiter is None else maxiter
    norm_a, norm_b = float(np.hypot(_size_of(a, b), damp * np.sqrt(cols))), norm(b)
    if damp:
        a, b = _damped(a, damp), np.concatenate([b, damp * x])
    solver = Solver(a, **{"method": "lsmr", "preconditioner": "none", **options})
    iterations, rtol = 0, min(atol, btol)
    while True:
        result = solver.solve(b, x, rtol=rtol, max_iterations=limit - iterations, check=False)
        x, iterations, rtol = result.x, iterations + result.iterations, rtol * _TIGHTENING
        r = b - a @ x
        norm_r, norm_ar, norm_x = float(norm(r)), float(norm(a.rmatvec(r))), float(norm(x))
        eps = float(np.finfo(x.dtype).eps)
        rules = {
            _GUESS_SOLVES: iterations == 0 and norm_ar == 0,
            _SOLVED: norm_r <= btol * norm_b + atol * norm_a * norm_x,
            _LEAST_SQUARES: norm_ar <= atol * norm_a * norm_r,
            _SOLVED_TO_ROUNDING: norm_r <= eps * (norm_b + norm_a * norm_x),
            _LEAST_TO_ROUNDING: norm_ar <= eps * norm_a * norm_r,
            _LIMIT: not result.converged or rtol < eps**2,
        }
        if (istop := next((code for code, met in rules.items() if met), None)) is not None:
            break
    if show:
        print(f"LSMR: istop {istop} after {iterations} iterations, norm(r) = {norm_r:.1e}")
    return x, istop, iterations, norm_r, norm_ar, norm_a, np.nan, norm_x
