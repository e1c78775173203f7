"""The inputs and the accuracy measure that every contender shares."""

from typing import Any

import numpy as np
import scipy.io
import scipy.linalg
import scipy.sparse as sp
from numpy.typing import NDArray

Array = NDArray[Any]
Sparse = Any  # a SciPy sparse matrix, of whatever format and type a contender wants
Report = dict[str, Any]  # a contender's JSON line


def load(path: str) -> Sparse:
    a: Sparse = sp.load_npz(path) if str(path).endswith(".npz") else scipy.io.mmread(path)
    a = sp.csr_matrix(a, dtype=np.result_type(a.dtype, np.float64))
    a.sum_duplicates()
    return a


def vector(a: Sparse) -> Array:
    return np.asarray(np.random.default_rng(0).uniform(-1, 1, a.shape[1]), a.dtype)


def right_hand_side(a: Sparse) -> Array:
    """A smooth part plus a rough one: a purely random solution flatters one-level methods."""
    return np.asarray(a @ (1 + vector(a)))


def is_symmetric(a: Sparse) -> bool:
    return bool(a.shape[0] == a.shape[1] and (a != a.T).nnz == 0)


def relative_residual(a: Sparse, x: Array, b: Array) -> float:
    """By BLAS nrm2, which neither overflows nor underflows."""
    size = scipy.linalg.norm(np.ravel(b))
    error = scipy.linalg.norm(np.ravel(b - a @ x), check_finite=False)
    return float(error / size if size else error)
