"""What a solve promises, and what it can be given."""

import gc
import pickle
import re
import weakref
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla

import sprax
from problems import (
    DTYPES,
    METHODS,
    PRECONDITIONERS,
    B,
    X,
    assert_close,
    dominant_matrix,
    each_route,
    ones_for,
    poisson,
    random_matrix,
    random_values,
    residual,
    route_of,
    t_matrix,
)

P = poisson()
C = ones_for(P)
SMALL = poisson(20)
PLAIN_CG = {"method": "cg", "preconditioner": "none"}


def test_failure_is_hard_to_overlook_and_does_not_linger():
    options = {"method": "gmres", "preconditioner": "none", "restart": 2, "max_iterations": 3}
    with pytest.raises(sprax.NotConverged, match="iteration") as caught:
        sprax.solve(P, C, **options)
    for result in (pickle.loads(pickle.dumps(caught.value)).result, caught.value.result):
        assert (result.converged, result.iterations) == (False, 3)
        assert result.residual == pytest.approx(residual(P, result.x, C), rel=1e-10)
    assert not sprax.solve(P, C, check=False, **options).converged
    assert_close(sprax.solve(t_matrix(), B).x, X)


# These need thousands of iterations on P, or more memory than a test should take.
SLOW_ON_P = {"richardson", "jacobi", "sor", "kaczmarz", "cgnr", "cgne", "lsmr", "inverse"}
SLOW_ON_P |= {"dense", "scalapack"}


@pytest.mark.parametrize(
    "route",
    [
        *map(route_of, METHODS),
        *({"method": "fgmres", "preconditioner": name} for name in PRECONDITIONERS),
    ],
    ids=lambda route: "-".join(route.values()),
)
def test_the_tolerance_is_relative_and_unpreconditioned_at_any_scale(route):
    a = poisson(6) if any(name.split("_")[0] in SLOW_ON_P for name in route.values()) else P
    solver = sprax.Solver(a, **route)
    for scale, guess in [(1, 0), (1e-20, 0), (1e20, 0), (1e-3, 1)]:
        b = scale * ones_for(a)
        assert residual(a, solver.solve(b, guess * ones_for(a), rtol=1e-8).x, b) <= 1e-8


@each_route
def test_guesses(route):
    guess = X.copy()
    result = sprax.solve(t_matrix(), B, guess, **route)
    assert result.iterations == 0
    assert result.x is not guess
    np.testing.assert_array_equal(sprax.solve(t_matrix(), 0 * B, guess, **route).x, [0, 0, 0])
    np.testing.assert_array_equal(guess, X)
    b = B.copy()
    assert_close(sprax.solve(t_matrix(), b, x0=b, **route).x, X)


@pytest.mark.parametrize("route", [{}, PLAIN_CG], ids=["auto", "cg"])
def test_a_restart_from_the_solution_takes_no_iteration(route):
    solver = sprax.Solver(P, **route)
    assert solver.solve(C, x0=solver.solve(C).x).iterations == 0


@pytest.mark.parametrize("method", METHODS)
def test_exact_early_finish(method):
    assert_close(sprax.solve(sp.eye_array(2), [1, 0], method=method).x, [1, 0])


@pytest.mark.parametrize("method", ["auto", "direct", "lsmr", "cgnr", "cgne"])
def test_least_norm_of_one_row(method):
    assert_close(sprax.solve([[0, 1]], [1], method=method).x, [0, 1])


@pytest.mark.parametrize("shape", [(40, 15), (15, 40)])
def test_least_squares(shape):
    a, b = random_matrix(*shape), random_values(shape[:1], float)
    assert_close(sprax.solve(a, b).x, np.linalg.lstsq(a.toarray(), b)[0], 1e-6)


