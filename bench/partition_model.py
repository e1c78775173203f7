"""How well the model predicts a rank's product time on matrices that it was not fitted to.

    python3 bench/partition_model.py [--ranks 2] [--calibrate SECONDS] MATRIX...

Calibration times generated matrices alone. Without it, the built-in rates are judged.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


def on_ranks(ranks: int, *words: str) -> Any:
    launch = [str(ROOT / "tools/mpiexec-local"), "-n", str(ranks), str(ROOT / "build/bin/sprax")]
    command = [*launch, *words, "--threads", "1", "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def errors_by_format(report: Any) -> dict[str, list[float]]:
    errors = defaultdict(list)
    for method in report["methods"]:
        for form in method["formats"]:
            times = form["predicted_part_seconds"], form.get("measured_part_seconds", [])
            for load, predicted, measured in zip(method["loads"], *times, strict=False):
                if load:
                    errors[form["format"]].append(abs(predicted / measured - 1))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", nargs="+")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--calibrate", type=float, metavar="SECONDS")
    arguments = parser.parse_args()

    errors: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        profile = ("--profile", f"{folder}/profile.json" if arguments.calibrate else "built-in")
        if arguments.calibrate:
            on_ranks(arguments.ranks, "calibrate", "--seconds", str(arguments.calibrate), *profile)
        for matrix in arguments.matrices:
            report = on_ranks(arguments.ranks, "partition", matrix, "--seconds", "0.005", *profile)
            print(
                f"{Path(matrix).name:32} {report['nnz']:10} entries {report['median_error']:6.1%}"
            )
            for name, found in errors_by_format(report).items():
                errors[name] += found
                errors["all"] += found
    print("\nMedian error of a rank's predicted time")
    for name, found in sorted(errors.items()):
        print(f"{name:12} {statistics.median(found):6.1%} of {len(found)} timings")


if __name__ == "__main__":
    main()
