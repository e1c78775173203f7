"""The main job, run in an environment that holds only NumPy and an installed sprax.

check_package.py [core | self-contained]
"""

import importlib.util
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

import sprax

KIND = sys.argv[1] if len(sys.argv) > 1 else None

assert Path(sprax.__file__).is_relative_to(sys.prefix), sprax.__file__
assert importlib.util.find_spec("scipy") is None

t = [[4, -1, 0], [-2, 5, -1], [0, -3, 6]]
np.testing.assert_allclose(sprax.solve(t, [2, 5, 12]).x, [1, 2, 3])
assert sprax.solve(sprax.gallery("poisson5", 100), np.ones(100**2)).converged

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "a.mtx.gz" if "zlib" in sprax.built_with else "a.mtx")
    sprax.write(path, sprax.gallery("poisson5", 20))
    subprocess.run([Path(sysconfig.get_path("scripts"), "sprax"), "solve", path], check=True)

if KIND == "core":
    assert sprax.built_with == (), sprax.built_with
    try:
        sprax.Preconditioner(t, "umfpack")
    except ValueError as error:
        assert "libsuitesparse-dev" in str(error), error
    else:
        raise AssertionError("a part that is switched off was used")

if KIND == "self-contained":
    assert {"OpenMP", "SuiteSparse", "METIS", "libarchive"} <= set(sprax.built_with)
    # What every manylinux system has, by PEP 600.
    given = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z))\.so")
    package = Path(sprax.__file__).parent
    for program in (
        package / "_core.abi3.so",
        package / "bin/sprax",
        package / "lib/libsprax-suitesparse.so",
    ):
        for line in subprocess.check_output(["ldd", program], text=True).splitlines():
            name, _, place = line.strip().partition(" => ")
            assert not place or place.startswith(sys.prefix) or given.match(name), line
    loaded = Path("/proc/self/maps").read_text()
    assert not re.search(r"lib(mpi|cuda|OpenCL|sprax-)", loaded)
    assert sprax.solve(t, [2, 5, 12], preconditioner="umfpack").converged
    assert (package / "lib/libsprax-openmpi.so").exists()
