"""Run by `make test-core`, in an environment that holds only NumPy and a core-only sprax."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np

import sprax

assert Path(sprax.__file__).is_relative_to(sys.prefix), sprax.__file__
assert importlib.util.find_spec("scipy") is None
assert sprax.built_with == (), sprax.built_with

t = [[4, -1, 0], [-2, 5, -1], [0, -3, 6]]
np.testing.assert_allclose(sprax.solve(t, [2, 5, 12]).x, [1, 2, 3])
assert sprax.solve(sprax.gallery("poisson5", 100), np.ones(100**2)).converged

try:
    sprax.Preconditioner(t, "umfpack")
except ValueError as error:
    assert "libsuitesparse-dev" in str(error), error
else:
    raise AssertionError("a part that is switched off was used")

command = [Path(sys.prefix, "bin/sprax"), "solve", "gallery:poisson5:20"]
subprocess.run(command, check=True)
print("The core-only wheel works.")
