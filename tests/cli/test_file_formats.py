"""Files that other libraries wrote, and files that they must read back."""

import bz2
import gzip
import io
import lzma
import shutil
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from command import converted, load, random_sparse, refusal, report, run, save

A = random_sparse(6, 8)
Z = random_sparse(6, 8, complex)
B = np.arange(1.0, 7.0).reshape(6, 1)


def own_rhs(name):
    run("convert", name, "out.mtx", "--rhs", "rhs.mtx")
    return load("rhs.mtx")


@pytest.mark.parametrize("compressed", [True, False])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
@pytest.mark.parametrize("a", [A, Z.T], ids=["real", "complex"])
def test_npz_layouts(a, layout, compressed):
    stored = a.tobsr((2, 2)) if layout == "bsr" else a.asformat(layout)
    sp.save_npz("a.npz", stored, compressed=compressed)
    assert np.array_equal(converted("a.npz"), a.toarray())


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16, np.int64, np.float32, np.clongdouble])
def test_npz_value_types(dtype):
    a = random_sparse(5, 4, dtype)
    sp.save_npz("a.npz", a)
    assert np.array_equal(converted("a.npz"), a.toarray().astype(complex))


def test_npz_oddities():
    coo = A.tocoo()
    np.savez("a.npz", format="coo", shape=A.shape, data=coo.data, coords=np.int16(coo.coords))
    assert np.array_equal(converted("a.npz"), A.toarray())
    sp.save_npz("b.npz", sp.coo_array(B.ravel()))
    assert np.array_equal(converted("b.npz"), B)
    np.savez("c.npz", shape=A.shape, data=A.data, indices=A.indices, indptr=A.indptr)
    assert "save_npz" in refusal("convert", "c.npz", "out.mtx")
    np.savez("d.npz", format="csr", shape=(6, 2), data=A.data, indices=A.indices, indptr=A.indptr)
    assert "d.npz: " in refusal("convert", "d.npz", "out.mtx")


def test_dense_npz():
    for name in ("arr_0", "data", "b"):
        np.savez("one.npz", **{name: B})
        assert np.array_equal(converted("one.npz"), B)
    np.savez("two.npz", x=B, y=2 * B)
    assert "x.npy, y.npy" in refusal("convert", "two.npz", "out.mtx")
    assert np.array_equal(converted("two.npz", "--set", "select=y"), 2 * B)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f2", ">i2", "u1", "<u8", ">c8", "<c16"])
def test_npy(dtype, order):
    x = np.array(abs(A.toarray()) + (Z.toarray() if "c" in dtype else 0), dtype, order=order)
    np.save("x.npy", x)
    assert np.array_equal(converted("x.npy"), x)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.array([1, np.nan]), "row 2, column 1 is not finite"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (np.array([{}]), "plain numbers"),
        (np.array(["one"]), "text"),
    ],
)
def test_npy_refusals(x, cause):
    np.save("x.npy", x)
    assert cause in refusal("convert", "x.npy", "out.mtx")


@pytest.mark.parametrize(
    ("precision", "real"), [("single", np.float32), ("double", float), ("extended", np.longdouble)]
)
@pytest.mark.parametrize("a", [A, Z], ids=["real", "complex"])
def test_numpy_and_scipy_read_back(a, precision, real):
    expected = a.toarray().astype(np.result_type(real, np.complex64 if a is Z else real))
    sp.save_npz("in.npz", a)
    for name, read in (("a.npz", lambda f: sp.load_npz(f).toarray()), ("a.npy", np.load)):
        run("convert", "in.npz", name, "--set", f"precision={precision}")
        assert read(name).dtype == expected.dtype
        assert np.array_equal(read(name), expected)


def petsc_bytes(thing, integer, scalar):
    if sp.issparse(thing):
        head = [1211216, *thing.shape, thing.nnz, *np.diff(thing.indptr), *thing.indices]
        values = thing.data
    elif thing.shape[1] == 1:
        head, values = [1211214, len(thing)], thing
    else:
        head, values = [1211216, *thing.shape, -1], thing
    return np.array(head, integer).tobytes() + values.astype(scalar).tobytes()


