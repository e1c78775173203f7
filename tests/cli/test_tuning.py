"""sprax info, bench and calibrate, and the plots."""

import csv
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import load, random_sparse, refusal, report, run, save

BRIEF = ("--seconds", 0, "--threads", 1)
AWKWARD = '=<b a="1">&,\n\udcff.mtx'


@pytest.fixture(autouse=True)
def own_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def words_in(picture):
    return [node.text for node in ElementTree.parse(picture).findall(".//{*}text")]


def profile_used(*flags):
    return report("info", "gallery:poisson5:100", *flags)["plan"]["profile"]


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """One benchmark of a folder that holds an awkward name and a bad file."""
    folder = tmp_path_factory.mktemp("bench")
    (folder / "in").mkdir()
    os.rename(save(folder / "a.mtx", random_sparse(30, 40, complex)), folder / "in" / AWKWARD)
    (folder / "in/bad.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n")
    outputs = ("-o", "all.csv", "--charts", "chart", "--profile", "built-in", "--sweep", "1,2")
    done = run("bench", "in", "gallery:poisson5:30", *BRIEF, *outputs, "--json", cwd=folder)
    assert "bad.mtx" in done.stderr
    (folder / "all.json").write_bytes(done.stdout)
    return folder


def test_info_reports_structure_and_draws_it():
    a = random_sparse(30, 40)
    os.rename(save("a.mtx", a), AWKWARD)
    found = report("info", AWKWARD, "--plot", "a.svg", "--products", 1e6)
    assert (found["rows"], found["cols"], found["nnz"]) == (30, 40, a.nnz)
    assert found["features"]["ell_ratio"] == pytest.approx(30 * max(np.diff(a.indptr)) / a.nnz)
    slots = sum(len(a.diagonal(offset)) for offset in a.todia().offsets)
    assert found["features"]["dia_ratio"] == pytest.approx(slots / a.nnz)
    assert found["plan"]["format"] == found["plan"]["candidates"][0]["format"]
    assert '=<b a="1">&,??.mtx' in words_in("a.svg")


def test_a_saved_plan_is_followed():
    a = random_sparse(30, 30)
    run("info", save("a.mtx", a), "--format", "jds", "--save-plan", "plan.json")
    x = save("x.mtx", np.ones(30))
    used = report("multiply", "a.mtx", x, "-o", "y.mtx", "--set", "plan=plan.json")
    assert used["format"] == "jds"
    np.testing.assert_allclose(load("y.mtx").ravel(), a.sum(axis=1))


def test_solve_draws_its_convergence():
    run("solve", "gallery:poisson5:20", "--method", "cg", "--plot", "history.svg")
    assert {"iteration", "relative residual"} <= set(words_in("history.svg"))


def test_bench_reports_every_format_and_goes_past_a_bad_file(timed):
    found = json.loads((timed / "all.json").read_text())
    assert [failure["name"] for failure in found["failures"]] == ["in/bad.mtx"]
    assert [matrix["threads"] for matrix in found["matrices"]] == [1, 2, 1, 2]
    assert found["hardware"]["counters"] or found["hardware"]["counters_missing"]
    for matrix in found["matrices"]:
        seconds = matrix["seconds"]
        assert {"csr", "ell", "coo", "sell", matrix["chosen"], matrix["sandhu"]} <= set(seconds)
        assert seconds[matrix["best"]] == min(seconds.values())
        assert "wrong" not in {timing["result"] for timing in matrix["formats"]}
    with open(timed / "all.csv", newline="", errors="surrogateescape") as file:
        first = next(csv.DictReader(file))
    assert first["name"] == f"in/{AWKWARD}"
    assert float(first["seconds"]) == found["matrices"][0]["seconds"][first["format"]]
    assert float(first["gflops"]) * float(first["seconds"]) == pytest.approx(
        8e-9 * int(first["nnz"])
    )
    for chart in ("formats", "locality", "working-set", "threads"):
        assert {"GFLOP/s", "csr"} <= set(words_in(timed / f"chart-{chart}.svg"))


def test_bench_takes_formats_precision_instruction_set_and_cache():
    flags = (
        "--formats",
        "ell,sell",
        "--precision",
        "single",
        "--isa",
        "portable",
        "--cache",
        "cold",
    )
    (matrix,) = report("bench", "gallery:banded:50", *BRIEF, *flags)["matrices"]
    assert list(matrix["seconds"]) == ["ell", "sell"]
    assert (matrix["type"], matrix["isa"], matrix["cache"]) == ("float", "portable", "cold")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("bench", "gallery:banded:50", "--formats", "csr,nonesuch"), "nonesuch"),
        (("bench", "gallery:banded:50", "--sweep", "1,0"), "threads"),
        (("bench", "gallery:banded:50", "--charts", "absent/chart"), "absent/chart"),
        (("bench", "absent.mtx"), "no matrix could be timed"),
        (("info", "gallery:banded:50", "--products", "many"), "--products"),
        (("calibrate", "--profile", "absent/profile.json"), "absent/profile.json"),
        (("calibrate", "--profile", "built-in"), "no place"),
    ],
)
def test_bad_usage_is_refused_at_once(words, cause):
    assert cause in refusal(*words)


def test_csv_and_json_train_the_same_profile_and_plans_use_it(timed):
    assert profile_used() == "built-in"
    path = Path(report("calibrate", timed / "all.csv")["profile"])
    assert profile_used() == str(path)
    run("calibrate", timed / "all.json", "--profile", "other.json")
    profile = json.loads(path.read_text())
    for family, rates in json.loads(Path("other.json").read_text())["rates"].items():
        assert rates == pytest.approx(profile["rates"][family], rel=1e-6, abs=1e-18)

    path.write_text(json.dumps(profile | {"processor": "another"}))
    assert "another processor" in profile_used()
    assert profile_used("--profile", path) == str(path)
    profile["rates"]["sell"]["steps"] = -1
    path.write_text(json.dumps(profile))
    assert '"steps" of sell' in profile_used()


def test_calibrate_times_generated_matrices():
    found = report("calibrate", "--seconds", 0.01, "--threads", 1, "--timings", "timings.json")
    assert found["timings"] > 1
    assert profile_used() == found["profile"]
    assert json.loads(Path("timings.json").read_text())["matrices"]


def test_calibrate_names_what_is_wrong_with_timings(timed):
    text = (timed / "all.csv").read_bytes()
    old = (timed / "all.json").read_bytes().replace(b'"model_version": ', b'"model_version": 9')
    for content, cause in [
        (text[:-200], "columns"),
        (text.splitlines()[0], "no warm-cache timings"),
        (b'a,b\n"1,2\n', "bad:2: a quote"),
        (b"a,b\n1,2\n", "bad:2: has no model_version"),
        (old, "run sprax bench again"),
    ]:
        Path("bad").write_bytes(content)
        assert cause in refusal("calibrate", "bad", "--profile", "profile.json")


@pytest.mark.parametrize("command", ["info", "solve"])
def test_a_plot_named_for_another_format_is_refused(command):
    assert "plots are SVG" in refusal(command, "gallery:poisson5:4", "--plot", "picture.png")
    assert not Path("picture.png").exists()
