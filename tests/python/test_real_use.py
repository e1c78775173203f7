"""The examples that use sprax with other packages. Each checks its own answer."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import sprax


@pytest.mark.parametrize("name", ["skfem_beam", "time_stepping", "rank_graph"])
def test_example(name):
    runpy.run_path(Path(__file__).parents[2] / f"examples/{name}.py", run_name="__main__")


def test_a_result_serves_as_its_solution():
    a, b = sprax.gallery("poisson5", 8), np.ones(64)
    result = sprax.solve(a, b)
    assert np.asarray(result) is result.x
    assert not np.shares_memory(np.array(result), result.x)
    assert sprax.solve(a, b, x0=result).iterations == 0
