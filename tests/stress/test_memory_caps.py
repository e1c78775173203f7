"""Under `ulimit -v` and `-d`, each run ends in the right answer or in a message about memory."""

import functools
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, SPRAX, load, run

from problems import run_python

MB = 1 << 20


def capped(megabytes, *words, kind=resource.RLIMIT_AS):
    def limit():
        resource.setrlimit(kind, (megabytes * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # ends a library that spins

    return run(*words, status=None, preexec_fn=limit)


@functools.cache
def floor(kind=resource.RLIMIT_AS):
    """The least cap under which the command starts, to 4 MB."""
    low, high = 0, 1024
    while high - low > 4:
        middle = (low + high) // 2
        done = capped(middle, "--version", kind=kind)
        assert done.returncode in (0, 3, 127), done.stderr  # 127 is the loader's own refusal
        low, high = (low, middle) if done.returncode == 0 else (middle, high)
    return high


def assert_out_of_memory(done):
    last = done.stderr.splitlines()[-1:]  # METIS prints a complaint of its own first
    assert done.returncode == 3 and last[0].startswith("sprax: ") and "memory" in last[0], last


@pytest.mark.parametrize("words", [("solve", "--preconditioner=qr"), ("lu", "solve")])
def test_too_little_for_blas_to_start(words):
    done = capped(floor() + 150, *words, "gallery:poisson5:10")
    assert_out_of_memory(done)
    assert "OMP_NUM_THREADS" in done.stderr


def test_python_solves_without_blas():
    code = """
        import resource, numpy as np
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (120 << 20),) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        import sprax
        print(sprax.solve(sprax.gallery("poisson7", 12), np.ones(12**3), method="direct").converged)
    """
    assert run_python(code) == "True\n"


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["-v", "-d"])
@pytest.mark.parametrize(
    ("side", "route"),
    [(30, "amg"), (20, "direct"), (14, "cholesky"), (14, "umfpack"), (10, "qr")],
)
def test_solves_as_the_cap_rises(side, route, kind):
    words = ["solve", f"gallery:poisson7:{side}", "-o", "x.mtx", "--set", f"preconditioner={route}"]
    for room in (2, 8, 20, 50, 140, 330, 400, 480, 560, 800):
        done = capped(floor(kind) + room, *words, kind=kind)
        if done.returncode == 0:
            break
        assert_out_of_memory(done)
        assert not list(Path().iterdir())
    assert room > 2
    np.testing.assert_allclose(load("x.mtx"), 1, atol=1e-5)


def test_jacobi_stands_in_for_multigrid_that_does_not_fit():
    for room in range(40, 200, 8):
        done = capped(floor() + room, "solve", "gallery:poisson5:400", "--explain", "-o", "x.mtx")
        if done.returncode == 0:
            break
        assert_out_of_memory(done)
    assert b"cg with jacobi, because a stronger preconditioner does not fit" in done.stdout
    np.testing.assert_allclose(load("x.mtx"), 1, atol=1e-4)


def test_partitions_as_the_cap_rises():
    words = ["partition", "gallery:poisson7:30", "--parts=2", "--method=metis", "--threads=1"]
    for room in range(4, 200, 4):
        done = capped(floor() + room, *words)
        if done.returncode == 0:
            return
        assert_out_of_memory(done)
    pytest.fail(done.stderr)


def test_a_system_far_too_large_is_refused():
    assert_out_of_memory(capped(floor() + 1000, "solve", "gallery:poisson27:400"))


def test_threads_that_cannot_start_change_no_bit():
    words = ["solve", "gallery:poisson7:30", "--threads=32", "-o", "-"]
    done = capped(floor() + 60, *words)  # their stacks alone would take 250 MB
    assert done.returncode == 0, done.stderr
    assert done.stdout == run(*words).stdout


def test_callers_share_the_one_buffer_of_blas():
    code = """
        import resource, numpy as np, sprax
        from concurrent.futures import ThreadPoolExecutor
        from threading import Barrier
        together = Barrier(3)
        def solve(route):
            a = sprax.gallery("poisson7", 16, threads=1)
            together.wait()
            return sprax.solve(a, np.ones(16**3), preconditioner=route, threads=1).converged
        with ThreadPoolExecutor(3) as pool:
            assert all(pool.map(solve, ["jacobi"] * 3))
            sprax.Solver(np.eye(2), preconditioner="cholesky")  # loads BLAS, and does not call it
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + (220 << 20),) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
            print(all(pool.map(solve, ["cholesky"] * 3)))
    """
    assert run_python(code) == "True\n"


def test_one_rank_runs_out():
    """The last rank has room for MPI but not for its rows."""
    cap = 1024 * (floor(resource.RLIMIT_DATA) + 60)
    script = f'[ $OMPI_COMM_WORLD_RANK = 1 ] && ulimit -d {cap}; "$@"; echo $? >> statuses'
    words = ["sh", "-c", script, "sh", SPRAX, "solve", "gallery:poisson27:80"]
    done = subprocess.run(
        [ROOT / "tools/mpiexec-local", "-n", "2", *words],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    assert Path("statuses").read_text().split() == ["3", "3"]
    assert done.stderr.count("sprax: ") == 1 and "memory" in done.stderr
