"""Products and solves on OpenCL, and arrays that come and go through DLPack."""

import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest
import scipy.sparse as sp

import sprax
from sprax import _core, _device

N = 400
A = sp.csr_array(sp.diags_array([-1.0, 2.5, -1.2], offsets=[-1, 0, 1], shape=(N, N)))
B = np.cos(np.arange(N))


class Foreign:
    """Another library's array, known by the protocol alone."""

    def __init__(self, array, *, old=False):
        self.array, self.old = array, old

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **keywords):
        if self.old and "max_version" in keywords:
            raise TypeError("unexpected keyword")
        return self.array.__dlpack__(**keywords)


def there(x):
    return sprax.to_device(x, "opencl")


def test_a_solve_says_where_it_ran():
    result = sprax.solve(A, B, device="opencl", preconditioner="ilu", explain=True)
    assert result.device == "opencl"
    assert np.allclose(A @ result.x, B)
    assert "on the host: the preconditioner" in result.explanation
    matrix = sprax.Matrix(A, device="opencl")
    assert "Format on opencl" in matrix.explain()
    assert matrix.report()["device_plan"]["format"] == matrix.format
    assert sprax.Solver(matrix).solve(B).device == "opencl"
    assert sprax.solve(matrix, B, device="host").device == "host"
    with pytest.raises(RuntimeError, match="'abacus' is not available"):
        sprax.solve(A, B, device="abacus")


def test_what_is_made_from_a_matrix_stays_on_its_device():
    matrix, x = sprax.Matrix(A, device="opencl"), there(B)
    assert sprax.solve(matrix.T, B).device == "opencl"
    assert "Format on opencl" in sprax.Matrix(matrix).explain()
    assert "opencl" not in sprax.Matrix(matrix, device="host").explain()
    cycle = sprax.Preconditioner(matrix, "amg")
    cycle @ x
    before = sprax.traffic("opencl")
    cycle @ x
    assert sprax.traffic("opencl")[:2] == before[:2]


def test_a_vector_on_the_left_stays_on_its_device():
    matrix = sprax.Matrix(A, device="opencl")
    assert np.allclose((Foreign(there(B)) @ matrix).numpy(), B @ A)
    assert np.allclose(there([B, -B]) @ matrix, [B @ A, -B @ A])


@pytest.mark.parametrize("old", [False, True])
def test_products_of_device_arrays_move_nothing(old):
    matrix, x, out = sprax.Matrix(A, device="opencl"), there(B), there(B)
    matrix.tune()
    before = sprax.traffic("opencl")
    y = matrix @ Foreign(x, old=old)
    matrix.multiply(x, Foreign(out, old=old), alpha=2, beta=-1)
    matrix.multiply(x, x)
    assert sprax.traffic("opencl")[:2] == before[:2]
    assert np.allclose(y.numpy(), A @ B)
    assert np.allclose(out.numpy(), 2 * (A @ B) - B)
    assert np.allclose(x.numpy(), A @ B)


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("device", ["host", "opencl"])
def test_types_and_columns_follow_numpy(dtype, device):
    b = np.column_stack([B, B[::-1]]).astype(dtype)
    matrix = sprax.Matrix(A, device=device)
    y, x = matrix.T @ there(b), sprax.Solver(matrix).solve(there(b), x0=b).x
    assert (y.dtype, x.dtype, x.shape, x.device) == ((A @ b).dtype, y.dtype, b.shape, "opencl")
    assert np.allclose(y, A.T @ b)
    assert np.allclose(A @ x.numpy(), b, atol=1e-6)


def test_a_solve_follows_its_right_hand_side_and_calls_back():
    seen = []
    result = sprax.solve(lambda x: A @ x, Foreign(there(B)), callback=seen.append)
    assert (result.device, result.x.device) == ("opencl", "opencl")
    assert np.allclose(A @ seen[-1], B)
    assert np.array_equal(pickle.loads(pickle.dumps(result.x)), result.x)


def test_numpy_exchanges_capsules_with_us():
    assert np.allclose(sprax.Matrix(A) @ Foreign(B), A @ B)
    assert np.array_equal(np.from_dlpack(there(B), device="cpu"), B)
    columns = np.asfortranarray(np.arange(6).reshape(3, 2) * 1j)
    for versioned in (False, True):
        array = Foreign(columns)
        array.__dlpack__ = lambda versioned=versioned, **_: _core.dlpack_make(
            columns, columns.ctypes.data, (1, 0), (5, 128), 2, (3, 2), versioned, False
        )
        assert np.array_equal(np.from_dlpack(array), columns)
    _, *fields = _core.dlpack_take(columns.T.__dlpack__(max_version=(1, 0)))
    assert fields == [columns.ctypes.data, (1, 0), (5, 128, 1), (2, 3), (3, 1), False]


def test_an_export_lives_as_long_as_its_consumer():
    x = there(B)
    alive, shared = weakref.ref(x), there(Foreign(x))
    x.__dlpack__()  # a capsule that nobody takes
    del x
    assert np.array_equal(shared, B)
    assert alive() is not None
    del shared
    gc.collect()
    assert alive() is None


def test_an_export_waits_for_queued_work():
    n = 1 << 22
    there(np.ones(n))  # leaves its memory to the next array
    zeros = sprax.DeviceArray("opencl", (n,), np.dtype(float))
    _, address, *_ = _core.dlpack_take(zeros.__dlpack__())
    assert ctypes.c_double.from_address(address + 8 * (n - 1)).value == 0  # PoCL's is host memory


def test_strided_arrays_are_gathered(monkeypatch):
    base = there(np.arange(12.0))
    fields = base, base._address + 8 * 3, (12, 0), (2, 64, 1), (3, 2), (4, -2), False
    monkeypatch.setattr(_core, "dlpack_take", lambda _: fields)
    assert np.array_equal(there(Foreign(base)), [[3, 1], [7, 5], [11, 9]])


def test_cuda_producers_are_given_our_stream(monkeypatch):
    class Producer:
        def __dlpack_device__(self):
            return 2, 0

        def __dlpack__(self, **keywords):
            return keywords

    monkeypatch.setattr(_core, "device_facts", lambda _: (0, 4660, ()))
    assert _device._export_of(Producer(), "cuda", "x")["stream"] == 4660
    monkeypatch.setattr(_core, "device_facts", lambda _: (1, 4660, ()))
    with pytest.raises(ValueError, match="another cuda device"):
        _device._export_of(Producer(), "cuda", "x")


def test_mistakes_are_named():
    matrix = sprax.Matrix(A, device="opencl")
    with pytest.raises(ValueError, match="shape"):
        matrix @ there(B[1:])
    with pytest.raises(ValueError, match="out must be"):
        matrix.multiply(B, there(B.astype("f")))
    with pytest.raises(TypeError, match="single or double"):
        there(B.astype(np.longdouble))
    with pytest.raises(MemoryError):
        sprax.DeviceArray("opencl", (2**30, 2**12), np.dtype(float))
