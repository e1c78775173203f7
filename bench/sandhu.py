#!/usr/bin/env python3
"""Sandhu, Verbrugge and Hendren's study (2020): storage formats in C beside WebAssembly.

`make sandhu` builds what it needs and runs it. Each format is timed on one thread, in single and
double precision, natively and under Node's V8 with and without SIMD.
"""

import argparse
import json
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from fit_rates import ROOT, wasm_bench

Run = dict[str, Any]  # an item of "matrices" in `sprax bench --json`
Study = dict[str, list[Run]]  # by platform, with the matrices in one order

CLASSIC = ["coo", "csr", "dia", "ell"]
OURS = ["sell", "sell+triangle", "blocks", "blocks+triangle", "dictionary", "diagonals"]
OURS += ["diagonals+triangle", "tiles"]
SITES = {"Wasm SIMD": "web", "Wasm scalar": "web-scalar"}
GENERATED = ["poisson5:200", "poisson27:20", "diffusion7:30", "banded:2e4:4", "diagonal:5e4"]
GENERATED += ["triangular:500", "matrow:2e4", "matcol:2e4", "random:2e4", "random:5e4:5e4:2"]
GENERATED += ["power-law:3e4", "power-law:6e4:1", "mesh:1e4", "mesh:2e4:1:2e4", "mesh:3e3:3"]
AFFINITY = 10  # percent


def measure(matrices: list[str], precision: str, seconds: float) -> Study:
    settings = ["threads=1", f"precision={precision}", f"bench_seconds={seconds}"]
    settings.append("bench_formats=" + ":".join(CLASSIC + OURS))
    flags = [word for setting in settings for word in ("--set", setting)]
    command = [str(ROOT / "build/bin/sprax"), "bench", "--json", *matrices, *flags]
    reports = {"Native": json.loads(subprocess.check_output(command))}
    readable = [run["name"] for run in reports["Native"]["matrices"]]
    for platform, site in SITES.items():
        reports[platform] = json.loads(wasm_bench(site, *readable, *settings))
    study: Study = {platform: report["matrices"] for platform, report in reports.items()}
    if any(f["result"] == "wrong" for runs in study.values() for r in runs for f in r["formats"]):
        raise SystemExit("a format gave a wrong product")
    return study


def affinity(run: Run, formats: list[str]) -> str:
    """The one of these formats that leads the rest by AFFINITY, and by more than the noise."""
    timed = [f for f in run["formats"] if f["format"] in formats and f["result"] == "right"]
    best, *others = sorted(timed, key=lambda f: f["seconds"])
    leads = all(
        f["seconds"] >= (1 + AFFINITY / 100) * best["seconds"]
        and f["seconds"] - best["seconds"] > f["deviation"] + best["deviation"]
        for f in others
    )
    return best["format"] if leads else "none"


def fastest(run: Run, formats: list[str]) -> float | None:
    return min((run["seconds"][f] for f in formats if f in run["seconds"]), default=None)


def slowdown(study: Study, platform: str, formats: list[str]) -> str:
    times = [[fastest(run, formats) for run in study[p]] for p in (platform, "Native")]
    ratios = [wasm / native for wasm, native in zip(*times, strict=True) if wasm and native]
    return f"{geometric_mean(ratios):.2f} ({len(ratios)})" if ratios else "-"


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n")
    for row in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(map(str, row)), "|")


def print_slowdowns(studies: dict[str, Study]) -> None:
    columns = [(precision, platform) for precision in studies for platform in SITES]
    groups = {name: [name] for name in CLASSIC + OURS}
    groups |= {"best classic": CLASSIC, "best of all": CLASSIC + OURS}
    print_table(
        "Slowdown: time over native time, geometric mean (matrices that the format holds)",
        ["Format", *(f"{platform}, {precision}" for precision, platform in columns)],
        (
            [name, *(slowdown(studies[p], platform, formats) for p, platform in columns)]
            for name, formats in groups.items()
        ),
    )


def print_affinities(studies: dict[str, Study], among: str, formats: list[str]) -> None:
    found = {
        f"{platform}, {precision}": (
            [affinity(run, formats) for run in runs],
            [affinity(run, formats) for run in study["Native"]],
        )
        for precision, study in studies.items()
        for platform, runs in study.items()
    }
    counts = [Counter(own) for own, _ in found.values()]
    differ = [sum(a != b for a, b in zip(*pair, strict=True)) for pair in found.values()]
    print_table(
        f"Matrices with a {AFFINITY}%-affinity, among {among}",
        ["Format", *found],
        [
            *([name, *(count[name] for count in counts)] for name in [*formats, "none"]),
            ["unlike native", *differ],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", nargs="*", help="files, folders or gallery:SPEC")
    parser.add_argument("--seconds", type=float, default=0.01, help="to time each format")
    parser.add_argument("-o", "--output", type=Path, help="keep every timing, as JSON")
    args = parser.parse_args()
    matrices = args.matrices or [f"gallery:{spec}" for spec in GENERATED]
    studies = {p: measure(matrices, p, args.seconds) for p in ("single", "double")}
    if args.output:
        args.output.write_text(json.dumps(studies))
    print_slowdowns(studies)
    print_affinities(studies, "the classic formats", CLASSIC)
    print_affinities(studies, "all formats", CLASSIC + OURS)


if __name__ == "__main__":
    main()
