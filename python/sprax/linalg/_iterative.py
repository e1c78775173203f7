"""The Krylov methods, which return (x, info)."""

import numbers
import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal, Protocol

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from .._arrays import Array
from .._matrix import Matrix, Preconditioner
from .._operator import from_linear_operator
from .._request import Callback
from .._result import Progress
from .._solver import solve
from ._system import one_column, order_of

Guess = ArrayLike | Literal["Mb"] | None
Answer = tuple[Array, int]

BREAKDOWN = -10  # SciPy's code

_SHARED_DOC = """

    Iterates until norm(b - A x) <= max(rtol norm(b), atol), by a recomputed residual. `M`
    approximates the inverse of A, or names one of sprax's preconditioners. `callback(x)` is called
    after each iteration. Returns (x, info): info is 0 on convergence, negative after a breakdown,
    and otherwise the number of iterations.
    """


def _own_preconditioner(a: Any) -> Any:
    """SciPy's solvers use an operator's `psolve` where there is no M."""
    if not hasattr(a, "psolve"):
        return None
    rmatvec = getattr(a, "rpsolve", None)
    return LinearOperator(a.shape, matvec=a.psolve, rmatvec=rmatvec, dtype=a.dtype)


def _prepared(a: Any, method: str) -> Any:
    """Spares a LinearOperator the trial product that would show whether it has an adjoint."""
    if isinstance(a, LinearOperator):
        return from_linear_operator(a, with_adjoint=method in ("bicg", "qmr"))
    return a


def _iterate(
    method: str, a: Any, b: ArrayLike, x0: Guess, m: Any, atol: float, **options: Any
) -> Answer:
    if not isinstance(atol, numbers.Real) or atol < 0:
        raise ValueError(f"atol must be a real, non-negative number, not {atol!r}")
    n = order_of(a)
    b = one_column(b, "b", n)
    if m is None:
        m = options.pop("preconditioner", _own_preconditioner(a))
    if isinstance(x0, str):
        if x0 != "Mb":
            raise ValueError(f"x0 must be a vector or 'Mb', not {x0!r}")
        m = Preconditioner(a, m) if isinstance(m, str) else m
        x0 = b if m is None else aslinearoperator(m).matvec(b)
    rtol = options.pop("rtol")
    if options["max_iterations"] is None:
        options["max_iterations"] = 10 * n
    guess = None if x0 is None else one_column(x0, "x0", n)
    result = solve(
        _prepared(a, method),
        b,
        guess if guess is not None and guess.any() else None,  # zeros need no product
        method=method,
        preconditioner="none" if m is None else _prepared(m, method),
        rtol=min(rtol, sys.float_info.max),  # SciPy allows infinite tolerances
        atol=min(atol, sys.float_info.max),
        check=False,
        **options,
    )
    if result.converged:
        return result.x, 0
    return result.x, BREAKDOWN if result.reason == "breakdown" else max(result.iterations, 1)


class _Method(Protocol):
    def __call__(
        self,
        A: Any,
        b: ArrayLike,
        x0: Guess = None,
        *,
        rtol: float = 1e-5,
        atol: float = 0.0,
        maxiter: int | None = None,
        M: Any = None,
        callback: Callback | None = None,
        **options: Any,
    ) -> Answer: ...


def _method(name: str, summary: str) -> _Method:
    """The four methods that have the same signature."""

    def method(
        A: Any,
        b: ArrayLike,
        x0: Guess = None,
        *,
        rtol: float = 1e-5,
        atol: float = 0.0,
        maxiter: int | None = None,
        M: Any = None,
        callback: Callback | None = None,
        **options: Any,
    ) -> Answer:
        options.update(rtol=rtol, max_iterations=maxiter, callback=callback)
        return _iterate(name, A, b, x0, M, atol, **options)

    method.__name__ = method.__qualname__ = name
    method.__doc__ = summary + _SHARED_DOC
    return method


cg = _method("cg", "Conjugate gradients, for a Hermitian definite matrix.")
cgs = _method("cgs", "Conjugate gradients squared.")
bicg = _method("bicg", "Biconjugate gradients. A and M need products with their adjoints.")
bicgstab = _method("bicgstab", "Stabilised biconjugate gradients.")


def _every(period: int, callback: Callback) -> Callback:
    calls = 0

    def sometimes(x: Array) -> None:
        nonlocal calls
        calls += 1
        if calls % period == 0:
            callback(x)

    return sometimes


