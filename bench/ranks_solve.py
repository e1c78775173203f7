"""Time sprax on ranks: mpiexec -n 2 python ranks_solve.py MATRIX CONTENDER. Prints one JSON line.

Each rank has a block of rows in the caller's order, as PETSc is given. The clock runs from those
arrays to x, so assembly, partitioning and set-up all count.
"""

import json
import sys
import time

import numpy as np
from mpi4py import MPI

import sprax
import systems
from solve import SPRAX_SETTINGS


def main() -> None:
    world = MPI.COMM_WORLD
    a, name = systems.load(sys.argv[1]), sys.argv[2]
    b = systems.right_hand_side(a)
    mine = slice(*(a.shape[0] * r // world.size for r in (world.rank, world.rank + 1)))
    rows = a[mine]
    world.barrier()
    start = time.perf_counter()
    result = sprax.solve(rows, b[mine], comm=world, threads=1, **SPRAX_SETTINGS[name])
    seconds = world.allreduce(time.perf_counter() - start, MPI.MAX)
    residual = systems.relative_residual(a, np.concatenate(world.allgather(result.x)), b)
    if world.rank == 0:
        report = {"seconds": seconds, "residual": residual, "iterations": result.iterations}
        print(json.dumps({"config": name} | report))


if __name__ == "__main__":
    main()
