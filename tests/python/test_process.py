"""sprax as a guest in a process: threads, forks, signals, memory, locales and pickles."""

import ast
import copy
import ctypes
import gc
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sprax
from problems import child_command, ones_for, poisson, run_python

P = poisson()
C = ones_for(P)
ROUTES = [{}, {"method": "cg", "preconditioner": "amg"}, {"method": "direct"}]
each_route = pytest.mark.parametrize("route", ROUTES, ids=["auto", "amg", "direct"])


def test_importing_loads_no_scipy():
    assert run_python("import sys, sprax; print('scipy' in sys.modules)") == "False\n"


def test_the_stub_lists_the_extensions_functions():
    stub = ast.parse(Path(sprax.__file__).with_name("_core.pyi").read_text())
    declared = {node.name for node in stub.body if isinstance(node, ast.FunctionDef)}
    assert declared == {name for name, _ in inspect.getmembers(sprax._core, inspect.isbuiltin)}


def test_two_processes_get_the_same_bits_and_keep_their_random_state():
    code = """
        import ctypes, hashlib, os, numpy as np, sprax
        libc, seed = ctypes.CDLL(None), int(os.environ["SEED"])
        def draw():
            return libc.rand(), np.random.random()
        def reseed():
            libc.srand(seed), np.random.seed(seed)
        reseed(); expected = draw(); reseed()
        a = sprax.gallery("poisson5", 100)
        for route in ({}, {"direct": False}, {"preconditioner": "amg"}, {"method": "direct"}):
            x = sprax.solve(a, np.ones(10_000), threads=2, **route).x
            print(hashlib.sha256(x).hexdigest())
        assert draw() == expected
    """
    assert run_python(code, SEED="1") == run_python(code, SEED="2")


class HeapUse(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = [("field", ctypes.c_size_t * 10)]


def heap_bytes():
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = HeapUse
    field = mallinfo2().field
    return field[4] + field[7]  # hblkhd + uordblks


def test_memory_stays_level():
    a = poisson(30)
    b = ones_for(a)

    def rounds(count, pool):
        for k in range(count):
            held = [sprax.Solver(a, **ROUTES[k % 3])]
            held[0].solve(b, max_iterations=k % 2 or None, check=False, callback=id)
            with pytest.raises(ValueError, match="finite"):
                held[0].solve(np.nan * b)
            if k % 5 == 0:
                pool.submit(held.clear).result()
        gc.collect()
        return heap_bytes(), sys.getallocatedblocks()

    with ThreadPoolExecutor(1) as pool:
        (bytes_before, blocks_before), (bytes_after, blocks_after) = (
            rounds(count, pool) for count in (100, 1000)
        )
    assert bytes_after - bytes_before < 100_000
    assert blocks_after - blocks_before < 300


@each_route
def test_a_solver_pickles(route, tmp_path):
    solver = sprax.Solver(P, rtol=1e-10, **route)
    expected = solver.solve(C).x
    twin = copy.deepcopy(solver)
    (tmp_path / "solver").write_bytes(pickle.dumps((solver, expected)))
    del solver
    np.testing.assert_array_equal(twin.solve(C).x, expected)
    code = """
        import os, pickle, numpy as np
        solver, expected = pickle.load(open(os.environ["PICKLE"], "rb"))
        print(np.array_equal(solver.solve(np.ones(10_000)).x, expected))
    """
    assert run_python(code, PICKLE=str(tmp_path / "solver")) == "True\n"


def test_what_cannot_be_pickled_says_so_at_once():
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(sprax.Solver(sprax.MatrixFree(lambda x: x, (3, 3))))


@each_route
def test_threads_get_the_serial_answers(route):
    shared = sprax.Solver(P, **route)
    shared.solve(C)
    for work in (
        lambda k: sprax.Solver(k * P, **route).solve(C).x,
        lambda k: shared.solve(k * C).x,
        lambda k: sprax.solve(shared.matrix, k * C, **route).x,
    ):
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(work, range(1, 9)))
        np.testing.assert_allclose(answers, [work(k) for k in range(1, 9)], rtol=1e-9)


