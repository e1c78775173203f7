"""Ranking the vertices of a graph."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import Array, dense, in_columns, value_dtype
from ._distribution import together
from ._matrix import as_operator
from ._options import handle_for
from ._result import NotConverged


@dataclass(slots=True, eq=False)
class Ranking:
    """The outcome of `pagerank`. NumPy takes it as its scores.

    Attributes:
        scores: A score for each vertex: across ranks, for each of this rank's.
        converged: Whether the last sweep moved the scores by no more than the tolerance.
        iterations: The number of sweeps.
        change: How far the last one moved them, in the 1-norm.
        sinks: The number of vertices with no link.
        seconds: The time of the call, with its planning.
        format: The storage format of the products.
        ranks: On how many processes.
    """

    scores: Array = field(repr=False)
    converged: bool
    iterations: int
    change: float
    sinks: int
    seconds: float
    format: str
    ranks: int = field(repr=False)

    @property
    def message(self) -> str:
        """The outcome in words."""
        outcome = "converged" if self.converged else "not converged"
        return f"{outcome}: sweep {self.iterations} moved the scores by {self.change:.2g}"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.scores, dtype) if copy else np.asarray(self.scores, dtype)


def pagerank(
    graph: Any,
    *,
    damping: float | None = None,
    personalisation: ArrayLike | None = None,
    sinks: str | None = None,
    weights: bool | None = None,
    tolerance: float | None = None,
    check: bool = True,
    **options: Any,
) -> Ranking:
    """Rank the vertices of a graph whose entry (i, j) is a link from i to j, with that weight.

    Args:
        graph: A SciPy sparse matrix or dense array; or a Matrix, which keeps the plan.
        damping: The chance of following a link in place of jumping: 0.85 by default.
        personalisation: A weight for each vertex, that says where jumps land. By default even.
        sinks: Where the score of a vertex with no links goes: "jump" (the default) spreads it as
            the jumps are, "even" spreads it evenly, "keep" leaves it, and "drop" loses it.
        weights: False counts all links alike.
        tolerance: Converged when a sweep moves the scores by at most this in the 1-norm: 1e-7.
        check: Whether to raise NotConverged where the scores have not settled.
        **options: Any of `options()`, such as `max_iterations=` and `threads=`. With
            `comm=`, `graph` and the personalisation are this rank's rows, as for Matrix.
    """
    own = {"damping": damping, "sinks": sinks, "weights": weights, "tolerance": tolerance}
    options |= {f"pagerank_{name}": value for name, value in own.items() if value is not None}
    links = as_operator(graph, options, borrow=True)
    rows, jump = links.distribution, None
    with together(rows):
        settings = handle_for(options)
    if rows:
        rows._ranks.all_or_none(personalisation=personalisation)
    if personalisation is not None and rows:
        jump = rows._part(personalisation, "the personalisation")
    elif personalisation is not None:
        jump = dense(personalisation, "the personalisation", links.shape[0])
        jump = in_columns(jump, value_dtype(jump.dtype))
    given = rows._vector(jump) if rows and jump is not None else jump
    ranking = Ranking(*_core.pagerank(links._handle, given, settings))
    if check and not ranking.converged:
        raise NotConverged(ranking)
    return ranking
