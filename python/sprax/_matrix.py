"""Sparse matrices."""

import json
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _arrays, _core
from ._arrays import CSR, Array, DType, Entries, type_code
from ._distribution import Distribution, Placement, check_placed, handle_of, placement, together
from ._operator import Operator, Transpose, from_linear_operator, rebuild
from ._options import Options, handle_for, plain
from ._paths import Path, existing

if TYPE_CHECKING:
    import scipy.sparse

# The default budget for timed trials: a floor that gives a steady reading, plus the time of a
# hundred products, and never more than a tenth of what the expected products will take.
_TRIAL_SECONDS_LEAST = 0.02
_TRIAL_PRODUCTS = 100
_SECONDS_AN_ENTRY = 1e-9


class Matrix(Operator):
    """A sparse matrix that chooses its own storage format.

    `a` is a SciPy sparse matrix or array of any format, a dense array, another Matrix or its
    transpose. Its entries are copied, and repeated ones add up. Integers and booleans become
    float64. Keywords are options, such as `format=` and `threads=`. The copy of a Matrix stays on
    its device, unless `device=` names another.

    With `comm=`, an mpi4py communicator, `a` is this rank's rows, with all the columns, and the
    ranks' rows follow each other. `distribution=` says which rows they are instead, and
    `col_distribution=` how the vectors to multiply are shared. Its methods are then collective.
    """

    def __init__(self, a: Any, dtype: DTypeLike | None = None, **options: Any) -> None:
        base = a.base if isinstance(a, Transpose) else a
        place = placement(options)
        if place and not (isinstance(base, Matrix) and base.distribution):
            handle = _share(lambda: _entries_in(a, dtype).by_rows(), place, options)
        elif isinstance(base, Matrix):
            check_placed(a.distribution, a.col_distribution, place)
            if options.get("device") is None and "device" in base._options:
                options["device"] = base._options["device"]
            with together(base.distribution):
                code = type_code(base.dtype if dtype is None else np.dtype(dtype))
                settings = handle_for(options)
            with base._lock:
                handle = _core.matrix_copy(base._handle, a._op, code, settings)
        else:
            handle = _core.matrix_from_entries(_entries_in(a, dtype), False, handle_for(options))
        self._adopt(handle, options)

    def _adopt(self, handle: "_core.MatrixHandle", options: Options) -> None:
        super().__init__(handle)
        self._options = plain(options)
        self._lock = threading.RLock()  # keeps updates away from whatever reads the entries
        self._other_types: dict[DType, Matrix] = {}
        self._solves = 0  # in progress: they read the entries without the lock
        self._borrowed: Entries | None = None

    @classmethod
    def _from_handle(cls, handle: "_core.MatrixHandle", options: Options) -> Self:
        matrix = cls.__new__(cls)
        matrix._adopt(handle, options)
        return matrix

    @classmethod
    def _from_entries(cls, entries: Entries, options: Options, *, borrow: bool = False) -> Self:
        handle = _core.matrix_from_entries(entries, borrow, handle_for(options))
        matrix = cls._from_handle(handle, options)
        matrix._borrowed = entries if borrow else None
        return matrix

    @classmethod
    def _assemble(cls, entries: Callable[[], Entries], options: Options) -> Self:
        if place := placement(options):
            return cls._from_handle(_share(entries, place, options), options)
        return cls._from_entries(entries(), options)

    @classmethod
    def from_csr(
        cls,
        data: ArrayLike,
        indices: ArrayLike,
        indptr: ArrayLike,
        shape: tuple[int, int],
        **options: Any,
    ) -> Self:
        """A matrix from compressed rows. Across ranks, these and `shape` are this rank's rows."""
        return cls._assemble(lambda: _arrays.compressed(CSR, data, indices, indptr, shape), options)

    @classmethod
    def from_triplets(
        cls,
        data: ArrayLike,
        rows: ArrayLike,
        cols: ArrayLike,
        shape: tuple[int, int],
        **options: Any,
    ) -> Self:
        """A matrix from the values, rows and columns of its entries.

        Across ranks, `shape` and the indices are those of the whole, and any rank may give entries
        of any row. `comm=` shares the rows out in blocks.
        """
        return cls._assemble(lambda: _arrays.triplets(data, rows, cols, shape), options)

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return _core.matrix_sizes(self._handle)[3]

    @property
    def format(self) -> str:
        """The storage format in use. Assigning a name converts to it and pins it; "auto" unpins."""
        return _core.matrix_format(self._handle)

    @format.setter
    def format(self, name: str) -> None:
        with self._lock:
            _core.matrix_set_format(self._handle, name)
            self._options["format"] = name
            self._other_types.clear()

    def tune(self, expected_products: float = 1000, *, trial_seconds: float | None = None) -> Self:
        """Convert to the format that is fastest over this many products, conversion included.

        The leading candidates are timed for about `trial_seconds`, by default the time of a hundred
        products. With 0 the model alone decides, and the choice is reproducible.
        """
        with together(self.distribution):
            if trial_seconds is None:
                product = _SECONDS_AN_ENTRY * (self.nnz + self.shape[0])
                wanted = _TRIAL_SECONDS_LEAST + _TRIAL_PRODUCTS * product
                trial_seconds = min(wanted, product * max(expected_products, 0) / 10)
            products = int(expected_products)
        _core.matrix_tune(self._handle, products, trial_seconds)
        return self

    def save_plan(self, path: Path) -> None:
        """Write the format in use, and what identifies the pattern, to a JSON file."""
        with self._lock:
            _core.matrix_save_plan(self._handle, os.fsencode(path))

    def load_plan(self, path: Path) -> None:
        """Convert to a saved plan's format and pin it.

        A damaged plan, or one for another pattern, raises ValueError and changes nothing.
        Matrix(a, plan=path) passes over such a plan instead.
        """
        with self._lock:
            _core.matrix_load_plan(self._handle, existing(path))
            self._options["format"] = self.format

    def plot(self, path: Path, title: str | None = None) -> None:
        """Draw where the entries lie, as an SVG file."""
        with self._lock:
            _core.plot_pattern(self._handle, title, os.fsencode(path))

    def explain(self) -> str:
        """The structure, its features, and the plan with its reasons."""
        return _core.matrix_explain(self._handle, False)

    def report(self) -> dict[str, Any]:
        """What `explain` says, as data."""
        return dict(json.loads(_core.matrix_explain(self._handle, True)))

    def polynomial(self, coefficients: ArrayLike, x: ArrayLike) -> Array:
        """(c[0] + c[1] A + c[2] A^2 + ...) x."""
        with together(self.distribution):
            c = _arrays.in_columns(_arrays.dense(coefficients, "coefficients"), np.dtype("G"))
            if c.ndim != 1:
                raise ValueError(f"coefficients has shape {c.shape}, not one dimension")
        x = self._operand(x, c)
        y = np.empty(x.shape, x.dtype, order="F")
        _core.matrix_polynomial(self._for_vectors_of(x.dtype)._handle, c, *self._vectors(x, y))
        return y

    def update(self, a: Any) -> None:
        """Take new values, or a new pattern or size, and keep what still holds of the plan.

        The dtype stays. A failure leaves the matrix as it was. Solvers on this matrix follow at
        their next solve; during one, an update is refused.
        """
        with together(self.distribution):
            entries = _entries_of(a).astype(self.dtype) if not _is_shared(a) else None
            if self.distribution and entries:
                entries = entries.by_rows()
        entries = entries or _entries_of(a.redistribute(self.distribution)).astype(self.dtype)
        with self._lock:
            if self._solves:
                raise RuntimeError("a matrix cannot be updated while a solve is using it")
            _core.matrix_update(self._handle, entries)
            self._other_types.clear()

    def redistribute(
        self, distribution: Distribution | None, col_distribution: Distribution | None = None
    ) -> Self:
        """A copy on other distributions. None gives every rank the whole, as a matrix of its own.

        A matrix of one process counts as one that every rank holds.
        """
        with together(self.distribution or distribution):
            rows, cols = handle_of(distribution), handle_of(col_distribution)
        with self._lock:
            handle = _core.matrix_redistribute(self._handle, rows, cols)
        return self._from_handle(handle, self._options)

    def to_scipy(self) -> "scipy.sparse.csr_array[Any]":
        """A copy as a SciPy CSR array, with sorted and distinct columns: of this rank's rows."""
        import scipy.sparse

        _, _, shape, start, col, value = self._entries()
        if max(len(col), shape[1]) <= np.iinfo(np.int32).max:  # or SciPy widens both to match
            start, col = start.astype(np.int32), col.astype(np.int32, copy=False)
        array = scipy.sparse.csr_array((value, col, start), shape=shape)
        if self.distribution:
            array.sort_indices()
        return array

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, {self.nnz} entries as {self.format}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.distribution:
            return self.distribution.__reduce__()
        _, _, shape, start, col, value = self._entries()
        return rebuild, (type(self).from_csr, (value, col, start, shape), self._options)

    def _count_solves(self, change: int) -> None:
        with self._lock:
            self._solves += change

    def _entries(self) -> Entries:
        rows = self.distribution
        with self._lock:
            value, col, start = (_core.matrix_local_rows if rows else _core.matrix_arrays)(
                self._handle
            )
            return _arrays.compressed(
                CSR,
                np.frombuffer(value, self.dtype),
                np.frombuffer(col, np.int64 if rows else np.int32),
                np.frombuffer(start, np.int64),
                (rows.owned, self.shape[1]) if rows else self.shape,
            )

    def _in_type(self, dtype: DType) -> "Matrix":
        if dtype == self.dtype:
            return self
        with self._lock:
            if dtype not in self._other_types:
                self._other_types[dtype] = Matrix(self, dtype, **self._options)
            return self._other_types[dtype]


