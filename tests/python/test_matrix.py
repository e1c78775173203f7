"""Products, views, formats and updates."""

import copy
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla

import sprax
from problems import (
    DTYPES,
    FORMATS,
    B,
    X,
    assert_close,
    each_format,
    poisson,
    random_matrix,
    random_values,
    t_matrix,
)


@pytest.mark.parametrize("vector_type", DTYPES, ids=str)
@pytest.mark.parametrize("matrix_type", DTYPES, ids=str)
def test_products_follow_numpy_in_value_and_type(matrix_type, vector_type):
    a = random_matrix(20, 30, matrix_type)
    m, a = sprax.Matrix(a), a.toarray()
    views = [
        (m, a),
        (m.T, a.T),
        (m.H, a.conj().T),
        (m.T.T, a),
        (m.T.H, a.conj()),
        (m.H.T, a.conj()),
    ]
    for view, dense in views:
        assert (view.shape, view.dtype) == (dense.shape, dense.dtype)
        for columns in [(), (1,), (3,)]:
            x = random_values((dense.shape[1], *columns), vector_type)
            y, expected = view @ x, dense @ x
            assert y.dtype == expected.dtype
            assert_close(y, expected, 30 * np.finfo(y.dtype).eps)
            assert_close(x.T @ view.T, expected.T, 30 * np.finfo(y.dtype).eps)


def test_plain_products_enter_no_python_frame():
    m, y, frames = sprax.Matrix(t_matrix()), np.empty(3), []
    sys.setprofile(lambda frame, event, _: event == "call" and frames.append(frame))
    try:
        results = m @ X, m.multiply(X), m.multiply(X, y), m.multiply(X, out=y)
    finally:
        sys.setprofile(None)
    assert frames == []
    assert results[-1] is y
    np.testing.assert_array_equal(results, [B] * 4)


@each_format
def test_padding_does_not_spread_inf_or_nan(format):
    m = sprax.Matrix(t_matrix(), format=format)
    np.testing.assert_array_equal(m @ [np.inf, 2, 3], [np.inf, -np.inf, 12])
    np.testing.assert_array_equal(m @ [1, 2, np.nan], [2, np.nan, np.nan])


@pytest.mark.parametrize("format", sorted({*sprax.formats()} - {*FORMATS}))
def test_one_triangle_needs_symmetry_and_spreads_no_nan(format):
    with pytest.raises(ValueError, match="symmetric"):
        sprax.Matrix(t_matrix(), format=format) @ X
    m = sprax.Matrix(t_matrix() + t_matrix().T, format=format)
    np.testing.assert_array_equal(m @ [np.inf, 2, 3], [np.inf, -np.inf, 28])
    np.testing.assert_array_equal(m @ [1, 2, np.nan], [2, np.nan, np.nan])


@each_format
def test_alpha_and_beta(format):
    m = sprax.Matrix(t_matrix(), format=format)
    np.testing.assert_array_equal(m.multiply(X, out=np.full(3, np.nan)), B)
    np.testing.assert_array_equal(m.multiply(X, out=np.full(3, np.nan), alpha=2, beta=0), 2 * B)
    np.testing.assert_array_equal(m.multiply(X, X.copy(), alpha=-1, beta=3), 3 * X - B)
    np.testing.assert_array_equal(m.multiply(X, 1j * X, beta=1), B + 1j * X)
    np.testing.assert_array_equal(m.multiply(x=X, alpha=1j), 1j * B)


@each_format
def test_output_may_alias_input_or_have_strides(format):
    m = sprax.Matrix(t_matrix(), format=format)
    for x_part, y_part in [np.s_[:3, :3], np.s_[:3, 1:4], np.s_[1:4, :3], np.s_[:3, ::2]]:
        memory = np.zeros(6)
        memory[x_part] = X
        m.multiply(memory[x_part], out=memory[y_part])
        np.testing.assert_array_equal(memory[y_part], B)


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("x_order", "CF")
@pytest.mark.parametrize("y_order", "CF")
def test_arrays_may_come_in_either_order(dtype, x_order, y_order):
    a = sp.random_array((30, 20), density=0.3, rng=0)
    x = np.asarray(np.arange(100).reshape(20, 5) * (1 + 2j if dtype is np.complex128 else 1), dtype)
    x, out = np.asarray(x, order=x_order), np.empty((30, 5), dtype, y_order)
    m = sprax.Matrix(a)
    np.testing.assert_allclose(m.multiply(x, out=out), a @ x)
    np.testing.assert_allclose(m.T @ out, a.T @ out)
    assert (m @ x).flags[x_order]


