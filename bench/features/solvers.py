"""Krylov methods by name, and the preconditioners that are not factorisations.

Every time includes the set-up. A method on a large input takes a fixed number of steps, and all
else runs to a tolerance. b is A times ones, and PETSc has no single precision.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from numpy.random import Generator

import systems
from features.harness import Call, Feature, Peer, Side, Words, seconds_for
from features.inputs import LARGE, SMALL, Input
from systems import Array, Sparse

STEPS, COLUMNS = 50, 8
Options = dict[str, Any]


def stokes(scale: float, rng: Generator) -> Sparse:
    from saddle_points import staggered

    return sp.csr_matrix(staggered(round(5e5 * scale))).sorted_indices()


def whirl(scale: float, rng: Generator) -> Sparse:
    """Upwind differences for a flow that goes round in a square, with little diffusion."""
    side = round((5e5 * scale) ** 0.5)
    x, y = np.indices((side, side)).reshape(2, -1) * 2 / (side - 1) - 1
    back, same = sp.eye(side) - sp.eye(side, k=-1), sp.eye(side)
    steps = (sp.kron(back, same), 2 * y * (1 - x * x)), (sp.kron(same, back), 2 * x * (y * y - 1))
    a: Sparse = sum(
        sp.diags(0.02 + np.maximum(sign * wind, 0)) @ difference
        for step, wind in steps
        for sign, difference in ((1, step), (-1, step.T))
    )
    return a.sorted_indices()


def right_hand_sides(a: Sparse, columns: int) -> Array:
    return np.asfortranarray(a @ np.ones((a.shape[1], columns), a.dtype))


def ours(options: Options, columns: int, given: Input) -> Call:
    import sprax

    b = right_hand_sides(given.a, columns)
    call = partial(sprax.solve, given.a, b, check=False, **options)
    result = call()
    assert result.converged or result.iterations == options.get("max_iterations"), result
    return call


@lru_cache(maxsize=1)
def distributed(given: Input) -> Any:
    from petsc4py import PETSc

    from petsc_solve import distribute

    return distribute(given.a.astype(PETSc.ScalarType), 1)


def petsc(settings: str, options: Options, columns: int, given: Input) -> float | None:
    from petsc4py import PETSc

    from petsc_solve import fresh_options

    fixed = f"-ksp_max_it {STEPS} -ksp_convergence_test skip"
    limits = f"-ksp_rtol {options['rtol']} -ksp_max_it 3000" if options["rtol"] else fixed
    fresh_options().insertString(f"{limits} -ksp_cg_type symmetric {settings}")
    matrix = distributed(given)
    x, b = matrix.createVecs()
    x.set(1)
    matrix.mult(x, b)

    steps = []

    def solve() -> None:
        ksp = PETSc.KSP().create()
        ksp.setOperators(matrix)
        ksp.setFromOptions()
        for _ in range(columns):
            ksp.solve(b, x)
        steps.append(ksp.its)
        ksp.destroy()

    seconds = min(seconds_for(solve) for _ in range(1 if given.scale > SMALL else 5))
    if not options["rtol"]:
        return seconds if steps[0] == STEPS else None  # it may have broken down
    return seconds if (b - matrix @ x).norm() <= 2 * options["rtol"] * b.norm() else None


def scipy_method(name: str, options: Options, given: Input) -> Call | None:
    b = right_hand_sides(given.a, 1).ravel()
    limits = {"atol": 0, "btol": options["rtol"]} if name == "lsmr" else {"rtol": options["rtol"]}
    call = partial(getattr(spla, name), given.a, b, **limits)
    return call if systems.relative_residual(given.a, call()[0], b) <= 2 * options["rtol"] else None


def feature(name: str, given: Input, options: Options, *rivals: str, columns: int = 1) -> Feature:
    """A rival is PETSc's options. It runs on all cores, and on a small input also on one."""
    options = {"rtol": 1e-4 if given.dtype == "float32" else 1e-8} | options
    is_complex, small = given.problem == "helmholtz", given.scale == SMALL
    sides: list[Side] = ["complex-ranks"] if is_complex else ["ranks"]
    if small and not is_complex:
        sides.append("peers")
    peers = [
        Peer(
            ("hypre" if "hypre" in rival else "PETSc") + ", one rank" * (side == "peers"),
            partial(petsc, rival, options, columns),
            side,
        )
        for rival in rivals
        for side in sides
    ]
    method = options.get("method", "")
    if small and options.get("preconditioner") == "none" and hasattr(spla, method):
        peers.append(Peer("SciPy", partial(scipy_method, method, options)))
    words: Words = [str(columns), *(f"{key}={value}" for key, value in options.items())]
    return Feature(name, given, peers, python=partial(ours, options, columns), c=words)