def test_products_during_updates_see_one_matrix_or_the_other():
    m = sprax.Matrix(P)

    def work(k):
        if k % 4 == 0:
            m.update((1 + k % 8 // 4) * P)
        return m @ C, m.to_scipy() @ C

    with ThreadPoolExecutor(4) as pool:
        for pair in pool.map(work, range(100)):
            assert all(np.array_equal(y / y[0], P @ C / 2) for y in pair)


def test_the_gil_is_released():
    """With switching off, the other thread runs only while this one has let go of the GIL."""
    count, done = [0], threading.Event()

    def counting():
        while not done.wait(1e-4):
            count[0] += 1

    a = sprax.gallery("poisson5", 400)
    b, solvers = ones_for(a), []
    interval, counter = sys.getswitchinterval(), threading.Thread(target=counting)
    counter.start()
    sys.setswitchinterval(1000)
    try:
        for work in (lambda: solvers.append(sprax.Solver(a)), lambda: solvers[0].solve(b)):
            before = count[0]
            work()
            assert count[0] > before + 5
    finally:
        done.set()
        sys.setswitchinterval(interval)
        counter.join()


def threads_started(side, keywords="", prelude=""):
    code = f"""
        import os
        os.environ.pop("OMP_NUM_THREADS", None)
        {prelude}
        import numpy as np, sprax
        before = len(os.listdir("/proc/self/task"))
        a = sprax.gallery("poisson5", {side}, {keywords})
        sprax.solve(a, np.ones(a.shape[0]), {keywords})
        print(len(os.listdir("/proc/self/task")) - before)
    """
    return int(run_python(code))


def test_a_tiny_system_starts_no_threads():
    assert threads_started(2) == threads_started(2, "method='gmres', threads=4") == 0


def test_the_affinity_mask_bounds_the_default_but_not_a_setting():
    one_cpu = f"os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    assert threads_started(300, prelude=one_cpu) == 0
    assert threads_started(300, "threads=3", prelude=one_cpu) == 2


def test_fork_after_threads():
    code = """
        import multiprocessing, numpy as np, sprax
        def solve(route):
            a = sprax.gallery("poisson5", 200)
            return sprax.solve(a, np.ones(40_000), threads=4, **route).converged
        routes = [{}, {"preconditioner": "amg"}, {"method": "direct"}]
        assert all(map(solve, routes))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(all(pool.map_async(solve, routes).get(60)))
    """
    assert run_python(code) == "True\n"


@pytest.mark.parametrize("runtime", ["libomp.so.5", "libgomp.so.1"])
@pytest.mark.parametrize("first", ["import sprax", "pass"])
def test_another_packages_openmp_is_left_alone(runtime, first):
    code = f"""
        import ctypes, os, numpy as np
        {first}
        other = ctypes.CDLL("{runtime}")
        other.omp_set_num_threads(7)
        import sprax
        for method in ("auto", "cg", "direct"):
            sprax.solve(sprax.gallery("poisson5", 200), np.ones(40_000), method=method, threads=2)
        print(other.omp_get_max_threads())
    """
    assert run_python(code) == "7\n"


@pytest.mark.parametrize(
    ("spec", "work", "delay", "aftermath"),
    [
        ("random:3000000:3000000:8", "a.tune(10**9, trial_seconds=100)", 0.05, "a.format == 'csr'"),
        ("poisson7:70", "sprax.Solver(a, method='direct')", 1, "True"),
        ("poisson5:300", "solver.solve(b, rtol=0, max_iterations=10**12)", 0.3, "True"),
    ],
    ids=["tuning", "set-up", "solve"],
)
def test_ctrl_c(spec, work, delay, aftermath):
    """Promptness is counted in the child's CPU time, which a busy machine does not stretch."""
    code = f"""
        import signal, time, numpy as np, sprax
        signal.signal(signal.SIGINT, signal.default_int_handler)
        a = sprax.gallery("{spec}", threads=1)
        b = np.ones(a.shape[0])
        solver = sprax.Solver(a, method="gmres", preconditioner="none", restart=2)
        try:
            print(flush=True)
            {work}
        except KeyboardInterrupt:
            print(time.process_time())
        assert {aftermath}
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        assert solver.solve(b, max_iterations=2, check=False).iterations == 2
    """
    with subprocess.Popen(**child_command(code), stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            start = cpu_seconds(child.pid)
            while child.poll() is None and (sent := cpu_seconds(child.pid)) < start + delay:
                time.sleep(0.02)
            child.send_signal(signal.SIGINT)
            stopped = child.communicate(timeout=120)[0]
        finally:
            child.kill()
    assert child.returncode == 0
    assert float(stopped) - sent < 1


def cpu_seconds(pid):
    with open(f"/proc/{pid}/stat") as file:
        user, system = file.read().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def test_a_decimal_comma_locale(tmp_path):
    subprocess.run(["localedef", "-ide_DE", "-fISO-8859-1", tmp_path / "de_DE"], check=True)
    code = """
        import locale, os, numpy as np, sprax
        locale.setlocale(locale.LC_ALL, "de_DE")
        os.chdir(os.environ["LOCPATH"])
        t = np.array([[4, -1, 0], [-2, 5, -1], [0, -3, 6]]) / 8
        sprax.write("t.mtx", sprax.Matrix(t))
        assert "," not in open("t.mtx").read()
        m = sprax.read("t.mtx")
        assert np.array_equal(m @ np.eye(3), t)
        targets = []
        sprax.solve(m, [2, 5, 12], method="gmres", rtol="0.5", monitor=targets.append)
        assert abs(targets[0].target - 0.5) < 1e-12
        m.tune(10**6).save_plan("plan.json")
        m.load_plan("plan.json")
        assert m.report()["nnz"] == 7
        print(locale.str(0.5))
    """
    assert run_python(code, LOCPATH=str(tmp_path)) == "0,5\n"


def test_a_plug_in_works_by_name():
    code = """
        import os, pathlib, numpy as np, pytest, sprax
        assert "mr" not in sprax.methods()
        with pytest.raises(ValueError, match="absent"):
            sprax.load_plugin("./absent.so")
        os.chdir(os.environ["FOLDER"])
        sprax.load_plugin(pathlib.Path("example_plugin.so"))
        assert "mr" in sprax.methods()
        route = {"method": "mr", "preconditioner": "neumann", "format": "pairs"}
        result = sprax.solve(sprax.gallery("poisson5", 8), np.ones(64), **route)
        print(result.method, result.preconditioner, result.format)
    """
    examples = Path(sprax.__file__).parents[2] / "examples"
    assert run_python(code, FOLDER=str(examples)) == "mr neumann pairs\n"
