#!/usr/bin/env python3
"""Fit the planner's built-in rates, and write them to src/tune/rates.def.

Run it on an idle machine and rebuild. It times generated matrices and, in any folders given, the
training half of the matrices. planner_table.py judges the result on the other half.
With --wasm it times the build of `make web` under Node, and writes rates_wasm.def.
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


def wasm_bench(site: str, *words: str | Path) -> bytes:
    """The JSON of a benchmark. V8 optimises at once, in place of when a function has grown hot."""
    script = ROOT / "bench/wasm_bench.mjs"
    return subprocess.check_output(["node", "--no-liftoff", script, ROOT / "build" / site, *words])


def wasm_timings(files: list[Path], seconds: float) -> list[bytes]:
    """A page has several threads or one, depending on its server."""
    timings = [wasm_bench("web", f"training:{seconds / 2}", f"threads={n}") for n in (1, 2)]
    settings = ["threads=1", "bench_formats=candidates", "bench_seconds=0.01"]
    return [*timings, wasm_bench("web", *files, *settings)] if files else timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of .mtx and .npz files")
    parser.add_argument("--seconds", default="150", help="to spend on generated matrices")
    parser.add_argument("--sprax", type=Path, default=ROOT / "build/bin/sprax")
    parser.add_argument("--wasm", action="store_true", help="fit WebAssembly's rates")
    args = parser.parse_args()

    files = [f.resolve() for folder in args.folders for f in half_of(folder, training=True)]
    if args.wasm:
        reports = wasm_timings(files, float(args.seconds))
    else:
        bench = [args.sprax, "bench", *files, "--formats", "candidates", "--seconds", "0.02"]
        reports = [subprocess.check_output([*bench, "--json"])] if files else []
    with tempfile.TemporaryDirectory() as scratch:
        profile = Path(scratch, "profile.json")
        timings = [Path(scratch, f"timings{k}.json") for k in range(len(reports))]
        for path, report in zip(timings, reports, strict=True):
            path.write_bytes(report)
        generated = [] if args.wasm else ["--seconds", args.seconds]
        calibrate = [args.sprax, "calibrate", *timings, *generated, "--profile", profile]
        subprocess.run(calibrate, check=True)
        rates = "rates_wasm.def" if args.wasm else "rates.def"
        (ROOT / "src/tune" / rates).write_text(rates_source(profile))


if __name__ == "__main__":
    main()