def gmres(
    A: Any,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callable[[Any], object] | None = None,
    callback_type: Literal["x", "pr_norm", "legacy"] | None = None,
    **options: Any,
) -> Answer:
    """Restarted GMRES: see `cg`, but `maxiter` and a positive info count restart cycles.

    With `callback_type="x"` the callback gets the iterate after each cycle, and with "pr_norm" the
    relative residual after each iteration. "legacy" is like that, and `maxiter` counts iterations.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"unknown callback_type {callback_type!r}")
    if callback is not None and callback_type is None:
        words = "gmres called without specifying `callback_type`: it is taken to be 'legacy'"
        warnings.warn(words, DeprecationWarning, stacklevel=2)
    n = order_of(A)
    restart = min(20 if restart is None else restart, max(n, 1))
    unit = 1 if callback is not None and callback_type in (None, "legacy") else restart

    def pass_on(progress: Progress) -> None:
        assert callback is not None
        callback(np.float64(progress.residual))

    if callback is not None and callback_type == "x":
        options["callback"] = _every(restart, callback)
    elif callback is not None:
        options["monitor"] = pass_on
    limit = unit * (10 * n if maxiter is None else maxiter)
    options.update(rtol=rtol, restart=restart, max_iterations=limit)
    x, info = _iterate("gmres", A, b, x0, M, atol, **options)
    return x, -(-info // unit) if info > 0 else info


def _shifted(a: Any, shift: float) -> Any:
    if isinstance(a, Matrix):
        a = a.to_scipy()
    identity = scipy.sparse.identity(order_of(a), getattr(a, "dtype", float), format="csr")
    if hasattr(a, "matvec"):
        return aslinearoperator(a) - shift * aslinearoperator(identity)
    return scipy.sparse.csr_array(a) - shift * identity


def _require_hermitian(a: Any, name: str) -> None:
    """(A u, v) = (u, A v) for one random pair shows it, short of a coincidence."""
    operator = aslinearoperator(a)
    u, v = np.random.default_rng(0).standard_normal((2, operator.shape[0]))
    au, av = operator.matvec(u), operator.matvec(v)
    size = np.linalg.norm(au) * np.linalg.norm(v)
    if abs(np.vdot(au, v) - np.vdot(u, av)) > np.sqrt(np.finfo(au.dtype).eps) * size:
        raise ValueError(f"non-symmetric {name}")


def minres(
    A: Any,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    show: bool = False,
    check: bool = False,
    **options: Any,
) -> Answer:
    """MINRES, for the Hermitian system (A - shift I) x = b: see `cg`.

    `check` tests that A and M are Hermitian, and `show` prints the outcome.
    """
    if check:
        _require_hermitian(A, "matrix")
        if M is not None and not isinstance(M, str):
            _require_hermitian(M, "preconditioner")
    limit = 5 * order_of(A) if maxiter is None else maxiter
    options.update(rtol=rtol, max_iterations=limit, callback=callback)
    atol = options.pop("atol", 0.0)
    answer = _iterate("minres", _shifted(A, shift) if shift else A, b, x0, M, atol, **options)
    return _shown("MINRES", answer) if show else answer


def qmr(
    A: Any,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M1: Any = None,
    M2: Any = None,
    callback: Callback | None = None,
    **options: Any,
) -> Answer:
    """Quasi-minimal residuals: see `cg`. The preconditioner is the product M2 M1."""
    if M1 is None or M2 is None:
        m = M2 if M1 is None else M1
    else:
        m = aslinearoperator(M2) @ aslinearoperator(M1)
    options.update(rtol=rtol, max_iterations=maxiter, callback=callback)
    return _iterate("qmr", A, b, x0, m, atol, **options)


def tfqmr(
    A: Any,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    show: bool = False,
    **options: Any,
) -> Answer:
    """Transpose-free QMR: see `cg`. `show` prints the outcome."""
    limit = min(10_000, 10 * order_of(A)) if maxiter is None else maxiter
    options.update(rtol=rtol, max_iterations=limit, callback=callback)
    answer = _iterate("tfqmr", A, b, x0, M, atol, **options)
    return _shown("TFQMR", answer) if show else answer


def _shown(name: str, answer: Answer) -> Answer:
    info = answer[1]
    if info == 0:  # in SciPy's words, which scripts may look for
        print(f"{name}: Linear solve converged due to reach TOL iterations")
    else:
        cause = "a breakdown" if info < 0 else f"reach MAXIT iterations {info}"
        print(f"{name}: Linear solve not converged due to {cause}")
    return answer