def _entries_of(a: Any) -> Entries:
    if isinstance(a, Transpose) and isinstance(a.base, Matrix):
        a = Matrix(a)
    return a._entries() if isinstance(a, Matrix) else _arrays.entries_of(a)


def _is_shared(a: Any) -> bool:
    return isinstance(a, Matrix) and a.distribution is not None


def _entries_in(a: Any, dtype: DTypeLike | None) -> Entries:
    entries = _entries_of(a)
    return entries if dtype is None else entries.astype(_arrays.value_dtype(np.dtype(dtype)))


def _share(make: Callable[[], Entries], place: Placement, options: Options) -> "_core.MatrixHandle":
    """From this rank's compressed rows, or from triplets of the whole."""
    with place.ranks.together():
        entries, settings, cols = make(), handle_for(options), handle_of(place.cols)
    entries = entries.astype(place.ranks.common(entries.value.dtype))
    if entries.layout == CSR:
        rows = place.rows_for(entries.shape[0])
    else:
        rows = place.rows or Distribution._by_rule(place.ranks, "block", entries.shape[0])
    return _core.matrix_from_entries(entries, False, settings, rows._handle, cols)


def as_operator(a: Any, options: Options, *, borrow: bool = False) -> Operator:
    """Any matrix or LinearOperator as a handle of its own: never a view."""
    if (place := placement(options)) and not (isinstance(a, Operator) and a.distribution):
        with place.ranks.together():
            if callable(a) or (hasattr(a, "matvec") and not isinstance(a, Matrix)):
                raise TypeError("across ranks, give sprax.MatrixFree a distribution")
        return Matrix(a, **options)
    if isinstance(a, Operator):
        check_placed(a.distribution, a.col_distribution, place)
    if isinstance(a, Transpose):
        return Matrix(a, **options) if isinstance(a.base, Matrix) else a._in_type(a.dtype)
    if isinstance(a, Operator):
        return a
    if hasattr(a, "matvec"):
        return from_linear_operator(a)
    if callable(a):
        raise TypeError("a function has no shape: wrap it as sprax.MatrixFree(f, shape, dtype)")
    return Matrix._from_entries(_arrays.entries_of(a), options, borrow=borrow)


