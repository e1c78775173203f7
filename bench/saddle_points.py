"""Saddle points, solved with no options: Stokes flow, and contact over Newton steps.

    python bench/saddle_points.py staggered taylor-hood stabilised contact --unknowns 1000000

Every matrix is a sum of Kronecker products of one-dimensional matrices on a box.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.polynomial import Polynomial

import sprax
from systems import Array, Sparse, relative_residual

AXES = range(3)


def kron(factors: Sequence[Sparse]) -> Sparse:
    return reduce(lambda a, b: sp.kron(a, b, format="csr"), factors)


def saddle(a: Sparse, b: Sparse, c: Sparse = None) -> Sparse:
    blocks: list[list[Sparse]] = [[a, b.T], [b, c]]
    k: Sparse = sp.bmat(blocks)
    return k.tocsr()


def line(cells: int, h: float, degrees: tuple[int, int], derivatives: tuple[int, int]) -> Sparse:
    """The integrals of products of Lagrange functions, or their derivatives, along a line."""

    def basis(degree: int, derivative: int) -> list[Polynomial]:
        nodes = np.linspace(0, h, degree + 1)
        fits = [Polynomial.fit(nodes, unit, degree).convert() for unit in np.eye(degree + 1)]
        return [fit.deriv(derivative) for fit in fits]

    tests, trials = map(basis, degrees, derivatives)
    cell = np.array([[(v * u).integ()(h) for u in trials] for v in tests])
    i, j = np.indices(cell.shape)
    first = np.arange(cells)[:, None, None]
    where = ((first * degrees[0] + i).ravel(), (first * degrees[1] + j).ravel())
    return sp.coo_array((np.tile(cell.ravel(), cells), where)).tocsr()


def staggered(unknowns: int) -> Sparse:
    """Marker-and-cell differences in a closed cube, which leave a constant pressure free."""
    n = round((unknowns / 4) ** (1 / 3)) + 1
    difference = n * (sp.eye(n, n - 1) - sp.eye(n, n - 1, k=-1))
    walls = sp.diags(np.isin(np.arange(n), (0, n - 1)) * 2.0 * n * n)
    along, across = difference.T @ difference, difference @ difference.T + walls

    def laplacian(c: int) -> Sparse:
        second = [along if axis == c else across for axis in AXES]
        eyes = [sp.eye(matrix.shape[0]) for matrix in second]
        return sum(kron([*eyes[:d], second[d], *eyes[d + 1 :]]) for d in AXES)

    b = sp.hstack([kron([difference if d == c else sp.eye(n) for d in AXES]) for c in AXES])
    return saddle(sp.block_diag([laplacian(c) for c in AXES]), b)


def stokes_elements(unknowns: int, degree: int, length: int = 1) -> Sparse:
    """Q2-Q1 elements, or Q1-Q1 with a pressure Laplacian, in a closed box `length` times as long
    as it is wide. A node's three velocities are neighbours."""
    n = round((unknowns / length / (3 * degree**3 + 1)) ** (1 / 3) + 0.4)
    cells = (length * n, n, n)

    def form(test: int, trial: int, test_axis: int | None, trial_axis: int) -> list[Sparse]:
        return [
            line(cells[d], 1 / n, (test, trial), (int(d == test_axis), int(d == trial_axis)))
            for d in AXES
        ]

    laplacian = sum(kron([m[1:-1, 1:-1] for m in form(degree, degree, d, d)]) for d in AXES)
    b = sum(kron([*(m[:, 1:-1] for m in form(1, degree, None, c)), sp.eye(1, 3, c)]) for c in AXES)
    c = sum(kron(form(1, 1, d, d)) for d in AXES) / (-12 * n * n) if degree == 1 else None
    return saddle(kron([laplacian, sp.eye(3)]), b, c)


def elastic_cube(n: int) -> Sparse:
    """Trilinear elements for the unit cube, with Young's modulus 1 and Poisson's ratio 0.3."""
    lame, shear = 0.3 / (1.3 * 0.4), 1 / 2.6
    stiffness: Any = 0
    for i, j in np.ndindex(3, 3):
        unit = np.outer(np.eye(3)[i], np.eye(3)[j])
        weights = lame * unit + shear * (unit.T + (i == j) * np.eye(3))
        factors = [line(n, 1 / n, (1, 1), (int(d == i), int(d == j))) for d in AXES]
        stiffness += sp.kron(kron(factors), weights, format="bsr")
    return sp.csr_array(stiffness)


def report(name: str, k: Sparse, b: Array, result: Any, seconds: float) -> None:
    print(
        f"{name:14} {k.shape[0]:9} unknowns {seconds:7.2f} s {result.iterations:5} iterations, "
        f"residual {relative_residual(k, result.x, b):.1e}, {result.method} with "
        f"{result.preconditioner}{', factorised' if result.factorised else ''}"
    )


def flow(name: str, k: Sparse, options: dict[str, Any]) -> None:
    force = np.random.default_rng(1).standard_normal(k.shape[0])
    b = force * (k.diagonal() > 0)
    begun = time.perf_counter()
    result = sprax.solve(k, b, check=False, **options)
    report(name, k, b, result, time.perf_counter() - begun)


def contact(unknowns: int, options: dict[str, Any], steps: int = 20) -> None:
    """A cube, clamped at its base, under a rigid ball that sinks a little at each step of the
    active-set Newton method. Each node in contact has a multiplier."""
    n = round((unknowns / 3) ** (1 / 3)) - 1
    face = (n + 1) ** 2
    a = elastic_cube(n)[3 * face :, 3 * face :]
    y, z = np.indices((n + 1, n + 1)).reshape(2, face) / n - 0.5
    normals = np.column_stack([np.ones(face), -y, -z])
    top = a.shape[0] - 3 * face + np.arange(3 * face)
    touch = sp.csr_array((normals.ravel(), top, 3 * np.arange(face + 1)), shape=(face, a.shape[0]))
    u, pressure, solver = np.zeros(a.shape[0]), np.zeros(face), None
    for step in range(1, steps + 1):
        gap = (y * y + z * z) / 2 - 0.1 * step / steps
        active = np.flatnonzero(pressure + (touch @ u - gap) / n > 0)
        k = saddle(a, touch[active])
        b = np.concatenate([np.zeros_like(u), gap[active]])
        begun = time.perf_counter()
        if solver is None:
            solver = sprax.Solver(k, **options)
        else:
            solver.update(k)
        result = solver.solve(b, x0=np.concatenate([u, pressure[active]]), check=False)
        report(f"contact {step}", k, b, result, time.perf_counter() - begun)
        u, pressure = result.x[: len(u)], np.zeros(face)
        pressure[active] = result.x[len(u) :]


FLOWS: dict[str, Callable[[int], Sparse]] = {
    "staggered": staggered,
    "taylor-hood": lambda unknowns: stokes_elements(unknowns, 2),
    "stabilised": lambda unknowns: stokes_elements(unknowns, 1),
    "channel": lambda unknowns: stokes_elements(unknowns, 2, length=30),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="+", choices=[*FLOWS, "contact"])
    parser.add_argument("--unknowns", type=int, default=1_000_000)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    options = dict(setting.split("=", 1) for setting in arguments.set)
    for name in arguments.problems:
        if name == "contact":
            contact(arguments.unknowns, options)
        else:
            flow(name, FLOWS[name](arguments.unknowns), options)


if __name__ == "__main__":
    main()
