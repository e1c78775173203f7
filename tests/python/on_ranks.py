"""Checks that every rank runs, for test_mpi4py.py. Each compares with one process or with SciPy."""

import contextlib
import gc
import pickle
import sys
import tarfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from mpi4py import MPI

import sprax
from sprax import Distribution, _core

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1
rng = np.random.default_rng(0)
A = sprax.gallery("diffusion7:4").to_scipy()
N = A.shape[0]
B = rng.standard_normal((N, 2))
WIDE = sp.random_array((12, 18), density=0.3, rng=rng, format="csr")


def distributions():
    yield Distribution.block(N, comm)
    yield Distribution.cyclic(N, comm, 3)
    yield Distribution.sized(N if is_last else 0, comm)
    yield Distribution.indexed(rng.permutation(N)[comm.rank :: comm.size], comm)
    yield Distribution.block(N, comm).by_owner(np.zeros(len(own_block(N)), int))


def own_block(n):
    return Distribution.block(n, comm).indices


def same(a, b):
    return a.shape == b.shape and a.dtype == b.dtype and (a != b).nnz == 0


def check_products_and_solves():
    for d, layout in zip(distributions(), ["csr", "coo", "csc", "lil", "csr"], strict=True):
        own = d.indices
        a = sprax.Matrix(A[own].asformat(layout), distribution=d)
        assert a.shape == A.shape and a.nnz == A.nnz and same(a.to_scipy(), A[own])
        assert np.allclose(a @ B[own], (A @ B)[own])
        assert np.allclose(a.T @ (1j * B[own, 0]), 1j * (A @ B)[own, 0])
        assert np.allclose(a.polynomial([1, 2], B[own]), (B + 2 * A @ B)[own])
        result = sprax.solve(a, B[own])
        assert result.ranks == comm.size and np.allclose(A @ d.gather(result.x), B)
        assert same(a.redistribute(None).to_scipy(), A)
        assert np.array_equal(d.move(B[own], Distribution.block(N, comm)), B[own_block(N)])
        assert (d.owners(own) == comm.rank).all()


def check_different_products_are_refused():
    own = own_block(N)
    a, x = sprax.Matrix(A[own], comm=comm), B[own]
    other = sprax.Matrix(sp.eye_array(N, format="csr")[own], comm=comm)
    cases = {"transposition": (a.T, x), "columns": (a, x[:, 0]), "matrix": (other, x)}
    for word, (operator, operand) in cases.items():
        operator @ operand, a @ x  # the first of each makes a plan, which all ranks take part in
        with pytest.raises(ValueError, match=word) if comm.size > 1 else contextlib.nullcontext():
            (operator @ operand) if is_last else (a @ x)


def check_lu_calibration():
    model = sprax.LuModel.calibrate(400, comm=comm)
    seconds = model.predict(sprax.LuLayout(400, 32, 1, comm.size)).seconds
    assert seconds > 0 and set(comm.allgather(seconds)) == {seconds}


def check_rectangles_and_assembly():
    own = own_block(12)
    a = sprax.Matrix(WIDE[own], comm=comm)
    x = sprax.solve(a, B[own, 0]).x
    assert np.allclose(a.col_distribution.gather(x), np.linalg.pinv(WIDE.toarray()) @ B[:12, 0])
    coo = WIDE.tocoo()
    summed = sprax.Matrix.from_triplets(coo.data, coo.row, coo.col, coo.shape, comm=comm)
    assert np.allclose(summed.to_scipy().toarray(), comm.size * WIDE[own].toarray())
    total = summed.distribution.assemble([0, 11, 0], [1, 2, 3])
    assert list(summed.distribution.gather(total)) == [4 * comm.size, *[0] * 10, 2 * comm.size]


