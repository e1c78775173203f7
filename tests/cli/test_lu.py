"""sprax lu."""

import json
import math
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, SPRAX, load, refusal, report, run, save

STEPS = ("panel", "swap", "row", "update")
TRUE = {  # beta, alpha, gamma
    "panel": (3e-5, 2e-7, 9e-10),
    "swap": (6e-5, 8e-8, 2e-8),
    "row": (7e-4, 1e-7, 6e-10),
    "update": (9e-4, 5e-8, 3e-10),
}
RUNS = [(4096, 32, 2, 4), (3072, 64, 4, 2), (2048, 128, 1, 8), (4096, 16, 8, 1), (1024, 64, 1, 1)]


@pytest.fixture(autouse=True)
def own_profile(tmp_path, monkeypatch):
    (tmp_path / "config/sprax").mkdir(parents=True)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def paper(n, nb, p, q, by_rows=1, by_columns=1):
    """Each step's seconds by Jeannot's formulas, where a node has that many rows or columns."""
    nodes_p, nodes_q = max(1, p / by_rows), max(1, q / by_columns)
    lp, lq, f = math.log2(nodes_p), math.log2(nodes_q), 1 - 1 / nodes_p
    s, total, up = math.ceil((n - nb) / q), np.zeros((4, 3)), math.ceil
    for m in range(n, 0, -nb):
        r = m - nb
        total += [
            [
                nb * (2 * lp + f) + lq,
                lp * nb * (nb + 3) / 2 + f * nb**2 + lq * nb,
                nb**2 * up(m / p) - nb**3 / (3 * p),
            ],
            [f * nb, f * nb * s, nb * s / p],
            [lq, lq * nb**2, nb**2 * up(r / q)],
            [lp + lq, nb * (lp * up(m / q) + lq * up(r / p)), 2 * nb * up(r / p) * up(r / q)],
        ]
    return (total * list(TRUE.values())).sum(axis=1).tolist()


def calibrated(runs):
    lines = [",".join(map(str, [*r, *paper(*r)])) for r in runs]
    Path("runs.csv").write_text("\r\n".join(["\ufeffn, nb, p, q, panel,swap,row,update", *lines]))
    return report("lu", "calibrate", "runs.csv")


def launched(ranks, *words, status=0):
    command = [ROOT / "tools/mpiexec-local", "-n", ranks, SPRAX, "lu", *words, "--json"]
    done = subprocess.run(list(map(str, command)), capture_output=True, timeout=120, check=False)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_imported_timings_give_back_the_twelve_parameters():
    fitted = calibrated(RUNS)
    assert fitted["unknown"] == []
    for step, values in TRUE.items():
        assert list(fitted["parameters"]["paper"][step].values()) == pytest.approx(values, rel=1e-6)
    errors = fitted["median_error"]
    assert errors["paper"] < 1e-9 < min(errors["guide"], errors["lawn43"])
    assert json.loads(Path("config/sprax/lu-profile.json").read_text())["sprax_lu_profile"] == 1

    flags = ["lu", "predict", 16000, "--block", 64, "--grid", "4x16", "--model", "paper"]
    assert list(report(*flags)["steps"].values()) == pytest.approx(paper(16000, 64, 4, 16))
    both = report(*flags, "--per-node", 2)["leaders"]
    assert {leader["placement"]: leader["seconds"] for leader in both} == pytest.approx(
        {
            "rows": sum(paper(16000, 64, 4, 16, by_rows=2)),
            "columns": sum(paper(16000, 64, 4, 16, by_columns=2)),
        }
    )
    many_panels = report("lu", "predict", 30000, "--block", 8, "--grid", "3x5", "--model", "paper")
    assert many_panels["seconds"] == pytest.approx(sum(paper(30000, 8, 3, 5)), rel=1e-3)


