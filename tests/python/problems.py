"""The systems that the tests share, and checks that do not rely on sprax."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp

import sprax

X = np.array([1.0, 2.0, 3.0])
B = np.array([2.0, 5.0, 12.0])  # T X
X.flags.writeable = B.flags.writeable = False
DTYPES = [np.dtype(letter) for letter in "fdgFDG"]

HERMITIAN_METHODS = {"cg", "pipelined-cg", "fcg", "minres", "cocg"}
FORMATS = [name for name in sprax.formats() if "triangle" not in name]  # those need symmetry
METHODS = sorted({*sprax.methods(), "auto", "direct"})
PRECONDITIONERS = sorted({*sprax.preconditioners(), "none"})


def route_of(method):
    """Richardson's iteration alone diverges unless the eigenvalues lie near 1."""
    return {"method": method} | ({"preconditioner": "jacobi"} if method == "richardson" else {})


# Small systems may bypass the iterative paths, so tests on T force each method and format.
ROUTES = [
    *(route_of(name) for name in METHODS if name not in HERMITIAN_METHODS),
    *({"method": "gmres", "preconditioner": name} for name in ("none", "jacobi", "ilu")),
    *({"method": "gmres", "preconditioner": "none", "format": name} for name in FORMATS),
]
each_route = pytest.mark.parametrize("route", ROUTES, ids=lambda route: "-".join(route.values()))
each_format = pytest.mark.parametrize("format", FORMATS)


def t_matrix(dtype=float):
    """T: small and unsymmetric."""
    return sp.csr_array(np.array([[4, -1, 0], [-2, 5, -1], [0, -3, 6]], dtype))


def poisson(side=100):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sp.csr_array(sp.kronsum(line, line))


def ones_for(a):
    return np.ones(a.shape[0])


def random_values(shape, dtype, seed=0):
    real, imaginary = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def random_matrix(rows, cols, dtype=float, seed=0):
    kept = np.random.default_rng(seed + 1).random((rows, cols)) < 0.2
    return sp.csr_array(random_values((rows, cols), dtype, seed) * kept)


def dominant_matrix(n, dtype=float, seed=0):
    return sp.csr_array(random_matrix(n, n, dtype, seed) + n / 4 * sp.eye_array(n), dtype=dtype)


def residual(a, x, b):
    return scipy.linalg.norm(np.ravel(b - a @ x)) / scipy.linalg.norm(np.ravel(b))


def assert_close(x, expected, error=1e-7):
    assert x.shape == np.shape(expected)
    np.testing.assert_allclose(x, expected, rtol=error, atol=error * abs(x).max(initial=0))


def child_command(code, **environment):
    """The arguments of subprocess for a Python that can import sprax and this module."""
    path = os.pathsep.join([str(Path(sprax.__file__).parents[1]), str(Path(__file__).parent)])
    return {
        "args": [sys.executable, "-c", textwrap.dedent(code)],
        "env": os.environ | {"PYTHONPATH": path} | environment,
        "text": True,
    }


def run_python(code, **environment):
    command = child_command(code, **environment)
    run = subprocess.run(**command, capture_output=True, timeout=120, check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout
