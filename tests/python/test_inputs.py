"""Matrices and vectors in every form that users bring, sound or not."""

import copy
import gc

import numpy as np
import pytest
import scipy.sparse as sp

import sprax
from problems import B, X, assert_close, each_format, each_route, t_matrix


def raw_csr(offsets, columns, values):
    """Past SciPy's own checks."""
    a = t_matrix()
    a.indptr, a.indices, a.data = np.array(offsets), np.array(columns), np.array(values, float)
    return a


def unsorted():
    return raw_csr([0, 2, 5, 7], [1, 0, 2, 0, 1, 2, 1], [-1, 4, -1, -2, 5, 6, -3])


def duplicated():
    return raw_csr([0, 3, 6, 8], [0, 1, 0, 0, 1, 2, 1, 2], [3, -1, 1, -2, 5, -1, -3, 6])


def shuffled():
    coo, order = t_matrix().tocoo(), [4, 0, 6, 2, 5, 1, 3]
    return sp.coo_array((coo.data[order], (coo.row[order], coo.col[order])))


@each_route
@pytest.mark.parametrize("make", [t_matrix, unsorted, duplicated, shuffled])
def test_any_order_of_entries_solves_and_is_left_alone(make, route):
    a, b = make(), B.copy()
    before = copy.deepcopy(vars(a))
    assert_close(sprax.solve(a, b, **route).x, X)
    assert_close(sprax.Solver(a, **route).solve(b).x, X)
    np.testing.assert_array_equal(sprax.Matrix(a, **route) @ X, B)
    np.testing.assert_equal(vars(a), before)
    assert b.tobytes() == B.tobytes()


T_COLUMNS, T_VALUES = [0, 1, 0, 1, 2, 1, 2], [4, -1, -2, 5, -1, -3, 6]


@pytest.mark.parametrize(
    ("offsets", "columns", "values", "culprit"),
    [
        ([0, 2, 5, 7], [0, 3, 0, 1, 2, 1, 2], T_VALUES, "column.* 3"),
        ([0, 2, 5, 7], [0, -1, 0, 1, 2, 1, 2], T_VALUES, "column.* -1"),
        ([0, 2, 5, 7], [0, 2**32 + 1, 0, 1, 2, 1, 2], T_VALUES, "column.* 4294967297"),
        ([0, 5, 2, 7], T_COLUMNS, T_VALUES, "offset"),
        ([1, 2, 5, 7], T_COLUMNS, T_VALUES, "offset"),
        ([0, 2, 5, 8], T_COLUMNS, T_VALUES, "offset"),
        ([0, 2, 5], T_COLUMNS, T_VALUES, "offsets"),
        ([0, 2, 5, 7], T_COLUMNS, T_VALUES[:-1], "values"),
        ([0, 2, 5, 7], T_COLUMNS, [np.nan, *T_VALUES[1:]], "finite"),
    ],
)
def test_malformed_csr_is_refused(offsets, columns, values, culprit):
    a = raw_csr(offsets, columns, values)
    for use in (sprax.Matrix, sprax.Solver, lambda a: sprax.solve(a, B)):
        with pytest.raises(ValueError, match=culprit):
            use(a)


def test_spare_room_after_the_last_entry_is_ignored():
    a = raw_csr([0, 2, 5, 7], [*T_COLUMNS, 99], [*T_VALUES, np.nan])
    assert_close(sprax.solve(a, B).x, X)


@each_route
def test_index_types(route):
    for offset_type, index_type in ["qq", "iq", "qi", "HB", (">i4", ">u8")]:
        a = t_matrix()
        a.indptr, a.indices = a.indptr.astype(offset_type), a.indices.astype(index_type)
        assert_close(sprax.solve(a, B, **route).x, X)


@each_format
def test_integers_and_booleans_become_doubles(format):
    y = sprax.Matrix(t_matrix(np.int8), format=format) @ np.full(3, 100, np.int8)
    assert y.dtype == np.float64
    np.testing.assert_array_equal(y, [300, 200, 300])
    np.testing.assert_array_equal(sprax.Matrix(sp.eye_array(3, dtype=bool), format=format) @ X, X)


@each_route
def test_single_precision_has_a_reachable_default_tolerance(route):
    x = sprax.solve(t_matrix(np.float32), B.astype(np.float32), **route).x
    assert x.dtype == np.float32
    assert_close(x, X, 1e-4)


def test_a_more_precise_b_is_not_rounded():
    solver = sprax.Solver(t_matrix(np.float32))
    x = solver.solve(1e-60 * B).x
    assert x.dtype == np.float64
    assert_close(x, 1e-60 * X)
    solver.update(2 * t_matrix(np.float32))
    assert_close(solver.solve(B).x, X / 2)
    assert solver.solve(B.astype(np.float32)).x.dtype == np.float32


@each_route
def test_real_set_up_with_complex_b(route):
    solver = sprax.Solver(t_matrix(), **route)
    for scale in (1, 1 + 2j, 1):
        x = solver.solve(scale * B).x
        assert np.iscomplexobj(x) == np.iscomplexobj(scale)
        assert_close(x, scale * X)


def unaligned(values):
    array = np.frombuffer(bytearray(values.nbytes + 1), values.dtype, offset=1)
    array[:] = values
    return array


def in_other_layouts(v):
    both = np.column_stack([v, 2 * v])
    return [both[:, 0], v[::-1].copy()[::-1], v.astype(">f8"), unaligned(v), list(v)], both