def test_zero_tolerances_run_exactly_the_iterations_asked_for():
    result = sprax.solve(P, C, rtol=0, max_iterations=1000, check=False, **PLAIN_CG)
    assert result.iterations == 1000


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("route", [{}, {"method": "bicgstab"}], ids=["auto", "bicgstab"])
def test_every_type_and_transposition(dtype, route):
    a, b = dominant_matrix(30, dtype), random_values((30, 2), dtype)
    solver, rtol = sprax.Solver(a, **route), 100 * np.finfo(dtype).eps
    for keywords, op_a in [({}, a), ({"transpose": True}, a.T), ({"adjoint": True}, a.T.conj())]:
        x = solver.solve(b, rtol=rtol, **keywords).x
        assert x.dtype == dtype
        assert residual(op_a, x, b) <= 2 * rtol


def test_updates():
    solver = sprax.Solver(P, direct=False)
    before = solver.solve(C)
    solver.update(2 * P)
    after = solver.solve(C)
    assert_close(after.x, before.x / 2, 1e-6)
    assert after.format == before.format
    one_more = P + sp.csr_array(([-1e-3], ([0], [500])), shape=P.shape)
    for a in (one_more, t_matrix(), 1j * t_matrix(), spla.aslinearoperator(SMALL), P):
        solver.update(a)
        assert residual(a, solver.solve(ones_for(a)).x, ones_for(a)) <= 1e-8
    with pytest.raises(ValueError, match="finite"):
        solver.update(np.nan * P)
    assert_close(solver.solve(C).x, before.x, 1e-6)


@pytest.mark.parametrize("preconditioner", ["auto", "amg", "ilu", "ssor", "direct"])
def test_a_solver_follows_its_matrix_until_it_is_given_another(preconditioner):
    m = sprax.Matrix(SMALL)
    solver = sprax.Solver(m, preconditioner=preconditioner)
    for a in (2 * SMALL, poisson(30), t_matrix(), SMALL):
        m.update(a)
        assert residual(a, solver.solve(ones_for(a)).x, ones_for(a)) <= 1e-8
    solver.update(3 * SMALL)
    m.update(t_matrix())
    assert residual(3 * SMALL, solver.solve(C[:400]).x, C[:400]) <= 1e-8


def test_callback_monitor_and_history_agree():
    iterates, steps, b = [], [], ones_for(SMALL)
    result = sprax.solve(SMALL, b, callback=iterates.append, monitor=steps.append, **PLAIN_CG)
    assert [step.iteration for step in steps] == list(range(1, result.iterations + 1))
    assert (steps[0].method, steps[0].target) == ("cg", pytest.approx(1e-8))
    assert_close(np.array([step.residual for step in steps]), result.history[1:], 1e-6)
    assert_close(np.array([1] + [residual(SMALL, x, b) for x in iterates]), result.history, 1e-6)
    assert_close(iterates[-1], result.x)


def test_stop_iteration_cancels():
    def enough(progress):
        if progress.iteration == 5:
            raise StopIteration

    result = sprax.solve(P, C, monitor=enough, check=False, **PLAIN_CG)
    assert (result.converged, result.reason, result.iterations) == (False, "cancelled", 5)


def test_a_criterion_of_the_callers_own():
    result = sprax.Solver(P, **PLAIN_CG).solve(C, stop="relative(1e-2)")
    assert result.reason == "criterion"
    assert 1e-4 < residual(P, result.x, C) <= 1e-2


@pytest.mark.parametrize("culprit", ["a", "preconditioner", "callback", "monitor"])
@pytest.mark.parametrize("method", ["auto", "gmres"])
def test_exceptions_pass_through_and_the_solver_survives(culprit, method):
    fuse = [False]

    def failing(name, function):
        def call(x):
            if name == culprit and fuse[0]:
                raise ZeroDivisionError(name)
            return function(x)

        return call

    a = sprax.MatrixFree(failing("a", SMALL.dot), SMALL.shape)
    solver = sprax.Solver(a, method=method, preconditioner=failing("preconditioner", lambda r: r))
    observers = {name: failing(name, id) for name in ("callback", "monitor")}
    fuse[0] = True
    with pytest.raises(ZeroDivisionError, match=culprit):
        solver.solve(ones_for(SMALL), **observers)
    fuse[0] = False
    assert solver.solve(ones_for(SMALL), **observers).converged


