"""Matrices that ranks share, beside PETSc's. Each rank starts from a block of the rows."""

from collections.abc import Callable
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

import systems
from features.harness import BATCH_S, BUDGET_S, Call, Feature, Peer, seconds_for
from features.inputs import LARGE, SMALL, Input

COLUMNS = 8
Slowest = Callable[[float], float]
Calls = dict[str, Call]


def best_on_ranks(call: Call, slowest: Slowest) -> float:
    """As best_seconds, with the same number of calls on each rank."""
    call()
    slowest(0)
    best = spent = slowest(seconds_for(call))
    while spent < BUDGET_S:
        calls = 1 + int(BATCH_S / best)
        seconds = slowest(seconds_for(call, calls))
        best, spent = min(best, seconds), spent + calls * seconds
    return best


def share_of(given: Input, rank: int, ranks: int) -> SimpleNamespace:
    """The rank's rows; an equal share of the entries, with no regard to rows; and new rows."""
    n, entries = given.a.shape[0], given.a.tocoo()
    own = slice(n * rank // ranks, n * (rank + 1) // ranks)
    dealt = (np.ascontiguousarray(v[rank::ranks]) for v in (entries.data, entries.row, entries.col))
    return SimpleNamespace(
        rows=given.a[own],
        x=systems.vector(given.a)[own],
        b=systems.right_hand_side(given.a)[own],
        triplets=tuple(dealt),
        cyclic=np.arange(rank, n, ranks, dtype=np.int32),
    )


@lru_cache(maxsize=1)
def in_sprax(given: Input) -> tuple[Calls, Slowest]:
    from mpi4py import MPI

    import sprax

    comm, shape = MPI.COMM_WORLD, given.a.shape
    own = share_of(given, comm.rank, comm.size)
    a = sprax.Matrix(own.rows, comm=comm, threads=1)
    tuned = sprax.Matrix(own.rows, comm=comm, threads=1).tune(trial_seconds=0)
    transposed, y = tuned.T, np.empty_like(own.x)
    block = np.asfortranarray(np.tile(own.x, (COLUMNS, 1)).T)
    product = np.empty_like(block)
    cyclic = sprax.Distribution.cyclic(shape[0], comm)
    values, rows, cols = own.triplets
    calls: Calls = {
        "assemble rows": lambda: sprax.Matrix(own.rows, comm=comm, threads=1),
        "assemble triplets": lambda: sprax.Matrix.from_triplets(
            values, rows, cols, shape, comm=comm, threads=1
        ),
        "new values": lambda: a.update(own.rows),
        "redistribute": lambda: a.redistribute(cyclic),
        "product": lambda: tuned.multiply(own.x, out=y),
        "transposed product": lambda: transposed.multiply(own.x, out=y),
        f"product with {COLUMNS} columns": lambda: tuned.multiply(block, out=product),
        "solve": lambda: sprax.solve(a, own.b, threads=1),
    }
    return calls, lambda seconds: float(comm.allreduce(seconds, MPI.MAX))


@lru_cache(maxsize=1)
def in_petsc(given: Input) -> tuple[Calls, Slowest]:
    from petsc4py import PETSc

    own = share_of(given, PETSc.COMM_WORLD.rank, PETSc.COMM_WORLD.size)
    sides, csr = (own.rows.shape,) * 2, (own.rows.indptr, own.rows.indices, own.rows.data)
    a = PETSc.Mat().createAIJ(sides, csr=csr)
    x, y = PETSc.Vec().createWithArray(own.x), a.createVecLeft()
    block = PETSc.Mat().createDense((sides[0], (None, COLUMNS)))
    block.setRandom()
    product, cyclic = a.matMult(block), PETSc.IS().createGeneral(own.cyclic)
    times = PETSc.Vec().createMPI((1, None))

    def from_triplets() -> Any:
        values, rows, cols = own.triplets
        made = PETSc.Mat().create()
        made.setSizes(sides)
        made.setType("aij")
        made.setPreallocationCOO(rows.copy(), cols.copy())  # it overwrites them
        made.setValuesCOO(values)
        return made

    def solve() -> None:
        """By CG and ICC on each rank, which beat multigrid on a small matrix."""
        solver = PETSc.KSP().create()
        PETSc.Options().insertString("-ksp_type cg -ksp_norm_type unpreconditioned")
        PETSc.Options().insertString("-ksp_rtol 1e-8 -pc_type bjacobi -sub_pc_type icc")
        solver.setOperators(a)
        solver.setFromOptions()
        solver.solve(PETSc.Vec().createWithArray(own.b), y)
        assert solver.is_converged
        solver.destroy()

    def slowest(seconds: float) -> float:
        times.array[0] = seconds
        return float(times.max()[1])

    calls: Calls = {
        "assemble rows": lambda: PETSc.Mat().createAIJ(sides, csr=csr).destroy(),
        "assemble triplets": lambda: from_triplets().destroy(),
        "new values": lambda: (a.setValuesCSR(*csr), a.assemble()),
        "redistribute": lambda: a.createSubMatrix(cyclic, cyclic).destroy(),
        "product": lambda: a.mult(x, y),
        "transposed product": lambda: a.multTranspose(x, y),
        f"product with {COLUMNS} columns": lambda: a.matMult(block, product),
        "solve": solve,
    }
    return calls, slowest


def feature(name: str, given: Input) -> Feature:
    def timed(library: Callable[[Input], tuple[Calls, Slowest]]) -> float:
        calls, slowest = library(given)
        return best_on_ranks(calls[name], slowest)

    return Feature(
        f"on ranks: {name}",
        given,
        [Peer("PETSc", lambda _: timed(in_petsc), "ranks")],
        python=lambda _: timed(in_sprax),
        side="sprax-ranks",
    )


FEATURES = [
    feature(name, given)
    for given in (Input("heat_p1", SMALL), Input("heat_p1", LARGE), Input("reservoir", LARGE))
    for name in (
        "assemble rows",
        "assemble triplets",
        "new values",
        "redistribute",
        "product",
        "transposed product",
        f"product with {COLUMNS} columns",
    )
] + [feature("solve", Input(problem, SMALL)) for problem in ("heat_p1", "poisson7")]