@each_route
def test_strides_and_order(route):
    solver = sprax.Solver(t_matrix(), **route)
    vectors, both = in_other_layouts(B)
    for b in vectors:
        np.testing.assert_array_equal(solver.solve(b).x, solver.solve(B).x)
    for order in "CF":
        assert_close(solver.solve(both.copy(order)).x, np.column_stack([X, 2 * X]))


@each_format
def test_strides_and_order_in_products(format):
    m = sprax.Matrix(t_matrix(), format=format)
    vectors, both = in_other_layouts(X)
    for x in vectors:
        np.testing.assert_array_equal(m @ x, B)
    for order in "CF":
        np.testing.assert_array_equal(m @ both.copy(order), np.column_stack([B, 2 * B]))


@each_route
def test_shapes(route):
    for shape in [(3,), (3, 1), (3, 2), (3, 0)]:
        assert sprax.solve(t_matrix(), np.ones(shape), **route).x.shape == shape
    for shape in [(4,), (1, 3), (), (3, 1, 1)]:
        with pytest.raises(ValueError, match="b has shape"):
            sprax.solve(t_matrix(), np.ones(shape), **route)


@each_format
def test_matrices_without_entries(format):
    rectangles = [] if "reorder" in format else [(4, 3), (0, 3), (4, 0)]
    for rows, cols in [(3, 3), (0, 0), *rectangles]:
        m = sprax.Matrix(sp.csr_array((rows, cols)), format=format)
        np.testing.assert_array_equal(m @ np.ones(cols), np.zeros(rows), strict=True)


@each_route
def test_input_classes(route):
    for layout in ("csr", "csc", "coo", "bsr", "dia", "lil", "dok"):
        for kind in ("matrix", "array"):
            a = getattr(sp, f"{layout}_{kind}")(t_matrix())
            attributes = set(vars(a))
            assert_close(sprax.solve(a, B, **route).x, X)
            assert set(vars(a)) == attributes


def test_other_ways_to_give_a_matrix():
    t, coo = t_matrix(), t_matrix().tocoo()
    for a in [
        t.toarray(),
        t.toarray().tolist(),
        sprax.Matrix(t.T).T,
        sprax.Matrix.from_csr(t.data, t.indices, t.indptr, (3, 3)),
        sprax.Matrix.from_triplets(coo.data, coo.row, coo.col, (3, 3)),
    ]:
        assert_close(sprax.solve(a, B).x, X)


@each_route
def test_dia_slots_outside_the_matrix_are_not_entries(route):
    data = [[-2, -3, np.nan], [4, 5, 6], [np.nan, -1, -1]]
    assert_close(sprax.solve(sp.dia_array((data, [-1, 0, 1]), shape=(3, 3)), B, **route).x, X)


@each_route
def test_arrays_mapped_read_only(route, tmp_path):
    def mapped(name, array):
        np.save(tmp_path / name, array)
        return np.load(tmp_path / f"{name}.npy", mmap_mode="r")

    a = t_matrix()
    for name in ("data", "indices", "indptr"):
        setattr(a, name, mapped(name, getattr(a, name)))
    assert_close(sprax.solve(a, mapped("b", B), mapped("x0", 2 * X), **route).x, X)


@each_route
def test_the_callers_arrays_may_change_or_die_after_set_up(route):
    a = t_matrix()
    solver = sprax.Solver(a, **route)
    assert_close(sprax.solve(a, B, **route).x, X)
    a.data *= 2
    assert_close(sprax.solve(a, B, **route).x, X / 2)
    assert_close(solver.solve(B).x, X)
    del a
    gc.collect(0)
    litter = [np.full(7, np.nan) for _ in range(100)]
    assert_close(solver.solve(B).x, X)
    del litter


@pytest.mark.parametrize(
    ("a", "b", "keywords", "error", "culprit"),
    [
        ("matrix.mtx", B, {}, TypeError, "must hold numbers"),
        (None, B, {}, TypeError, "NoneType"),
        (X, B, {}, ValueError, "2 dimensions"),
        (sp.coo_array(X), B, {}, ValueError, "2 dimensions"),
        (t_matrix(), ["a", "b", "c"], {}, TypeError, "b must hold numbers"),
        (t_matrix(), [1, np.nan, 3], {}, ValueError, "finite"),
        (t_matrix(), B, {"x0": np.ones(4)}, ValueError, "x0 has shape"),
        (t_matrix(), B, {"x0": np.ones((3, 2))}, ValueError, "x0 has shape"),
        (t_matrix(), B, {"x0": [1, np.inf, 3]}, ValueError, "finite"),
        (t_matrix(), B, {"rtol": -1}, ValueError, "rtol"),
        (t_matrix(), B, {"rtol": np.nan}, ValueError, "rtol"),
        (t_matrix(), B, {"rtol": [1e-3]}, TypeError, "rtol"),
        (t_matrix(), B, {"tolerance": 1e-3}, ValueError, "tolerance"),
        (t_matrix(), B, {"method": "newton"}, ValueError, "newton"),
        (t_matrix(), B, {"method": "cg\0"}, ValueError, "null"),
        (t_matrix(), B, {"format": "braille"}, ValueError, "braille"),
        (t_matrix(), B, {"preconditioner": np.eye(4)}, ValueError, "preconditioner"),
        (t_matrix(), B, {"null_space": np.ones(4)}, ValueError, "null.space"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_trace(a, b, keywords, error, culprit):
    with pytest.raises(error, match=culprit):
        sprax.solve(a, b, **keywords)
    assert_close(sprax.solve(t_matrix(), B).x, X)
