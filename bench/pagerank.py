"""Time PageRank beside igraph and SuiteSparse:GraphBLAS: pagerank.py GRAPH.npz...

Needs `pip install igraph python-graphblas`. sprax is timed from the SciPy matrix, with its
planning. The peers are timed from their own graph types, whose making is left out, and so is
GraphBLAS's transpose. Errors are 1-norm distances from a run to 1e-13.
"""

import argparse
import sys
import time
from collections.abc import Callable

import numpy as np

import sprax
from systems import Array, Sparse, load

DAMPING, TOLERANCE = 0.85, 1e-7

Run = Callable[[], Array]


def with_sprax(a: Sparse) -> Run:
    return lambda: sprax.pagerank(a).scores


def with_igraph(a: Sparse) -> Run:
    """PRPACK, which has a fixed tolerance of its own."""
    import igraph

    links = a.tocoo()
    graph = igraph.Graph(a.shape[0], np.column_stack([links.row, links.col]), directed=True)
    graph.es["weight"] = links.data.tolist()
    return lambda: np.array(graph.pagerank(damping=DAMPING, weights="weight"))


def with_graphblas(a: Sparse) -> Run:
    """The power method as LAGraph runs it: products with a stored transpose."""
    import graphblas as gb

    n = a.shape[0]
    links = gb.io.from_scipy_sparse(a)
    inward = links.T.new()
    inward.wait()

    def run() -> Array:
        weight = links.reduce_rowwise().new()
        sinks = gb.Vector(bool, n)
        sinks(~weight.S) << True
        divisor = gb.Vector.from_scalar(1.0, n)
        divisor(gb.binary.second) << weight / DAMPING
        x, last, shares = (gb.Vector.from_scalar(1 / n, n) for _ in range(3))
        while True:
            x, last = last, x
            in_sinks = last.inner(sinks, gb.semiring.plus_first).value or 0
            shares << last.ewise_mult(divisor, gb.binary.truediv)
            x << (1 - DAMPING + DAMPING * in_sinks) / n
            x(gb.binary.plus) << inward.mxv(shares)
            last(gb.binary.minus) << x
            last << last.apply(gb.unary.abs)
            if last.reduce().value <= TOLERANCE:
                return np.asarray(x.to_dense())

    return run


CONTENDERS = {"sprax": with_sprax, "graphblas": with_graphblas, "igraph": with_igraph}


def compare(path: str, names: list[str], repeats: int) -> None:
    a = load(path)
    exact = sprax.pagerank(a, tolerance=1e-13).scores
    seconds = dict.fromkeys(names, float("inf"))
    for name in names:
        run = CONTENDERS[name](a)
        for _ in range(repeats):
            begun = time.perf_counter()
            scores = run()
            seconds[name] = min(seconds[name], time.perf_counter() - begun)
        print(f"  {name:10}{seconds[name]:8.3f} s   error {abs(scores - exact).sum():.1e}")
        sys.stdout.flush()
    own = seconds.pop("sprax")
    if seconds:
        print(f"{path}: {min(seconds.values()) / own:.2f} times the faster peer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+")
    parser.add_argument("--peers", nargs="*", default=["graphblas", "igraph"], choices=CONTENDERS)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    for path in arguments.graphs:
        compare(path, ["sprax", *arguments.peers], arguments.repeats)


if __name__ == "__main__":
    main()
