"""The Fortran module, compiled as the standard asks and optimised."""

import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LIBRARY = ROOT / "build/lib"
FLAGS = ["-std=f2018", "-O2", "-Wall", "-Wextra", "-Werror", "-Wno-uninitialized"]


def run(*words, cwd=None):
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=120, check=False)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fortran")
    done = run("gfortran", *FLAGS, "-c", ROOT / "include/sprax/sprax.f90", cwd=folder)
    assert done.returncode == 0, done.stderr

    def link(compiler, name):
        linking = [f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lsprax", "-o", name]
        done = run(compiler, *FLAGS, HERE / f"{name}.f90", "sprax.o", *linking, cwd=folder)
        assert done.returncode == 0, done.stderr
        return folder / name

    return link


@pytest.fixture(scope="module")
def calls(build):
    return build("gfortran", "calls")


def test_every_call(calls):
    done = run(calls)
    assert done.stdout == "passed\n", done.stderr


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [("unset", "not set"), ("uncreated", "not created"), ("short", "shorter"), ("option", "rtoll")],
)
def test_a_failure_without_stat_stops_the_program(calls, misuse, cause):
    done = run(calls, misuse)
    assert done.returncode == 1
    assert cause in done.stderr


def test_across_ranks(build):
    done = run(ROOT / "tools/mpiexec-local", "-n", "3", build("mpifort.openmpi", "on_ranks"))
    assert (done.returncode, done.stdout) == (0, "passed\n"), done.stderr