def test_a_callback_may_use_other_solvers_but_not_its_own():
    solver, other = sprax.Solver(SMALL, **PLAIN_CG), sprax.Solver(t_matrix())
    b = ones_for(SMALL)
    assert solver.solve(b, callback=lambda x: (other.solve(B), solver.matrix @ x)).converged
    for misuse in (solver.solve, lambda _: solver.update(P)):
        with pytest.raises(RuntimeError, match="own callbacks"):
            solver.solve(b, callback=misuse)
    with pytest.raises(RuntimeError, match="while a solve is using it"):
        solver.solve(b, callback=lambda _: solver.matrix.update(P))
    solver.matrix.update(2 * SMALL)
    assert solver.solve(b).converged


@pytest.mark.parametrize("dtype", [float, complex])
def test_matrix_free(dtype):
    a, b = dominant_matrix(30, dtype), random_values((30,), dtype)
    assert residual(a, sprax.solve(lambda x: a @ x, b).x, b) <= 1e-8
    solver = sprax.Solver(spla.aslinearoperator(a))
    assert residual(a, solver.solve(1j * b).x, 1j * b) <= 1e-8
    assert residual(a.T, solver.solve(b, transpose=True).x, b) <= 1e-8
    assert residual(a.T.conj(), solver.solve(b, adjoint=True).x, b) <= 1e-8


@pytest.mark.parametrize("method", ["auto", "gmres"])
def test_an_operator_without_an_adjoint_fails_like_any_other(method):
    singular = spla.LinearOperator((3, 3), lambda x: x * [1, 2, 0], dtype=float)
    with pytest.raises(sprax.NotConverged):
        sprax.solve(singular, B, method=method)


def test_an_operator_may_change_its_argument():
    def doubled(x):
        x *= 2
        return x

    assert_close(sprax.solve(sprax.MatrixFree(doubled, (3, 3), hermitian=True), B).x, B / 2)


@pytest.mark.parametrize(
    ("function", "keywords", "error", "culprit"),
    [
        (lambda x: x[1:], {}, ValueError, "returned shape"),
        (lambda x: 1j * x, {}, TypeError, "returned complex"),
        (lambda x: x, {"preconditioner": "ilu"}, ValueError, "entries"),
        (lambda x: x, {"method": "bicg"}, ValueError, "transpose|adjoint"),
    ],
)
def test_unfit_operators_are_refused(function, keywords, error, culprit):
    with pytest.raises(error, match=culprit):
        sprax.solve(function, B, **keywords)


def test_a_cycle_through_an_operator_is_collected():
    class Model:
        def __init__(self):
            self.solver = sprax.Solver(sprax.MatrixFree(self.apply, (3, 3)))

        def apply(self, x):
            return 2 * x

    model = weakref.ref(Model())
    gc.collect()
    assert model() is None


def test_the_callers_own_preconditioners():
    inverse, b = np.linalg.inv(SMALL.toarray()), ones_for(SMALL)
    for m in [
        inverse,
        inverse.astype(np.float32),
        sp.csr_array(inverse),
        inverse.dot,
        spla.aslinearoperator(inverse),
        sprax.Matrix(inverse).T,
        sprax.Solver(SMALL).inverse(),
        sprax.Preconditioner(SMALL.astype(np.float32), "direct"),
    ]:
        assert sprax.solve(SMALL, b, method="cg", preconditioner=m).iterations <= 3
    assert sprax.solve(SMALL, b, method="gmres", preconditioner=1j * inverse).iterations <= 3


@pytest.mark.parametrize("name", ["amg", "ic"])
def test_scipy_takes_a_preconditioner_as_m(name):
    plain, helped = [], []
    m = pickle.loads(pickle.dumps(sprax.Preconditioner(P, name)))
    spla.cg(P, C, callback=plain.append)
    assert spla.cg(P, C, M=m, callback=helped.append)[1] == 0
    assert len(helped) < len(plain) / 2


def test_an_inverse_serves_shift_and_invert():
    inverse, start = sprax.Solver(SMALL, rtol=1e-12).inverse(), random_values((400,), float)
    smallest = spla.eigsh(sprax.Matrix(SMALL), k=1, sigma=0, OPinv=inverse, v0=start)[0]
    assert_close(smallest, [8 * np.sin(np.pi / 42) ** 2])


