"""SciPy's rules for the shapes of a system."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, checked_shape


def order_of(a: Any) -> int:
    """The order of a matrix that must be square."""
    rows, cols = checked_shape(a.shape if hasattr(a, "shape") else np.shape(a))
    if rows != cols:
        raise ValueError(f"expected a square matrix, not one of shape ({rows}, {cols})")
    return rows


def one_column(x: ArrayLike, name: str, rows: int) -> Array:
    """A vector that may have come as a single column."""
    array = np.atleast_1d(np.asarray(x))
    if array.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"{name} has shape {array.shape}, where ({rows},) is needed")
    return array.reshape(rows)
