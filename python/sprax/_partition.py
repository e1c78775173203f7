"""Dividing a matrix among ranks."""

import json
import operator
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array
from ._distribution import Distribution, together
from ._matrix import Matrix, as_operator
from ._options import handle_for
from ._paths import Path


@dataclass(frozen=True)
class PartitionStudy:
    """The method and format that are predicted to be fastest. Printing it gives the comparison."""

    method: str
    format: str
    by_columns: bool
    predicted_seconds: float
    part: Array = field(repr=False)
    report: dict[str, Any] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def _with_entries(a: Any) -> Matrix:
    matrix = as_operator(a, {}, borrow=True)
    if not isinstance(matrix, Matrix):
        raise TypeError(f"a {type(matrix).__name__} has no entries to partition")
    return matrix


def _request(
    method: str | None, parts: int | None, weights: ArrayLike | None, node_size: int, columns: bool
) -> "_core._PartitionRequest":
    speeds = None if weights is None else np.asarray(weights, dtype=np.float64)
    if parts is None:
        parts = 0 if speeds is None else speeds.size
    elif parts < 1:
        raise ValueError(f"there must be at least 1 part, not {parts}")
    if speeds is not None and speeds.size != parts:
        raise ValueError("there must be one weight for each part")
    return method, parts, None if speeds is None else speeds.tobytes(), node_size, columns


def partition(
    a: Any,
    parts: int | None = None,
    method: str | None = None,
    *,
    weights: ArrayLike | None = None,
    node_size: int = 1,
    by_columns: bool = False,
) -> Array:
    """The part of each row, or column, that this rank has.

    `method` is block, balanced, cyclic, sgbnz, metis or clusters, which is the default for a square
    matrix. `weights` are the parts' speeds, and each `node_size` consecutive rows stay together.
    By default there is a part for each weight, or else for each of the matrix's ranks.
    """
    matrix = _with_entries(a)
    with together(matrix.distribution):
        request = _request(method, parts, weights, node_size, by_columns)
    with matrix._lock:
        return np.frombuffer(_core.partition(matrix._handle, request), dtype=np.intc)


def compare_partitions(
    a: Any,
    parts: int | None = None,
    method: str | None = None,
    *,
    weights: ArrayLike | None = None,
    node_size: int = 1,
    by_columns: bool = False,
    expected_products: int = 1000,
    seconds: float = 0.0,
    plot: Path | None = None,
    **options: Any,
) -> PartitionStudy:
    """Predict a product's time for each method and format, as `sprax partition` does.

    Where there is a rank for each part, each product is also timed for `seconds`. `plot` names an
    SVG file.
    """
    matrix = _with_entries(a)
    with together(matrix.distribution):
        request = _request(method, parts, weights, node_size, by_columns)
        path = b"" if plot is None else os.fsencode(plot)
        settings = handle_for(options)
    with matrix._lock:
        text, as_json, part = _core.partition_compare(
            matrix._handle, request, expected_products, seconds, settings, path
        )
    report = json.loads(as_json)
    return PartitionStudy(
        report["method"],
        report["format"],
        report["by"] == "columns",
        report["predicted_seconds"],
        np.frombuffer(part, dtype=np.intc),
        report,
        text,
    )


def rebalance(
    a: Matrix, products_left: int, rank_seconds: float | None = None, *, node_size: int = 1
) -> Distribution | None:
    """A distribution that gives slower ranks fewer rows, or None where moving would not pay.

    `rank_seconds` is this rank's own time for a product, with no waiting. Unless every rank gives
    one, they are timed now.
    """
    matrix = _with_entries(a)
    with together(matrix.distribution):
        seconds = None if rank_seconds is None else float(rank_seconds)
        products, size = operator.index(products_left), operator.index(node_size)
    if matrix.distribution and matrix.distribution._ranks.most(seconds is None)[0]:
        seconds = None
    with matrix._lock:
        facts = _core.rebalance(matrix._handle, seconds, products, size)
    return Distribution(facts) if facts else None
