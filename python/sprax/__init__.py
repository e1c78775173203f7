"""Self-tuning sparse linear algebra.

>>> import numpy as np, sprax
>>> a = sprax.gallery("poisson7", 20)
>>> sprax.solve(a, np.ones(a.shape[0])).converged
True

`sprax.linalg` has the solvers of scipy.sparse.linalg, with SciPy's signatures.
"""

from . import _core
from ._device import DeviceArray, Traffic, to_device, traffic
from ._distribution import Distribution
from ._files import read, read_system, read_vector, write
from ._fit import Estimate, Fit
from ._lu import LuLayout, LuModel, LuPrediction
from ._matrix import Matrix, Preconditioner, gallery
from ._operator import MatrixFree, Operator
from ._options import Option, formats, load_plugin, methods, options, preconditioners
from ._pagerank import Ranking, pagerank
from ._partition import PartitionStudy, compare_partitions, partition, rebalance
from ._result import NotConverged, Progress, Result
from ._solver import Solver, solve

__version__: str = _core.version
built_with: tuple[str, ...] = tuple(_core.built_with.replace(",", " ").split())

__all__ = [
    "DeviceArray",
    "Distribution",
    "Estimate",
    "Fit",
    "LuLayout",
    "LuModel",
    "LuPrediction",
    "Matrix",
    "MatrixFree",
    "NotConverged",
    "Operator",
    "Option",
    "PartitionStudy",
    "Preconditioner",
    "Progress",
    "Ranking",
    "Result",
    "Solver",
    "Traffic",
    "built_with",
    "compare_partitions",
    "formats",
    "gallery",
    "load_plugin",
    "methods",
    "options",
    "pagerank",
    "partition",
    "preconditioners",
    "read",
    "read_system",
    "read_vector",
    "rebalance",
    "solve",
    "to_device",
    "traffic",
    "write",
]
