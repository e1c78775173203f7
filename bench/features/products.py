"""Making and updating a matrix, each format's conversion, and products of every kind."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

import systems
from features.harness import Call, Feature, Peer, Words, seconds_for
from features.inputs import FOLDER, LARGE, SMALL, Input
from systems import Array, Sparse

FEW = 5  # the products of a matrix that is soon gone
WARM_UP = 60  # after this many products, any matrix has made its own choice of format


@dataclass(frozen=True)
class Product:
    """y = op(A) x, in a named format, or in the "tuned" one."""

    format: str = "tuned"
    op: Literal["N", "T", "H"] = "N"
    columns: int = 1
    order: Literal["C", "F"] = "F"
    is_complex: bool = False  # x is, whatever A is

    @property
    def name(self) -> str:
        words = [self.format, {"N": "product", "T": "transposed", "H": "adjoint"}[self.op]]
        words += [f"{self.columns} vectors in {self.order} order"] * (self.columns > 1)
        return ", ".join(words + ["complex vector"] * self.is_complex)

    def of(self, a: Sparse) -> Sparse:
        return a if self.op == "N" else a.T if self.op == "T" else a.conj().T

    def operands(self, a: Sparse) -> tuple[Array, Array]:
        rows, cols = a.shape if self.op == "N" else a.shape[::-1]
        rest = [self.columns] * (self.columns > 1)
        dtype = np.result_type(a.dtype, np.complex64) if self.is_complex else a.dtype
        x = np.random.default_rng(0).uniform(-1, 1, (cols, *rest))
        return np.asarray(x, dtype, self.order), np.zeros((rows, *rest), dtype, self.order)

    def checked(self, a: Sparse, x: Array, y: Array, call: Call) -> Call:
        call()
        first = (slice(None), -1)[: x.ndim]
        expected = self.of(a) @ x[first]
        assert np.linalg.norm(y[first] - expected) <= 1e-4 * np.linalg.norm(expected), self.name
        return call

    def sprax(self, given: Input) -> Call:
        import sprax

        tuned = self.format == "tuned"
        matrix = sprax.Matrix(given.a, format="auto" if tuned else self.format)
        x, y = self.operands(given.a)
        view = {"N": matrix, "T": matrix.T, "H": matrix.H}[self.op]
        call = partial(view.multiply, x, y)
        if tuned and self.op == "N":
            matrix.tune(100_000, trial_seconds=0)
        elif tuned:
            seconds_for(call, WARM_UP // self.columns)
        return self.checked(given.a, x, y, call)

    def mkl(self, given: Input, *, symmetric: bool = False) -> Call | None:
        import mkl

        a = given.a
        if symmetric and (self.format != "tuned" or self.op == "H" or not systems.is_symmetric(a)):
            return None
        x, y = self.operands(a)
        held = sp.triu(a, format="csr") if symmetric else a
        reals = [v.view(a.dtype).reshape(-1, 2) for v in (x, y)] if self.is_complex else [x, y]
        # A format that is named is held against MKL's own CSR.
        call = mkl.product(held, reals[0], reals[1], self.format == "tuned", symmetric, self.op)
        return self.checked(a, x, y, call)

    def feature(self, given: Input) -> Feature:
        peers = [Peer("MKL", self.mkl)]
        if given.problem in SYMMETRIC and self.columns == 1 and not self.is_complex:
            peers.append(Peer("MKL symmetric", partial(self.mkl, symmetric=True)))
        words = [
            "multiply",
            self.op,
            str(self.columns),
            self.order,
            "single" if given.dtype else "double",
        ]
        in_c = self.format == "tuned" and not self.is_complex
        return Feature(self.name, given, peers, self.sprax, words if in_c else None)


SYMMETRIC = ("poisson7", "poisson27", "reservoir", "heat_p1", "heat_p2", "elasticity", "helmholtz")
SEVERAL = [Product(op=op, columns=8, order=order) for op in ("N", "T") for order in ("C", "F")]

# Each with its problem and type.
PRODUCTS: list[tuple[Product, str, str | None]] = [
    *((Product("csr", op), "convection", None) for op in ("N", "T")),
    (Product("csr"), "elasticity", None),
    (Product("csr"), "heat_p1", "float32"),
    *((Product("csr", op), "helmholtz", None) for op in ("N", "H")),
    *((Product(), problem, "float32") for problem in ("reservoir", "heat_p1", "elasticity")),
    *((Product(), "helmholtz", dtype) for dtype in (None, "complex64")),
    *((Product(op="T"), problem, None) for problem in ("convection", "scattered")),
    (Product(op="H"), "helmholtz", None),
    (Product(is_complex=True), "heat_p1", None),
    *((product, "convection", None) for product in SEVERAL),
    *((product, "reservoir", None) for product in SEVERAL[:2]),
    (Product(columns=3, order="C"), "elasticity", None),
    (Product(columns=32, order="C"), "heat_p1", "float32"),
]

# Each format on a problem that it suits.
FORMATS = {
    **dict.fromkeys(["csc", "coo", "coo+columns", "jds", "sell", "sell+reorder"], "convection"),
    **dict.fromkeys(["ell", "dia", "diagonals", "diagonals+triangle"], "reservoir"),
    **dict.fromkeys(["sell+triangle", "sell+triangle+reorder"], "heat_p1"),
    **dict.fromkeys(["blocks", "blocks+triangle+reorder"], "elasticity"),
    "dictionary": "poisson7",
    "tiles": "scattered",
}


def conversion(name: str, given: Input) -> Call:
    import sprax

    matrix = sprax.Matrix(given.a)
    return lambda: setattr(matrix, "format", name)


def mkl_products(count: int, given: Input, *, optimise: bool = False) -> Call:
    """From the caller's arrays to the last result."""
    import mkl

    x, y = Product().operands(given.a)
    return lambda: seconds_for(mkl.product(given.a, x, y, optimise), count)


