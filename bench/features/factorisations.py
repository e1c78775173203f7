"""Complete and incomplete factorisations: making them, making them again, and using them.

sprax's solves include the check of their residual, which no peer makes.
"""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from numpy.random import Generator
from scipy.sparse.csgraph import reverse_cuthill_mckee

import systems
from features.harness import Call, Feature, Peer, Words, seconds_for
from features.inputs import LARGE, SMALL, Input
from systems import Array, Sparse

COLUMNS = 32  # as in factorisations.c
FIRST, AGAIN, SOLVE, TRANSPOSED, MANY = "first", "again", "solve", "transposed", "columns"
SET_UP, APPLY = "set-up", "apply"
TITLES = {
    FIRST: "factorise and solve",
    AGAIN: "refactorise and solve",
    SOLVE: "solve",
    TRANSPOSED: "transposed solve",
    MANY: f"solve {COLUMNS} columns",
}


def plate(scale: float, rng: Generator) -> Sparse:
    """Diffusion on a square grid, with random conductivities."""
    side = round((1e6 * scale) ** 0.5)
    step, same = sp.eye_array(side + 1, side) - sp.eye_array(side + 1, side, k=-1), sp.eye(side)
    gradient = sp.vstack([sp.kron(step, same), sp.kron(same, step)])
    a = gradient.T @ sp.diags_array(rng.uniform(1, 10, gradient.shape[0])) @ gradient
    return sp.csr_matrix((a + a.T) / 2).sorted_indices()


def windy_plate(scale: float, rng: Generator) -> Sparse:
    a = sp.csr_matrix(plate(scale, rng))
    return (a + 0.3 * (sp.triu(a, 1) - sp.tril(a, -1))).sorted_indices()


def saddle(scale: float, rng: Generator) -> Sparse:
    """A plate in which every fourth unknown is tied to the next."""
    a = plate(scale, rng)
    ties: Sparse = sp.csr_matrix(sp.eye_array(a.shape[0]) - sp.eye_array(a.shape[0], k=1))[::4]
    return sp.block_array([[a, ties.T], [ties, None]], format="csr")


def band(half: int, scale: float, rng: Generator) -> Sparse:
    n, offsets = round(3e6 * scale / half**2), range(-half, half + 1)
    diagonals = [rng.uniform(-1, 1, n - abs(k)) + 2 * half * (k == 0) for k in offsets]
    return sp.diags_array(diagonals, offsets=offsets)


def full(scale: float, rng: Generator) -> Sparse:
    return sp.csr_matrix(rng.normal(size=(round(2000 * scale**0.5),) * 2))


def fitting(scale: float, rng: Generator) -> Sparse:
    """A tall matrix: a surface, from its weighted differences and its values."""
    a = sp.csr_matrix(windy_plate(scale / 5, rng))
    return sp.vstack([a, sp.diags_array(rng.uniform(0.1, 1, a.shape[0]))])


def ordered(problem: str, scale: float, rng: Generator) -> Sparse:
    """By reverse Cuthill-McKee, so that PETSc's ranks drop little between them."""
    a = Input(problem, scale).a
    order = reverse_cuthill_mckee(a)
    return a[order][:, order].sorted_indices()


def right_hand_side(a: Sparse, task: str) -> Array:
    b = systems.right_hand_side(a)
    return np.asfortranarray(np.outer(b, np.arange(1, COLUMNS + 1))) if task == MANY else b


def checked(call: Callable[[], Array], a: Sparse, b: Array, task: str) -> Call | None:
    """The call, unless its answer is wrong."""
    error = systems.relative_residual(a.T if task == TRANSPOSED else a, call(), b)
    return call if error < (1e-4 if a.dtype.char in "fF" else 1e-8) else None