def test_the_best_grid_may_leave_ranks_idle():
    calibrated(RUNS)
    grids = [(p, q) for p in range(1, 24) for q in range(1, 23 // p + 1)]
    wanted = min(grids, key=lambda grid: sum(paper(6400, 64, *grid)))
    found = report("lu", "best", 6400, "--ranks", 23, "--block", 64, "--model", "paper")
    assert (found["p"], found["q"]) == wanted
    assert found["p"] * found["q"] < 23


@pytest.mark.parametrize(
    ("runs", "unknown", "grid"),
    [
        (
            [(n, nb, 1, 1) for n, nb in [(1024, 32), (2048, 64), (512, 128)]],
            [f"{step}.{name}" for step in STEPS for name in ("beta", "alpha")],
            "2x1",
        ),
        ([(n, 64, p, q) for n, _, p, q in RUNS], ["row.beta", "row.alpha"], "1x2"),
    ],
)
def test_what_the_runs_cannot_show_is_unknown(runs, unknown, grid):
    assert calibrated(runs)["unknown"] == unknown
    found = report("lu", "predict", 4000, "--grid", grid)
    assert found["seconds"] is None
    assert found["at_least"] > 0
    assert set(found["unknown"]) <= set(unknown)
    assert report("lu", "predict", 4000, "--grid", "1x1")["seconds"] > 0
    assert report("lu", "best", 4000, "--ranks", 4)["unknown_grids"] > 0


def test_one_rank_pays_for_no_message():
    calibrated(RUNS)
    path = Path("config/sprax/lu-profile.json")
    profile = json.loads(path.read_text())
    before = report("lu", "predict", 2000, "--grid", "1x1", "--block", 64)["seconds"]
    for rates in profile["parameters"]["refined"].values():
        rates.update(beta=1, alpha=1, epsilon=1)
    path.write_text(json.dumps(profile))
    assert report("lu", "predict", 2000, "--grid", "1x1", "--block", 64)["seconds"] == before


def test_plots_show_every_run():
    calibrated(RUNS)
    run("lu", "predict", "--measured", "runs.csv", "--plot", "a.svg")
    run("lu", "best", 4096, "--grid", "2x4", "--plot", "b.svg")
    for name, marks in [("a.svg", 4 * len(RUNS)), ("b.svg", 1)]:
        titles = ET.parse(name).findall(".//{*}title")
        assert sum(title.text.startswith("order") for title in titles) == marks


HEADER = "n,nb,p,q,k,panel,swap,row,update\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n,nb,p,q\n8,4,1,1\n", "no column 'panel'"),
        (HEADER + "8,4,0,1,,1,1,1,1\n", "bad.csv:2: the grid's P"),
        (HEADER + "8,2.5,1,1,,1,1,1,1\n", "the block size"),
        (HEADER + "8,4,1,1,,1,-1,1,1\n", "swap is -1"),
        (HEADER + "8,4,1,1,,0,0,0,0\n", "no time"),
        (HEADER + "8,4,1,1,1,1,1,1,1\n", "lacks its panel k = 2"),
        (HEADER + "8,4,1,1,2,1,1,1,1\n", "starts with the panel k = 1"),
        ("n,nb,p,q,seconds\n8,4,1,1,2\n", "no times by step"),
    ],
)
def test_bad_timings_name_the_cause(text, cause):
    Path("bad.csv").write_text(text)
    assert cause in refusal("lu", "calibrate", "bad.csv")
    assert not list(Path("config/sprax").iterdir())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('profile": 1', 'profile": 2', "version 2"),
        ("sprax_lu_profile", "sprax_profile", "sprax_lu_profile"),
        ('"gamma": ', '"gamma": -1, "x": ', "refined.panel.gamma"),
        ('"nb": 32', '"nb": 0', "run 1: the block size"),
        ('"runs"', '"runs', "not valid JSON"),
    ],
)
def test_bad_profiles_name_the_cause(old, new, cause):
    calibrated(RUNS)
    Path("bad.json").write_text(Path("config/sprax/lu-profile.json").read_text().replace(old, new))
    assert cause in refusal("lu", "best", 1000, "--profile", "bad.json")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "followed at once"),
        ("best 0", "whole number"),
        ("best 100 --grid 2by2", "PxQ"),
        ("best 100 --grid 0x2", "the grid's P"),
        ("best 100 --grid 3x3 --ranks 8", "needs 9 ranks"),
        ("best 100 --profile missing.json", "missing.json"),
        ("solve gallery:poisson7:3 --grid 2x1", "needs 2 ranks"),
        ("time 100 --blocks 8,x", "lu_block"),
        ("calibrate --size 10", "at least 400"),
    ],
)
def test_bad_requests_name_the_cause(words, cause):
    assert cause in refusal("lu", *words.split())


def test_one_process_calibrates_and_solves():
    fitted = report("lu", "calibrate", "--size", 400, "-o", "runs.csv")
    assert len(fitted["runs"]) == 6
    assert "update.alpha" in fitted["unknown"]
    assert report("lu", "calibrate", "runs.csv")["parameters"] == fitted["parameters"]
    solved = report("lu", "solve", "gallery:poisson7:6", "-o", "x.mtx")
    assert solved["residual"] < 1e-13
    assert solved["nb"] == report("lu", "best", 216)["nb"]
    assert load("x.mtx") == pytest.approx(1)


def test_two_ranks_determine_all_twelve():
    fitted = launched(2, "calibrate", "--size", 400)
    assert fitted["unknown"] == []
    assert {(r["p"], r["q"]) for r in fitted["runs"]} == {(1, 1), (1, 2), (2, 1)}


@pytest.mark.parametrize(("ranks", "grid"), [(6, "3x2"), (6, "2x3"), (5, "2x2")])
def test_grids_give_the_right_answer(ranks, grid):
    rng = np.random.default_rng(ranks)
    a, b = rng.standard_normal((61, 61)), rng.standard_normal((61, 3)) + 1j
    flags = ["--grid", grid, "--block", 7, "-o", "x.mtx"]
    found = launched(ranks, "solve", save("a.mtx", a), save("b.mtx", b), *flags)
    assert (f"{found['p']}x{found['q']}", found["iterations"]) == (grid, 0)
    assert load("x.mtx") == pytest.approx(np.linalg.solve(a, b), rel=1e-9)


def test_a_singular_matrix_writes_nothing():
    rng = np.random.default_rng(1)
    a = rng.standard_normal((40, 39)) @ rng.standard_normal((39, 40))
    flags = ["--grid", "2x1", "--block", 4, "-o", "x.mtx"]
    found = launched(3, "solve", save("a.mtx", a), *flags, status=1)
    assert (found["converged"], found["reason"]) == (False, "singular")
    assert not Path("x.mtx").exists()


def test_growth_is_not_called_singular():
    wilkinson = np.eye(200) - np.tri(200, k=-1)
    wilkinson[:, -1] = 1
    found = launched(1, "solve", save("a.mtx", wilkinson), status=1)
    assert (found["converged"], found["reason"]) == (False, "breakdown")


def test_the_choice_holds_on_a_simulated_cluster():
    flags = ["--ranks", "16", "--order", "3000", "--clusters", "ethernet", "--most-loss", "0.06"]
    script = ROOT / "bench/lu/simulated.py"
    subprocess.run([sys.executable, script, *flags, "--sprax", SPRAX], check=True, timeout=120)
