"""Time PETSc, hypre or MUMPS: on-loopback mpiexec -n 2 python petsc_solve.py MATRIX CONFIG ...

Each configuration solves A x = b from x = 0 to a true relative residual of 1e-8, and
prints one JSON line. `cg1000` is the fixed-work benchmark: 1000 unpreconditioned CG
iterations. Reading the file is not timed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from petsc4py import PETSc

import systems
from systems import Array, Report, Sparse

HYPRE_3D = (
    "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS "
    "-pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4"
)
CONFIGS = {
    "default": "",
    "cg1000": "-ksp_type cg -pc_type none -ksp_max_it 1000 -ksp_convergence_test skip",
    "cg-jacobi": "-ksp_type cg -pc_type jacobi",
    "cg-icc": "-ksp_type cg -pc_type bjacobi -sub_pc_type icc",
    "cg-gamg": "-ksp_type cg -pc_type gamg",
    "cg-hypre": f"-ksp_type cg {HYPRE_3D}",
    "cg-hypre-agg": f"-ksp_type cg {HYPRE_3D} -pc_hypre_boomeramg_agg_nl 1",
    "cg-gamg-b3": "-ksp_type cg -pc_type gamg -block 3",
    "cg-gamg-rigid": "-ksp_type cg -pc_type gamg -block 3",
    "cg-hypre-b3": f"-ksp_type cg {HYPRE_3D} -pc_hypre_boomeramg_strong_threshold 0.5 -block 3",
    "bcgs-ilu": "-ksp_type bcgs",
    "gmres-gamg": "-ksp_type gmres -pc_type gamg",
    "gmres-hypre": f"-ksp_type gmres {HYPRE_3D}",
    "gmres-hypre-agg": f"-ksp_type gmres {HYPRE_3D} -pc_hypre_boomeramg_agg_nl 1",
    "mumps": "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type mumps",
}


def distribute(a: Sparse, block: int) -> PETSc.Mat:
    """This rank's rows of the SciPy matrix as a PETSc matrix."""
    world = PETSc.COMM_WORLD
    first, last = (
        a.shape[0] // block * r // world.size * block for r in (world.rank, world.rank + 1)
    )
    mine = a[first:last]
    sizes = ((last - first, a.shape[0]),) * 2
    return PETSc.Mat().createAIJ(sizes, bsize=block, csr=(mine.indptr, mine.indices, mine.data))


def give_rigid_body_modes(matrix: PETSc.Mat, points: Array) -> None:
    """What an expert in elasticity would hand to multigrid."""
    coordinates = matrix.createVecRight()
    coordinates.array[:] = points.ravel()[slice(*coordinates.getOwnershipRange())]
    matrix.setNearNullSpace(PETSc.NullSpace().createRigidBody(coordinates))


def fresh_options() -> PETSc.Options:
    """The global options, emptied key by key: their `clear` leaves them as they are."""
    options = PETSc.Options()
    for key in options.getAll():
        options.delValue(key)
    return options


def run(a: Sparse, rhs: Array, name: str, points: Path) -> Report:
    options = fresh_options()
    options.insertString("-ksp_rtol 1e-8 -ksp_max_it 5000 -ksp_cg_type symmetric " + CONFIGS[name])
    if name != "mumps":
        options.insertString("-ksp_norm_type unpreconditioned")
    matrix = distribute(a, options.getInt("block", 1))
    if name == "cg-gamg-rigid":
        give_rigid_body_modes(matrix, np.load(points))
    x, b = matrix.createVecs()
    b.array[:] = rhs[slice(*b.getOwnershipRange())]
    ksp = PETSc.KSP().create()
    ksp.setOperators(matrix)
    ksp.setFromOptions()
    PETSc.COMM_WORLD.barrier()
    start = time.perf_counter()
    ksp.setUp()
    ksp.setUpOnBlocks()
    ready = time.perf_counter()
    ksp.solve(b, x)
    done = time.perf_counter()
    residual = (b - matrix @ x).norm() / b.norm()
    result = {
        "config": name,
        "seconds": done - start,
        "setup_s": ready - start,
        "iterations": ksp.its,
        "residual": residual,
    }
    ksp.destroy()
    matrix.destroy()
    return result


def main() -> None:
    path, names = sys.argv[1], sys.argv[2:] or ["default"]
    points = Path(path).with_suffix(".points.npy")
    names = [name for name in names if name != "cg-gamg-rigid" or points.exists()]
    a = systems.load(path)
    rhs = systems.right_hand_side(a)
    for name in names:
        PETSc.Sys.Print(json.dumps(run(a, rhs, name, points)))


if __name__ == "__main__":
    main()
