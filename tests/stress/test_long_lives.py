"""A process that goes on working: many rounds, and forks while other threads are busy."""

from pathlib import Path

from problems import run_python

LIBRARY = Path(__file__).resolve().parents[2] / "build/lib/libsprax.so"


def test_no_descriptor_thread_or_mapping_is_left_behind():
    """Large blocks are mapped directly, so the C allocator's count would miss them."""
    code = """
        import gc, os, numpy as np, pytest, sprax
        open("cut.mtx", "w").write("%%MatrixMarket matrix coordinate real general\\n2 2 2\\n1 1 1")
        def rounds(count):
            for k in range(count):
                a = sprax.gallery("poisson5", 200)
                route = ["amg", "ilu", "jacobi"][k % 3]
                sprax.solve(a, np.ones(40_000), preconditioner=route, max_iterations=1, check=False)
                name = ["a.mtx", "a.npz", "a.mtx.gz", "a.petsc"][k % 4]
                sprax.write(name, sprax.gallery("poisson5", 10))
                sprax.read(name)
                with pytest.raises(ValueError):
                    sprax.read("cut.mtx")
            gc.collect()
            pages = int(open("/proc/self/statm").read().split()[0])
            return len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task")), pages
        before, after = rounds(12), rounds(60)
        assert before[:2] == after[:2] and after[2] - before[2] < 4000, (before, after)
    """
    run_python(code, MALLOC_ARENA_MAX="1")


def test_forks_while_another_thread_is_in_metis():
    code = """
        import os, signal, threading, sprax
        def divide(side):
            sprax.partition(sprax.gallery("poisson7", side, threads=1), 2, method="metis")
        def keep_dividing():
            while not done.is_set():
                divide(24)
                begun.set()
        begun, done = threading.Event(), threading.Event()
        thread = threading.Thread(target=keep_dividing, daemon=True)
        thread.start()
        assert begun.wait(60)
        for _ in range(10):
            if (child := os.fork()) == 0:
                signal.alarm(20)
                divide(8)
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
        done.set()
        thread.join()
    """
    run_python(code)


def test_the_library_may_be_closed_while_its_threads_wait():
    code = f"""
        import _ctypes, ctypes, time
        library, a = ctypes.CDLL({str(LIBRARY)!r}), ctypes.c_void_p()
        assert library.sprax_gallery(b"poisson7:40", None, ctypes.byref(a)) == 0
        _ctypes.dlclose(library._handle)
        time.sleep(0.01)
        assert "libsprax.so" in open("/proc/self/maps").read()
    """
    run_python(code, OMP_NUM_THREADS="2")


def test_modules_are_found_after_a_change_of_folder():
    """The loader keeps a relative path, such as one from LD_LIBRARY_PATH, as it was given."""
    code = f"""
        import ctypes, os
        os.chdir({str(LIBRARY.parent)!r})
        name = ctypes.CDLL("./libsprax.so").sprax_module_name
        name.restype = ctypes.c_char_p
        before = name(0)
        os.chdir("/")
        assert name(0) == before
    """
    run_python(code)
