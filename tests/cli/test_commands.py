"""The subcommands' flags, reports, exit statuses and behaviour as processes."""

import json
import os
import pty
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from command import ROOT, SPRAX, is_writing, load, random_sparse, refusal, report, run, save

T = sp.csr_array([[4.0, -1, 0], [-2, 5, -1], [0, -3, 6]])
X = np.array([[1.0], [2], [3]])
Z = random_sparse(5, 5, complex) + 200 * sp.eye_array(5)
PLAIN_CG = ("--method", "cg", "--preconditioner", "none")
ENDLESS = ("solve", "gallery:poisson5:200", "--method", "jacobi", "--preconditioner", "none")
ENDLESS += ("--rtol", "0", "--max-iterations", "100000000")


def commands():
    listing = run("--help").stdout.decode().split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_and_the_shared_flags():
    assert {"solve", "multiply", "convert", "list"} <= set(commands())
    for command in commands():
        text = run(command, "--help").stdout.decode()
        assert f" sprax {command}" in text.split("Examples:\n")[1]
        assert all(flag in text for flag in ("--json", "--threads", "--device", "--set"))
        assert f"sprax {command}" in (ROOT / "docs/command-line.md").read_text()


def test_version_lists_what_is_built_in():
    text = run("--version").stdout.decode()
    assert text.startswith("sprax 0.")
    assert "libarchive" in text
    assert "portable" in text
    assert "\nmodules: openmpi mpich scalapack-openmpi scalapack-mpich opencl" in text
    bare = run("--version", env={"SPRAX_MODULES": str(Path.cwd())}).stdout.decode()
    assert "\nmodules: none\n" in bare


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("frobnicate", "unknown command 'frobnicate'"),
        ("solve", "too few arguments"),
        ("convert a b c", "too many arguments"),
        ("solve A.mtx --tolerance 1", "'--tolerance' is not a flag"),
        ("solve A.mtx -x", "'-x' is not a flag"),
        ("solve A.mtx --rtol", "--rtol needs a value"),
        ("solve A.mtx --rtol 1,5", "rtol"),
        ("solve A.mtx --threads 0", "threads"),
        ("solve A.mtx --set direct", "KEY=VALUE"),
        ("solve A.mtx --set colour=red", "colour"),
        ("solve A.mtx --method guessing", "guessing"),
        ("solve missing.mtx", "missing.mtx: cannot be opened"),
        ("solve .", "directory"),
        ("solve /dev/zero", "no known format"),
        ("solve gallery:nothing:3", "nothing"),
        ("solve A.mtx long.mtx", "long.mtx: has 4 rows"),
        ("solve A.mtx --guess A.mtx", "A.mtx: has 3 columns"),
        ("solve A.mtx -o - --json", "standard output"),
        ("solve missing.mtx -o nowhere/x.mtx", "nowhere/x.mtx: cannot be written"),
        ("solve missing.mtx -o x.xlsx", "x.xlsx: the name should end in"),
        ("multiply A.mtx long.mtx", "-o FILE"),
        ("convert A.mtx out.mtx --rhs b.mtx", "no right-hand side"),
        ("list colours", "colours"),
    ],
)
def test_bad_usage(words, cause):
    save("A.mtx", T)
    save("long.mtx", np.ones(4))
    assert cause in refusal(*words.split())


def test_resources_that_fail_give_status_3():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    system = "gallery:poisson5:40"
    assert "x.mtx" in refusal("convert", system, "x.mtx", status=3, preexec_fn=small_disk)
    assert "/dev/full" in refusal("solve", system, "-o", "/dev/full", status=3)
    assert "abacus" in refusal("solve", system, "--device", "abacus", status=3)
    with open("/dev/full", "wb") as full:
        assert subprocess.call([SPRAX, "list"], stdout=full, stderr=subprocess.DEVNULL) == 3


def test_the_report_of_a_solve():
    found = report("solve", save("A.mtx", T), "-o", "x.npy", "--explain")
    assert found.keys() >= {"reason", "iterations", "method", "preconditioner", "format"}
    assert found.keys() >= {"factorised", "seconds", "explanation"}
    assert (found["converged"], found["device"], found["ranks"]) == (True, "host", 1)
    assert found["rhs"] == "ones"
    assert found["residual"] <= 1e-8
    assert np.allclose(np.load("x.npy"), 1)
    assert b"ones" in run("solve", "A.mtx").stdout


def test_the_sample_solves():
    assert report("solve", ROOT / "examples/heated_plate.mtx")["converged"]


@pytest.mark.parametrize(
    ("flag", "op"),
    [("--threads=1", Z), ("--transpose", Z.T), ("--adjoint", Z.conj().T)],
    ids=["plain", "transpose", "adjoint"],
)
def test_a_complex_matrix_and_sparse_real_columns(flag, op):
    b = random_sparse(5, 3)
    files = save("A.mtx", Z), save("b.mtx", b)
    run("solve", *files, "-o", "x.mtx", flag)
    assert np.allclose(op @ load("x.mtx"), b.toarray())
    run("multiply", *files, "-o", "y.mtx", flag)
    assert np.allclose(load("y.mtx"), (op @ b).toarray())