@pytest.mark.parametrize(
    ("x", "keywords", "error", "culprit"),
    [
        (np.ones(4), {}, ValueError, "x has shape"),
        (t_matrix(), {}, TypeError, "dense"),
        (X, {"out": B}, ValueError, "read-only"),
        (X, {"out": np.empty(4)}, ValueError, "out has shape"),
        (X, {"out": np.empty((3, 1))}, ValueError, "out has shape"),
        (X, {"out": [0, 0, 0]}, TypeError, "NumPy array"),
        (X, {"out": np.empty(3, int)}, TypeError, "out holds"),
        (1j * X, {"out": np.empty(3)}, TypeError, "out holds"),
        (X, {"beta": 1}, ValueError, "no out"),
        (X, {"output": np.empty(3)}, TypeError, "output"),
    ],
)
def test_bad_products_are_refused(x, keywords, error, culprit):
    with pytest.raises(error, match=culprit):
        sprax.Matrix(t_matrix()).multiply(x, **keywords)


def test_polynomial():
    t, m = t_matrix(), sprax.Matrix(t_matrix())
    np.testing.assert_array_equal(m.polynomial([2, 0, -1], X), 2 * X - t @ B)
    np.testing.assert_array_equal(m.polynomial([0, 1j], X), 1j * B)


@pytest.mark.parametrize("format", sprax.formats())
def test_a_pinned_format_survives_tuning_updates_and_pickling(format):
    a = poisson(12)
    m = sprax.Matrix(a)
    m.format = format
    m.tune(expected_products=10**6)
    m.update(2 * a)
    for each in (m, pickle.loads(pickle.dumps(m)), copy.deepcopy(m)):
        assert_close(each @ np.arange(144), 2 * a @ np.arange(144), 1e-14)
        assert each.format.startswith(format)


@pytest.mark.parametrize("trial_seconds", [None, 0, 0.01])
def test_tuning_leaves_csr_for_a_stencil_and_says_why(trial_seconds):
    a = poisson(200)
    m = sprax.Matrix(a).tune(expected_products=100_000, trial_seconds=trial_seconds)
    x = random_values(a.shape[1:], float)
    assert_close(m @ x, a @ x, 1e-14)
    assert m.format != "csr"
    assert m.format in m.explain()
    assert m.report()["nnz"] == m.nnz == a.nnz


def test_plans_are_saved_and_bad_ones_do_no_harm(tmp_path):
    a, path = poisson(12), tmp_path / "plan.json"
    writers = [sprax.Matrix(a, format=name) for name in ("sell", "dia")]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda k: writers[k % 2].save_plan(path), range(20)))
    m = sprax.Matrix(a)
    m.load_plan(path)
    assert m.format in ("sell", "dia")
    with pytest.raises(ValueError, match="absent"):
        m.save_plan(tmp_path / "absent/plan.json")

    cut_short = tmp_path / "cut.json"
    cut_short.write_text(path.read_text()[:-10])
    for bad_plan in (path, cut_short):
        m = sprax.Matrix(t_matrix())
        with pytest.raises(ValueError, match=bad_plan.name):
            m.load_plan(bad_plan)
        np.testing.assert_array_equal(m @ X, B)
        np.testing.assert_array_equal(sprax.Matrix(t_matrix(), plan=bad_plan).tune() @ X, B)
        assert_close(sprax.solve(t_matrix(), B, plan=bad_plan).x, X)


def test_update_reaches_views_and_other_precisions():
    m = sprax.Matrix(t_matrix(np.float32))
    view = m.T
    np.testing.assert_array_equal(m @ X, B)
    m.update(np.ones((2, 3)))
    assert (m.shape, m.dtype) == ((2, 3), np.float32)
    np.testing.assert_array_equal(m @ X, [6, 6])
    np.testing.assert_array_equal(view @ [1, 2], [3, 3, 3])


