"""spsolve and factorized: solutions as accurate as the precision allows."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import ArrayLike, DTypeLike

from .._arrays import Array, DType, dense, value_dtype
from .._result import NotConverged, Result
from .._solver import Solver, solve
from ._system import order_of

# A stable factorisation of a well-conditioned matrix leaves a residual of some tens of roundings.
_ROUNDINGS = 50


@functools.cache
def _full_accuracy(a_dtype: DTypeLike, b_dtype: DType) -> float:
    dtype = np.promote_types(value_dtype(np.dtype(a_dtype)), b_dtype)
    return _ROUNDINGS * float(np.finfo(dtype).eps)


def _is_solved(result: Result) -> bool:
    """Whether x is as good as a factorisation's. Warns where that is not very good."""
    if result.converged:
        return True
    if result.residual <= np.sqrt(np.finfo(result.x.dtype).eps):
        return True
    if result.reason == "rounding":
        words = f"The matrix is ill-conditioned: the relative residual is {result.residual:.1e}"
        warnings.warn(words, scipy.linalg.LinAlgWarning, stacklevel=3)
    return result.reason == "rounding"


def spsolve(
    A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True, **options: Any
) -> Any:
    """Solve A x = b to full accuracy, by the method that suits the matrix.

    A sparse b of several columns gives a sparse x. Where there is no solution, x is all NaN and
    there is a MatrixRankWarning. `permc_spec` and `use_umfpack` have no effect.
    """
    columns = dense(b, "b", order_of(A))
    if columns.shape[1:] == (1,):
        columns = columns[:, 0]
    options.setdefault("rtol", _full_accuracy(getattr(A, "dtype", float), columns.dtype))
    result = solve(A, columns, check=False, **options)
    if not _is_solved(result):
        if result.reason != "singular":
            raise NotConverged(result)
        warnings.warn(
            "Matrix is exactly singular", scipy.sparse.linalg.MatrixRankWarning, stacklevel=2
        )
        result.x.fill(np.nan)
    if columns.ndim == 2 and scipy.sparse.issparse(b):
        is_array = isinstance(A if scipy.sparse.issparse(A) else b, scipy.sparse.sparray)
        return (scipy.sparse.csc_array if is_array else scipy.sparse.csc_matrix)(result.x)
    return result.x


def factorized(A: Any, **options: Any) -> Callable[[ArrayLike], Array]:
    """Factorise A, and return a function that solves A x = b to full accuracy.

    That function raises NotConverged, a RuntimeError, for a b that has no solution.
    """
    order_of(A)
    solver = Solver(A, **{"method": "direct", **options})

    def solve_with_factors(b: ArrayLike) -> Array:
        columns = dense(b, "b")
        rtol = options.get("rtol", _full_accuracy(solver.matrix.dtype, columns.dtype))
        result = solver.solve(columns, rtol=rtol, check=False)
        if not _is_solved(result):
            raise NotConverged(result)
        return result.x

    return solve_with_factors
