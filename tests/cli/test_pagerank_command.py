"""sprax pagerank."""

from pathlib import Path

import numpy as np
import pytest
from command import refusal, report, run


@pytest.fixture
def edges():
    Path("links.txt").write_text("# from to\n0 1\n0 2\n1 2\n2 0\n2 3\n")
    return "links.txt"


def test_a_known_answer(edges):
    outcome = report("pagerank", edges, "-o", "scores.npy", "--top", 2)
    assert np.load("scores.npy") == pytest.approx([0.233994, 0.186671, 0.345341, 0.233994], 1e-5)
    assert [leader["vertex"] for leader in outcome["top"]] == [2, 0]
    assert outcome["converged"] and outcome["sinks"] == 1
    run("pagerank", edges, "-o", "scores.npy", "--sinks", "drop")
    assert np.load("scores.npy").sum() == pytest.approx(0.429929, 1e-5)


def test_personalisation(edges):
    np.save("jumps.npy", [0, 3.0, 0, 1])
    run("pagerank", edges, "--personalisation", "jumps.npy", "--damping", 0, "-o", "scores.npy")
    assert np.load("scores.npy").tolist() == [0, 0.75, 0, 0.25]


def test_falling_short_and_bad_flags(edges):
    assert b"not converged" in run("pagerank", edges, "--max-iterations", 2, status=1).stdout
    assert "damping" in refusal("pagerank", edges, "--damping", 2)
