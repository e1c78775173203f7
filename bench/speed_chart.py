"""The chart of docs/speed.svg, from the results that `compare.py --record` has left in a folder."""

import json
import statistics
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

# A bar's label, the part that measures it, and the contender.
BARS = [
    ("Automatic solve, large\nbeside PETSc and hypre", "solves", "sprax"),
    ("The same on two MPI ranks", "solves", "ranks"),
    ("On threads, at a tenth of the size", "small_solves", "sprax"),
    ("Automatic solve, small real matrices\nbeside PARDISO and SciPy", "real_solves", "sprax"),
    ("1000 CG iterations on two ranks\nbeside PETSc", "cg", "ranks"),
    ("Product, large\nbeside MKL", "products", "sprax"),
    ("Product, small real matrices", "real_products", "sprax"),
]


def ratios_in(path: Path, contender: str) -> list[float]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [
        record["peer"]["seconds"] / record[contender]["seconds"]
        for record in map(json.loads, lines)
        if record["peer"] and "fault" not in record[contender]
    ]


def draw(folder: Path) -> None:
    """Also prints each bar's figures."""
    measured = {label: ratios_in(folder / f"{part}.jsonl", who) for label, part, who in BARS}
    bars = {label: ratios for label, ratios in measured.items() if ratios}
    if not bars:
        return
    figure = Figure(figsize=(8, 0.5 * len(bars) + 0.9), layout="constrained")
    axes = figure.subplots()
    for row, (label, ratios) in enumerate(bars.items()):
        mean = statistics.geometric_mean(ratios)
        print(f"{label.splitlines()[0]:40}{mean:6.2f}, worst {min(ratios):.2f}, of {len(ratios)}")
        axes.barh(row, mean - 1, left=1, height=0.6, color="#9ec5e8")
        axes.plot(ratios, [row] * len(ratios), "o", color="#14508c", markersize=3, alpha=0.6)
        beside = axes.get_yaxis_transform()
        axes.text(1.01, row, f"{mean:.1f}x", transform=beside, va="center", weight="bold")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(bars)), list(bars), fontsize=9)
    axes.invert_yaxis()
    axes.set_xlabel("Times as fast as the best peer: each matrix, and the geometric mean")
    axes.spines[["top", "right"]].set_visible(False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "sprax"}):
        figure.savefig(folder / "speed.svg", metadata={"Date": None})