TRUE_NORM = "-ksp_norm_type unpreconditioned"
HYPRE = (
    "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
    "-pc_hypre_boomeramg_P_max 4"
)
AGGRESSIVE = f"{HYPRE} -pc_hypre_boomeramg_agg_nl 1"
CHEBYSHEV = "-pc_type ksp -ksp_ksp_type chebyshev -ksp_ksp_max_it 3 -ksp_pc_type jacobi"
FIELDS = (
    "-pc_type fieldsplit -pc_fieldsplit_detect_saddle_point -pc_fieldsplit_type schur "
    "-pc_fieldsplit_schur_fact_type upper -pc_fieldsplit_schur_precondition selfp "
    "-fieldsplit_0_ksp_type preonly -fieldsplit_1_ksp_type preonly -fieldsplit_1_pc_type jacobi "
    + HYPRE.replace("-pc", "-fieldsplit_0_pc")
)

# Our name, the problem, and PETSc's nearest method.
METHODS = [
    ("cg", "heat_p1", "cg"),
    ("pipelined-cg", "heat_p1", "pipecg"),
    ("fcg", "heat_p1", "fcg -ksp_fcg_mmax 1"),
    ("minres", "heat_p1", "minres"),
    ("cocg", "helmholtz", "cg"),
    ("gmres", "convection", "gmres"),
    ("gmres", "helmholtz", "gmres"),
    ("fgmres", "convection", "fgmres"),
    ("bicgstab", "convection", "bcgs"),
    ("bicgstab", "helmholtz", "bcgs"),
    ("cgs", "convection", "cgs"),
    ("tfqmr", "convection", "tfqmr"),
    ("bicg", "convection", "bicg"),
    ("qmr", "convection", "bicg"),
    ("lsmr", "convection", "lsqr"),
    ("cgnr", "convection", "cgls"),
    ("cgne", "convection", "cgne"),
]
SPLITTINGS = {
    "jacobi": "-pc_type jacobi",
    "sor": "-pc_type sor -pc_sor_local_forward",
    "kaczmarz": "-pc_type kaczmarz",
}
# The preconditioner, the problem and its maker, the method, and PETSc's like of both.
PRECONDITIONERS = [
    ("jacobi", "heat_p1", None, "cg", "cg -pc_type jacobi"),
    ("chebyshev", "heat_p1", None, "cg", f"cg {CHEBYSHEV} -ksp_ksp_norm_type none"),
    ("amg", "heat_p1", None, "cg", f"cg {AGGRESSIVE}"),
    ("amg", "whirl", whirl, "bicgstab", f"bcgs {HYPRE}"),
    ("amg", "helmholtz", None, "cocg", "gmres -pc_type gamg"),
    ("schur", "stokes", stokes, "fgmres", f"fgmres {FIELDS}"),
]


def features() -> list[Feature]:
    rows, fixed = [], {"rtol": 0, "max_iterations": STEPS}
    for method, problem, like in METHODS:
        options, rival = (
            {"method": method, "preconditioner": "none"},
            f"-pc_type none -ksp_type {like}",
        )
        rows.append(feature(f"{method}, {STEPS} steps", Input(problem), options | fixed, rival))
        rows.append(feature(method, Input(problem, SMALL), options, rival))
    for method, like in SPLITTINGS.items():
        rival = f"-ksp_type richardson {like}"
        rows.append(
            feature(
                f"{method}, {STEPS} steps", Input("poisson7"), {"method": method} | fixed, rival
            )
        )
    for name, problem, make, method, like in PRECONDITIONERS:
        options, rival = {"method": method, "preconditioner": name}, f"{TRUE_NORM} -ksp_type {like}"
        for scale in (SMALL, LARGE):
            rows.append(
                feature(f"{method} with {name}", Input(problem, scale, make=make), options, rival)
            )
        if problem == "heat_p1" and name != "chebyshev":
            rows.append(
                feature(f"{method} with {name}", Input(problem, dtype="float32"), options, rival)
            )
            rows.append(
                feature(
                    f"{method} with {name}, {COLUMNS} columns",
                    Input(problem, 0.05),
                    options,
                    rival,
                    columns=COLUMNS,
                )
            )
    return rows


FEATURES = features()
