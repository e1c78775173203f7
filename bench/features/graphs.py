"""Partitions beside METIS itself, and PageRank beside GraphBLAS and a loop in SciPy."""

import ctypes
import ctypes.util
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from features.harness import Call, Contender, Feature, Peer, memory_bound
from features.inputs import FOLDER, LARGE, SEED, SMALL, Input
from systems import Array

PARTS = 16
METHODS = ("block", "balanced", "cyclic", "sgbnz", "metis", "clusters")
DAMPING, TOLERANCE = 0.85, 1e-7


def with_metis(routine: str) -> Contender:
    """From a graph that is ready, with each row's entries as its weight."""

    def contender(given: Input) -> Call:
        partition = getattr(ctypes.CDLL(ctypes.util.find_library("metis")), routine)
        upper = sp.triu(abs(given.a) + abs(given.a.T), 1)
        graph, n = (upper + upper.T).tocsr(), given.a.shape[0]
        lists = (
            [n],
            [1],
            graph.indptr,
            graph.indices,
            np.diff(given.a.indptr),
            [PARTS],
            [0],
            [0] * n,
        )
        *ahead, parts, cut, part = (np.array(numbers, np.int32).ctypes for numbers in lists)
        return lambda: partition(*ahead, None, None, parts, None, None, None, cut, part)

    return contender


def partitioning(method: str, given: Input) -> Feature:
    def ours(given: Input) -> Call:
        import sprax

        a = sprax.Matrix(given.a)
        return lambda: sprax.partition(a, PARTS, method)

    flags = ["--parts", str(PARTS), "--method", method, "--format", "csr"]
    metis = Peer("METIS", with_metis("METIS_PartGraphKway"), "sprax")
    row_lengths = memory_bound(lambda given: 12 * given.a.shape[0])  # an offset in, a part out
    return Feature(
        f"partition by {method}",
        given,
        [metis if method in ("metis", "clusters") else row_lengths],
        ours,
        c=["partition", method, str(PARTS)],
        command=lambda given: ["partition", given.path, *flags],
    )


def jumps_for(given: Input) -> Array:
    weights = np.random.default_rng(SEED).random(given.a.shape[0])
    return np.asarray(weights / weights.sum())


def jumps_file(given: Input) -> Path:
    path = FOLDER / f"{given.name}.jumps.npy"
    np.save(path, jumps_for(given))
    return path


def ranking(kind: str, given: Input) -> Feature:
    is_personal, is_weighted = kind == "personalised", kind != "unweighted"

    def ours(given: Input) -> Call:
        import sprax

        a, jumps = given.a, jumps_for(given) if is_personal else None
        assert abs(sprax.pagerank(a, personalisation=jumps, weights=is_weighted).change) < TOLERANCE
        return lambda: sprax.pagerank(a, personalisation=jumps, weights=is_weighted)

    def in_scipy(given: Input) -> Call:
        a = given.a if is_weighted else given.a.astype(bool).astype(float)
        jumps = jumps_for(given) if is_personal else np.full(a.shape[0], 1 / a.shape[0])

        def run() -> None:
            leaving = a @ np.ones(a.shape[0])
            share = np.divide(DAMPING, leaving, out=np.zeros_like(leaving), where=leaving > 0)
            x, change = jumps, 1.0
            while change > TOLERANCE:
                followed = a.T @ (x * share)
                x, last = followed + (1 - followed.sum()) * jumps, x
                change = abs(x - last).sum()

        return run

    def in_graphblas(given: Input) -> Call:
        from pagerank import with_graphblas

        return with_graphblas(given.a)

    def flags(given: Input) -> list[str | Path]:
        if is_personal:
            return ["--personalisation", jumps_file(given)]
        return [] if is_weighted else ["--unweighted"]

    peers = [Peer("SciPy", in_scipy)]
    if kind == "weighted":
        peers.append(Peer("GraphBLAS", in_graphblas, "sprax"))
    return Feature(
        f"{kind} PageRank",
        given,
        peers,
        ours,
        c=lambda given: [given.path, "pagerank", *flags(given)],
        command=lambda given: ["pagerank", given.path, *flags(given)],
    )


FEATURES = [
    *(
        partitioning(method, Input("heat_p1", scale))
        for method in METHODS
        for scale in (SMALL, LARGE)
    ),
    *(
        ranking(kind, Input("webgraph", scale))
        for kind in ("weighted", "unweighted", "personalised")
        for scale in (SMALL, LARGE)
    ),
]