def with_sprax(name: str, task: str, given: Input, **options: Any) -> Call | None:
    import sprax

    a, b = given.a, right_hand_side(given.a, task)
    if task == FIRST:
        return lambda: sprax.solve(a, b, preconditioner=name)
    if task == SET_UP:
        return partial(sprax.Preconditioner, sprax.Matrix(a), name, **options)
    if task == APPLY:
        return partial(sprax.Preconditioner(a, name, **options).multiply, b, out=np.empty_like(b))
    solver, values = sprax.Solver(a, preconditioner=name), cycle([2 * a, a])

    def solve() -> Array:
        if task == AGAIN:
            solver.update(next(values))
        return solver.solve(b, transpose=task == TRANSPOSED).x

    solve()
    return solve


def with_pardiso(task: str, given: Input) -> Call | None:
    import mkl

    a, b = given.a, right_hand_side(given.a, task)
    stored, kinds = mkl.pardiso_inputs(a, systems.is_symmetric(a))

    def fresh() -> Any:
        solver = mkl.Pardiso(stored, kinds[0])
        solver.settings[mkl.ORDERING] = 3  # its threaded dissection
        solver.settings[mkl.REFINEMENT] = 0
        solver.settings[mkl.TRANSPOSED] = 2 * (task == TRANSPOSED)
        return solver

    if task == FIRST:
        return checked(lambda: fresh().run(mkl.SOLVE, b), a, b, task)
    solver = fresh()
    solver.run(mkl.SOLVE, b)
    phase = mkl.REFACTORISE if task == AGAIN else mkl.SUBSTITUTE
    return checked(partial(solver.run, phase, b), a, b, task)


def with_superlu(task: str, given: Input) -> Call | None:
    a, b = given.a.tocsc(), right_hand_side(given.a, task)
    factorise = partial(spla.splu, a, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.001)
    if task in (FIRST, AGAIN):
        return checked(lambda: factorise().solve(b), a, b, task)
    return checked(partial(factorise().solve, b, "T" if task == TRANSPOSED else "N"), a, b, task)


def with_band_lapack(task: str, given: Input) -> Call | None:
    a, b = given.a.todia(), right_hand_side(given.a, task)
    half, rows = a.offsets.max(), a.data[np.argsort(-a.offsets)]
    lapack = scipy.linalg.lapack
    if task == FIRST:
        return checked(partial(scipy.linalg.solve_banded, (half, half), rows, b), a, b, task)
    if half == 1:
        *factors, _ = lapack.dgttrf(*(a.diagonal(k) for k in (-1, 0, 1)))
        return checked(lambda: lapack.dgttrs(*factors, b)[0], a, b, task)
    lu, pivots, _ = lapack.dgbtrf(np.vstack([np.zeros((half, a.shape[0])), rows]), half, half)
    return checked(lambda: lapack.dgbtrs(lu, half, half, b, pivots)[0], a, b, task)


def with_dense_lapack(task: str, given: Input) -> Call | None:
    a, b = given.a, right_hand_side(given.a, task)
    factorise = partial(scipy.linalg.lu_factor, a.toarray("F"), check_finite=False)
    solve = partial(scipy.linalg.lu_solve, b=b, check_finite=False)
    return (lambda: solve(factorise())) if task == FIRST else partial(solve, factorise())


def with_spilu(task: str, given: Input) -> Call:
    factorise = partial(spla.spilu, given.a.tocsc(), drop_tol=1e-4, fill_factor=5)
    return factorise if task == SET_UP else partial(factorise().solve, systems.vector(given.a))


def with_petsc(settings: str, block: int, task: str, given: Input) -> float:
    from petsc4py import PETSc

    from petsc_solve import distribute

    PETSc.Options().clear()
    PETSc.Options().insertString(settings)
    a = distribute(given.a, block)
    z, r = a.createVecs()
    r.set(1)

    def set_up() -> Any:
        m = PETSc.PC().create()
        m.setOperators(a.copy() if block > 1 else a)  # a matrix keeps its blocks' inverses
        m.setFromOptions()
        return m, seconds_for(lambda: (m.setUp(), m.setUpOnBlocks()))

    if task == SET_UP:
        return float(min(set_up()[1] for _ in range(3)))
    m, calls = set_up()[0], 1 + 2_000_000 // given.a.nnz
    apply = partial(seconds_for, partial(m.apply, r, z), calls)
    return min(apply() for _ in range(5))


