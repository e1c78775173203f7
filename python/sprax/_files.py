"""Matrix and vector files."""

import os
from typing import Any

from . import _core
from ._arrays import Array, dense, in_columns, value_dtype
from ._matrix import Matrix, as_operator
from ._operator import Operator
from ._options import handle_for
from ._paths import Path, existing


def read(path: Path, **options: Any) -> Matrix:
    """The matrix in a file. Its format and compression are found from the content."""
    handle, _ = _core.matrix_read(existing(path), False, handle_for(options))
    return Matrix._from_handle(handle, options)


def read_system(path: Path, **options: Any) -> tuple[Matrix, Array | None]:
    """The matrix in a file, and the file's own right-hand side or None."""
    handle, b = _core.matrix_read(existing(path), True, handle_for(options))
    return Matrix._from_handle(handle, options), b


def read_vector(path: Path, **options: Any) -> Array:
    """The vector in a file, or an array of its columns if it has several."""
    return _core.vector_read(existing(path), handle_for(options))


def write(path: Path, a: Any, **options: Any) -> None:
    """Write a sparse matrix, or a dense vector or array, in the format that the extension names.

    The file appears whole or not at all, and its numbers read back exactly.
    """
    name, settings = os.fsencode(path), handle_for(options)
    if isinstance(a, Operator) or hasattr(a, "tocoo"):
        matrix = as_operator(a, {}, borrow=True)
        if not isinstance(matrix, Matrix):
            raise TypeError(f"a {type(matrix).__name__} has no entries to write")
        with matrix._lock:
            _core.matrix_write(matrix._handle, name, settings)
    else:
        array = dense(a, "the array")
        _core.vector_write(in_columns(array, value_dtype(array.dtype)), name, settings)