def making(layout: str, make: Callable[[Sparse], Any] | None, given: Input) -> Call:
    a = given.a.asformat(layout)
    if make is None:
        import sprax

        make = sprax.Matrix
    return partial(make, a)


def sprax_few(given: Input) -> Call:
    import sprax

    x = systems.vector(given.a)
    return lambda: seconds_for(partial(sprax.Matrix(given.a).matvec, x), FEW)


def scipy_few(given: Input) -> Call:
    x = systems.vector(given.a)
    return lambda: seconds_for(partial(given.a.copy().dot, x), FEW)


def sprax_steps(given: Input) -> Call:
    """New values and a few products, for so many steps that any choice of format has been made."""
    import sprax

    matrix, x = sprax.Matrix(given.a), systems.vector(given.a)

    def step() -> None:
        matrix.update(given.a)
        seconds_for(partial(matrix.matvec, x), FEW)

    seconds_for(step, WARM_UP // FEW)
    return step


def vector_file(given: Input) -> str:
    path = FOLDER / f"{given.name}.x.npy"
    np.save(path, systems.vector(given.a))
    return str(path)


def command_words(given: Input) -> Words:
    return ["multiply", given.path, vector_file(given), "-o", "y.npy"]


def scipy_files(given: Input) -> Call:
    """As a whole process, like the command."""
    script = "import sys, numpy as n, scipy.sparse as s; _, a, x = sys.argv"
    script += "; n.save('y', s.load_npz(a) @ n.load(x))"
    words: Words = [sys.executable, "-c", script, given.path, vector_file(given)]
    return partial(subprocess.run, words, cwd=FOLDER, check=True)


def everyday(given: Input) -> list[Feature]:
    """A Matrix is a copy, so SciPy's is too."""
    scipy_copy = partial(sp.csr_matrix, copy=True)
    few = [Peer("SciPy", scipy_few)]
    return [
        *(
            Feature(
                f"Matrix from {layout.upper()}",
                given,
                [Peer("SciPy", partial(making, layout, scipy_copy))],
                partial(making, layout, None),
                ["make"] if layout == "csr" else None,
            )
            for layout in ("csr", "csc", "coo")
        ),
        Feature(f"Matrix and {FEW} products", given, few, sprax_few),
        Feature(f"update and {FEW} products", given, few, sprax_steps),
        Feature("product of files", given, [Peer("SciPy", scipy_files)], command=command_words),
    ]


def formats(scale: float) -> list[Feature]:
    """MKL's inspection keeps the order and the values, so it does less than most conversions."""
    inspection = Peer("MKL's inspection", partial(mkl_products, 1, optimise=True))
    return [
        feature
        for name, problem in FORMATS.items()
        for given in [Input(problem, scale)]
        for feature in (
            Feature(f"{name}, conversion", given, [inspection], partial(conversion, name)),
            Product(name).feature(given),
        )
    ]


FEATURES = [
    feature
    for scale in (SMALL, LARGE)
    for feature in [
        *everyday(Input("heat_p1", scale)),
        *(product.feature(Input(problem, scale, dtype)) for product, problem, dtype in PRODUCTS),
        *formats(scale),
    ]
]
