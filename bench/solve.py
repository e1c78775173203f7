"""Time A x = b for one threaded contender: solve.py MATRIX CONTENDER. Prints one JSON line.

The clock runs from arrays in memory to x, so analysis, tuning and set-up all count. Peers
are told the matrix's symmetry and get it in the form they want for free; sprax is not.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse.linalg

import systems
from systems import Array, Sparse

Contender = tuple[Sparse, Callable[[Sparse], Array]]

SPRAX_SETTINGS: dict[str, dict[str, Any]] = {
    "sprax": {"rtol": 1e-8},
    "sprax-cg1000": {
        "method": "cg",
        "preconditioner": "none",
        "rtol": 0,
        "max_iterations": 1000,
        "check": False,
    },
}


def scipy_direct(a: Sparse, b: Array) -> Contender:
    return a, lambda a: scipy.sparse.linalg.spsolve(a, b)


def pyamg_blackbox(a: Sparse, b: Array) -> Contender:
    import pyamg

    return a, lambda a: pyamg.solve(a, b, tol=1e-9, verb=False)


def pardiso(a: Sparse, b: Array) -> Contender:
    import mkl

    stored, kinds = mkl.pardiso_inputs(a, systems.is_symmetric(a))

    def solve(a: Sparse) -> Array:
        try:
            return mkl.pardiso(a, b, kinds[0])
        except RuntimeError:
            kinds.pop(0)
            return mkl.pardiso(a, b, kinds[0])

    return stored, solve


def sprax_default(a: Sparse, b: Array) -> Contender:
    import sprax

    return a, lambda a: sprax.solve(a, b, **SPRAX_SETTINGS["sprax"]).x


def sprax_cg1000(a: Sparse, b: Array) -> Contender:
    import sprax

    def solve(a: Sparse) -> Array:
        result = sprax.solve(a, b, **SPRAX_SETTINGS["sprax-cg1000"])
        assert result.iterations == 1000, result.iterations
        return result.x

    return a, solve


# Each returns the matrix that it wants, and the timed solve, which is handed a fresh copy of it.
CONTENDERS = {
    "scipy": scipy_direct,
    "pyamg": pyamg_blackbox,
    "pardiso": pardiso,
    "sprax": sprax_default,
    "sprax-cg1000": sprax_cg1000,
}


def main() -> None:
    a, name = systems.load(sys.argv[1]), sys.argv[2]
    b = systems.right_hand_side(a)
    stored, solve = CONTENDERS[name](a, b)
    runs: list[float] = []
    while sum(runs) < 0.5 and len(runs) < 5:
        fresh = stored.copy()
        start = time.perf_counter()
        x = solve(fresh)
        runs.append(time.perf_counter() - start)
    residual = systems.relative_residual(a, np.ravel(x), b)
    print(json.dumps({"config": name, "seconds": min(runs), "residual": residual}))


if __name__ == "__main__":
    main()
