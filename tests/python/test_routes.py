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
