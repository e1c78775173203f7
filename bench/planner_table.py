#!/usr/bin/env python3
"""Tabulate the planner's untimed choices beside Sandhu's rules and always using CSR.

Every format is timed on each matrix. Of a folder it takes the half that fit_rates.py leaves out.
"""

import argparse
import json
import subprocess
from pathlib import Path

from fit_rates import ROOT, half_of

SELECTORS = {"model": "The planner", "sandhu": "Sandhu's rules", "csr": "Always CSR"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", nargs="+", type=Path, help="files or folders")
    parser.add_argument("--seconds", default="0.02", help="to time each format")
    parser.add_argument("--profile", default="built-in")
    parser.add_argument("--each", action="store_true", help="also print a line for each matrix")
    parser.add_argument("--sprax", type=Path, default=ROOT / "build/bin/sprax")
    args = parser.parse_args()

    files = [
        file.resolve()
        for path in args.matrices
        for file in (half_of(path, training=False) if path.is_dir() else [path])
    ]
    flags = ["--json", "--seconds", args.seconds, "--profile", args.profile]
    report = json.loads(subprocess.check_output([args.sprax, "bench", *files, *flags]))

    if args.each:
        print("| Matrix | Chosen | Fastest | Time over the best | Set-up, in CSR products |")
        print("|---|---|---|---|---|")
        for run in report["matrices"]:
            seconds = run["seconds"]
            print(
                f"| {Path(run['name']).name} | {run['chosen']} | {run['best']} "
                f"| {seconds[run['chosen']] / seconds[run['best']]:.2f} "
                f"| {run['planning_seconds'] / seconds['csr']:.0f} |"
            )
        print()
    print("| Selector | Time over the best, geometric mean | Within 10% | Worst |")
    print("|---|---|---|---|")
    for key, name in SELECTORS.items():
        score = report["selectors"][key]
        print(
            f"| {name} | {score['geometric_mean']:.3f} "
            f"| {score['within_10_percent']} of {score['matrices']} | {score['worst']:.2f} |"
        )


if __name__ == "__main__":
    main()
