"""Weak scaling of CG on the 27-point problem: mpiexec -n 2 python weak_scaling.py [SIDE].

Each rank has a cube of the grid. The ranks solve their cubes apart but at the same time, so that
they share the memory bus, and then the stack of cubes together. Set-up counts.
"""

import statistics
import sys
import time

import numpy as np
import scipy.sparse as sp
from mpi4py import MPI

import sprax
from solve import SPRAX_SETTINGS
from systems import Sparse

ROUNDS = 5


def cube_rows(side: int, cubes: int, which: int) -> Sparse:
    def band(n: int) -> Sparse:
        return sp.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(n, n), format="csr")

    planes = band(cubes * side)[which * side : (which + 1) * side]
    rows = -sp.kron(planes, sp.kron(band(side), band(side), "csr"), "csr")
    rows.setdiag(26, which * side**3)
    return rows


def seconds_for(rows: Sparse, comm: MPI.Intracomm) -> float:
    b = np.random.default_rng(comm.rank).random(rows.shape[0])
    MPI.COMM_WORLD.barrier()
    start = time.perf_counter()
    result = sprax.solve(rows, b, comm=comm, threads=1, **SPRAX_SETTINGS["sprax-cg1000"])
    assert result.iterations == 1000, result.message
    return float(MPI.COMM_WORLD.allreduce(time.perf_counter() - start, MPI.MAX))


def main() -> None:
    world, side = MPI.COMM_WORLD, int(sys.argv[1]) if len(sys.argv) > 1 else 100
    alone, stacked = cube_rows(side, 1, 0), cube_rows(side, world.size, world.rank)
    rounds = [
        (seconds_for(alone, MPI.COMM_SELF), seconds_for(stacked, world)) for _ in range(ROUNDS)
    ]
    apart, together = map(statistics.median, zip(*rounds, strict=True))
    if world.rank == 0:
        print(f"apart {apart:.3f} s, together {together:.3f} s: {together / apart - 1:+.1%}")


if __name__ == "__main__":
    main()
