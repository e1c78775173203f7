"""Systems as users assemble them take the route that suits them, and failures name their cause."""

import numpy as np
import pytest
import scipy.sparse as sp

import sprax
from problems import poisson, random_values, residual

P = poisson(110)
N = P.shape[0]
EDGE = sp.diags_array((np.arange(N) < 110).astype(float))
INSIDE = sp.eye_array(N) - EDGE
B = random_values((N,), float)


@pytest.mark.parametrize(
    "a",
    [EDGE - INSIDE @ P, EDGE - INSIDE @ P @ INSIDE, 1e30 * EDGE - P, 1j * P],
    ids=["one-sided", "eliminated", "penalty", "imaginary"],
)
def test_multigrid_serves_a_laplacian_whatever_the_sign_of_its_boundary_rows(a):
    result = sprax.solve(a, B, direct=False)
    assert result.preconditioner == "amg"
    assert result.iterations < 30
    assert residual(a, result.x, B) <= 1e-8


def floating(side):
    a = poisson(side)
    return a - sp.diags_array(a.sum(axis=1))


def in_pieces(side):
    """Three floating parts, of which one is an empty row, and a part that is held."""
    return sp.block_diag([floating(side), 7 * floating(5), [[0]], poisson(6)], format="csr")


@pytest.mark.parametrize("side", [6, 110])
@pytest.mark.parametrize("dtype", ["f", "d", "D"])
def test_disconnected_parts_are_named_and_can_be_declared(side, dtype):
    a = in_pieces(side).astype(dtype)
    b = random_values((a.shape[0],), dtype)
    *parts, held = np.split(b, np.cumsum([side**2, 25, 1]))
    reachable = np.concatenate([*(part - part.mean() for part in parts), held])
    share = np.linalg.norm(b - reachable) / np.linalg.norm(b)

    failed = sprax.solve(a, b, rtol=1e-3, check=False)
    assert failed.reason == "singular"
    assert "3 disconnected parts" in failed.message
    assert failed.residual == pytest.approx(share, rel=1e-2)
    assert residual(a, failed.x, b) == pytest.approx(share, rel=1e-2)

    result = sprax.solve(a, b, rtol=1e-3, null_space="piecewise")
    assert result.projected == pytest.approx(share, rel=1e-4)
    assert residual(a, result.x, reachable) <= 1e-3


def test_one_constant_is_not_enough_for_two_parts():
    a = sp.block_diag([floating(20), floating(9)])
    for null_space in [None, "constant"]:
        with pytest.raises(sprax.NotConverged, match="null_space=piecewise"):
            sprax.solve(a, B[:481], null_space=null_space)


def test_the_parts_follow_an_update():
    solver = sprax.Solver(sp.block_diag([floating(3), floating(4)]), null_space="piecewise")
    b = np.repeat([16.0, -9.0], [9, 16])
    assert solver.solve(b).projected == pytest.approx(1)
    solver.update(floating(5))
    assert residual(floating(5), solver.solve(b).x, b) <= 1e-8


SMALL = poisson(20)
SKEW = sp.tril(SMALL) - sp.triu(SMALL)


@pytest.mark.parametrize(
    ("a", "scale", "options", "cause"),
    [
        (SMALL, 1, {"null_space": "constant"}, "declared null space is not null"),
        (SMALL + 9 * SKEW, 1, {"method": "cg"}, "needs a symmetric or Hermitian matrix"),
        (SMALL, 1, {"method": "cg", "preconditioner": "sor"}, "needs a symmetric preconditioner"),
        (SMALL * 1e-200, 1e200, {}, "beyond the range of double"),
        (SMALL * 1e200, 1e-200, {}, "beyond the range of double"),
        (lambda x: x * np.nan, 1, {}, "return finite values"),
    ],
)
def test_a_failure_names_its_cause(a, scale, options, cause):
    with pytest.raises(sprax.NotConverged, match=cause):
        sprax.solve(a, scale * B[:400], **options)


@pytest.mark.parametrize("dtype", ["d", "D"])
def test_columns_in_mixed_units_are_scaled_for_least_squares(dtype):
    rng = np.random.default_rng(1)
    units = sp.diags_array(10 ** rng.uniform(-2, 2, 300))
    a = sp.random_array((1500, 300), density=0.02, dtype=dtype, rng=rng) @ units
    solver = sprax.Solver(a, direct=False)
    result = solver.solve(B[:1500])
    assert result.preconditioner == "jacobi"
    assert result.iterations < 300
    assert residual(a.conj().T @ a, result.x, a.conj().T @ B[:1500]) <= 1e-8
    b = a.T @ B[:1500]
    assert residual(a.T, solver.solve(b, transpose=True, rtol=1e-4).x, b) < 0.1


def test_a_large_time_step_is_not_factorised():
    a = 10 * poisson(350) + sp.eye_array(350**2)
    assert sprax.solve(a, np.ones(350**2)).preconditioner == "amg"


def test_a_dominant_diagonal_serves_whatever_its_signs():
    a = P + sp.tril(P) + sp.diags_array(40 * np.sign(B))
    result = sprax.solve(sp.block_diag([a, a]), np.ones(2 * N))
    assert result.preconditioner == "jacobi"


def test_near_rounding_level_the_residual_is_no_less_than_scipy_finds():
    weights = sp.diags_array(random_values((1600,), float) + 2)
    a = sp.csr_array(poisson(40) @ weights @ poisson(40)).sorted_indices()
    for seed in range(5):
        b = 2 + random_values((1600,), float, seed)
        result = sprax.solve(a, b, rtol=1e-13, check=False)
        assert result.residual >= (1 - 1e-9) * residual(a, result.x, b)


@pytest.mark.parametrize(("direct", "held"), [(True, 0), (False, 0), (True, 2)])
def test_a_body_with_too_few_supports_is_called_singular(direct, held):
    bars = sp.triu(poisson(12) @ poisson(12), 1).tocoo()
    nodes = random_values((144, 2), float)
    along = nodes[bars.row] - nodes[bars.col]
    ends = 2 * np.stack([bars.row, bars.col], 1)[:, :, None] + [0, 1]
    rows = np.repeat(np.arange(bars.nnz), 4)
    strain = sp.csr_array((np.stack([along, -along], 1).ravel(), (rows, ends.ravel())))
    with pytest.raises(sprax.NotConverged, match="missing constraints"):
        sprax.solve((strain.T @ strain)[held:, held:], B[held:288], direct=direct)


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_well_conditioned_graph_with_no_diagonal_is_not_factorised(symmetric):
    n, rng = 4000, np.random.default_rng(2)
    a = sp.random_array((n, n), density=30 / n, rng=rng) + 30 * sp.eye_array(n).tocsr()[::-1]
    a = sp.triu(a, 1) + (sp.triu(a, 1).T if symmetric else sp.tril(a, -1))
    result = sprax.solve(a, B[:n])
    assert not result.factorised
    assert residual(a, result.x, B[:n]) <= 1e-8


@pytest.mark.parametrize(
    ("spec", "preconditioner"),
    [("poisson27:24", "none"), ("poisson5:200", "amg"), ("diffusion7:30", "amg")],
)
def test_only_a_small_constant_stencil_goes_without_multigrid(spec, preconditioner):
    a = sprax.gallery(spec)
    result = sprax.solve(a, np.ones(a.shape[0]))
    assert (result.method, result.preconditioner) == ("cg", preconditioner)