@pytest.mark.parametrize("null_space", ["constant", np.ones(400)], ids=["name", "vector"])
def test_null_space(null_space):
    neumann, b = SMALL - sp.diags_array(SMALL.sum(axis=1)), random_values((400,), float) + 0.1
    result = sprax.solve(neumann, b, null_space=null_space)
    assert residual(neumann, result.x, b - b.mean()) <= 1e-8
    assert result.projected == pytest.approx(20 * abs(b.mean()) / np.linalg.norm(b))


def test_a_near_null_space_reaches_multigrid():
    signs = np.sign(random_values(C.shape, float))
    a = sp.diags_array(signs) @ P @ sp.diags_array(signs)
    options = {"method": "cg", "preconditioner": "amg"}
    right = sprax.solve(a, signs, near_null_space=signs, **options)
    wrong = sprax.solve(a, signs, near_null_space=C, **options)
    assert right.iterations < wrong.iterations


def test_coordinates_are_checked():
    points = np.indices((20, 20)).reshape(2, -1).T
    a, options = sp.kron(SMALL, np.eye(2)), {"method": "cg", "preconditioner": "amg"}
    assert sprax.solve(a, ones_for(a), coordinates=points, **options).converged
    with pytest.raises(ValueError, match="coordinates"):
        sprax.solve(a, ones_for(a), coordinates=points[1:], **options)


def test_explanations():
    result = sprax.solve(P, C, explain=True)
    assert result.preconditioner in result.explanation
    solver = sprax.Solver(P)
    assert solver.solve(C).preconditioner in solver.explain()
    assert solver.report()


def test_plots(tmp_path):
    sprax.Matrix(SMALL).plot(tmp_path / "a.svg", "x < y")
    sprax.solve(SMALL, ones_for(SMALL), **PLAIN_CG).plot(tmp_path / "b.svg", "x < y")
    for name in ("a.svg", "b.svg"):
        assert "x < y" in "".join(ET.parse(tmp_path / name).getroot().itertext())


def test_options_come_from_keywords_and_then_the_environment(monkeypatch):
    assert sprax.options()["restart"].kind == "integer"
    monkeypatch.setenv("SPRAX_OPTIONS", "method=bicgstab")
    assert sprax.solve(t_matrix(), B).method == "bicgstab"
    assert sprax.solve(t_matrix(), B, method=None, threads=np.int8(1)).method == "bicgstab"
    assert sprax.solve(t_matrix(), B, method="gmres").method == "gmres"


def test_singular_factors_find_the_best_x_at_once():
    a = poisson(40).tolil()
    a[5] = a[800]
    a, b = a.tocsr(), np.random.default_rng(0).normal(size=1600)
    result = sprax.solve(a, b, check=False)
    assert result.reason == "singular" and result.iterations < 50
    assert np.linalg.norm(a.T @ (b - a @ result.x)) < 1e-9 * np.linalg.norm(b)


def test_the_best_x_does_not_grow_along_the_null_space():
    chain = sp.diags_array([1.0, 4, 1], offsets=[0, 1, 2], shape=(2000, 2002))
    a = sp.block_array([[None, chain.T], [chain, None]], format="csr")
    result = sprax.solve(a, np.random.default_rng(0).normal(size=4002), check=False)
    assert result.reason == "singular" and result.residual < 0.1 and abs(result.x).max() < 1e6


def test_an_empty_diagonal_is_matched_before_ordering():
    """Sites that are coupled only with their neighbours would delay most pivots."""
    ring = sp.eye_array(4, k=1) + sp.eye_array(4, k=-3)
    lattice = sp.kronsum(sp.kronsum(ring, ring), sp.kronsum(ring, ring))
    a = sp.csr_array(sp.kron(lattice + lattice.T, np.ones((4, 4))))
    a.eliminate_zeros()
    a.data = np.random.default_rng(0).normal(size=a.nnz)
    result = sprax.solve(a, np.ones(1024), method="direct", explain=True)
    assert int(re.search(r"LU with (\d+) entries", result.explanation)[1]) < 550_000
