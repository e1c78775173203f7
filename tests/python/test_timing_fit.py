"""sprax.Fit."""

import math

import pytest

import sprax


def test_a_fit_follows_its_runs():
    fit = sprax.Fit(["n", "n^2"])
    with pytest.raises(ValueError, match="no runs"):
        fit.predict(n=1)
    fit.add(0.3, n=10)
    assert not fit.predict(n=100).determined
    fit.add(1.0, n=20, unused=3)
    value, error, determined = fit.predict(n=100)
    assert (value, determined) == (pytest.approx(21), True)
    assert math.isnan(error)
    assert fit.coefficients["n^2"].value == pytest.approx(0.002)
    with pytest.raises(ValueError, match="no value for n"):
        fit.add(1.0, m=2)


def test_a_bad_file_adds_nothing(tmp_path):
    fit = sprax.Fit("n")
    fit.add(2.0, n=1)
    (tmp_path / "runs.csv").write_text("n,t\n1,100\n2,oops\n")
    with pytest.raises(ValueError, match="csv:3"):
        fit.read(tmp_path / "runs.csv")
    assert fit.predict(n=3).value == pytest.approx(6)
    assert "1 run," in fit.explain()
