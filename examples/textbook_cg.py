"""Conjugate gradients as the textbook writes them (Brandes et al., the LAMA paper, Figure 4).

The matrix may have any format and precision; it moves to a faster format as the products add up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import sprax


def cg(a: sprax.Operator, b: NDArray[Any], x: NDArray[Any], tolerance: float) -> int:
    """Improves x until norm(b - A x) < tolerance. Returns the number of iterations."""
    r = b - a @ x
    d = r.copy()
    rr = np.vdot(r, r).real
    k = 0
    while np.sqrt(rr) >= tolerance:
        z = a @ d
        alpha = rr / np.vdot(d, z).real
        x += alpha * d
        r -= alpha * z
        rr, rr_before = np.vdot(r, r).real, rr
        d = r + rr / rr_before * d
        k += 1
    return k


def main() -> None:
    a = sprax.gallery("poisson7", 30)
    b = np.ones(a.shape[0])
    x = np.zeros_like(b)
    iterations = cg(a, b, x, 1e-8)
    print(f"{iterations} iterations in {a.format}, residual {np.linalg.norm(b - a @ x):.1e}")


if __name__ == "__main__":
    main()