def test_a_refused_update_changes_nothing():
    m = sprax.Matrix(t_matrix())
    with pytest.raises(TypeError, match="complex"):
        m.update(1j * t_matrix())
    with pytest.raises(ValueError, match="finite"):
        m.update(np.inf * t_matrix())
    np.testing.assert_array_equal(m @ X, B)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_to_scipy_is_an_exact_copy(dtype):
    a = random_matrix(9, 7, dtype)
    m = sprax.Matrix(a)
    m.to_scipy().data[:] = 0
    np.testing.assert_array_equal(m.to_scipy().toarray(), a.toarray(), strict=True)
    np.testing.assert_array_equal(sprax.Matrix(m.H).to_scipy().toarray(), a.toarray().conj().T)


def test_scipy_takes_a_matrix_as_a_linear_operator():
    a = poisson(10)
    start = random_values((100,), float)
    eigenvalues = spla.eigsh(sprax.Matrix(a), k=3, v0=start, return_eigenvectors=False)
    assert_close(np.sort(eigenvalues), np.linalg.eigvalsh(a.toarray())[-3:])
    tall = random_matrix(30, 10, complex)
    singular = spla.svds(sprax.Matrix(tall), k=2, rng=0, return_singular_vectors=False)
    assert_close(np.sort(singular), np.linalg.svd(tall.toarray(), compute_uv=False)[1::-1])


def test_one_dense_row_does_not_make_the_tuner_pad():
    n = 50_000
    a = sp.vstack([np.ones((1, n)), sp.eye_array(n, format="csr")[1:]], format="csr")
    m = sprax.Matrix(a).tune(expected_products=10**6)
    assert not m.format.startswith("ell")
    np.testing.assert_array_equal(m @ np.ones(n), [n] + [1] * (n - 1))


@pytest.mark.skipif("SPRAX_HUGE_TESTS" not in os.environ, reason="needs 60 GB: SPRAX_HUGE_TESTS=1")
def test_more_entries_than_32_bits_count():
    n = 46_341
    columns, offsets = np.tile(np.arange(n, dtype=np.int32), n), n * np.arange(n + 1)
    m = sprax.Matrix.from_csr(np.ones(n * n), columns, offsets, (n, n))
    np.testing.assert_array_equal(m @ np.ones(n), np.full(n, n))


def test_gallery():
    for m in (sprax.gallery("poisson5", 7), sprax.gallery("gallery:poisson5:7")):
        np.testing.assert_array_equal(m.to_scipy().toarray(), poisson(7).toarray())
    assert sprax.gallery("poisson5:7", precision="single").dtype == np.float32
    with pytest.raises(ValueError, match="poison"):
        sprax.gallery("poison")


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("suffix", [".mtx", ".mtx.gz", ".npz"])
def test_files_read_back_exactly(tmp_path, suffix, dtype):
    a, path = random_matrix(8, 5, dtype), tmp_path / f"mátrix{suffix}"
    for source, expected in [(a, a), (sprax.Matrix(a), a), (sprax.Matrix(a).T, a.T)]:
        sprax.write(path, source)
        np.testing.assert_array_equal(sprax.read(path).to_scipy().toarray(), expected.toarray())
    assert sprax.read_system(path)[1] is None


@pytest.mark.parametrize("shape", [(5,), (5, 2)])
@pytest.mark.parametrize("suffix", [".mtx", ".npy"])
def test_vector_files_read_back_exactly(tmp_path, suffix, shape):
    x = random_values(shape, complex)
    sprax.write(tmp_path / f"x{suffix}", x)
    np.testing.assert_array_equal(sprax.read_vector(tmp_path / f"x{suffix}"), x, strict=True)


def test_bad_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        sprax.read(tmp_path / "absent.mtx")
    path = tmp_path / "bad.mtx"
    path.write_bytes(b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 \xff\n")
    with pytest.raises(ValueError, match=r"bad\.mtx:3"):
        sprax.read(path)
