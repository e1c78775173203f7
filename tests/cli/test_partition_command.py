"""sprax partition, and the calibration of its model."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import ROOT, SPRAX, random_sparse, refusal, report, run, save


@pytest.fixture(autouse=True)
def own_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def report_on_two_ranks(*words):
    launch = [ROOT / "tools/mpiexec-local", "-n", "2", "--mca", "mpi_yield_when_idle", "1"]
    command = [*launch, SPRAX, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, timeout=120, check=True).stdout)


@pytest.mark.parametrize("columns", [False, True])
@pytest.mark.parametrize("method", ["block", "sgbnz", "metis"])
def test_the_report_matches_the_parts_that_are_written(method, columns):
    a = random_sparse(60, 60)
    flags = ["--parts", 5, "--method", method, "-o", "parts.txt"] + ["--columns"] * columns
    found = report("partition", save("a.mtx", a), *flags)
    part = np.loadtxt("parts.txt", dtype=int)
    own, other = a.nonzero()[:: -1 if columns else 1]
    assert found["loads"] == np.bincount(part[own], minlength=5).tolist()
    halo = {(part[i], j) for i, j in zip(own, other, strict=True) if part[i] != part[j]}
    assert found["halo_volume"] == len(halo)
    assert found["messages"] == len({(p, part[j]) for p, j in halo})
    assert found["data_parallel"]["cost"] == np.bincount(own).max()
    assert found["result"] == ("reduce" if columns else "gather")
    assert "measured_seconds" not in found


def test_the_planners_format_is_told_from_the_plain_one():
    lines = run("partition", "gallery:poisson5:20", "--parts", 3).stdout.decode().splitlines()
    names = [line.partition("gather")[0] for line in lines if " gather " in line]
    assert len(set(names)) == 4 and names[0].startswith("auto: ")


def test_long_rows_are_divided_by_columns():
    found = report("partition", "gallery:matrow:30000", "--parts", 64, "--products", 10**6)
    assert len(found["methods"]) == 12
    assert found["by"] == "columns"
    assert found["predicted_total_seconds"] == min(
        m["predicted_total_seconds"] for m in found["methods"]
    )


def test_the_plot_names_each_method_and_keeps_the_title_as_text():
    name = save("<a>&.mtx", random_sparse(30, 45))
    assert b"Predicted" in run("partition", name, "--parts", 40, "--plot", "p.svg").stdout
    words = " ".join(ElementTree.parse("p.svg").getroot().itertext())
    assert all(word in words for word in (name, "sgbnz", "balanced by columns", "coo+columns"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "--parts"),
        (("--parts", 0), "parts"),
        (("--parts", 2.5), "whole number"),
        (("--parts", 70000), "65536"),
        (("--parts", 2, "--method", "best"), "choose from"),
        (("--parts", 2, "--format", "sell"), "not by rows in 'sell'"),
        (("--parts", 3, "--weights", "1,2"), "2 weights for 3 parts"),
        (("--weights", "1,,2"), "joined by commas"),
        (("--weights", "1,-2"), "part 1"),
        (("--parts", 2, "--node-size", 4), "nodes of 4"),
    ],
)
def test_bad_usage(flags, cause):
    assert cause in refusal("partition", "gallery:banded:30", *flags)


def test_ranks_measure_and_write_their_parts():
    words = ("partition", "gallery:triangular:50", "--method", "balanced")
    found = report_on_two_ranks(*words, "--seconds", 1e-6, "-o", "two.txt")
    assert all(len(f["measured_part_seconds"]) == 2 for f in found["methods"][0]["formats"])
    assert found["median_error"] >= 0
    assert found["loads"] == report(*words, "--parts", 2, "-o", "one.txt")["loads"]
    assert Path("one.txt").read_text() == Path("two.txt").read_text()


def test_each_calibration_keeps_the_rates_of_the_other():
    def profile():
        return json.loads(Path("config/sprax/profile.json").read_text())

    alone = report("calibrate", "--ranks", "--seconds", 0, "--threads", 1)["rates"]
    shared = report_on_two_ranks("calibrate", "--seconds", 0)["rates"]
    assert shared["messages"] != pytest.approx(alone["messages"], rel=1e-6, abs=0)
    run("calibrate", "--seconds", 0.01, "--threads", 1)
    both = profile()
    assert both["ranks"] == shared
    run("calibrate", "--ranks", "--seconds", 0, "--threads", 1)
    assert profile()["rates"] == both["rates"]


def test_a_profile_need_not_have_rates_for_ranks():
    words = ("partition", "gallery:poisson5:40", "--parts", 4, "--format", "csr")
    built_in = report(*words)["predicted_seconds"]
    run("calibrate", "--ranks", "--seconds", 0, "--threads", 1, "--profile", "p.json")
    rates = json.loads(Path("p.json").read_text())
    rates["ranks"]["calls"] = 1
    Path("p.json").write_text(json.dumps(rates))
    assert report(*words, "--profile", "p.json")["predicted_seconds"] > 1
    del rates["ranks"]
    Path("p.json").write_text(json.dumps(rates))
    found = report(*words, "--profile", "p.json")
    assert (found["profile"], found["predicted_seconds"]) == ("p.json", built_in)
