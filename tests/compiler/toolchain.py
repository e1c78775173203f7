"""Building and launching programs that use global arrays."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SPRAX_CC = ROOT / "build/bin/sprax-cc"


def run(*command, status=0, cwd=None, **environment):
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {"OMP_WAIT_POLICY": "passive"} | environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def launch(ranks, *command, options="", network=(), status=0):
    launcher = (ROOT / "tools/mpiexec-local", *network, "-n", ranks)
    return run(
        *launcher, *command, status=status, SPRAX_OPTIONS=options, OMPI_MCA_mpi_yield_when_idle="1"
    )


def build_both(sources, names, folder):
    """Links these programs into one, plain and optimised. Returns the remarks on each source."""
    (folder / "programs.def").write_text("".join(f"PROGRAM({name})\n" for name in names))
    flags = ("-I", HERE, "-I", folder, "-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas")

    def compile_both(source):
        own = (*flags, "-c", f"-Dmain=case_{source.stem}", source, "-o")
        run(SPRAX_CC, "--no-optimise", *own, folder / f"{source.stem}.plain.o")
        return run(SPRAX_CC, *own, folder / f"{source.stem}.optimised.o").stderr

    with ThreadPoolExecutor(2) as pool:
        remarks = dict(zip(sources, pool.map(compile_both, sources), strict=True))
    for kind in ("plain", "optimised"):
        run(SPRAX_CC, *flags, HERE / "runner.c", *folder.glob(f"*.{kind}.o"), "-o", folder / kind)
    return remarks


def results(ranks, program, **how):
    """Each program's hash and counts, by name."""
    lines = (line.split() for line in launch(ranks, program, **how).stdout.splitlines())
    return {name: (digest, set(counts)) for name, digest, *counts in lines}


def differences(ranks, folder, limits=("", "replica_limit=64 prefetch_cache=1")):
    plain = results(ranks, folder / "plain")
    assert plain
    wrong = []
    for options in limits:
        optimised = results(ranks, folder / "optimised", options=options)
        wrong += [(name, options) for name in plain if plain[name][0] != optimised[name][0]]
    return wrong
