"""Under MPI: each rank assembles its own rows of -u'' = 2 on (0, 1), with u = 0 at both ends."""

import numpy as np
import scipy.sparse
from mpi4py import MPI

import sprax

comm = MPI.COMM_WORLD
n = 1000
h = 1 / (n + 1)
first, end = n * comm.rank // comm.size, n * (comm.rank + 1) // comm.size

# This rank's rows, with all n columns.
rows = scipy.sparse.diags_array(
    [-1 / h**2, 2 / h**2, -1 / h**2], offsets=[first - 1, first, first + 1], shape=(end - first, n)
)
result = sprax.solve(rows, np.full(end - first, 2.0), comm=comm)

x = h * np.arange(first + 1, end + 1)
error = comm.allreduce(abs(result.x - x * (1 - x)).max(), MPI.MAX)
if comm.rank == 0:
    print(f"{result.ranks} ranks, largest error {error:.1e}: {result.message}")
assert error < 1e-8
