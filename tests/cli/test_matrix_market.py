"""Matrix Market files as people and programs really write them."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from command import converted, load, random_sparse, refusal, run, save

A = random_sparse(7, 7).toarray()
Z = random_sparse(7, 7, complex).toarray()
WHOLE = {
    "real general": A[:, :5],
    "real symmetric": A + A.T,
    "real skew-symmetric": A - A.T,
    "integer general": np.round(A * 1e9),
    "complex general": Z[:5],
    "complex symmetric": Z + Z.T,
    "complex skew-symmetric": Z - Z.T,
    "complex hermitian": Z + Z.conj().T,
}


def spell(value):
    return f"{value.real:.17g} {value.imag:.17g}" if np.iscomplexobj(value) else f"{value:.17g}"


def coordinate_text(kind, stored):
    m = sp.coo_array(stored)
    lines = [f"{i + 1} {j + 1} {spell(v)}" for i, j, v in zip(m.row, m.col, m.data, strict=True)]
    size = f"{m.shape[0]} {m.shape[1]} {m.nnz}"
    return "\n".join([f"%%MatrixMarket matrix coordinate {kind}", size, *lines, ""])


def read(text):
    Path("A.mtx").write_bytes(text.encode())
    return converted("A.mtx")


@pytest.mark.parametrize("triangle", [np.tril, np.triu])
@pytest.mark.parametrize("order", [sp.csr_array, sp.csc_array])
@pytest.mark.parametrize("kind", WHOLE)
def test_either_triangle_in_either_order(kind, order, triangle):
    whole = WHOLE[kind]
    stored = whole if "general" in kind else triangle(whole)
    assert np.array_equal(read(coordinate_text(kind, order(stored))), whole)


@pytest.mark.parametrize("kind", WHOLE)
def test_arrays_are_packed_by_columns(kind):
    whole = WHOLE[kind]
    rows, cols = whole.shape
    below = -cols if "general" in kind else int("skew" in kind)
    values = [spell(whole[i, j]) for j in range(cols) for i in range(rows) if i - j >= below]
    lines = [f"%%MatrixMarket matrix array {kind}", f"{rows} {cols}", *values]
    assert np.array_equal(read("\n".join(lines)), whole)


LAYOUTS = {
    "upper case": lambda text: "   " + text.upper().replace(" ", "   "),
    "one percent sign": lambda text: text[1:],
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs and blank lines": lambda text: text.replace(" ", "\t").replace("\n", " \n\n "),
    "comments everywhere": lambda text: text.replace("\n", "\n  % 1 1 9\n"),
    "a huge comment": lambda text: text.replace("\n", "\n%" + "x " * 3_000_000 + "\n", 3),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_loose_layouts(layout):
    text = coordinate_text("real symmetric", np.tril(A + A.T))
    assert np.array_equal(read(LAYOUTS[layout](text)), A + A.T)


def test_fortran_numbers():
    spelled = {
        "+2.5": 2.5,
        "3.D1": 30,
        "-.125d-2": -0.00125,
        "0.25-120": 0.25e-120,
        "7.+101": 7e101,
    }
    text = "%%MatrixMarket matrix array real general\n5 1\n" + "\n".join(spelled)
    assert read(text).ravel().tolist() == list(spelled.values())


def test_repeated_integers_add_up_past_32_bits():
    text = "%%MatrixMarket matrix coordinate integer general\n2 2 4\n"
    text += "2 2 3000000000\n1 2 0\n1 1 -1\n2 2 3000000001\n"
    assert read(text).tolist() == [[-1, 0], [0, 6000000001]]
    assert Path("converted.mtx").read_text().splitlines()[1] == "2 2 3"


def test_patterns_are_ones():
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n"
    assert read(text).tolist() == [[0, 1], [1, 1]]


def test_no_entries():
    assert np.array_equal(read(coordinate_text("real general", (3, 4)).rstrip()), np.zeros((3, 4)))


def test_every_double_reads_back_in_scipy():
    x = np.random.default_rng(1).integers(0, 2**64, 20_000, dtype=np.uint64).view(float)
    x = x[np.isfinite(x)]
    np.save("x.npy", x)
    assert np.array_equal(converted("x.npy").ravel(), x)
    run("convert", save("theirs.mtx", x), "back.npy")
    assert np.array_equal(np.load("back.npy"), x)


GOOD = "%%MatrixMarket matrix coordinate real general\n% note\n3 3 3\n1 1 4.0\n2 1 -1.5\n3 3 2.0\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (coordinate_text("real symmetric", A + A.T), r"A.mtx: .*has both"),
        (GOOD.replace("-1.5", "-1,5"), r"A.mtx:5: .*decimal point"),
        (GOOD + "\n2 2 1.0\n", r"A.mtx:8: .*more entries"),
        (GOOD.replace("2.0", "NaN"), r"A.mtx:6: .*not finite"),
        (GOOD.replace("2.0", "-1e400"), r"A.mtx:6: .*not finite"),
        (GOOD.replace("3 3 3", "3 3 4"), r"A.mtx: ends after 3 of the 4"),
        (GOOD.replace("1 1 4", "0 0 4"), r"A.mtx:4: .*count from 1"),
        (GOOD.split("\n", 1)[1], r"A.mtx:2: a banner"),
    ],
    ids=["both", "comma", "extra", "nan", "overflow", "truncated", "zero-based", "no banner"],
)
def test_refusals_name_the_place_and_the_cause(text, message):
    Path("A.mtx").write_text(text)
    assert re.search(message, refusal("convert", "A.mtx", "out.mtx"))
    assert re.search(message, refusal("solve", "A.mtx", "-o", "x.mtx"))


def test_a_stream_that_promises_too_much_is_refused_at_its_header():
    text = GOOD.replace("3 3 3", f"3 3 {10**15}") + "1 1 1\n" * 100_000
    assert "GB of memory" in refusal("convert", "-", "out.mtx", stdin=text.encode(), status=3)


def test_a_large_sparse_matrix_is_no_right_hand_side():
    Path("A.mtx").write_text(GOOD.replace("3 3 3", "9000 9000 3"))
    assert "0.648 GB as vectors" in refusal("solve", "A.mtx", "A.mtx")


def test_pipes_in_and_out():
    done = run("convert", "-", "-", stdin=GOOD.encode())
    Path("out.mtx").write_bytes(done.stdout)
    assert np.array_equal(load("out.mtx"), read(GOOD))
    assert run("convert", "/dev/stdin", "/dev/stdout", stdin=GOOD.encode()).stdout == done.stdout
