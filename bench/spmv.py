"""Time y = A x for one contender: spmv.py MATRIX CONTENDER. Prints one JSON line.

Every contender gets the same CSR arrays, and x and y in the caller's own ordering.
"""

import ctypes
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import systems
from systems import Array, Sparse

Product = Callable[[], object]
SetUp = Callable[[], Product]


@cache
def compiled_loop() -> Callable[..., object]:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("csr_loop.c"), f"{folder}/csr_loop.so"
        subprocess.run(
            ["cc", "-O3", "-march=native", "-fopenmp", "-shared", "-fPIC", source, "-o", built],
            check=True,
        )
        return ctypes.CDLL(built).csr_loop


def csr_loop(a: Sparse, x: Array, y: Array) -> SetUp | None:
    if a.dtype != np.float64:
        return None
    loop = compiled_loop()
    arguments = [ctypes.c_void_p(v.ctypes.data) for v in (a.indptr, a.indices, a.data, x, y)]
    return lambda: lambda: loop(a.shape[0], *arguments)


def mkl_plain(a: Sparse, x: Array, y: Array) -> SetUp:
    import mkl

    return lambda: mkl.product(a, x, y)


def mkl_optimised(a: Sparse, x: Array, y: Array) -> SetUp:
    import mkl

    return lambda: mkl.product(a, x, y, optimise=True)


def mkl_symmetric(a: Sparse, x: Array, y: Array) -> SetUp | None:
    import mkl

    if not systems.is_symmetric(a):
        return None
    upper = sp.triu(a, format="csr")
    return lambda: mkl.product(upper, x, y, optimise=True, symmetric=True)


def mkl_blocked(a: Sparse, x: Array, y: Array) -> SetUp | None:
    import mkl

    for size in (6, 4, 3, 2):
        if not (a.shape[0] % size or a.shape[1] % size):
            blocked = a.tobsr((size, size))
            if blocked.data.size < 1.2 * a.nnz:
                return partial(mkl.product, blocked, x, y, optimise=True)
    return None


def sprax_tuned(a: Sparse, x: Array, y: Array) -> SetUp:
    import sprax

    def set_up() -> Product:
        matrix = sprax.Matrix(a)
        matrix.tune(expected_products=100_000)
        return lambda: matrix.multiply(x, out=y)

    return set_up


# Each returns its timed set-up, which returns the product; or None where it does not apply.
CONTENDERS: dict[str, Callable[[Sparse, Array, Array], SetUp | None]] = {
    "csr-loop": csr_loop,
    "mkl": mkl_plain,
    "mkl-optimised": mkl_optimised,
    "mkl-symmetric": mkl_symmetric,
    "mkl-blocked": mkl_blocked,
    "sprax": sprax_tuned,
}


def seconds_per_call(call: Product, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def main() -> None:
    a = systems.load(sys.argv[1])
    x, y = systems.vector(a), np.zeros(a.shape[0], a.dtype)
    set_up = CONTENDERS[sys.argv[2]](a, x, y)
    if set_up is None:
        return
    start = time.perf_counter()
    product = set_up()
    setup_s = time.perf_counter() - start
    calls = max(1, int(0.03 / seconds_per_call(product, 3)))
    seconds = float(np.median([seconds_per_call(product, calls) for _ in range(9)]))
    x *= 0.5  # a remembered result would now be wrong
    product()
    right = bool(np.all(abs(y - a @ x) <= 1e-12 * (abs(a) @ abs(x))))
    print(
        json.dumps({"config": sys.argv[2], "seconds": seconds, "setup_s": setup_s, "right": right})
    )


if __name__ == "__main__":
    main()