@pytest.mark.parametrize("integer", [">i4", ">i8"])
@pytest.mark.parametrize("scalar", [">f8", ">c16", ">f4"])
def test_petsc_builds(integer, scalar):
    a = Z if "c" in scalar else A
    expected = a.toarray().astype(scalar)
    for matrix in (a, a.toarray()):
        Path("system").write_bytes(
            b"".join(petsc_bytes(thing, integer, scalar) for thing in (matrix, B, 2 * B))
        )
        assert np.array_equal(converted("system"), expected)
        assert np.array_equal(own_rhs("system"), B)


def stencil(diagonal, scale=1):
    return sp.csr_array(scale * (diagonal * np.eye(9) - np.eye(9, k=1) - np.eye(9, k=-1)))


MANY = random_sparse(20, 20)


COMPLEX = [Z, stencil(4 + 0.1j), stencil(2 - 0.25j), stencil(np.pi, 1j), stencil(np.pi + np.e * 1j)]
REAL = [MANY / 1000, 40 + MANY.toarray(), stencil(4), stencil(2, 4096), stencil(26, 0.1), np.eye(3)]


@pytest.mark.parametrize("a", COMPLEX + REAL)
def test_petsc_complex_single_is_refused_without_the_option(a):
    Path("a").write_bytes(petsc_bytes(a, ">i4", ">c8"))
    assert "petsc_scalar" in refusal("convert", "a", "out.mtx")
    found = converted("a", "--set", "petsc_scalar=complex-single")
    assert np.array_equal(found, sp.csr_array(a).toarray().astype(np.complex64))
    run("convert", "a", "out.mtx", "--set", "petsc_scalar=real-double")


@pytest.mark.parametrize(
    "a",
    [stencil(2, scale) for scale in (1, 0.3, 0.01, 1 / 3, np.pi, 1e200)]
    + [stencil(4, 4.0**k) for k in (0, 3, 5, 6)]
    + [MANY.astype(np.float32), *((MANY * 10**k).rint() for k in (1, 4, 6, 9))],
)
def test_petsc_real_double_is_not_taken_for_complex_single(a):
    Path("a").write_bytes(petsc_bytes(a, ">i4", ">f8"))
    assert np.array_equal(converted("a"), a.toarray())


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(("thing", "scalar"), [(A, ">f8"), (Z, ">c16"), (B, ">f8")])
def test_petsc_is_written_as_petsc_writes_it(thing, scalar, bits):
    run("convert", save("in.mtx", thing), "a.petsc", "--set", f"petsc_indices={bits}")
    assert Path("a.petsc").read_bytes() == petsc_bytes(thing, f">i{bits // 8}", scalar)


@pytest.mark.parametrize("settings", [{}, {"do_compression": True}, {"format": "4"}], ids=str)
@pytest.mark.parametrize("a", [A.tocsc(), Z.tocsc(), A.toarray()], ids=["real", "complex", "dense"])
def test_matlab(a, settings):
    scipy.io.savemat("a.mat", {"tolerance": 1e-6, "A": a, "b": B.ravel(), "x": B}, **settings)
    assert np.array_equal(converted("a.mat"), sp.csr_array(a).toarray())
    assert np.array_equal(own_rhs("a.mat"), B)


def test_matlab_4_by_rows_is_not_misread():
    scipy.io.savemat("a.mat", {"A": A}, format="4")
    assert "version 5" in refusal("convert", "a.mat", "out.mtx")


def test_matlab_7_3():
    """The file is HDF5, written with matio."""
    path = Path(__file__).with_name("problem_7_3.mat.gz")
    assert converted(path).tolist() == [[1, 0, 0], [2, 0, 3]]
    assert own_rhs(path).tolist() == [[7], [8]]
    cut = gzip.decompress(path.read_bytes())[:3000]
    assert "truncated" in refusal("convert", "-", "out.mtx", stdin=cut)


def test_a_matlab_struct_with_a_damaged_size():
    scipy.io.savemat("a.mat", {"Problem": {"A": A}})
    data = bytearray(Path("a.mat").read_bytes())
    data[163] = 0x7F
    assert "sizes do not fit" in refusal("convert", "-", "out.mtx", stdin=bytes(data))


