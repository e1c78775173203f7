"""Running the sprax command in the test's own folder, and the files that it is given."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

ROOT = Path(__file__).resolve().parents[2]
SPRAX = str(Path(os.environ.get("SPRAX_BIN", ROOT / "build/bin/sprax")).resolve())


def run(*words, status=0, stdin=b"", **popen):
    """Asserts the exit status, unless that is None. Standard error comes back as text."""
    done = subprocess.run(
        [SPRAX, *map(str, words)],
        input=stdin,
        capture_output=True,
        timeout=60,
        check=False,
        **popen,
    )
    done.stderr = done.stderr.decode(errors="replace")
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def report(*words, **settings):
    return json.loads(run(*words, "--json", **settings).stdout)


def refusal(*words, status=2, **settings):
    """The message of a run that must fail, print nothing else and leave no file."""
    before = set(Path().iterdir())
    done = run(*words, status=status, **settings)
    assert not done.stdout
    assert set(Path().iterdir()) == before
    assert done.stderr.startswith("sprax: ")
    return done.stderr


def is_writing(pid):
    """Whether the process has put bytes in a file of this folder, which may have no name yet."""
    try:
        files = Path(f"/proc/{pid}/fd").iterdir()
        return any(f.readlink().parent == Path.cwd() and f.stat().st_size for f in files)
    except FileNotFoundError:
        return False


def save(name, array):
    """Writes Matrix Market with SciPy. A flat array becomes a column."""
    if not sp.issparse(array):
        array = np.reshape(array, (len(array), -1))
    scipy.io.mmwrite(name, array, precision=17)
    return name


def load(name):
    found = scipy.io.mmread(name, spmatrix=False)
    return found.toarray() if sp.issparse(found) else found


def converted(name, *flags, **settings):
    """What sprax reads in a file, as a dense array."""
    run("convert", name, "converted.mtx", *flags, **settings)
    return load("converted.mtx")


def random_sparse(rows, cols, dtype=float, seed=0):
    rng = np.random.default_rng(seed)
    values = 50 * rng.standard_normal((rows, cols))
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * rng.standard_normal((rows, cols))
    if np.issubdtype(dtype, np.integer):
        values = abs(values) % 100
    return sp.csr_array((values * (rng.random((rows, cols)) < 0.4)).astype(dtype))
