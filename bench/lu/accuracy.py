"""Calibrates the LU model on two ranks, then holds it against a sweep of PDGETRF itself.

    python3 bench/lu/accuracy.py [--size 2000] [--keep FOLDER]

It takes about two minutes on two idle cores.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SPRAX = str(ROOT / "build/bin/sprax")
MODELS = ("refined", "paper", "guide", "lawn43")
Report = dict[str, Any]


def lu(folder: Path, *words: object, launcher: str = "", sprax: str = SPRAX) -> Report:
    """The report of one `sprax lu` command on the folder's profile."""
    profile = ["--profile", str(folder / "profile.json"), "--json"]
    command = [*shlex.split(launcher), sprax, "lu", *map(str, words), *profile]
    report: Report = json.loads(subprocess.check_output(command))
    return report


def layout(run: Report) -> tuple[int, int, int]:
    return run["p"], run["q"], run["nb"]


def loss(chosen: Report, runs: list[Report]) -> float:
    """How much longer the chosen layout took than the best one. It prints both."""
    seconds = {layout(run): run["measured"] for run in runs}
    best = min(seconds, key=seconds.__getitem__)
    lost: float = seconds[layout(chosen)] / seconds[best] - 1
    print(
        "chose {} x {}, block {}; ".format(*layout(chosen))
        + "best of {} was {} x {}, block {}; ".format(len(seconds), *best)
        + f"lost {lost:.1%}"
    )
    return lost


def summarise(runs: list[Report], losses: list[float]) -> None:
    for model in MODELS:
        errors = [abs(run["predicted"][model] / run["measured"] - 1) for run in runs]
        print(f"{model:8} error: median {statistics.median(errors):.1%}, worst {max(errors):.1%}")
    inside = sum(run["low"] <= run["measured"] <= run["high"] for run in runs)
    width = statistics.median(run["high"] / run["predicted"]["refined"] - 1 for run in runs)
    print(f"{inside} of {len(runs)} runs lie in the error band, typically +-{width:.0%}")
    print(f"loss of the choice: median {statistics.median(losses):.1%}, worst {max(losses):.1%}")


def check(folder: Path, given: argparse.Namespace) -> None:
    start = time.monotonic()
    fitted = lu(folder, "calibrate", "--size", given.size, launcher=given.launcher)
    print(f"calibrated in {time.monotonic() - start:.1f} s on {fitted['source']}")
    runs, losses = [], []
    for order in (round(given.size * factor) for factor in given.factors):
        chosen = lu(folder, "best", order)
        blocks = ",".join(map(str, sorted({*given.blocks, chosen["nb"]})))
        sweep = []
        for grid in ("1x1", "1x2", "2x1"):
            flags = ["--blocks", blocks, "--grids", grid, "-o", folder / f"{order}-{grid}.csv"]
            orders = [order] * (3 if order < 2 * given.size else 1)  # short runs scatter more
            timed = lu(folder, "time", *orders, "--whole", *flags, launcher=given.launcher)["runs"]
            for block in sorted({run["nb"] for run in timed}):
                repeats = [run for run in timed if run["nb"] == block]
                sweep.append(sorted(repeats, key=lambda run: run["measured"])[len(repeats) // 2])
        print(f"order {order}: ", end="")
        losses.append(loss(chosen, sweep))
        runs += sweep
    summarise(runs, losses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="the calibration's largest order")
    parser.add_argument("--factors", type=float, nargs="+", default=[1, 1.5, 2, 3])
    parser.add_argument("--blocks", type=int, nargs="+", default=[16, 32, 48, 64, 96, 128, 256])
    parser.add_argument("--launcher", default=f"{shlex.quote(str(ROOT))}/tools/mpiexec-local -n 2")
    parser.add_argument("--keep", type=Path, help="a folder for the profile and the timings")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        check(folder, given)


if __name__ == "__main__":
    main()