def suitesparse(name: str, task: str) -> Peer:
    """Through sprax's wrappers, which give CHOLMOD sprax's ordering."""
    package = {"cholesky": "CHOLMOD", "qr": "SuiteSparseQR"}.get(name, name.upper())
    return Peer(package, partial(with_sprax, name, task), "sprax")


def solve_command(given: Input) -> Words:
    return ["solve", given.path, "--method", "direct", "-o", Path("x.npy")]


def complete(given: Input, tasks: list[str], *others: str, name: str = "direct") -> list[Feature]:
    contenders = {
        "PARDISO": with_pardiso,
        "SuperLU": with_superlu,
        "LAPACK band": with_band_lapack,
        "LAPACK": with_dense_lapack,
    }
    return [
        Feature(
            f"{name}: {TITLES[task]}",
            given,
            [
                Peer(other, partial(contenders[other], task))
                if other in contenders
                else suitesparse(other, task)
                for other in others
                if other in contenders or task == FIRST
            ],
            python=partial(with_sprax, name, task),
            c=[task, name],
            command=solve_command if task == FIRST and name == "direct" else None,
        )
        for task in tasks
    ]


def incomplete(
    given: Input, name: str, petsc: str, block: int = 1, **options: Any
) -> list[Feature]:
    settings = [f"{key}={value}" for key, value in options.items()]
    return [
        Feature(
            f"{' '.join([name, *settings])}: {task}",
            given,
            [
                Peer("PETSc", partial(with_petsc, petsc, block, task), "ranks")
                if petsc
                else Peer("SciPy spilu", partial(with_spilu, task))
            ],
            python=partial(with_sprax, name, task, **options),
            c=[task, name, *settings],
        )
        for task in (SET_UP, APPLY)
    ]


def features_at(scale: float) -> list[Feature]:
    def made(make: Callable[[float, Generator], Sparse], name: str = "") -> Input:
        return Input(name or make.__name__, scale, make=make)

    solid = min(scale, 0.05)  # whose factors take a fraction of a second
    small = scale == SMALL
    usual = ["PARDISO", *["SuperLU"] * small]
    each = "-pc_type bjacobi -sub_pc_type"
    flow, heat = (made(partial(ordered, p), f"ordered_{p}") for p in ("convection", "heat_p1"))
    return [
        *complete(made(plate), [FIRST, AGAIN, SOLVE, MANY], *usual, "cholesky"),
        *complete(made(windy_plate), [FIRST, TRANSPOSED], *usual, *["klu", "umfpack"] * small),
        *complete(made(saddle), [FIRST], *usual),
        *complete(Input("elasticity", solid), [FIRST, AGAIN, SOLVE, MANY], *usual, "cholesky"),
        *complete(Input("convection", solid), [FIRST, AGAIN, TRANSPOSED], *usual, "umfpack"),
        *complete(Input("helmholtz", solid / 2), [FIRST, SOLVE], *usual),
        *complete(Input("heat_p1", solid, "float32"), [FIRST, SOLVE], *usual),
        *complete(made(partial(band, 1), "tridiagonal"), [FIRST, SOLVE], "LAPACK band"),
        *complete(made(partial(band, 4), "band"), [FIRST, SOLVE], "LAPACK band"),
        *complete(made(full), [FIRST, SOLVE], "LAPACK"),
        *complete(made(full), [FIRST], "LAPACK", name="dense"),
        *complete(made(fitting), [FIRST], "qr"),
        *incomplete(flow, "ilu", f"{each} ilu"),
        *incomplete(flow, "ilu", f"{each} ilu -sub_pc_factor_levels 1", fill_level=1),
        *incomplete(heat, "ic", f"{each} icc"),
        *incomplete(Input("convection", solid / 2), "ilut", "", drop_tolerance=1e-4, max_fill=5),
        *incomplete(Input("elasticity", scale), "block-jacobi", "-pc_type pbjacobi", block=3),
    ]


FEATURES = [*features_at(SMALL), *features_at(LARGE)]
