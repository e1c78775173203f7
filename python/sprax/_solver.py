"""Solving A x = b."""

import json
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import (
    ADJOINT,
    NO_TRANSPOSE,
    TRANSPOSE,
    Array,
    DType,
    Entries,
    complex_like,
    dense,
    entries_of,
    in_columns,
    value_dtype,
)
from ._device import device_of, operand
from ._distribution import Distribution, placement, together
from ._matrix import Matrix, as_operator, is_plain_function
from ._operator import MatrixFree, Operator, rebuild
from ._options import Options, handle_for, plain
from ._request import Callback, Monitor, Request
from ._result import NotConverged, Result

_HINTS = ("null_space", "near_null_space", "coordinates")  # in the order of sprax_hint
_MAY_BE_OBJECTS = {"preconditioner", *_HINTS}


def _object_keywords(options: Options) -> list[str]:
    """The keywords that hold an array or an operator where they might have held a name."""
    return [
        name
        for name, value in options.items()
        if name in _MAY_BE_OBJECTS and value is not None and not isinstance(value, str)
    ]


def _nodes_of(unknowns: Distribution, count: int) -> Distribution:
    """The distribution of coordinates: the nodes of this rank's unknowns, if it has that many."""
    ranks = unknowns._ranks
    size = unknowns.size // max(ranks.total(count), 1)
    if size == 0 or ranks.most(count * size != unknowns.owned)[0]:
        return Distribution._by_rule(ranks, "sized", count)
    return Distribution._by_list(ranks, unknowns.indices[::size] // size)


class _Engine:
    """A C solver in one precision, and the objects that it must not outlive."""

    def __init__(self, a: Operator, options: Options, hints: dict[str, Array], m: Any) -> None:
        self.a = a
        self.handle = _core.solver_create(a._handle, handle_for(options))
        for name, columns in hints.items():
            self._give_hint(name, columns)
        if m is not None:
            shape = (a.shape[1], a.shape[1])
            if is_plain_function(m):
                self.m: Operator = MatrixFree(m, shape, a.dtype, distribution=a.col_distribution)
            else:
                self.m = m._in_type(a.dtype)
            _core.solver_set_preconditioner(self.handle, self.m._handle)

    def _give_hint(self, name: str, columns: Array) -> None:
        rows = self.a.col_distribution
        if rows:
            rows = _nodes_of(rows, len(columns)) if name == "coordinates" else rows
            columns = rows._part(columns, name)
        dtype = value_dtype(columns.dtype)
        if name != "coordinates":
            dtype = complex_like(self.a.dtype, np.result_type(self.a.dtype, dtype))
        columns = in_columns(columns, dtype)
        _core.solver_set_hint(
            self.handle, _HINTS.index(name), rows._vector(columns) if rows else columns
        )

    def follow(self, a: Operator) -> bool:
        """Move to `a`, if there is anything to keep."""
        if isinstance(a, Matrix) and isinstance(self.a, Matrix):
            _core.solver_update(self.handle, a._handle)
            self.a = a
        return a is self.a


class _Turn:
    """One thread's turn with a solver. Its operators refuse updates meanwhile."""

    def __init__(self, operators: list[Operator]) -> None:
        self.operators = operators
        self._lock = threading.RLock()
        self._held: list[Operator] = []

    def __enter__(self) -> None:
        self._lock.acquire()
        if self._held:
            self._lock.release()
            raise RuntimeError("a solver cannot be used from one of its own callbacks")
        self._held += self.operators
        for operator in self._held:
            operator._count_solves(1)

    def hold(self, operator: Operator) -> None:
        operator._count_solves(1)
        self._held.append(operator)

    def __exit__(self, *_: object) -> None:
        while self._held:
            self._held.pop()._count_solves(-1)
        self._lock.release()


class Solver:
    """Solves with one matrix again and again, setting up once.

    Threads that share a solver take turns. A pickled solver sets up again when it is loaded.

    Args:
        a: A SciPy sparse matrix or dense array, which is copied; or a Matrix, whose updates the
            solver follows; or a MatrixFree or LinearOperator.
        preconditioner: A name from `preconditioners()`; or a matrix, operator or function that
            approximates the inverse of `a`.
        null_space: "constant", "piecewise" (a constant on each disconnected part that floats), or
            columns that span the null space of `a` and of its adjoint.
        near_null_space: Columns that `a` nearly annihilates, for multigrid.
        coordinates: A row for each node, from which multigrid derives the rigid-body modes.
        **options: Any of `options()`, such as `method=`, `rtol=` and `threads=`. With
            `comm=` or `distribution=`, as for Matrix, `a` and all arrays are this rank's rows.
    """

    def __init__(
        self,
        a: Any,
        *,
        preconditioner: Any = None,
        null_space: ArrayLike | None = None,
        near_null_space: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        **options: Any,
    ) -> None:
        hints = dict(zip(_HINTS, (null_space, near_null_space, coordinates), strict=True))
        self._configure(a, {"preconditioner": preconditioner, **hints, **options}, borrow=False)
        with self._turn:
            _core.solver_set_up(self._engine_for(self._matrix.dtype).handle)

    def _configure(self, a: Any, options: dict[str, Any], *, borrow: bool) -> None:
        """Sorts the keywords into arrays, the caller's own preconditioner, and plain options."""
        objects = {name: options.pop(name) for name in _object_keywords(options)}
        m = objects.pop("preconditioner", None)
        self._matrix = as_operator(a, options, borrow=borrow)
        self._options = plain(options)
        unknowns = self._matrix.col_distribution
        with together(unknowns):
            self._hints = {k: dense(objects[k], k).copy("F") for k in _HINTS if k in objects}
            if unknowns:
                handle_for(options)  # so that a bad one is every rank's
        if unknowns:
            unknowns._ranks.all_or_none(preconditioner=m, **{k: objects.get(k) for k in _HINTS})
        self._m = (
            m if m is None or is_plain_function(m) else as_operator(m, {"distribution": unknowns})
        )
        self._latest: Any = None  # the engine that was last used
        self._engines: dict[DType, _Engine] = {}
        self._turn = _Turn(
            [self._matrix, self._m] if isinstance(self._m, Operator) else [self._matrix]
        )

    def _engine_for(self, dtype: DType) -> _Engine:
        """The solver for vectors of this type, which is at least as precise as the matrix."""
        complex_m = isinstance(self._m, Operator) and self._m.dtype.kind == "c"
        dtype = complex_like(dtype, self._m.dtype if complex_m else self._matrix.dtype)
        a = self._matrix._in_type(dtype)
        engine = self._engines.get(dtype)
        if engine is None or not (engine.a is a or engine.follow(a)):
            engine = self._engines[dtype] = _Engine(a, self._options, self._hints, self._m)
        self._latest = engine
        return engine

    @property
    def matrix(self) -> Operator:
        """The matrix or operator of the system."""
        return self._matrix

    def solve(
        self,
        b: ArrayLike,
        x0: ArrayLike | None = None,
        *,
        transpose: bool = False,
        adjoint: bool = False,
        rtol: float | None = None,
        atol: float | None = None,
        max_iterations: int | None = None,
        stop: str | None = None,
        callback: Callback | None = None,
        monitor: Monitor | None = None,
        check: bool = True,
    ) -> Result:
        """Solve A x = b, for a vector b or for each column of an array.

        Args:
            b: The right-hand side. The solution has the type that NumPy gives to A @ b.
            x0: A guess, which is left unchanged.
            transpose: Solve with A^T.
            adjoint: Solve with A^H.
            rtol: Replaces the solver's option for this solve, as do the next three.
            atol: The absolute tolerance.
            max_iterations: The most iterations for one column.
            stop: A stopping criterion that replaces the tolerances.
            callback: Called with a copy of the iterate after each iteration, as in SciPy.
            monitor: Called with a Progress after each iteration. Either function may raise
                StopIteration to cancel the solve.
            check: Whether to raise NotConverged, or to return the result regardless.
        """
        limits = None
        unlimited = rtol is None and atol is None and max_iterations is None and stop is None
        if not unlimited or (transpose and adjoint) or self._matrix.distribution:
            with together(self._matrix.distribution):
                if transpose and adjoint:
                    raise ValueError("transpose and adjoint exclude each other")
                limits = handle_for(
                    {"rtol": rtol, "atol": atol, "max_iterations": max_iterations, "stop": stop}
                )
        op = ADJOINT if adjoint else TRANSPOSE if transpose else NO_TRANSPOSE
        return _checked(self._run(b, Request(x0, op, limits, callback, monitor)), check)

    def _run(self, b: ArrayLike, request: Request) -> Result:
        with self._turn:
            a, step = self._matrix, 1 if request.op == NO_TRANSPOSE else -1
            if a.distribution and a.col_distribution:
                sides = (a.distribution, a.col_distribution)[::step]
                part = sides[0]._part(b, "b")
                handle, dtype = self._prepare(part.dtype)
                return request.run_shared(handle, part, (sides[0], sides[1]), dtype)
            rows, cols = a.shape[::step]
            rhs = operand(b, "b", rows)
            handle, dtype = self._prepare(rhs.dtype)
            return request.run(handle, rhs, cols, dtype)

    def _prepare(self, dtype: DType) -> tuple["_core.SolverHandle", DType]:
        """The solver for a right-hand side of this type, and the type of the solution."""
        if (
            self._latest is not None
            and self._latest.a is self._matrix
            and dtype is self._matrix.dtype
        ):
            return self._latest.handle, dtype
        engine = self._engine_for(np.promote_types(self._matrix.dtype, dtype))
        return engine.handle, np.promote_types(engine.a.dtype, dtype)

    def update(self, a: Any) -> None:
        """Move to a matrix with new values, or a new pattern or size, keeping what still holds.

        Across ranks, `a` is this rank's rows on the present distribution, or a shared Matrix.
        """
        is_shared = isinstance(a, Operator) and a.distribution
        matrix = as_operator(a, self._options | ({} if is_shared else {**self._matrix._placing}))
        with self._turn:
            self._turn.hold(matrix)
            before, self._matrix = self._matrix, matrix
            try:
                self._engine_for(matrix.dtype)
            except BaseException:
                self._matrix = before
                raise
            self._turn.operators[0] = matrix

    def inverse(self) -> Operator:
        """The operator whose products are solves, as for `OPinv=` in SciPy's eigensolvers."""
        return MatrixFree(
            lambda b: self.solve(b).x,
            self._matrix.shape[::-1],
            self._matrix.dtype,
            rmatvec=lambda b: self.solve(b, adjoint=True).x,
            **self._matrix.T._placing,
        )

    def explain(self) -> str:
        """What the solver saw in the matrix, each route that it tried, and why."""
        with self._turn:
            return _core.solver_explain(self._latest.handle, False)

    def report(self) -> dict[str, Any]:
        """What `explain` says, as data."""
        with self._turn:
            return dict(json.loads(_core.solver_explain(self._latest.handle, True)))

    def __repr__(self) -> str:
        return f"<sprax.Solver of {self._matrix!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        keywords = {"preconditioner": self._m, **self._hints, **self._options}
        return rebuild, (type(self), (self._matrix,), keywords)


def _checked(result: Result, check: bool) -> Result:
    if check and not result.converged:
        raise NotConverged(result)
    return result


def solve(
    a: Any,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    callback: Callback | None = None,
    monitor: Monitor | None = None,
    check: bool = True,
    explain: bool = False,
    **options: Any,
) -> Result:
    """Solve A x = b, by the method that suits the matrix unless one is named.

    Converged means norm(b - A x) <= max(rtol norm(b), atol) for each column, recomputed from `a`,
    `b` and the returned x. A rectangular system is solved in the least-squares sense.

    Args:
        a: A SciPy sparse matrix, a dense array, a Matrix, a LinearOperator, or a function that
            returns A x. It is borrowed: other threads must not change it during the call.
        b: A vector, or an array of columns. For one on a device, the solve runs there by default
            and x is a DeviceArray.
        x0: A guess, which is left unchanged.
        callback: Called with a copy of the iterate after each iteration, as in SciPy.
        monitor: Called with a Progress after each iteration. Either function may raise
            StopIteration to cancel the solve.
        check: Whether to raise NotConverged, or to return the result regardless.
        explain: Whether to fill in the result's `explanation`.
        **options: The keywords of Solver, such as `rtol=`, `method=` and `preconditioner=`.
            With `comm=`, an mpi4py communicator, `a`, `b` and x are this rank's rows.

    Raises:
        NotConverged: With the result, which holds the best x and the reason.
    """
    request = Request(x0, NO_TRANSPOSE, None, callback, monitor)
    if (device := device_of(b)) is not None:
        options.setdefault("device", device)
    place = placement(options)
    if hasattr(a, "tocoo") and not place and not _object_keywords(options):
        result = _solve_entries(entries_of(a), b, request, options, explain)
        return _checked(result, check)
    if is_plain_function(a):
        with together(place):
            rhs = operand(b, "b")
        rows = place.rows_for(len(rhs)) if place else None
        n, dtype = (rows.size, rows._ranks.common(rhs.dtype)) if rows else (len(rhs), rhs.dtype)
        a = MatrixFree(a, (n, n), dtype, distribution=rows)
    solver = Solver.__new__(Solver)
    solver._configure(a, options, borrow=True)
    result = solver._run(b, request)
    if explain:
        result.explanation = solver.explain()
    return _checked(result, check)


def _solve_entries(
    entries: Entries, b: ArrayLike, request: Request, options: Options, explain: bool
) -> Result:
    """The usual case, without a Matrix and a Solver: for a small system they cost more than C."""
    rhs = operand(b, "b", entries.shape[0])
    dtype = np.promote_types(entries.value.dtype, rhs.dtype)
    if dtype != entries.value.dtype:
        entries = entries.astype(complex_like(dtype, entries.value.dtype))
    settings = handle_for(options)
    solver = _core.solver_create(_core.matrix_from_entries(entries, True, settings), settings)
    result = request.run(solver, rhs, entries.shape[1], dtype)
    if explain:
        result.explanation = _core.solver_explain(solver, False)
    return result
