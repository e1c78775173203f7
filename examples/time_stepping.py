"""Implicit steps of the porous medium equation u' = div(2u grad u), each with a new matrix.

One Solver serves all steps, and keeps as much of its set-up as still holds. The answer is checked
against Barenblatt's exact solution.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

import sprax

n, width, steps, start, end = 120, 6.0, 40, 1.0, 2.0
h, dt = width / n, (end - start) / steps
centres = h * (np.arange(n) + 0.5) - width / 2
radius_squared = np.add.outer(centres**2, centres**2).ravel()

# A row for each face between two cells: no flux leaves the box.
along = sp.diags_array([-1 / h, 1 / h], offsets=[0, 1], shape=(n - 1, n))
gradient = sp.vstack([sp.kron(along, sp.eye_array(n)), sp.kron(sp.eye_array(n), along)]).tocsr()
face_mean = abs(gradient) * h / 2


def exact(t: float) -> NDArray[np.float64]:
    u: NDArray[np.float64] = np.maximum(0.25 - radius_squared / (16 * t**0.5), 0) / t**0.5
    return u


def step_matrix(u: NDArray[np.float64]) -> Any:
    """Implicit Euler, with the conductivity of the step before."""
    conductivity = sp.diags_array(2 * np.asarray(face_mean @ u) + 1e-9)
    return sp.eye_array(n * n) + dt * gradient.T @ conductivity @ gradient


u = exact(start)
solver = sprax.Solver(step_matrix(u), rtol=1e-10)
iterations = 0
for _ in range(steps):
    result = solver.solve(u, x0=u)
    u, iterations = result.x, iterations + result.iterations
    solver.update(step_matrix(u))

error = abs(u - exact(end)).sum() / exact(end).sum()
print(f"{steps} steps, {iterations} iterations of {result.method}, relative error {error:.1e}")
assert error < 1e-2
assert abs(u.sum() / exact(start).sum() - 1) < 1e-8  # mass is conserved
