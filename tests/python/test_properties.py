"""Properties of products and solves on generated matrices. The examples are the same each run."""

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import sprax
from problems import METHODS, random_values, residual

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@st.composite
def matrices(draw, square=False):
    """Triplets in any order, repeats included. Small integers make every product exact."""
    rows = draw(st.integers(1, 20))
    cols = rows if square else draw(st.integers(1, 20))
    entry = st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1), st.integers(-4, 4))
    row, col, value = np.array(draw(st.lists(entry, max_size=80)), int).reshape(-1, 3).T
    return sp.coo_array((value.astype(float), (row, col)), shape=(rows, cols))


@seeded
@given(matrices(), st.sampled_from(sprax.formats()), st.sampled_from("fdFD"))
def test_every_format_holds_the_same_matrix(a, format, dtype):
    if "+" in format:  # one triangle, or a reordering
        a = a @ a.T
    m = sprax.Matrix(a, dtype, format=format)
    np.testing.assert_array_equal(m @ np.eye(a.shape[1], dtype=dtype), a.toarray())
    np.testing.assert_array_equal(np.eye(a.shape[0], dtype=dtype) @ m, a.toarray())


@seeded
@given(matrices(square=True), st.sampled_from(METHODS), st.integers(-100, 100))
def test_no_method_claims_an_answer_that_it_has_not_got(a, method, exponent):
    b = random_values(a.shape[:1], float) * 10.0**exponent
    try:
        result = sprax.solve(a, b, method=method, max_iterations=200, check=False)
    except np.linalg.LinAlgError:  # these two divide by the diagonal
        assert method in ("jacobi", "sor") and not a.diagonal().all()
        return
    assert np.isfinite(result.x).all()
    assert not result.converged or residual(a, result.x, b) <= 1.01e-8


@seeded
@given(matrices(square=True))
def test_every_consistent_system_solves(a):
    b = a.toarray() @ np.arange(1, a.shape[1] + 1)
    x = sprax.solve(a, b).x
    assert np.linalg.norm(b - a @ x) <= 1e-8 * np.linalg.norm(b)
