"""Time each feature through C, the command line and Python, beside its fastest peer.

A ratio is the peer's time over sprax's, from Python where Python has the feature. The command's
time is the whole process's, with its start and its files. features/harness.py says how to add one.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import get_args

from features.harness import MEMORY_BOUND, Contender, Feature, Side, Words, best_seconds
from features.inputs import BENCH, FOLDER, peers_prefix

ROOT = BENCH.parent
AREAS = ("products", "solvers", "factorisations", "files", "graphs", "ranks")
RANK_NAMES = ("PMI_RANK", "OMPI_COMM_WORLD_RANK")
INTERFACES = ("C", "Command", "Python")

Times = dict[str, float]  # of one feature, by interface or peer


def chosen(area: str, only: list[str]) -> list[Feature]:
    features: list[Feature] = importlib.import_module(f"features.{area}").FEATURES
    return [feature for feature in features if all(word in feature.title for word in only)]


def contenders(feature: Feature, side: Side) -> Iterator[tuple[str, Contender]]:
    if side == feature.side and feature.python:
        yield "Python", feature.python
    yield from ((peer.name, peer.contender) for peer in feature.peers if peer.side == side)


def serve(features: list[Feature], side: Side) -> None:
    """Time this side's contenders here, and print a JSON line for each."""
    for feature in features:
        for name, contender in contenders(feature, side):
            call = contender(feature.given)
            seconds = best_seconds(call) if callable(call) else call
            if seconds is not None and all(os.environ.get(name, "0") == "0" for name in RANK_NAMES):
                print(json.dumps([feature.title, name, seconds]), flush=True)


def python_of(side: Side) -> Words:
    if side == "sprax":
        return [sys.executable]
    if side == "sprax-ranks":
        return [ROOT / "tools/mpiexec-local", "-n", str(os.cpu_count()), sys.executable]
    programs = Path(peers_prefix() + "-complex" * (side == "complex-ranks"), "bin")
    if side == "peers":
        return [programs / "python"]
    launch: Words = [ROOT / "tools/on-loopback", programs / "mpiexec", "-n", str(os.cpu_count())]
    return ["env", "OMP_NUM_THREADS=1", "OMP_PROC_BIND=false", *launch, programs / "python"]


def time_sides(area: str, only: list[str], times: dict[str, Times]) -> None:
    """Each side in a process of its own, so that no two thread pools meet."""
    for side in get_args(Side):
        if any(any(contenders(feature, side)) for feature in chosen(area, only)):
            words = [*python_of(side), __file__, area, "--side", side, "--only", *only]
            for line in subprocess.check_output(words, text=True).splitlines():
                if line.startswith('["'):
                    title, name, seconds = json.loads(line)
                    times[title][name] = seconds


def compiled(area: str, folder: str) -> str:
    library, program = ROOT / "build/lib", f"{folder}/{area}"
    flags = [f"-I{ROOT}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-lsprax", "-lm"]
    subprocess.run(["cc", "-O2", BENCH / f"features/{area}.c", "-o", program, *flags], check=True)
    return program


def time_programs(area: str, features: list[Feature], times: dict[str, Times]) -> None:
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        run = partial(subprocess.run, cwd=folder, stdout=subprocess.PIPE, check=True)
        program = compiled(area, folder) if any(feature.c for feature in features) else ""
        for feature in features:
            given = feature.given
            if feature.c:
                words = feature.c(given) if callable(feature.c) else [given.path, *feature.c]
                times[feature.title]["C"] = float(run([program, *words]).stdout)
            if feature.command:
                words = [ROOT / "build/bin/sprax", *feature.command(given)]
                times[feature.title]["Command"] = best_seconds(partial(run, words))


def milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{float(f'{1000 * seconds:.3g}'):g}"


def report(area: str, features: list[Feature], times: dict[str, Times]) -> None:
    print(f"\n| {area.title()} | Input | C, ms | Command, ms | Python, ms | Peer | ms | Ratio |")
    print("|---" * 8 + "|")
    ratios = {}
    for feature in features:
        row = times[feature.title]
        cells = [feature.title, *(milliseconds(row.get(name)) for name in INTERFACES)]
        if peers := [name for name in row if name not in INTERFACES]:
            peer = min(peers, key=row.__getitem__)
            ours = row.get("Python") or row.get("C") or row["Command"]
            cells += [peer, milliseconds(row[peer]), f"{row[peer] / ours:.2f}"]
            if peer != MEMORY_BOUND:
                ratios[feature.title] = row[peer] / ours
        print("|", " | ".join(cells), "|")
    if ratios:
        behind = sum(ratio < 1 for ratio in ratios.values())
        mean, worst = statistics.geometric_mean(ratios.values()), min(ratios.values())
        print(f"\n{area}: {len(ratios)} peers, mean {mean:.2f}, worst {worst:.2f}, {behind} behind")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"by default all: {' '.join(AREAS)}")
    parser.add_argument("--only", nargs="*", default=[], help="the rows that hold all these words")
    parser.add_argument("--side", choices=get_args(Side), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for area in arguments.areas or AREAS:
        features = chosen(area, arguments.only)
        if arguments.side:
            serve(features, arguments.side)
            continue
        FOLDER.mkdir(parents=True, exist_ok=True)
        for feature in features:
            assert feature.given.path.exists()  # made now, by one process and outside the timing
        times: dict[str, Times] = defaultdict(dict)
        time_sides(area, arguments.only, times)
        time_programs(area, features, times)
        report(area, features, times)


if __name__ == "__main__":
    main()