def check_solvers():
    own, seen = own_block(N), []
    solver = sprax.Solver(A[own], comm=comm, method="cg", coordinates=np.c_[own % 4, own // 4])
    b = B[own, 0] * (1j if is_last else 1)  # complex on one rank is complex on all
    x = solver.solve(b, callback=seen.append if is_last else None).x
    assert x.dtype == complex and np.allclose(solver.matrix @ x, b)
    assert not is_last or seen[-1].shape == x.shape
    assert solver.solve(b, x0=x).iterations == 0
    solver.update(2 * A[own])
    assert np.allclose(2 * solver.inverse().matvec(b.real), x.real)
    solver.matrix.update(sp.coo_array(A[own]))
    assert np.allclose(solver.solve(b).x, x) and "cg" in solver.explain()

    a = solver.matrix
    for m in (lambda r: r / A.diagonal()[own], sprax.Preconditioner(A[own], "ilu", comm=comm)):
        found = sprax.solve(a.matvec, b.real, comm=comm, preconditioner=m).x
        assert np.allclose(found, x.real)
    assert sprax.solve(a, B[own].astype(np.longdouble)).x.dtype == np.longdouble
    scores = sprax.pagerank(abs(A)[own], personalisation=own + 1, comm=comm).scores
    assert np.allclose(scores, sprax.pagerank(abs(A), personalisation=np.arange(N) + 1).scores[own])


def check_rebalancing():
    a = sprax.gallery("banded", 30000, comm=comm, profile="built-in")
    assert sprax.rebalance(a, 1) is None
    d = sprax.rebalance(a, 10**6, 4e-3 if is_last else 1e-3)
    assert d is None if comm.size == 1 else (d.owned < a.distribution.owned) == is_last


def check_partitioning():
    a = sprax.gallery("diffusion7:4", comm=comm)
    d = a.distribution.by_owner(sprax.partition(a, method="metis"))
    assert same(a.redistribute(d).to_scipy(), A[d.indices])


def check_one_ranks_mistake_is_everyones():
    own = own_block(N)
    rows, b = A[own], B[own, 0]
    a = sprax.Matrix(rows, comm=comm)

    def failing(x):
        if is_last:
            raise RuntimeError("no product")
        return x

    mistakes = [
        (ValueError, "b has shape", lambda: sprax.solve(rows, b[is_last:], comm=comm)),
        (ValueError, "x has shape", lambda: a @ b[is_last:]),
        (TypeError, "numbers", lambda: sprax.Matrix("text" if is_last else rows, comm=comm)),
        (ValueError, "not finite", lambda: sprax.solve(a, b * (np.nan if is_last else 1))),
        (ValueError, "rtol", lambda: sprax.solve(a, b, rtol=-1 if is_last else 1e-6)),
        (ValueError, "x0 has shape", lambda: sprax.solve(a, b, b[is_last:])),
        (ValueError, "-1", lambda: Distribution.sized(-1 if is_last else 1, comm)),
        (RuntimeError, "product|operator", lambda: sprax.solve(failing, b, comm=comm)),
        (FileNotFoundError, "absent", lambda: sprax.read("absent.mtx", comm=comm)),
        (TypeError, "pickled", lambda: pickle.dumps(a)),
        (ValueError, "damping", lambda: sprax.pagerank(a, damping=2 if is_last else 0.5)),
        (ValueError, "threads", lambda: sprax.Matrix(a, threads=-1 if is_last else 1)),
        (ValueError, "omega", lambda: sprax.Preconditioner(a, "sor", omega=-1 if is_last else 1)),
        (ValueError, "NaN", lambda: a.tune(np.nan if is_last else 1)),
        (ValueError, "one dimension", lambda: a.polynomial([[1]] if is_last else [1], b)),
        (ValueError, "each part", lambda: sprax.partition(a, 2, weights=[1] * (2 + is_last))),
    ]
    for kind, words, mistake in mistakes:
        with pytest.raises(kind, match=words):
            mistake()
    assert sprax.solve(a, b).converged


def check_ranks_that_differ_are_told_so():
    if comm.size == 1:
        return
    a = sprax.Matrix(A[own_block(N)], comm=comm)
    b, dealt = B[own_block(N), 0], Distribution.cyclic(N, comm)
    unless_last = None if is_last else b
    mistakes = [
        ("option 'method'", lambda: sprax.Solver(a, method="cg" if is_last else "gmres")),
        ("Hermitian", lambda: sprax.MatrixFree(abs, A.shape, hermitian=is_last, comm=comm)),
        ("x0 must be given", lambda: sprax.solve(a, b, unless_last)),
        ("near_null_space must be given", lambda: sprax.Solver(a, near_null_space=unless_last)),
        ("personalisation must be given", lambda: sprax.pagerank(a, personalisation=unless_last)),
        ("another distribution", lambda: sprax.solve(a, B[dealt.indices], distribution=dealt)),
        ("another distribution", lambda: sprax.Matrix(a, distribution=dealt)),
    ]
    for words, mistake in mistakes:
        with pytest.raises(ValueError, match=words):
            mistake()
    ranks = a.distribution._ranks
    with pytest.raises(RuntimeError, match="same calls"):
        ranks.total(1) if is_last else ranks.most(1, 2)
    solver = sprax.Solver(a, distribution=Distribution.sized(len(b), comm))
    solver.update(a.redistribute(dealt))
    assert np.allclose(A @ dealt.gather(solver.solve(B[dealt.indices]).x), B)


def save_files():
    for layout in ("csr", "csc", "coo", "dia"):
        sp.save_npz(f"{layout}.npz", WIDE.asformat(layout))
    sp.save_npz("bsr.npz", WIDE.tobsr((2, 3)))
    sp.save_npz("flat.npz", sp.coo_array(B[:, 0]))
    coo, arrays = WIDE.tocoo(), {"shape": WIDE.shape, "data": WIDE.data}
    np.savez("coords.npz", format="coo", coords=np.int16(coo.coords), **arrays)
    for name, index, start in [
        ("outside", np.r_[WIDE.indices[:-1], 18], WIDE.indptr),
        ("falling", WIDE.indices, np.r_[WIDE.indptr[:9], 1, WIDE.indptr[10:]]),
    ]:
        np.savez(f"{name}.npz", format="csr", indices=index, indptr=start, **arrays)
    np.save("rows.npy", B.astype(">f4"))
    np.save("infinite.npy", np.where(B > 1.5, np.inf, B))
    np.savetxt("columns.txt", B)
    scipy.io.savemat("system.mat", {"A": A.tocsc(), "b": B})
    scipy.io.hb_write("a.rua", A.tocsc())
    scipy.io.mmwrite("a.mtx", A, symmetry="symmetric")
    scipy.io.mmwrite("a_b.mtx", B)
    with tarfile.open("bundle.tar.gz", "w:gz") as bundle:
        for name in ("columns.txt", "a.mtx", "a_b.mtx"):
            bundle.add(name, f"a/{name}")


def outcome(read, path, **keywords):
    try:
        return read(path, **keywords)
    except (ValueError, MemoryError) as error:
        return str(error)


def assert_read_alike(path, seen_by_all, **options):
    """Rank 0 relays a file that the others cannot see."""

    def both(read):
        alone = outcome(read, path, **options)
        with contextlib.chdir("." if seen_by_all or comm.rank == 0 else "/"):
            return alone, outcome(read, path, comm=comm, **options)

    alone, shared = both(sprax.read_system)
    if isinstance(alone, str):
        assert shared == alone, (path, shared, alone)
    else:
        own = shared[0].distribution.indices
        assert same(shared[0].to_scipy(), alone[0].to_scipy()[own]), path
        assert shared[1] is alone[1] or np.array_equal(shared[1], alone[1][own]), path
    alone, shared = both(sprax.read_vector)
    expected = alone if isinstance(alone, str) else alone[own_block(len(alone))]
    assert np.array_equal(shared, expected), (path, shared, expected)


def check_files():
    if comm.rank == 0:
        save_files()
    comm.barrier()
    for path in sorted(Path().iterdir()):
        assert_read_alike(path, True)
        assert_read_alike(path, False)
    comm.barrier()
    d = Distribution.cyclic(N, comm)
    a, b = sprax.read_system("bundle.tar.gz", distribution=d)
    assert same(a.to_scipy(), A[d.indices]) and np.array_equal(b, B[d.indices])
    sprax.write("out.npz", a)
    sprax.write("out.npy", b, distribution=d)
    assert same(sp.load_npz("out.npz"), A) and np.array_equal(np.load("out.npy"), B)
    assert np.array_equal(sprax.read_vector("out.npy", distribution=d), b)


def check_communicators_come_and_go():
    for keeps in (False, True):
        half = comm.Split(comm.rank % 2)
        a = sprax.gallery("poisson5:6", comm=half)
        assert sprax.gallery("diagonal:3", comm=half).distribution._ranks is a.distribution._ranks
        assert sprax.solve(a, np.ones(a.distribution.owned)).ranks == half.size
        if not (keeps and is_last):
            del a
        gc.collect()
        is_kept = half.allreduce(keeps and is_last)
        with mock.patch.object(_core, "comm_destroy", wraps=_core.comm_destroy) as destroy:
            half.Free()
        assert destroy.called != bool(is_kept)


def disjoint_communicators_at_once():
    """Open MPI 4 would give their windows the same memory, where they are made in one instant."""
    for _ in range(4):
        half = comm.Split(comm.rank % 2)
        a = sprax.gallery("poisson5", 4 + comm.rank % 2, comm=half)
        whole, own = a.redistribute(None).to_scipy(), a.distribution.indices
        x = np.arange(a.shape[0], dtype=float)
        comm.barrier()
        assert np.array_equal(a @ x[own], (whole @ x)[own])
        assert "/osc_rdma." not in Path("/proc/self/maps").read_text()


if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name in globals() if name.startswith("check_")]:
        globals()[name]()
    if comm.rank == 0:
        print("all passed")
