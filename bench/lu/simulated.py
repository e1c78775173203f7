"""Holds the LU model's choice of grid against clusters that SimGrid simulates.

    python3 bench/lu/simulated.py [--ranks 16 23 32 64] [--order 8000]

The model is fitted to six simulated runs on all the ranks, then chooses for each count of ranks.
"""

import argparse
import math
import subprocess
import tempfile
from pathlib import Path

from accuracy import SPRAX, Report, loss, lu, summarise

# Gigaflops a rank, and a link's bandwidth and latency. The first is like Jeannot's cluster.
CLUSTERS = {"ethernet": (3, "125MBps", "25us"), "infiniband": (40, "12.5GBps", "1us")}
PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-{}" speed="1Gf" bw="{}" lat="{}"/>
</platform>
"""
SETTINGS = ["smpi/simulate-computation:no", "smpi/privatization:no", "network/model:CM02"]
Run = tuple[int, int, int, int]


def simulate_run(folder: Path, cluster: str, run: Run) -> str:
    """The timings of an order, a block size and a grid. Those in the folder are used again."""
    name = ",".join(map(str, run))
    path = folder / f"{cluster}-{name}.csv"
    if not path.exists():
        gigaflops, *link = CLUSTERS[cluster]
        ranks, platform = run[2] * run[3], f"{cluster}.xml"
        (folder / platform).write_text(PLATFORM.format(ranks - 1, *link))
        command = ["smpirun", "-np", str(ranks), "-platform", platform, "--log=root.thres:error"]
        command += [f"--cfg={setting}" for setting in SETTINGS]
        command += ["./simulate", str(gigaflops), name]
        path.write_bytes(subprocess.check_output(command, cwd=folder))
    return path.read_text()


def simulate(folder: Path, cluster: str, runs: list[Run], name: str) -> Path:
    """One file with the timings of all these runs."""
    path = folder / f"{cluster}-{name}.csv"
    lines = "".join(simulate_run(folder, cluster, run) for run in runs)
    path.write_text("n,nb,p,q,k,panel,swap,row,update\n" + lines)
    return path


def check(folder: Path, cluster: str, given: argparse.Namespace) -> list[float]:
    """The loss of the choice for each count of ranks."""

    def ask(*words: object) -> Report:
        return lu(folder, *words, sprax=given.sprax)

    plan = ask("calibrate", "--plan", max(given.ranks), "--size", given.order * 3 // 4)["runs"]
    six = [(run["n"], run["nb"], run["p"], run["q"]) for run in plan]
    ask("calibrate", simulate(folder, cluster, six, "calibration"))
    runs, losses = [], []
    for ranks in given.ranks:
        chosen = ask("best", given.order, "--ranks", ranks, "--block", given.block)
        grids = {(p, ranks // p) for p in range(1, math.isqrt(ranks) + 3)}
        grids.add((chosen["p"], chosen["q"]))
        sweep = [(given.order, given.block, p, q) for p, q in sorted(grids)]
        found = ask("predict", "--measured", simulate(folder, cluster, sweep, str(ranks)))["runs"]
        print(f"simulated {cluster}, {ranks} ranks: ", end="")
        losses.append(loss(chosen, found))
        runs += found
    summarise(runs, losses)
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 23, 32, 64])
    parser.add_argument("--order", type=int, default=8000)
    parser.add_argument("--block", type=int, default=64)
    parser.add_argument("--clusters", nargs="+", choices=CLUSTERS, default=list(CLUSTERS))
    parser.add_argument("--sprax", default=SPRAX)
    parser.add_argument("--keep", type=Path, help="a folder for the profile and the timings")
    parser.add_argument("--most-loss", type=float, default=math.inf, help="fail above this share")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        source = Path(__file__).with_name("simulate.c")
        subprocess.check_call(["smpicc", "-O2", source, "-o", folder / "simulate", "-lm"])
        worst = max(max(check(folder, cluster, given)) for cluster in given.clusters)
    if worst > given.most_loss:
        raise SystemExit(f"the choice lost {worst:.1%}")


if __name__ == "__main__":
    main()
