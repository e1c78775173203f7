#!/usr/bin/env python3
"""Fit the planner's built-in rates, and write them to src/tune/rates.def.

Run it on an idle machine and rebuild. It times generated matrices and, in any folders given, the
training half of the matrices. planner_table.py judges the result on the other half.
"""

import argparse
import json
import subprocess
import tempfile
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADER = """/* The built-in rates, in seconds: RATE(family, term, rate). Those left out are 0.
 * Written by bench/fit_rates.py from timings on: {processor}. */
"""


def half_of(folder: Path, *, training: bool) -> list[Path]:
    """The matrices of one half. A matrix's name alone decides which it is in."""
    files = sorted([*folder.glob("*.mtx*"), *folder.glob("*.npz")])
    return [f for f in files if (zlib.crc32(f.name.split(".")[0].encode()) % 2 == 0) == training]


def rates_source(profile: Path) -> str:
    fitted = json.loads(profile.read_text())
    lines = [
        f"RATE({family.upper().replace('+', '_')}, {term.upper()}, {rate:.3g})\n"
        for family, rates in fitted["rates"].items()
        for term, rate in rates.items()
        if rate > 0
    ]
    return HEADER.format(processor=fitted["processor"].replace("*/", "")) + "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of .mtx and .npz files")
    parser.add_argument("--seconds", default="150", help="to spend on generated matrices")
    parser.add_argument("--sprax", type=Path, default=ROOT / "build/bin/sprax")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        profile, timings = Path(scratch, "profile.json"), []
        if args.folders:
            timings.append(Path(scratch, "timings.json"))
            files = [f.resolve() for folder in args.folders for f in half_of(folder, training=True)]
            bench = [args.sprax, "bench", *files, "--formats", "candidates", "--seconds", "0.02"]
            subprocess.run([*bench, "-o", *timings], check=True, stdout=subprocess.DEVNULL)
        calibrate = [args.sprax, "calibrate", *timings, "--seconds", args.seconds]
        subprocess.run([*calibrate, "--profile", profile], check=True)
        (ROOT / "src/tune/rates.def").write_text(rates_source(profile))


if __name__ == "__main__":
    main()
