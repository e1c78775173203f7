"""Intel MKL's sparse product and PARDISO, through ctypes."""

import ctypes as c
import sys
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from systems import Array, Sparse

LIB = c.CDLL(str(max(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
SOLVE, REFACTORISE, SUBSTITUTE, RELEASE = 13, 23, 33, -1  # the phases of PARDISO
ORDERING, REFINEMENT, TRANSPOSED, SINGLE_PRECISION, ZERO_BASED = 1, 7, 11, 27, 34  # its settings
GENERAL, SYMMETRIC, UPPER, NON_UNIT, ROW_MAJOR, COLUMN_MAJOR = 20, 21, 41, 50, 101, 102
OPERATIONS = {"N": 10, "T": 11, "H": 12}


class Description(c.Structure):
    _fields_ = [("type", c.c_int), ("mode", c.c_int), ("diag", c.c_int)]


class Complex(c.Structure):
    _fields_ = [("re", c.c_double), ("im", c.c_double)]


class ComplexFloat(c.Structure):
    _fields_ = [("re", c.c_float), ("im", c.c_float)]


# By NumPy's letter for a type: MKL's letter, and its scalar.
TYPES: dict[str, tuple[str, Any]] = {
    "f": ("s", c.c_float),
    "d": ("d", c.c_double),
    "F": ("c", ComplexFloat),
    "D": ("z", Complex),
}


def at(array: Array) -> c.c_void_p:
    return c.c_void_p(array.ctypes.data)


def number(value: int) -> Any:
    return c.byref(c.c_int(value))


def check(status: int) -> None:
    if status:
        raise RuntimeError(f"MKL status {status}")


def product(
    a: Sparse, x: Array, y: Array, optimise: bool = False, symmetric: bool = False, op: str = "N"
) -> Callable[[], object]:
    """A call that computes y = op(a) x. `a` is CSR or BSR; its upper triangle if symmetric."""
    letter, scalar = TYPES[a.dtype.char]
    handle, description = (
        c.c_void_p(),
        Description(SYMMETRIC if symmetric else GENERAL, UPPER, NON_UNIT),
    )
    arrays = at(a.indptr), at(a.indptr[1:]), at(a.indices), at(a.data)
    create = getattr(LIB, f"mkl_sparse_{letter}_create_{a.format}")
    if a.format == "bsr":
        size = a.blocksize[0]
        check(
            create(
                c.byref(handle), 0, ROW_MAJOR, a.shape[0] // size, a.shape[1] // size, size, *arrays
            )
        )
    else:
        check(create(c.byref(handle), 0, *a.shape, *arrays))
    operation, calls = OPERATIONS[op], 100_000
    if x.ndim == 1:
        kind, hint, operands = "mv", [calls], [at(x), scalar(0), at(y)]
    else:
        layout, columns = ROW_MAJOR if x.flags.c_contiguous else COLUMN_MAJOR, x.shape[1]
        x_step, y_step = (max(v.strides) // v.itemsize for v in (x, y))
        kind, hint = "mm", [layout, columns, calls]
        operands = [layout, at(x), columns, x_step, scalar(0), at(y), y_step]
    if optimise:
        check(getattr(LIB, f"mkl_sparse_set_{kind}_hint")(handle, operation, description, *hint))
        check(LIB.mkl_sparse_optimize(handle))
    multiply = getattr(LIB, f"mkl_sparse_{letter}_{kind}")
    call = partial(multiply, operation, scalar(1), handle, description, *operands)
    weakref.finalize(call, lambda _kept_alive: LIB.mkl_sparse_destroy(handle), (a, x, y))
    return call


def upper_with_diagonal(a: Sparse) -> Sparse:
    """PARDISO crashes on a symmetric matrix whose diagonal is not stored in full."""
    upper, index = sp.triu(a, format="coo"), np.arange(a.shape[0], dtype=np.int32)
    if a.diagonal().all():
        return upper.tocsr()
    values = np.r_[upper.data, np.zeros(len(index))]
    return sp.csr_matrix((values, (np.r_[upper.row, index], np.r_[upper.col, index])), a.shape)


def pardiso_inputs(a: Sparse, symmetric: bool) -> tuple[Sparse, list[int]]:
    """The matrix as PARDISO wants it, and the matrix types to try, fastest first."""
    if a.dtype.kind == "c":
        return (upper_with_diagonal(a), [6]) if symmetric else (a, [13])
    if not symmetric:
        return a, [11]
    return upper_with_diagonal(a), [2, -2] if (a.diagonal() > 0).all() else [-2]


class Pardiso:
    """PARDISO for the matrix type `kind`, with its own defaults."""

    def __init__(self, a: Sparse, kind: int) -> None:
        self.a, self.kind = a, kind
        self.state, self.settings = np.zeros(64, np.int64), np.zeros(64, np.int32)
        LIB.pardisoinit(at(self.state), number(kind), at(self.settings))
        self.settings[ZERO_BASED] = 1
        self.settings[SINGLE_PRECISION] = a.dtype.char in "fF"

    def run(self, phase: int, b: Array) -> Array:
        """b is a vector, or columns in Fortran's order."""
        a, x, error, one = self.a, np.empty_like(b), c.c_int(), number(1)
        task = one, one, number(self.kind), number(phase)
        matrix = number(a.shape[0]), at(a.data), at(a.indptr), at(a.indices)
        how = None, number(b.size // len(b)), at(self.settings), number(0)
        LIB.pardiso(at(self.state), *task, *matrix, *how, at(b), at(x), c.byref(error))
        check(error.value)
        return x

    def __del__(self) -> None:
        self.run(RELEASE, np.zeros(1))


def pardiso(a: Sparse, b: Array, kind: int) -> Array:
    return Pardiso(a, kind).run(SOLVE, b)