def test_matlab_choices():
    scipy.io.savemat("problem.mat", {"Problem": {"name": "ours", "A": A, "b": B, "c": 3 * B}})
    assert np.array_equal(converted("-", stdin=Path("problem.mat").read_bytes()), A.toarray())
    assert np.array_equal(own_rhs("problem.mat"), B)
    assert np.array_equal(converted("problem.mat", "--set", "select=Problem.c"), 3 * B)
    scipy.io.savemat("two.mat", {"K": A, "M": A != 0, "note": "text"})
    assert "(K, M)" in refusal("convert", "two.mat", "out.mtx")
    assert np.array_equal(converted("two.mat", "--set", "select=M"), A.toarray() != 0)
    assert "numeric" in refusal("convert", "two.mat", "out.mtx", "--set", "select=note")


def test_harwell_boeing_from_scipy():
    a = random_sparse(9, 9)
    scipy.io.hb_write("a", a)
    assert np.array_equal(converted("a"), a.toarray())
    text = Path("a").read_bytes()
    assert np.array_equal(converted("-", stdin=text[:-1]), a.toarray())
    assert "truncated" in refusal("convert", "-", "out.mtx", stdin=text[:-2])


def cards(numbers, form, across):
    words = [format(number, form).replace("E", "D") for number in numbers]
    return ["".join(words[k : k + across]) for k in range(0, len(words), across)]


def test_harwell_boeing_with_touching_fields_and_a_right_hand_side():
    lower = sp.csc_array(np.tril(np.round(random_sparse(12, 12).toarray(), 2)))
    b = -np.arange(1.0, 13.0)
    blocks = [
        cards(lower.indptr + 1, "2d", 9),
        cards(lower.indices + 1, "2d", 9),
        cards(lower.data, "12.5E", 3),
        cards(b, "12.5E", 3),
    ]
    header = [
        f"{'A symmetric matrix':72}KEY",
        *cards([sum(map(len, blocks)), *map(len, blocks)], "14d", 5),
        f"{'RSA':14}" + cards([12, 12, lower.nnz, 0], "14d", 4)[0],
        f"{'(9I2)':16}{'(9I2)':16}{'(1P,3D12.5)':20}(1P3D12.5)",
        f"{'F':14}{1:14d}{0:14d}",
    ]
    Path("a.rsa").write_text("".join(f"{line}\n" for part in (header, *blocks) for line in part))
    assert np.array_equal(converted("a.rsa"), (lower + sp.tril(lower, -1).T).toarray())
    assert np.array_equal(own_rhs("a.rsa").ravel(), b)


def test_rectangular_elements_are_refused():
    Path("a.rb").write_text("Elements\n3 1 1 1\nrre 5 2 9 9\n(9I3) (9I3) (9F5.1)\n")
    assert "must be square" in refusal("convert", "a.rb", "out.mtx")


def bundle(name, members):
    Path("ours").mkdir(exist_ok=True)
    with tarfile.open(name, "w:gz") as archive:
        for member, content in members.items():
            path = Path("ours", member)
            path.write_text(content) if isinstance(content, str) else save(path, content)
            archive.add(path)
    shutil.rmtree("ours")
    return name


def test_collection_archive():
    members = {"ours_x.mtx": "broken", "ours_b.mtx": B, "ours.mtx": A, "ours.txt": "words"}
    assert np.array_equal(converted(bundle("ours.tar.gz", members)), A.toarray())
    assert np.array_equal(own_rhs("ours.tar.gz"), B)
    assert report("solve", "ours.tar.gz")["rhs"] == "file"
    broken = bundle("broken.tar.gz", {"ours.mtx": "1 2 3", "ours_b.mtx": B})
    assert "broken.tar.gz/ours/ours.mtx:1: " in refusal("convert", broken, "out.mtx")


def test_other_archives():
    two = bundle("two.tar.gz", {"K.mtx": A, "M.mtx": Z})
    assert "select" in refusal("convert", two, "out.mtx")
    assert np.array_equal(converted(two, "--set", "select=M"), Z.toarray())
    with zipfile.ZipFile("graph.zip", "w") as archive:
        archive.writestr("README", "A graph.")
        archive.writestr("liens-é.txt.gz", gzip.compress(b"0 1\n"))
    assert converted("graph.zip").tolist() == [[0, 1], [0, 0]]


def zstd_frame(data):
    """One block, stored as it is (RFC 8878)."""
    block = struct.pack("<I", len(data) << 3 | 1)[:3]
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + block + data


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd_frame}


