#!/usr/bin/env python3
"""Time the tuned WebAssembly product under Node, beside the native loop of csr_loop.c.

It needs `make build venv web`. "Held" vectors stay in WebAssembly's heap, as do the typed arrays
that are used "in place". "Copied" ones are JavaScript's own arrays. Large matrices are timed on two
threads too.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import IO

import numpy as np
import scipy.sparse as sp

import spmv
import systems
from fit_rates import ROOT
from systems import Report, Sparse

GENERATED = ["poisson7:100", "poisson27:50", "diffusion7:80", "diffusion27:50", "banded:3e5:5"]
GENERATED += ["mesh:2e5", "mesh:2e5:1:2e5", "mesh:3e4:3", "random:3e5", "power-law:5e5"]
WAYS = ["held", "inPlace", "copied"]
LARGE = 2_000_000  # entries


def load(name: str, folder: str) -> Sparse:
    if not name.startswith("gallery:"):
        return systems.load(name)
    subprocess.run([ROOT / "build/bin/sprax", "convert", name, f"{folder}/a.npz"], check=True,
                   stdout=subprocess.DEVNULL)  # fmt: skip
    return systems.load(f"{folder}/a.npz")


def native_seconds(a: Sparse, seconds: float) -> float:
    x, y = systems.vector(a), np.zeros(a.shape[0])
    set_up = spmv.csr_loop(a, x, y)
    assert set_up
    product = set_up()
    calls = max(1, int(seconds / 9 / spmv.seconds_per_call(product, 3)))
    return statistics.median(spmv.seconds_per_call(product, calls) for _ in range(9))


def write_arrays(a: Sparse, folder: str) -> None:
    x = systems.vector(a)
    arrays = {"start": a.indptr, "col": a.indices, "value": a.data, "x": x, "y": a @ x}
    for name, array in {**arrays, "slack": 1e-12 * (abs(a) @ abs(x))}.items():
        array.tofile(f"{folder}/{name}")


def ask(to_node: IO[str], from_node: IO[str], job: Report) -> Report:
    print(json.dumps(job), file=to_node, flush=True)
    answer: Report = json.loads(from_node.readline())
    if not answer["right"]:
        raise SystemExit(f"a wrong product in {answer['format']}")
    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", nargs="*", help="files, or gallery:SPEC; by default generated")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each timing")
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ.pop("OMP_PROC_BIND", None)  # Node would inherit this thread's one processor
    call = native_seconds(sp.csr_matrix((1, 1)), args.seconds)  # Python's part of each product
    ratios = []
    print("| Matrix | Entries | Format | Time over native: held | in place | copied "
          "| Speed-up on two threads: held | in place | copied |\n" + "|---" * 9 + "|")  # fmt: skip
    command = ["node", str(Path(__file__).with_name("wasm_product.mjs"))]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node,
    ):
        assert node.stdin and node.stdout
        for name in args.matrices or [f"gallery:{spec}" for spec in GENERATED]:
            a = load(name, folder)
            if a.dtype != np.float64:
                continue  # the loop is for real values
            write_arrays(a, folder)
            native = native_seconds(a, args.seconds) - call
            job = {"folder": folder, "rows": a.shape[0], "cols": a.shape[1], "threads": 1}
            job["seconds"] = args.seconds
            one = ask(node.stdin, node.stdout, job)
            row = [one[way] / native for way in WAYS]
            if a.nnz >= LARGE:
                two = ask(node.stdin, node.stdout, {**job, "threads": 2})
                row += [one[way] / two[way] for way in WAYS]
            ratios.append(row)
            print(f"| {Path(name).name} | {a.nnz} | {one['format']} |", cells(row), flush=True)
    columns = [[row[k] for row in ratios if k < len(row)] for k in range(2 * len(WAYS))]
    print("| Geometric mean | | |", cells([statistics.geometric_mean(c) for c in columns if c]))


def cells(row: list[float]) -> str:
    return " ".join([f"{ratio:.2f} |" for ratio in row] + ["|"] * (2 * len(WAYS) - len(row)))


if __name__ == "__main__":
    main()
