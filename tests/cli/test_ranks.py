"""The command under mpiexec. A launch is dear, so each checks several things."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, SPRAX, is_writing, load, random_sparse, run, save

A = random_sparse(30, 30).toarray() + 400 * np.eye(30)
B = np.random.default_rng(1).standard_normal((30, 2))


def words_for(ranks, *words, launcher=()):
    return [ROOT / "tools/mpiexec-local", *launcher, "-n", str(ranks), *map(str, words)]


def launch(ranks, *words, launcher=(), stdin=b"", program=SPRAX):
    """Each rank notes its own exit status, so that the launcher stops none of them early."""
    noting = ["sh", "-c", '"$@"; echo $? >> statuses', "sh", program]
    Path("statuses").write_text("")
    done = subprocess.run(
        words_for(ranks, *noting, *words, launcher=launcher),
        input=stdin,
        capture_output=True,
        timeout=120,
        check=True,
    )
    statuses = Path("statuses").read_text().split()
    assert len(statuses) == ranks and len(set(statuses)) == 1, done.stderr
    return int(statuses[0]), done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize(
    ("ranks", "launcher", "settings"),
    [
        (1, [], "transport=one-sided"),
        (2, [], "transport=two-sided"),
        (2, [], "transport=one-sided distribution=cyclic"),
        (3, [], "transport=two-sided distribution=block-cyclic distribution_chunk=4"),
        (3, [], "transport=one-sided"),
        (5, [], "transport=two-sided distribution=block-cyclic"),  # four ranks have no rows
        (5, [], "transport=one-sided"),
        (2, ["--mpich"], "transport=two-sided"),
    ],
)
def test_solve(ranks, launcher, settings):
    flags = [word for setting in settings.split() for word in ("--set", setting)]
    words = ["solve", save("a.mtx", A), save("b.mtx", B), "-o", "x.mtx", "--plot", "plot.svg"]
    status, output, errors = launch(ranks, *words, "--json", "--explain", *flags, launcher=launcher)
    assert (status, errors, json.loads(output)["ranks"]) == (0, "", ranks)
    assert np.allclose(A @ load("x.mtx"), B) and Path("plot.svg").exists()


def test_standard_input_and_output():
    """Long enough for several rounds of reading and of writing."""
    text = run("convert", "gallery:diffusion27:28", "-").stdout
    assert launch(3, "convert", "-", "-", stdin=gzip.compress(text, 1)) == (0, text.decode(), "")


def test_multiply_by_a_row_with_the_transpose():
    words = [save("a.mtx", A[:2]), save("x.mtx", [[1j, 2]]), "-o", "y.mtx", "--transpose"]
    assert launch(3, "multiply", *words) == (0, "", "")
    assert np.allclose(load("y.mtx").ravel(), A[:2].T @ [1j, 2])


@pytest.mark.parametrize("words", ["--version", "list formats", "solve --help"])
def test_one_rank_speaks(words):
    assert launch(2, *words.split()) == (0, run(*words.split()).stdout.decode(), "")


def test_info():
    status, output, _ = launch(2, "info", "gallery:poisson5:9", "--json", "--plot", "a.svg")
    assert (status, json.loads(output)["nnz"]) == (0, 369) and Path("a.svg").exists()


@pytest.mark.parametrize(
    "words",
    ["solve bad.mtx -o x.mtx", "solve a.mtx -o absent/x.mtx", "solve --what", "bench absent"],
)
def test_a_refusal_is_told_once_and_as_on_one_process(words):
    lines = Path(save("a.mtx", A)).read_text().splitlines()
    Path("bad.mtx").write_text("\n".join([*lines[:-9], "one", *lines[-8:]]))
    assert launch(3, *words.split()) == (2, "", run(*words.split(), status=2).stderr)
    assert not Path("x.mtx").exists()


def test_falling_short():
    words = ["gallery:poisson5:20", "--method", "cg", "--max-iterations", 2, "-o", "x.mtx"]
    status, _, errors = launch(2, "solve", *words, "--preconditioner", "none")
    assert (status, errors.count("did not converge"), len(load("x.mtx"))) == (1, 1, 400)


def test_a_missing_adapter_is_named(monkeypatch):
    for library in (Path(SPRAX).parents[1] / "lib").glob("libsprax.so*"):
        shutil.copy(library, ".")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    status, output, errors = launch(
        2, "solve", "gallery:poisson5:9", program=shutil.copy(SPRAX, ".")
    )
    assert (status, output) == (3, "") and "libopenmpi-dev" in errors


def children(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sorted(int(child) for task in tasks for child in (task / "children").read_text().split())


@pytest.mark.parametrize("victim", ["the writer", "the other"])
def test_a_killed_rank_fails_the_job_and_leaves_no_file(victim):
    words = words_for(2, SPRAX, "convert", "gallery:diffusion27:40", "a.mtx.xz")
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        try:
            deadline = time.monotonic() + 60
            while not (writers := [pid for pid in children(job.pid) if is_writing(pid)]):
                assert job.poll() is None and time.monotonic() < deadline
                time.sleep(0.02)
            others = [pid for pid in children(job.pid) if pid not in writers]
            os.kill((writers if victim == "the writer" else others)[0], signal.SIGKILL)
            assert job.wait(60) != 0
        finally:
            job.terminate()
    assert not list(Path().iterdir())


def test_two_network_namespaces_over_tcp():
    words = [SPRAX, "solve", "gallery:poisson7:16", "--json", "-o", "x.mtx"]
    done = subprocess.run(
        [ROOT / "tests/cli/two_hosts.sh", *words], capture_output=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["ranks"] == 2 and np.allclose(load("x.mtx"), 1)
    assert int(Path("bytes_sent").read_text()) > 8 * 16**3 / 2  # at least the second half of x
