"""Users' arrays and matrices, checked and brought to the types and layouts that C takes."""

import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
DType = np.dtype[Any]

# These follow the enumerations of the C headers.
DTYPES = tuple(np.dtype(letter) for letter in "fdgFDG")
CSR, CSC, TRIPLETS = range(3)
NO_TRANSPOSE, TRANSPOSE, ADJOINT = range(3)

_TYPE_CODES: dict[str, int] = {dtype.char: code for code, dtype in enumerate(DTYPES)}
_TYPE_CODES |= dict.fromkeys("?" + np.typecodes["AllInteger"], _TYPE_CODES["d"])
_TYPE_CODES["e"] = _TYPE_CODES["f"]
_INDEX_DTYPES = (np.dtype(np.int32), np.dtype(np.int64))


def type_code(dtype: DType) -> int:
    """The sprax_type that holds values of this dtype: double for integers, float for halves."""
    try:
        return _TYPE_CODES[dtype.char]
    except KeyError:
        raise TypeError(f"expected numbers, not values of type {dtype}") from None


def value_dtype(dtype: DType) -> DType:
    """The dtype in which sprax holds values of this one."""
    return DTYPES[type_code(dtype)]


def complex_like(dtype: DType, other: DType) -> DType:
    """The precision of `dtype`, complex if `other` is and else real."""
    return DTYPES[type_code(dtype) % 3 + 3 * (other.kind == "c")]


def in_columns(array: Array, dtype: DType) -> Array:
    """The array itself if it has this dtype, alignment and Fortran order; else such a copy."""
    array = np.asarray(array, dtype, order="F")
    return array if array.flags.aligned else array.copy(order="F")


def dense(x: Any, name: str, rows: int | None = None) -> Array:
    """A vector or an array of columns, with the given number of rows."""
    if not hasattr(x, "__array__") and hasattr(x, "__dlpack__"):
        x = np.from_dlpack(x)
    array = np.asarray(x.toarray() if hasattr(x, "toarray") else x)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {array.dtype} ({type(x).__name__})")
    if array.ndim not in (1, 2) or (rows is not None and rows != len(array)):
        n = "n" if rows is None else rows
        raise ValueError(f"{name} has shape {array.shape}, where ({n},) or ({n}, k) is needed")
    return array


def checked_shape(shape: Any) -> tuple[int, int]:
    """The shape of a matrix, as two integers."""
    if len(shape) != 2:
        raise ValueError(f"a matrix has 2 dimensions, not the shape {tuple(shape)}")
    rows, cols = map(operator.index, shape)
    if not (0 <= rows < 2**63 and 0 <= cols < 2**63):
        raise ValueError(f"({rows}, {cols}) is not the shape of a matrix")
    return rows, cols


class Entries(NamedTuple):
    """A sprax_arrays. C trusts the lengths and dtypes, and checks the contents."""

    layout: int
    type_code: int
    shape: tuple[int, int]
    row: Array
    col: Array
    value: Array

    def astype(self, dtype: DType) -> "Entries":
        """The same entries with values of another type."""
        if self.value.dtype.kind == "c" and dtype.kind != "c":
            raise TypeError(f"complex values do not fit a matrix of {dtype}")
        return self._replace(type_code=type_code(dtype), value=in_columns(self.value, dtype))

    def by_rows(self) -> "Entries":
        """The same entries as CSR. Those of a row keep their order."""
        if self.layout == CSR:
            return self
        rows, col = self.shape[0], self.col
        if self.layout == CSC:
            col = np.repeat(np.arange(self.shape[1]), np.diff(col))
        if len(col) != len(self.row) or ((self.row < 0) | (self.row >= rows)).any():
            raise ValueError(f"the indices do not fit a matrix of shape {self.shape}")
        order = np.argsort(self.row, kind="stable")
        start = np.searchsorted(self.row[order], np.arange(rows + 1))
        return compressed(CSR, self.value[order], col[order], start, self.shape)


def index_array(indices: ArrayLike, name: str) -> Array:
    """Integers of 32 or 64 bits, in one dimension."""
    array = np.asarray(indices)
    if array.ndim != 1:
        raise ValueError(f"the {name} have shape {array.shape}, not one dimension")
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"the {name} must be integers, not {array.dtype}")
    return in_columns(array, array.dtype if array.dtype in _INDEX_DTYPES else _INDEX_DTYPES[1])


def _values(values: ArrayLike, *indices: Array) -> tuple[int, Array]:
    array = np.asarray(values)
    for index in indices:
        if array.shape != index.shape:
            raise ValueError(f"there are {len(index)} indices, but values of shape {array.shape}")
    code = type_code(array.dtype)
    return code, in_columns(array, DTYPES[code])


def triplets(values: ArrayLike, rows: ArrayLike, cols: ArrayLike, shape: Any) -> Entries:
    """Entries from coordinate arrays."""
    row, col = index_array(rows, "row indices"), index_array(cols, "column indices")
    code, value = _values(values, row, col)
    return Entries(TRIPLETS, code, checked_shape(shape), row, col, value)


def compressed(
    layout: int, values: ArrayLike, indices: ArrayLike, offsets: ArrayLike, shape: Any
) -> Entries:
    """Entries from CSR or CSC arrays."""
    shape = checked_shape(shape)
    start, index = index_array(offsets, "offsets"), index_array(indices, "indices")
    needed = shape[layout == CSC] + 1
    if len(start) != needed:
        raise ValueError(f"there are {len(start)} offsets, where shape {shape} needs {needed}")
    code, value = _values(values, index)
    end = int(start[-1])
    if 0 <= end < len(index):  # SciPy allows spare room after the last entry
        index, value = index[:end], value[:end]
    row, col = (start, index) if layout == CSR else (index, start)
    return Entries(layout, code, shape, row, col, value)


def entries_of(a: Any) -> Entries:
    """The entries of a SciPy sparse matrix or array, or of a dense array. `a` is left alone."""
    layout = getattr(a, "format", None)
    if layout in ("csr", "csc") and hasattr(a, "indptr"):
        return compressed(CSR if layout == "csr" else CSC, a.data, a.indices, a.indptr, a.shape)
    if hasattr(a, "tocoo"):
        checked_shape(a.shape)
        coo = a if layout == "coo" else a.tocoo()
        return triplets(coo.data, coo.row, coo.col, coo.shape)
    array = dense(a, "a matrix")
    checked_shape(array.shape)
    row, col = np.nonzero(array)
    return triplets(array[row, col], row, col, array.shape)
