"""Time a sequence of pressure solves: pressure.py sprax, or mpiexec python pressure.py petsc.

Each step solves the 7-point equation of a closed box with one open face. The density drifts: a
light bubble crosses the box, and the sources move with it. Each solve starts from the last
pressure and ends at a true relative residual of 1e-8. The clock covers taking the new values,
any set-up and the solve, but not the assembly. Prints one JSON line.
"""

import argparse
import json
import time
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

import systems
from systems import Array, Report, Sparse

# Takes A and b; returns x, the iterations and the seconds.
Stepper = Callable[[Sparse, Array], tuple[Array, int, float]]


class Box:
    """The system at a time between 0 and 1, always on the same pattern."""

    def __init__(self, side: int, contrast: float) -> None:
        self.contrast = contrast
        self.centres = (np.indices((side,) * 3).reshape(3, -1) + 0.5) / side
        cell = np.arange(side**3).reshape((side,) * 3)
        self.low = np.concatenate([np.delete(cell, -1, axis).ravel() for axis in range(3)])
        self.high = np.concatenate([np.delete(cell, 0, axis).ravel() for axis in range(3)])
        self.open_face = cell[-1].ravel()
        rows = np.concatenate([self.low, self.high, cell.ravel()])
        cols = np.concatenate([self.high, self.low, cell.ravel()])
        self.source = sp.csr_matrix((np.arange(len(rows)), (rows, cols)))

    def system(self, t: float) -> tuple[Sparse, Array]:
        offset = self.centres - np.array([[0.3 + 0.4 * t], [0.5 + 0.1 * np.sin(3 * t)], [0.5]])
        inside = 0.5 - 0.5 * np.tanh((np.sqrt((offset**2).sum(axis=0)) - 0.2) / 0.05)
        density = self.contrast**-inside
        face = 2 / (density[self.low] + density[self.high])
        n = len(density)
        diagonal = np.bincount(self.low, face, n) + np.bincount(self.high, face, n)
        diagonal[self.open_face] += 2 / density[self.open_face]
        a = self.source.copy()
        a.data = np.concatenate([-face, -face, diagonal])[self.source.data]
        return a, inside * offset[0] + 0.01 * np.sin(7 * self.centres[1] + 3 * t)


def sprax_stepper(_: argparse.Namespace) -> Stepper:
    import sprax

    solver, x = None, None

    def step(a: Sparse, b: Array) -> tuple[Array, int, float]:
        nonlocal solver, x
        start = time.perf_counter()
        if solver is None:
            solver = sprax.Solver(a)
        else:
            solver.update(a)
        result = solver.solve(b, x0=x, rtol=1e-8)
        x = result.x
        return x, result.iterations, time.perf_counter() - start

    return step


def petsc_stepper(args: argparse.Namespace) -> Stepper:
    from petsc4py import PETSc

    import petsc_solve

    PETSc.Options().insertString(
        "-ksp_rtol 1e-8 -ksp_norm_type unpreconditioned -ksp_initial_guess_nonzero "
        + petsc_solve.CONFIGS[args.config]
    )
    ksp = PETSc.KSP().create()
    ksp.setFromOptions()
    matrix, x, steps = None, None, 0

    def step(a: Sparse, b: Array) -> tuple[Array, int, float]:
        nonlocal matrix, x, steps
        new = petsc_solve.distribute(a, 1)
        rhs = new.createVecLeft()
        rhs.array[:] = b[slice(*rhs.getOwnershipRange())]
        if matrix is None or x is None:
            matrix, x = new.duplicate(), new.createVecRight()
        PETSc.COMM_WORLD.barrier()
        start = time.perf_counter()
        new.copy(matrix, PETSc.Mat.Structure.SAME_NONZERO_PATTERN)
        ksp.setOperators(matrix)
        ksp.getPC().setReusePreconditioner(steps % args.rebuild_every != 0)
        ksp.solve(rhs, x)
        seconds = time.perf_counter() - start
        steps += 1
        new.destroy()
        gather, whole = PETSc.Scatter.toAll(x)
        gather(x, whole)
        return whole.array.copy(), ksp.its, seconds

    return step


def main() -> None:
    steppers = {"sprax": sprax_stepper, "petsc": petsc_stepper}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contender", choices=steppers)
    parser.add_argument("--side", type=int, default=100, help="cells along an edge")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--contrast", type=float, default=10, help="of the two densities")
    parser.add_argument("--config", default="cg-hypre-agg", help="one of petsc_solve.py's")
    parser.add_argument(
        "--rebuild-every", type=int, default=5, help="steps for which PETSc reuses its multigrid"
    )
    args = parser.parse_args()
    box, step = Box(args.side, args.contrast), steppers[args.contender](args)
    report: Report = {"config": args.contender, "seconds": 0.0, "iterations": 0, "residual": 0.0}
    for t in np.linspace(0, 1, args.steps):
        a, b = box.system(t)
        x, iterations, seconds = step(a, b)
        report["seconds"] += seconds
        report["iterations"] += iterations
        report["residual"] = max(report["residual"], systems.relative_residual(a, x, b))
    if args.contender == "sprax":
        print(json.dumps(report))
    else:
        from petsc4py import PETSc

        PETSc.Sys.Print(json.dumps(report))


if __name__ == "__main__":
    main()
