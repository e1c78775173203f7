"""Matrix and vector files."""

import os
from typing import Any

from . import _core
from ._arrays import Array, dense, in_columns, value_dtype
from ._distribution import Placement, handle_of, placement, together
from ._matrix import Matrix, as_operator, placed
from ._operator import Operator
from ._options import Options, handle_for
from ._paths import Path, existing


def _source(
    path: Path, place: Placement | None, options: Options
) -> "tuple[_core.CommHandle | None, bytes, _core.OptionsHandle | None]":
    """Only rank 0 has to see the file."""
    with together(place):
        name = os.fsencode(path) if place and place.ranks.rank else existing(path)
        return place.ranks.handle if place else None, name, handle_for(options)


def _read(path: Path, wants_b: bool, options: Options) -> tuple[Matrix, Array | None]:
    place = placement(options)
    comm, name, settings = _source(path, place, options)
    handle, b = _core.matrix_read(comm, name, wants_b, settings)
    a = Matrix._from_handle(handle, options)
    if b is not None and place and place.rows and a.distribution:
        b = a.distribution.move(b, place.rows)
    return placed(a, place), b


def read(path: Path, **options: Any) -> Matrix:
    """The matrix in a file. Its format and compression are found from the content.

    With `comm=` or `distribution=`, here and in the other readers, each rank gets some of the rows.
    """
    return _read(path, False, options)[0]


def read_system(path: Path, **options: Any) -> tuple[Matrix, Array | None]:
    """The matrix in a file, and the file's own right-hand side or None."""
    return _read(path, True, options)


def read_vector(path: Path, **options: Any) -> Array:
    """The vector in a file, or an array of its columns if it has several."""
    place = placement(options)
    return _core.vector_read(
        *_source(path, place, options), handle_of(place.rows if place else None)
    )


def write(path: Path, a: Any, **options: Any) -> None:
    """Write a sparse matrix, or a dense vector or array, in the format that the extension names.

    The file appears whole or not at all, and its numbers read back exactly. A Matrix that ranks
    share makes one file; so do the ranks' own rows, with `comm=` or `distribution=`.
    """
    place = placement(options)
    with together(place or (a.distribution if isinstance(a, Operator) else None)):
        name, settings = os.fsencode(path), handle_for(options)
        array = None if isinstance(a, Operator) or hasattr(a, "tocoo") else dense(a, "the array")
    if array is None:
        matrix = as_operator(a, options if place else {}, borrow=True)
        if not isinstance(matrix, Matrix):
            raise TypeError(f"a {type(matrix).__name__} has no entries to write")
        with matrix._lock:
            _core.matrix_write(matrix._handle, name, settings)
    elif place:
        rows = place.rows_for(len(array))
        array = rows._part(array, "the array")
        _core.vector_write(rows._vector(array), name, settings)
    else:
        _core.vector_write(in_columns(array, value_dtype(array.dtype)), name, settings)
