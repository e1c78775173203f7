"""A stand-in for scipy.sparse.linalg: `import sprax.linalg as spla` moves a program over.

The solvers in `__all__` are sprax's, with SciPy's signatures and return conventions. Each also
takes sprax's options as keywords. Every other name, such as `eigsh` and `LinearOperator`, is
SciPy's own. docs/python.md lists the differences.
"""

from typing import Any

import scipy.sparse.linalg

from ._direct import factorized, spilu, splu, spsolve
from ._iterative import bicg, bicgstab, cg, cgs, gmres, minres, qmr, tfqmr
from ._least_squares import lsmr

__all__ = [
    "bicg",
    "bicgstab",
    "cg",
    "cgs",
    "factorized",
    "gmres",
    "lsmr",
    "minres",
    "qmr",
    "spilu",
    "splu",
    "spsolve",
    "tfqmr",
]


def __getattr__(name: str) -> Any:
    if name not in scipy.sparse.linalg.__all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(scipy.sparse.linalg, name)