@pytest.mark.parametrize("kind", PACKERS)
def test_compression_is_found_from_the_content(kind):
    text = Path(save("a.mtx", A)).read_bytes()
    joined = PACKERS[kind](text[:100]) + PACKERS[kind](text[100:])
    assert np.array_equal(converted("-", stdin=joined), A.toarray())
    Path("joined").write_bytes(joined)
    assert np.array_equal(converted("joined"), A.toarray())
    assert "empty" in refusal("convert", "-", "out.mtx", stdin=PACKERS[kind](b""))


@pytest.mark.parametrize(("kind", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_output(kind, module):
    run("convert", save("a.mtx", A), f"out.mtx.{kind}")
    text = module.decompress(Path(f"out.mtx.{kind}").read_bytes())
    assert np.array_equal(load(io.BytesIO(text)), A.toarray())


@pytest.mark.parametrize("kind", ["gz", "zst"])
def test_compression_in_blocks_does_not_depend_on_threads(kind):
    x = np.arange(1_200_000.0) % 1000
    np.save("x.npy", x)
    for threads in (1, 2):
        run("convert", "x.npy", f"{threads}.npy.{kind}", "--threads", threads)
    packed = Path(f"2.npy.{kind}").read_bytes()
    assert packed == Path(f"1.npy.{kind}").read_bytes()
    run("convert", f"2.npy.{kind}", "y.npy")
    assert np.array_equal(np.load("y.npy"), x)
    if kind == "gz":  # one stream, as a browser wants
        assert zlib.decompress(packed, wbits=31) == Path("y.npy").read_bytes()


def test_nesting_is_limited():
    data = b"0 1\n"
    for _ in range(50):
        data = gzip.compress(data)
    assert "times over" in refusal("convert", "-", "out.mtx", stdin=data)


def checked_files():
    text = Path(save("a.mtx", A)).read_bytes()
    sp.save_npz("a.npz", A, compressed=False)
    sp.save_npz("deflated.npz", A)
    scipy.io.savemat("a.mat", {"A": A}, do_compression=True)
    names = {
        "npz": "a.npz",
        "deflated": "deflated.npz",
        "mat": "a.mat",
        "tar": bundle("a.tar.gz", {"ours.mtx": A}),
    }
    packed = {kind: PACKERS[kind](text) for kind in ("gz", "bz2", "xz")}
    return packed | {kind: Path(name).read_bytes() for kind, name in names.items()}


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "npz", "deflated", "mat", "tar"])
def test_damage_is_never_misread(kind):
    """A pipe is streamed, and a file is read where it lies."""
    data = checked_files()[kind]
    refused = 0
    for at in np.linspace(10, len(data) - 1, 15, dtype=int):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]):
            Path("damaged").write_bytes(damaged)
            done = run(
                "convert", "damaged" if at % 2 else "-", "out.mtx", stdin=damaged, status=None
            )
            assert done.returncode in (0, 2)
            refused += done.returncode == 2
            assert done.returncode or np.array_equal(load("out.mtx"), A.toarray())
    assert refused >= 15


def test_truncated_binary_files():
    np.save("x.npy", B)
    text = Path(save("a.mtx", A)).read_bytes()
    scipy.io.savemat("a.mat", {"A": A})
    files = [Path(name).read_bytes() for name in ("x.npy", "a.mat")]
    for data in (*files, petsc_bytes(A, ">i4", ">f8"), zstd_frame(text)):
        assert "truncated" in refusal("convert", "-", "out.mtx", stdin=data[:-9])


def test_a_spreadsheet_s_empty_rows():
    assert converted("-", stdin=b"from,to\n0,1\n,\n1,1\n , \n").tolist() == [[0, 1], [0, 1]]


def test_utf_16_is_named():
    assert "UTF-16" in refusal("convert", "-", "out.mtx", stdin="0 1\n".encode("utf-16"))


def test_plain_columns():
    x = A.toarray()
    np.savetxt("x.txt", x, header="six by eight")
    np.savetxt("x.csv", x, delimiter=",")
    for name in ("x.txt", "x.csv"):
        run("convert", name, "out.txt", "--vector")
        assert np.array_equal(np.loadtxt("out.txt"), x)
    np.savetxt("b.txt", B)
    assert np.array_equal(converted("b.txt"), B)
