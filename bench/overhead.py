"""Time calls from Python on systems of order 100, where the cost of a call is what counts."""

import timeit
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla

import sprax
import sprax.linalg
import systems
from systems import Sparse

Call = Callable[[], object]


def microseconds(call: Call, calls: int = 200) -> float:
    return 1e6 * min(timeit.repeat(call, number=calls, repeat=7)) / calls


def contests(a: Sparse) -> dict[str, tuple[Call, Call]]:
    """Each call of sprax's, beside the nearest of SciPy's."""
    b, y = systems.right_hand_side(a), np.empty(a.shape[0])
    m, solver, lu = sprax.Matrix(a), sprax.Solver(a), spla.splu(a.tocsc())
    return {
        "multiply(x, out=y)": (lambda: m.multiply(b, out=y), lambda: a @ b),
        "m @ x": (lambda: m @ b, lambda: a @ b),
        "solve": (lambda: sprax.solve(a, b), lambda: spla.spsolve(a, b)),
        "linalg.spsolve": (lambda: sprax.linalg.spsolve(a, b), lambda: spla.spsolve(a, b)),
        "linalg.gmres": (lambda: sprax.linalg.gmres(a, b), lambda: spla.gmres(a, b)),
        "Solver.solve": (lambda: solver.solve(b), lambda: lu.solve(b)),
    }


def main() -> None:
    matrices = {
        "5-point stencil": sprax.gallery("poisson5", 10).to_scipy(),
        "tridiagonal": sp.diags_array([-1.0, 4, -2], offsets=[-1, 0, 1], shape=(100, 100)).tocsr(),
    }
    for name, a in matrices.items():
        print(f"{name:20} {'sprax':>9} {'SciPy':>9}   microseconds")
        for call, (ours, theirs) in contests(a).items():
            print(f"{call:20} {microseconds(ours):9.1f} {microseconds(theirs):9.1f}")


if __name__ == "__main__":
    main()
