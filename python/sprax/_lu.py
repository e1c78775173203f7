"""The model of the time of ScaLAPACK's dense LU, which chooses its block size and grid."""

import contextlib
import operator
import os
import threading
from typing import Any, Literal, NamedTuple, Self

from . import _core
from ._options import handle_for
from ._paths import Path, existing
from ._ranks import ranks_of

Placement = Literal["columns", "rows"]
_PLACEMENTS: tuple[Placement, ...] = ("columns", "rows")  # as in sprax_placement


class LuLayout(NamedTuple):
    """A square matrix in square blocks, dealt out in turn over a grid of p x q ranks.

    The `per_node` ranks of a node take consecutive `placement` of the grid, and their messages to
    each other count as free.
    """

    order: int
    block: int
    p: int
    q: int
    per_node: int = 1
    placement: Placement = "columns"


class LuPrediction(NamedTuple):
    """Seconds in all, their error band, the sum of the known terms, and the four steps.

    A field is NaN where the model does not have it, or the runs did not determine it.
    """

    seconds: float
    low: float
    high: float
    at_least: float
    panel: float
    swap: float
    row: float
    update: float


class LuModel:
    """What `sprax lu` predicts with: that of a profile, by default the one that solves use.

    >>> model = LuModel()
    >>> layout = model.best(20_000, ranks=16)
    >>> layout.p * layout.q <= 16 and model.predict(layout).seconds > 0
    True

    Keywords are the options, such as `lu_model=`, `lu_block=`, `lu_grid=` and `lu_per_node=`.
    """

    def __init__(self, profile: Path | None = None) -> None:
        self._hold(_core.lu_load(_naming(None if profile is None else existing(profile))))

    def _hold(self, handle: "_core.LuModelHandle") -> Self:
        self._handle = handle
        self._lock = threading.Lock()  # saving changes the origin that a report names
        return self

    @classmethod
    def calibrate(cls, order: int = 0, *, comm: Any = None, **options: Any) -> Self:
        """Time six factorisations, the largest of this order, and fit them. It needs ScaLAPACK.

        With `comm`, an mpi4py communicator, it is collective and every rank gets the model. One
        process alone cannot determine the cost of messages.
        """
        ranks = None if comm is None else ranks_of(comm, options.get("transport"))
        with ranks.together() if ranks else contextlib.nullcontext():
            settings, order = handle_for(options), operator.index(order)
        handle = _core.lu_calibrate(ranks.handle if ranks else None, order, settings)
        return cls.__new__(cls)._hold(handle)

    @classmethod
    def from_timings(cls, *paths: Path) -> Self:
        """Fit the runs of CSV files, such as `sprax lu time` writes."""
        joined = b"".join(existing(path) + b"\0" for path in paths)
        return cls.__new__(cls)._hold(_core.lu_from_timings(joined))

    def save(self, profile: Path | None = None) -> None:
        """Write a profile, by default the one that solves use. One rank is enough."""
        with self._lock:
            _core.lu_save(self._handle, _naming(profile))

    def best(self, order: int, ranks: int = 0, **options: Any) -> LuLayout:
        """The fastest layout on at most that many ranks, by default as many as were calibrated."""
        block, p, q, per_node, placement = _core.lu_choose(
            self._handle, order, ranks, handle_for(options)
        )
        return LuLayout(order, block, p, q, per_node, _PLACEMENTS[placement])

    def predict(self, layout: LuLayout, **options: Any) -> LuPrediction:
        """The time of a factorisation in real double precision."""
        if layout.placement not in _PLACEMENTS:
            raise ValueError(f"placement must be 'columns' or 'rows', not {layout.placement!r}")
        fields = (*layout[:5], _PLACEMENTS.index(layout.placement))
        return LuPrediction(*_core.lu_predict(self._handle, fields, handle_for(options)))

    def explain(self, order: int = 0, ranks: int = 0, **options: Any) -> str:
        """The leading layouts for an order, with their times; without one, the parameters."""
        with self._lock:
            return _core.lu_report(self._handle, order, ranks, handle_for(options))


def _naming(profile: Path | None) -> "_core.OptionsHandle | None":
    """As an absolute path, so that a file may be called "auto"."""
    path = None if profile is None else os.fsdecode(os.path.abspath(profile))
    return handle_for({"lu_profile": path})
