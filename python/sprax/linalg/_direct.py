"""Solutions as accurate as the precision allows, and the objects of splu and spilu."""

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
from .._matrix import Matrix, Preconditioner
from .._result import NotConverged, Result
from .._solver import Solver, solve
from ._system import order_of

# A stable factorisation of a well-conditioned matrix leaves a residual of some tens of roundings.
_ROUNDINGS = 50
_SCIPY_FILL, _MOST_FILL = 10, 1000


@functools.cache
def _full_accuracy(a_dtype: DTypeLike, b_dtype: DType) -> float:
    dtype = np.promote_types(value_dtype(np.dtype(a_dtype)), b_dtype)
    return _ROUNDINGS * float(np.finfo(dtype).eps)


def _is_solved(result: Result, level: int = 3) -> bool:
    """Whether x is as good as a factorisation's. Warns where that is not very good."""
    if result.converged:
        return True
    if result.residual <= np.sqrt(np.finfo(result.x.dtype).eps):
        return True
    if result.reason == "rounding":
        words = f"The matrix is ill-conditioned: the relative residual is {result.residual:.1e}"
        warnings.warn(words, scipy.linalg.LinAlgWarning, stacklevel=level)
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


class _Factors:
    """Stands in for SciPy's SuperLU object.

    sprax's factors are not two triangular matrices. So the first use of `L`, `U`, `perm_r`,
    `perm_c` or `nnz` has SciPy factorise the matrix too, and gives its results.
    """

    def __init__(self, a: Matrix, by_scipy: Callable[[Any], Any]) -> None:
        self.shape = a.shape
        self._a, self._by_scipy = a, by_scipy

    def solve(self, rhs: ArrayLike, trans: str = "N") -> Array:
        """Solve with A, or for `trans` "T" or "H" with its transpose or adjoint."""
        if trans.upper() not in ("N", "T", "H"):
            raise ValueError(f"trans must be N, T or H, not {trans!r}")
        return self._solve(rhs, trans.upper())

    def _solve(self, rhs: ArrayLike, trans: str) -> Array:
        raise NotImplementedError

    @functools.cached_property
    def _triangles(self) -> Any:
        return self._by_scipy(self._a.to_scipy().tocsc())

    def __getattr__(self, name: str) -> Any:
        if name not in ("L", "U", "perm_r", "perm_c", "nnz"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._triangles, name)


class _CompleteFactors(_Factors):
    def __init__(self, a: Any, by_scipy: Callable[[Any], Any], options: dict[str, Any]) -> None:
        order_of(a)
        super().__init__(Matrix(a), by_scipy)
        self._has_rtol = "rtol" in options
        rtol = _full_accuracy(self._a.dtype, self._a.dtype)
        self._solver = Solver(self._a, **{"method": "direct", "rtol": rtol, **options})

    def _solve(self, rhs: ArrayLike, trans: str) -> Array:
        columns = dense(rhs, "b")
        as_set = self._has_rtol or columns.dtype is self._a.dtype
        rtol = None if as_set else _full_accuracy(self._a.dtype, columns.dtype)
        result = self._solver.solve(
            columns, transpose=trans == "T", adjoint=trans == "H", rtol=rtol, check=False
        )
        if not _is_solved(result, level=4):
            raise NotConverged(result)
        return result.x


class _IncompleteFactors(_Factors):
    def __init__(self, a: Any, by_scipy: Callable[[Any], Any], options: dict[str, Any]) -> None:
        order_of(a)
        super().__init__(Matrix(a), by_scipy)
        try:
            m = Preconditioner(self._a, "ilut", **options)
        except np.linalg.LinAlgError as error:
            raise RuntimeError(str(error)) from error
        self._by_trans = {"N": m, "T": m.T, "H": m.H}

    def _solve(self, rhs: ArrayLike, trans: str) -> Array:
        x: Array = self._by_trans[trans].multiply(rhs)
        return x


def factorized(A: Any, **options: Any) -> Callable[[ArrayLike], Array]:
    """Factorise A, and return a function that solves A x = b to full accuracy.

    That function raises NotConverged, a RuntimeError, for a b that has no solution.
    """
    return _CompleteFactors(A, scipy.sparse.linalg.splu, options).solve


def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: dict[str, Any] | None = None,
    **settings: Any,
) -> Any:
    """Factorise A. The result's `solve` is as `factorized`'s, and takes SciPy's `trans`.

    SciPy's arguments affect only the attributes that SciPy supplies: L, U, perm_r, perm_c and nnz.
    """
    theirs: Any = permc_spec, diag_pivot_thresh, relax, panel_size, options
    return _CompleteFactors(A, lambda a: scipy.sparse.linalg.splu(a, *theirs), settings)


def spilu(
    A: Any,
    drop_tol: float | None = None,
    fill_factor: float | None = None,
    drop_rule: str | None = None,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: dict[str, Any] | None = None,
    **settings: Any,
) -> Any:
    """Factorise A incompletely, by "ilut". The arguments past `fill_factor` are as for `splu`."""
    theirs: Any = (
        drop_tol,
        fill_factor,
        drop_rule,
        permc_spec,
        diag_pivot_thresh,
        relax,
        panel_size,
        options,
    )
    fill = min(fill_factor or _SCIPY_FILL, _MOST_FILL)
    ours = {"drop_tolerance": drop_tol, "max_fill": fill, **settings}
    return _IncompleteFactors(A, lambda a: scipy.sparse.linalg.spilu(a, *theirs), ours)
