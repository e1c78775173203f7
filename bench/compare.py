"""Run sprax and its peers side by side, each in a process of its own, on all cores.

Run it with the Python that `setup` installs. sprax runs apart from the peers' libraries, in
the Python that SPRAX_PYTHON names (default .venv/bin/python), which needs SciPy too.
A ratio is the time of the fastest peer that got the right answer over sprax's time. The
last line is the geometric mean. A wrong answer from sprax fails the run, and so does no
answer where a peer has one. MKL uses generic kernels on AMD, so quote the processor.
"""

import argparse
import json
import math
import os
import re
import resource
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import systems
from systems import Report

HERE = Path(__file__).resolve().parent
THREADED = ["pardiso", "pyamg", "scipy"]
PEERS = {
    "spmv": ["csr-loop", "mkl", "mkl-optimised", "mkl-symmetric", "mkl-blocked"],
    "cg1000": ["cg1000"],
    "solve": [
        "cg-gamg-rigid",
        "cg-hypre-agg",
        "bcgs-ilu",
        "gmres-hypre-agg",
        "cg-jacobi",
        "cg-icc",
        "cg-gamg",
        "gmres-gamg",
        "cg-hypre",
        "gmres-hypre",
        "default",
        "mumps",
        *THREADED,
    ],
}
ON_RANKS = " on ranks"
MEMORY_CAP = 16 << 30
START_UP_S = 10
SPRAX_PYTHON = os.environ.get("SPRAX_PYTHON", ".venv/bin/python")


def command(
    job: str, matrix: str, name: str, is_complex: bool
) -> tuple[list[str | Path], dict[str, str]]:
    python = SPRAX_PYTHON if name.startswith("sprax") else sys.executable
    if job == "spmv":
        return [python, HERE / "spmv.py", matrix, name], {}
    if name.endswith(ON_RANKS):
        local: list[str | Path] = [HERE.parent / "tools/mpiexec-local", "-n", str(os.cpu_count())]
        return [*local, python, HERE / "ranks_solve.py", matrix, name.removesuffix(ON_RANKS)], {}
    if name in THREADED or name.startswith("sprax"):
        return [python, HERE / "solve.py", matrix, name], {}
    programs = Path(sys.prefix + "-complex" * is_complex, "bin")
    launcher: list[str | Path] = [
        HERE.parent / "tools/on-loopback",
        programs / "mpiexec",
        "-n",
        str(os.cpu_count()),
    ]
    return [*launcher, programs / "python", HERE / "petsc_solve.py", matrix, name], {
        "OMP_NUM_THREADS": "1"
    }


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def run(job: str, matrix: str, name: str, is_complex: bool, limit: float) -> Report:
    """The contender's result; its `fault` says why it does not count."""
    words, environment = command(job, matrix, name, is_complex)
    child = subprocess.Popen(
        words,
        env=os.environ | environment,
        text=True,
        start_new_session=True,
        stdout=subprocess.PIPE,
        stderr=None if name.startswith("sprax") else subprocess.DEVNULL,
        preexec_fn=cap_memory,  # noqa: PLW1509  (this program has no threads of its own)
    )
    try:
        lines = [
            line
            for line in child.communicate(timeout=limit)[0].splitlines()
            if line.startswith("{")
        ]
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGTERM)
        child.wait()
        return {"config": name, "fault": f"stopped after {limit:.0f} s"}
    if not lines:
        return {
            "config": name,
            "fault": f"exit {child.returncode}" if child.returncode else "does not apply",
        }
    result: Report = json.loads(lines[-1])
    right = result["right"] if job == "spmv" else job == "cg1000" or result["residual"] <= 1.05e-8
    return result if right else result | {"fault": "wrong"}


def fastest_peer(args: argparse.Namespace, matrix: str, is_complex: bool) -> Report | None:
    best: Report | None = None
    limit = args.limit
    for name in args.peers or PEERS[args.job]:
        result = run(args.job, matrix, name, is_complex, limit)
        if args.verbose:
            print(" ", result, flush=True)
        if "fault" not in result and (not best or result["seconds"] < best["seconds"]):
            best = result
            if args.job == "solve":
                limit = min(limit, START_UP_S + 1.5 * best["seconds"])
    return best


def sprax_result(
    args: argparse.Namespace, matrix: str, peer: Report | None, where: str = ""
) -> Report:
    name = "sprax-cg1000" if args.job == "cg1000" else "sprax"
    result = run(args.job, matrix, name + where, False, args.limit)
    if (
        args.job == "cg1000"
        and peer
        and not result.get("residual", 0) <= max(1e-8, 10 * peer["residual"])
    ):
        result["fault"] = "wrong"
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=PEERS)
    parser.add_argument("matrices", nargs="+")
    parser.add_argument("--peers", type=lambda text: text.split(","))
    parser.add_argument(
        "--at-least", type=float, default=0, help="exit 1 below this geometric mean"
    )
    parser.add_argument(
        "--worst", type=float, default=0, help="exit 1 where any ratio is below this"
    )
    parser.add_argument(
        "--min-nnz", type=int, default=0, help="skip matrices where call overhead would decide"
    )
    parser.add_argument("--limit", type=float, default=120, help="seconds for one contender")
    parser.add_argument("--ranks", action="store_true", help="time sprax on ranks too")
    parser.add_argument("--record", type=Path, help="append each result to this file, as JSON")
    parser.add_argument("--no-sprax", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    print(
        *re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1],
        f"x {os.cpu_count()}",
    )
    ratios, failed, peerless = [], 0, 0
    for matrix in args.matrices:
        a = systems.load(matrix)
        skip = a.nnz < args.min_nnz or (args.job != "spmv" and a.shape[0] != a.shape[1])
        is_complex = a.dtype.kind == "c"
        del a
        if skip:
            continue
        peer = fastest_peer(args, matrix, is_complex)
        peerless += not peer
        line = f"{Path(matrix).name.split('.')[0]:20} "
        line += (
            f"{peer['config']:16} {peer['seconds']:10.4g} s" if peer else f"{'no peer succeeds':29}"
        )
        if not args.no_sprax:
            ours = sprax_result(args, matrix, peer)
            if "fault" in ours:
                failed += bool(peer) or ours["fault"] == "wrong"
                line += f"   sprax FAILS: {ours['fault']}"
            else:
                line += f"   sprax {ours['seconds']:10.4g} s"
                if peer:
                    ratios.append(peer["seconds"] / ours["seconds"])
                    line += f"   {ratios[-1]:5.2f}x"
            record = {"job": args.job, "matrix": matrix, "peer": peer, "sprax": ours}
            if args.ranks:
                shared = record["ranks"] = sprax_result(args, matrix, peer, ON_RANKS)
                failed += "fault" in shared
                line += (
                    f"   on ranks {shared.get('fault') or format(shared['seconds'], '.4g') + ' s'}"
                )
            if args.record:
                with args.record.open("a") as file:
                    print(json.dumps(record), file=file)
        print(line, flush=True)
    if not args.no_sprax:
        mean, worst = (
            (statistics.geometric_mean(ratios), min(ratios)) if ratios else (math.nan, math.nan)
        )
        counts = f"{failed} failed, {peerless} without a peer"
        print(f"{mean:.2f}x the fastest peer, worst {worst:.2f}x, {counts}")
        sys.exit(0 if mean >= args.at_least and worst >= args.worst and not failed else 1)


if __name__ == "__main__":
    main()