def is_plain_function(a: Any) -> bool:
    """Whether `a` gives products but, unlike a LinearOperator, no shape."""
    return callable(a) and not hasattr(a, "matvec")


class Preconditioner(Operator):
    """The named preconditioner or factorisation of `a`: an operator that approximates its inverse.

    It serves as `M=` in SciPy's solvers and as `preconditioner=` in sprax's. `a` is copied.
    """

    def __init__(self, a: Any, name: str, **options: Any) -> None:
        matrix = Matrix(a, **options) if isinstance(a, Matrix) else as_operator(a, options)
        with together(matrix.distribution):
            settings = handle_for(options)
        super().__init__(_core.preconditioner_create(matrix._handle, name, settings))
        self._recipe = (matrix, name), options

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild, (Preconditioner, *self._recipe)


def placed(a: Matrix, place: Placement | None) -> Matrix:
    """What was read or generated, on the distributions that were given, if any were."""
    if place and (place.rows or place.cols):
        return a.redistribute(place.rows or a.distribution, place.cols)
    return a


def gallery(name: str, *arguments: object, **options: Any) -> Matrix:
    """A generated matrix: gallery("poisson27", 100), or gallery("poisson27:100").

    With `comm=` or `distribution=`, each rank makes some of the rows.
    """
    place = placement(options)
    with together(place):
        spec = ":".join(map(str, (name.removeprefix("gallery:"), *arguments)))
        settings = handle_for(options)
    handle = _core.matrix_from_gallery(place.ranks.handle if place else None, spec, settings)
    return placed(Matrix._from_handle(handle, options), place)
