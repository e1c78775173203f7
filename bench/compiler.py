"""Time the global-index examples on two ranks: optimised, by hand, and as they are written.

The times include the inspector, and the twin's own set-up of its exchange. The plain programs read
one element at a time, so they run a shorter job, which the optimised ones then run too.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
NETWORKS = {"shm": [], "tcp": ["--tcp"]}
# How often each job runs: the shortest vary most.
JOBS = {"nas_cg S": 9, "nas_cg W": 3, "nas_cg A": 3, "nas_cg B 3": 3, "pagerank 1000000": 3}
SHORT_JOBS = {"shm": ["nas_cg W 3", "pagerank 200000"], "tcp": ["nas_cg S 1", "pagerank 10000"]}

Figures = dict[str, str]


def build(folder: Path) -> None:
    compiler = [str(ROOT / "build/bin/sprax-cc"), "--no-remarks", "-O2"]
    for name in ("nas_cg", "pagerank"):
        for kind, source, flags in (
            ("optimised", name, []),
            ("plain", name, ["--no-optimise"]),
            ("twin", f"{name}_mpi", []),
        ):
            files = [
                str(ROOT / f"examples/global/{source}.c"),
                "-o",
                str(folder / f"{name}_{kind}"),
            ]
            subprocess.run([*compiler, *flags, *files], check=True)


def launch(folder: Path, network: str, job: str, kind: str) -> Figures:
    name, *arguments = job.split()
    launcher = [str(ROOT / "tools/mpiexec-local"), *NETWORKS[network], "-n", "2"]
    command = [*launcher, str(folder / f"{name}_{kind}"), *arguments]
    output = subprocess.run(command, check=True, capture_output=True, text=True, timeout=600).stdout
    return dict(line.split(" = ") for line in output.splitlines())


def median(runs: list[Figures], key: str = "seconds") -> float:
    return statistics.median(float(run[key]) for run in runs)


def against_twin(folder: Path, network: str, job: str, repeats: int) -> str:
    pairs = [
        [launch(folder, network, job, k) for k in ("optimised", "twin")] for _ in range(repeats)
    ]
    ours, twin = ([pair[k] for pair in pairs] for k in (0, 1))
    return (
        f"{median(ours):9.4f} {median(twin):9.4f} {median(ours) / median(twin):6.2f}"
        f" {median(ours, 'inspector seconds') / median(ours):9.1%}"
        f" {median(ours, 'replica bytes') / 1e6:11.3f} {median(ours, 'slot bytes') / 1e6:8.2f}"
    )


def against_plain(folder: Path, network: str, job: str) -> str:
    ours, plain = (median([launch(folder, network, job, kind)]) for kind in ("optimised", "plain"))
    return f"{ours:9.4f} {plain:9.4f} {plain / ours:8.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="such as 'nas_cg B'; then no plain program runs")
    parser.add_argument("--network", choices=NETWORKS, action="append")
    parser.add_argument("--repeats", type=int)
    arguments = parser.parse_args()
    networks = arguments.network or list(NETWORKS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        print(f"{'':22} optimised      twin  ratio inspector replicas MB slots MB")
        for network in networks:
            for job in arguments.jobs or JOBS:
                row = against_twin(folder, network, job, arguments.repeats or JOBS.get(job, 3))
                print(f"{network:4}{job:18} {row}", flush=True)
        if arguments.jobs:
            return
        print(f"\n{'':22} optimised     plain speed-up")
        for network in networks:
            for job in SHORT_JOBS[network]:
                print(f"{network:4}{job:18} {against_plain(folder, network, job)}", flush=True)


if __name__ == "__main__":
    main()
