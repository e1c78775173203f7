"""What a module of features declares, and how one call is timed.

A module has a list FEATURES, and may have a C program of the same name that includes harness.h:

    def transposed(given: Input) -> Call:
        import sprax                              # the peers' Python imports the module too

        matrix, x = sprax.Matrix(given.a), systems.vector(given.a)
        return lambda: matrix.T @ x

    FEATURES = [
        Feature("transposed product", given, python=transposed, c=["transposed"],
                command=lambda given: ["multiply", given.path, ...], peers=[Peer("MKL", ...)])
        for given in (Input("heat_p1", SMALL), Input("heat_p1", LARGE))
    ]

`.venv/bin/python bench/time_features.py MODULE --only WORD` prints the rows that hold the word.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from features.inputs import Input

BUDGET_S = 0.15  # for the repeats of one call
BATCH_S = 0.005  # far above the clock's resolution

MEMORY_BOUND = "memory bound"

Call = Callable[[], object]
# Prepares, untimed, and returns the call to time; or seconds that it has measured; or None where
# it does not apply. One that can give a wrong answer checks its answer first.
Contender = Callable[[Input], Call | float | None]
Words = Sequence[str | Path]
# Which Python runs a contender: sprax's own, the peers', or on one rank a core the peers' with
# real or complex PETSc, or sprax's. On ranks a contender returns seconds.
Side = Literal["sprax", "peers", "ranks", "complex-ranks", "sprax-ranks"]


@dataclass(frozen=True)
class Peer:
    name: str
    contender: Contender
    side: Side = "peers"


@dataclass(frozen=True)
class Feature:
    """Each of the three interfaces is left out where it does not offer the feature."""

    name: str
    given: Input
    peers: Sequence[Peer]
    python: Contender | None = None
    # The arguments of the module's C program. A list follows the input's path.
    c: Words | Callable[[Input], Words] | None = None
    # The arguments of `sprax`, which runs in a scratch folder and is timed as a whole process.
    command: Callable[[Input], Words] | None = None
    side: Side = "sprax"  # of `python`

    @property
    def title(self) -> str:
        return f"{self.name} | {self.given.name}"


def seconds_for(call: Call, calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def best_seconds(call: Call) -> float:
    """The best of the batches that fit the budget. A long call runs once."""
    end = time.perf_counter() + BUDGET_S
    best = seconds_for(call)
    while time.perf_counter() < end:
        best = min(best, seconds_for(call, 1 + int(BATCH_S / best)))
    return best


@cache
def bytes_per_second() -> float:
    """What all cores read from memory, by BLAS's dot product."""
    x, y = np.ones(20_000_000), np.ones(20_000_000)
    return (x.nbytes + y.nbytes) / best_seconds(lambda: x @ y)


def memory_bound(traffic: Callable[[Input], float]) -> Peer:
    """The time to move that many bytes, for a feature that has no peer."""
    return Peer(MEMORY_BOUND, lambda given: traffic(given) / bytes_per_second())
