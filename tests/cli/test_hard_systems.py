"""Kinds of system that trip sparse solvers, solved with no options and judged with SciPy."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg
from command import load, run, save

NX, NY = 31, 26
N = NX * NY


def noise(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape)


def differences(n):
    return sp.eye_array(n - 1, n, k=1) - sp.eye_array(n - 1, n)


GX = sp.kron(sp.eye_array(NY), differences(NX))
GY = sp.kron(differences(NY), sp.eye_array(NX))
G = sp.vstack([GX, GY]).tocsr()
NEUMANN = G.T @ G
IS_EDGE = NEUMANN.diagonal() < 4
GROUND = sp.diags_array(4 - NEUMANN.diagonal())
POISSON = NEUMANN + GROUND
IDENTITY = sp.eye_array(N)
WIND = abs(GX).T @ GX - GX.T @ abs(GX)
B = noise(N)


def high_contrast():
    x, y = np.arange(N) % NX, np.arange(N) // NX
    inside = (x % 6 > 2) & (y % 6 > 2) & ~IS_EDGE
    return G.T @ sp.diags_array(np.where(abs(G) @ inside == 2, 1e6, 1)) @ G + GROUND


def disconnected():
    a = sp.block_diag([NEUMANN, sp.csr_array((2, 2)), GX.T @ GX, sp.eye_array(3)])
    return a, a @ noise(a.shape[0])


def saddle_point():
    divergence = G.T.tocsr()[1:]
    viscous = G @ G.T + 0.1 * sp.eye_array(G.shape[0])
    a = sp.block_array([[viscous, divergence.T], [divergence, None]])
    return a, noise(a.shape[0])


def with_edge_rows_replaced():
    return sp.diags_array(1.0 * ~IS_EDGE) @ POISSON + sp.diags_array(1.0 * IS_EDGE)


PENALTY = np.where(IS_EDGE, 1e30, 0)
UNITS = np.where(np.arange(N) < N // 2, 1e-15, 1)
SOLVABLE = {
    "anisotropic": (1e4 * GX.T @ GX + GY.T @ GY + GROUND, B),
    "skew-symmetric": (sp.eye_array(400, k=1) - sp.eye_array(400, k=-1), noise(400)),
    "complex b": (POISSON, B + 1j * B[::-1]),
    "complex symmetric": (POISSON - (0.4 + 0.05j) * IDENTITY, B),
    "cyclic shift": (sp.eye_array(900, k=1) + sp.eye_array(900, k=-899), np.eye(900, 1)),
    "diagonal": (sp.diags_array(np.exp(noise(5000))), noise(5000)),
    "disconnected": disconnected(),
    "high contrast": (high_contrast(), B),
    "huge scale": (1e180 * (POISSON + 0.2 * WIND), 1e180 * B),
    "tiny scale": (1e-180 * POISSON, 1e-180 * B),
    "indefinite": (POISSON - 0.55 * IDENTITY, B),
    "negative definite": (-POISSON, B),
    "one by one": (sp.csr_array([[-3.0]]), np.ones(1)),
    "one-sided Dirichlet": (with_edge_rows_replaced(), B),
    "penalty rows": (POISSON + sp.diags_array(PENALTY), B * (1 + PENALTY)),
    "scaled rows": (sp.diags_array(UNITS) @ (POISSON + 0.1 * WIND), UNITS * B),
    "pure Neumann": (NEUMANN, B - B.mean()),
    "saddle point": saddle_point(),
    "several b": (POISSON, np.column_stack([B, 0 * B, B, 1e-200 * B[::-1]])),
    "unstable ILU": (POISSON + 10 * WIND, B),
    "zero b": (POISSON + 0.2 * WIND, 0 * B),
}
ROUTES = pytest.mark.parametrize("direct", ["on", "off"])


def norm(v):
    return scipy.linalg.norm(np.ravel(v))


def solve(a, b, direct, status=0):
    files = save("A.mtx", sp.coo_array(a)), save("b.mtx", b)
    done = run("solve", *files, "-o", "x.mtx", "--set", f"direct={direct}", status=status)
    return load("x.mtx"), done


@ROUTES
@pytest.mark.parametrize("kind", SOLVABLE)
def test_solves(kind, direct):
    a, b = SOLVABLE[kind]
    x, _ = solve(a, b, direct)
    for xk, bk in zip(x.T, b.reshape(len(b), -1).T, strict=True):
        assert norm(bk - a @ xk) <= 1.05e-8 * norm(bk)
        assert bk.any() or not xk.any()
    if kind in ("penalty rows", "scaled rows"):  # the norm of the residual is blind to most rows
        scale = sp.diags_array(1 / a.diagonal())
        exact = scipy.sparse.linalg.spsolve((scale @ a).tocsc(), scale @ b)
        assert norm(x.ravel() - exact) <= 1e-5 * norm(exact)


@ROUTES
@pytest.mark.parametrize("tall", [True, False], ids=["overdetermined", "underdetermined"])
def test_least_squares(tall, direct):
    levelling = sp.vstack([G, IDENTITY.tocsr()[::100]])
    a = levelling if tall else levelling.T
    b = noise(a.shape[0])
    normal = scipy.sparse.linalg.factorized((levelling.T @ levelling).tocsc())
    exact = normal(a.T @ b) if tall else a.T @ normal(b)
    x, _ = solve(a, b, direct)
    assert norm(x.ravel() - exact) <= 1e-5 * norm(exact)


@ROUTES
@pytest.mark.parametrize(
    ("a", "b"),
    [(NEUMANN, B - B.mean() + 1e-3), (NEUMANN + 1e-13 * IDENTITY, B + 1)],
    ids=["inconsistent", "rounding floor"],
)
def test_the_unsolvable_is_admitted(a, b, direct):
    x, done = solve(a, b, direct, status=1)
    assert x.shape == (N, 1)
    assert np.isfinite(x).all()
    assert len(done.stderr.split()) > 8
