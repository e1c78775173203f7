"""The matrices that the features are timed on: made on first use, and kept in build/features."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator

import systems
from systems import Sparse

BENCH = Path(__file__).resolve().parents[1]
FOLDER = BENCH.parent / "build/features"
SEED = 11  # no model or threshold was fitted with this seed
SMALL, LARGE = 0.005, 0.3


@cache
def peers_prefix() -> str:
    return subprocess.check_output([BENCH / "setup"], text=True).strip()


@lru_cache(maxsize=2)
def _loaded(path: Path) -> Sparse:
    return sp.load_npz(path)


@dataclass(frozen=True)
class Input:
    """A problem of make_problems.py, or what `make(scale, rng)` returns, in the type `dtype`."""

    problem: str
    scale: float = LARGE
    dtype: str | None = None
    make: Callable[[float, Generator], Sparse] | None = None

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.problem, f"{self.scale:g}", self.dtype]))

    @property
    def path(self) -> Path:
        """An uncompressed CSR .npz."""
        path = FOLDER / f"{self.name}.npz"
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
                sp.save_npz(f"{folder}/made.npz", self._made(folder), compressed=False)
                Path(folder, "made.npz").rename(path)
        return path

    @property
    def a(self) -> Sparse:
        """Shared between features: do not change it."""
        return _loaded(self.path)

    def _made(self, folder: str) -> Sparse:
        if self.dtype:
            return Input(self.problem, self.scale, make=self.make).a.astype(self.dtype)
        if self.make:
            return sp.csr_matrix(self.make(self.scale, np.random.default_rng(SEED)))
        generator = [f"{peers_prefix()}/bin/python", f"{BENCH}/make_problems.py", folder]
        size = ["--scale", str(self.scale), "--seed", str(SEED)]
        subprocess.run([*generator, self.problem, *size], check=True, stdout=subprocess.DEVNULL)
        return systems.load(f"{folder}/{self.problem}.npz")
