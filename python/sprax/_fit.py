"""Template-based models of running time."""

import array
import itertools
import json
import math
import threading
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from . import _core
from ._paths import Path, existing


class Estimate(NamedTuple):
    """A fitted value. `error` is one standard deviation, or NaN where the runs are too few.

    Unless it is `determined`, other coefficients fit the runs as well and give another value.
    """

    value: float
    error: float
    determined: bool


class Fit:
    """A sum of terms whose non-negative coefficients are refitted as timed runs arrive.

    >>> fit = Fit("n, n^2")
    >>> fit.add(0.3, n=10)
    >>> fit.add(1.0, n=20)
    >>> round(fit.predict(n=100).value, 6)
    21.0

    With `relative`, it minimises relative errors, so that short runs count as much as long ones.
    """

    def __init__(self, terms: str | Iterable[str], *, relative: bool = False) -> None:
        self._handle = _core.fit_create(
            terms if isinstance(terms, str) else ",".join(terms), relative
        )
        self._lock = threading.Lock()
        names = (_core.fit_variable(self._handle, index) for index in itertools.count())
        self.variables = tuple(map(str, itertools.takewhile(bool, names)))

    def _packed(self, values: Mapping[str, float]) -> bytes:
        if missing := [name for name in self.variables if name not in values]:
            raise ValueError(f"no value for {', '.join(missing)}")
        return array.array("d", (values[name] for name in self.variables)).tobytes()

    def add(self, seconds: float, /, **values: float) -> None:
        """Add a run. Variables that no term uses are passed over."""
        packed = self._packed(values)
        with self._lock:
            _core.fit_add(self._handle, packed, seconds)

    def read(self, path: Path) -> None:
        """Add the runs of a CSV file, whose last column is the time."""
        with self._lock:
            _core.fit_read(self._handle, existing(path))

    def predict(self, /, **values: float) -> Estimate:
        """The time of a run with these values."""
        packed = self._packed(values)
        with self._lock:
            return Estimate(*_core.fit_predict(self._handle, packed))

    @property
    def coefficients(self) -> dict[str, Estimate]:
        """Each term's coefficient."""
        with self._lock:
            terms = json.loads(_core.fit_report(self._handle, False, True))["terms"]
        return {
            t["term"]: Estimate(
                float(t["coefficient"]),
                math.nan if t["error"] is None else float(t["error"]),
                t["determined"],
            )
            for t in terms
        }

    def explain(self, *, history: bool = False) -> str:
        """Coefficients and errors; with `history`, each run beside its earlier prediction."""
        with self._lock:
            return _core.fit_report(self._handle, history, False)
