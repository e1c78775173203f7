"""The package under mpiexec. A launch is dear, so each runs all the checks of on_ranks.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import sprax

ROOT = Path(__file__).resolve().parents[2]


def launch(ranks, script, folder, options="", arguments=()):
    package = str(Path(sprax.__file__).parent.parent)
    settings = {**os.environ, "PYTHONPATH": package, "SPRAX_OPTIONS": options}
    words = [ROOT / "tools/mpiexec-local", "-n", str(ranks), sys.executable, "-m", "mpi4py", script]
    words += arguments
    done = subprocess.run(
        words, cwd=folder, env=settings, capture_output=True, text=True, timeout=200, check=False
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("ranks", "transport"), [(1, "two-sided"), (3, "one-sided")])
def test_on_ranks(ranks, transport, tmp_path):
    output = launch(ranks, ROOT / "tests/python/on_ranks.py", tmp_path, f"transport={transport}")
    assert output.count("all passed") == 1


def test_disjoint_communicators_have_their_own_windows(tmp_path):
    script = ROOT / "tests/python/on_ranks.py"
    launch(4, script, tmp_path, "transport=one-sided", ["disjoint_communicators_at_once"])


def test_the_example(tmp_path):
    assert launch(2, ROOT / "examples/mpi_assembly.py", tmp_path).startswith("2 ranks")


def test_importing_loads_no_mpi():
    code = "import sprax; assert 'libmpi' not in open('/proc/self/maps').read()"
    subprocess.run([sys.executable, "-c", code], cwd=Path(sprax.__file__).parent.parent, check=True)


def test_a_communicator_is_mpi4pys():
    with pytest.raises(TypeError, match="mpi4py communicator"):
        sprax.gallery("poisson5:3", comm=0)