def test_multiply_a_rectangle_in_a_named_format():
    a, x = random_sparse(7, 4), np.arange(7) * (1 + 2j)
    np.save("x.npy", x)
    run("multiply", save("A.mtx", a), "x.npy", "-o", "y.npy", "--transpose")
    assert np.allclose(np.load("y.npy"), a.T @ x)
    np.save("x.npy", x[:4].real)
    assert report("multiply", "A.mtx", "x.npy", "-o", "y.npy", "--format=ell")["format"] == "ell"
    assert np.allclose(np.load("y.npy"), a @ x[:4].real)


def test_a_row_from_standard_input_to_standard_output():
    done = run("solve", save("A.mtx", T), "-", "-o", "-", stdin=b"2 5 12\n")
    Path("x.mtx").write_bytes(done.stdout)
    assert np.allclose(load("x.mtx"), X)
    assert "converged" in done.stderr


def test_falling_short_writes_the_best_x_and_a_guess_goes_on_from_it():
    system = ("solve", "gallery:poisson5:30", *PLAIN_CG, "-o", "x.mtx")
    done = run(*system, "--max-iterations", 40, "--log", "--json", status=1)
    assert json.loads(done.stdout)["iterations"] == 40
    assert "iteration   40" in done.stderr
    assert "sprax: did not converge: " in done.stderr
    assert np.allclose(load("x.mtx"), 1, atol=0.1)
    assert report(*system, "--guess", "x.mtx")["iterations"] > 0
    assert report(*system, "--guess", "x.mtx")["iterations"] == 0


@pytest.mark.parametrize("null_space", ["constant", "ones.mtx"])
def test_a_declared_null_space(null_space):
    a = sp.csr_array([[1.0, -1, 0], [-1, 2, -1], [0, -1, 1]])
    save("ones.mtx", np.ones(3))
    files = save("A.mtx", a), save("b.mtx", X)
    assert report("solve", *files, "-o", "x.mtx", "--null-space", null_space)["projected"] > 0.9
    assert np.allclose(a @ load("x.mtx"), X - 2)


@pytest.mark.parametrize("flag", ["--near-null-space", "--coordinates"])
def test_hints_reach_the_solver(flag):
    points = np.column_stack([1 + np.arange(400) % 20, np.arange(400) // 20])
    system = ("solve", "gallery:poisson5:20", "--preconditioner", "amg", flag)
    assert report(*system, save("hint.mtx", points))["converged"]
    refusal(*system, save("hint.mtx", points[:7]))


def test_lists():
    found = report("list")
    assert "cg" in found["methods"]
    assert "jacobi" in found["preconditioners"]
    assert "csr" in found["formats"]
    assert "poisson27" in [generator["name"] for generator in found["generators"]]
    assert b"rtol" in run("list", "options").stdout


def test_the_options_page_is_current():
    page = subprocess.check_output([sys.executable, ROOT / "tools/options_page.py", SPRAX])
    assert page == (ROOT / "docs/options.md").read_bytes(), "regenerate it as its last lines say"


def test_a_terminal_shows_progress_and_ctrl_c_stops_a_solve():
    ours, theirs = pty.openpty()
    with subprocess.Popen([SPRAX, *ENDLESS, "-o", "x.mtx"], stderr=theirs) as process:
        try:
            shown = b""
            while b"residual" not in shown and select.select([ours], [], [], 30)[0]:
                shown += os.read(ours, 1000)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert b"\rsolving [" in shown
    assert not os.listdir()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_write_leaves_the_old_file(number):
    Path("a.mtx.xz").write_text("old")
    with subprocess.Popen([SPRAX, "convert", "gallery:poisson27:40", "a.mtx.xz"]) as process:
        while process.poll() is None and not is_writing(process.pid):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number
    assert os.listdir() == ["a.mtx.xz"]
    assert Path("a.mtx.xz").read_text() == "old"


def test_multigrid_on_a_device():
    found = report("solve", "gallery:poisson27:20", "--device", "opencl", "-o", "x.npy")
    assert (found["converged"], found["device"], found["preconditioner"]) == (True, "opencl", "amg")
    assert np.allclose(np.load("x.npy"), 1, atol=1e-5)


def test_host_timings_do_not_pass_for_those_of_a_device():
    assert "host's formats" in refusal("bench", "gallery:poisson5:9", "--device", "opencl")


def test_a_missing_driver_fails_only_those_who_ask_for_it(monkeypatch, tmp_path):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    for device in ("opencl", "cuda"):
        message = refusal("solve", "gallery:poisson5:9", "--device", device, status=3)
        assert f"'{device}' is not available" in message
    assert report("solve", "gallery:poisson5:9")["converged"]
