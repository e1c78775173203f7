"""Reproduce the figures of docs/benchmarks.md: `make bench`, on otherwise idle cores.

Each part's output goes to build/bench/PART.txt, and the chart to build/bench/speed.svg. All of it
takes about 40 minutes, after the peers and the problems have been made once.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from speed_chart import draw

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
OUT = ROOT / "build/bench"
LOOPBACK = ROOT / "tools/on-loopback"
LAUNCH = (ROOT / "tools/mpiexec-local", "-n", "2")

# The peers that have won on each problem. compare.py alone tries them all.
RIVALS = {
    "poisson7": "cg-hypre-agg",
    "poisson27": "cg-jacobi,cg-icc,cg-hypre-agg",
    "reservoir": "cg-hypre-agg",
    "heat_p1": "cg-hypre-agg",
    "heat_p2": "cg-hypre-agg",
    "elasticity": "cg-gamg-rigid",
    "convection": "bcgs-ilu",
    "helmholtz": "gmres-gamg",
}
ON_RANKS = ("poisson27", "heat_p2", "elasticity")
PRODUCT_RIVALS = "csr-loop,mkl-optimised,mkl-symmetric,mkl-blocked"

Command = tuple[str | Path, ...]


class Parts:
    """Each public method gives the commands of one part."""

    def __init__(self, problems: Path, real: Path | None) -> None:
        setup = subprocess.check_output([HERE / "setup"], text=True)
        self._peers = Path(setup.strip(), "bin")
        self._problems = problems
        self._real = sorted(real.glob("*.mtx*")) if real else []

    def _made(self, *names: str, small: bool = False) -> list[Path]:
        folder = self._problems.with_name(self._problems.name + "-small" * small)
        if missing := [name for name in names if not (folder / f"{name}.npz").exists()]:
            size = ["--scale", "0.1", "--seed", "2"] * small
            make: Command = (self._peers / "python", HERE / "make_problems.py", folder, *missing)
            subprocess.run([*make, *size], check=True)
        return [folder / f"{name}.npz" for name in names]

    def _compare(self, part: str, job: str, *words: str | Path) -> Command:
        record = OUT / f"{part}.jsonl"
        return (self._peers / "python", HERE / "compare.py", job, *words, "--record", record)

    def _own(self, script: str, *words: str | Path) -> Command:
        return (sys.executable, HERE / script, *words)

    def products(self) -> Iterator[Command]:
        matrices = self._made(*RIVALS, "webgraph", "scattered")
        yield self._compare("products", "spmv", *matrices, "--peers", PRODUCT_RIVALS)

    def solves(self) -> Iterator[Command]:
        for name, rivals in RIVALS.items():
            yield self._compare("solves", "solve", *self._made(name), "--peers", rivals, "--ranks")

    def small_solves(self) -> Iterator[Command]:
        for name, rivals in RIVALS.items():
            peers = ",".join({*rivals.split(","), "cg-jacobi", "cg-icc", "pardiso"})
            words: Command = (*self._made(name, small=True), "--peers", peers, "--limit", "15")
            yield self._compare("small_solves", "solve", *words)

    def cg(self) -> Iterator[Command]:
        yield self._compare("cg", "cg1000", *self._made(*ON_RANKS), "--ranks")
        yield (*LAUNCH, *self._own("weak_scaling.py"))

    def real_products(self) -> Iterator[Command]:
        if self._real:
            words = ("--min-nnz", "20000", "--peers", "csr-loop,mkl-optimised,mkl-symmetric")
            yield self._compare("real_products", "spmv", *self._real, *words)

    def real_solves(self) -> Iterator[Command]:
        if self._real:
            words = ("--peers", "pardiso,scipy", "--limit", "5")
            yield self._compare("real_solves", "solve", *self._real, *words)

    def planner(self) -> Iterator[Command]:
        if self._real:
            yield self._own("planner_table.py", self._real[0].parent)

    def growth(self) -> Iterator[Command]:
        yield self._own("growth.py", *self._made(*RIVALS))

    def sequences(self) -> Iterator[Command]:
        yield self._own("pressure.py", "sprax", "--side", "48")
        petsc = (LOOPBACK, self._peers / "mpiexec", "-n", "2", self._peers / "python")
        yield ("env", "OMP_NUM_THREADS=1", *petsc, HERE / "pressure.py", "petsc", "--side", "48")
        yield self._own("saddle_points.py", "staggered", "--unknowns", "1000000")
        yield self._own("saddle_points.py", "contact", "--unknowns", "250000")

    def features(self) -> Iterator[Command]:
        yield self._own("time_features.py")

    def calls(self) -> Iterator[Command]:
        yield self._own("overhead.py")

    def partitions(self) -> Iterator[Command]:
        yield self._own("partition_model.py", *self._made(*RIVALS, small=True), *self._real[::8])

    def pagerank(self) -> Iterator[Command]:
        yield self._own("pagerank.py", *self._made("webgraph"), "--repeats", "1")

    def compiler(self) -> Iterator[Command]:
        yield self._own("compiler.py")

    def browser(self) -> Iterator[Command]:
        yield ("make", "-C", ROOT, "web")
        yield self._own("web_product.py")

    def lu(self) -> Iterator[Command]:
        yield self._own("lu/accuracy.py")
        yield self._own("lu/simulated.py")


PARTS = [name for name in vars(Parts) if not name.startswith("_")]


def run(part: str, commands: list[Command]) -> bool:
    """Whether all succeeded. A part with no commands leaves its last results alone."""
    if not commands:
        return True
    print(f"== {part}", flush=True)
    (OUT / f"{part}.jsonl").unlink(missing_ok=True)
    environment = os.environ | {"SPRAX_PYTHON": sys.executable}
    with subprocess.Popen(["tee", OUT / f"{part}.txt"], stdin=subprocess.PIPE) as log:
        codes = [subprocess.call(words, stdout=log.stdin, env=environment) for words in commands]
    return not any(codes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all: {' '.join(PARTS)}")
    parser.add_argument("--problems", type=Path, default=ROOT / "build/problems")
    parser.add_argument("--real", type=Path, help="a folder of Matrix Market files")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    OUT.mkdir(parents=True, exist_ok=True)
    parts = Parts(arguments.problems, arguments.real)
    failed = [p for p in arguments.parts or PARTS if not run(p, list(getattr(parts, p)()))]
    draw(OUT)
    sys.exit(f"These parts failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
