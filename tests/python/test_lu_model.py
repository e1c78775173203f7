"""sprax.LuModel. The model itself is tested in C, and calibration on ranks in on_ranks.py."""

import math

import pytest

from sprax import LuLayout, LuModel

LAYOUTS = [
    LuLayout(n, nb, p, q)
    for n, nb in [(3000, 32), (2000, 96), (5000, 160)]
    for p, q in [(1, 1), (1, 4), (4, 1), (2, 4)]
]


@pytest.fixture(autouse=True)
def no_profile(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


@pytest.fixture
def twice_as_slow(tmp_path):
    lines = ["n,nb,p,q,panel,swap,row,update"]
    for layout in LAYOUTS:
        steps = LuModel().predict(layout)[4:]
        lines.append(",".join(map(str, [*layout[:4], *(2 * seconds for seconds in steps)])))
    paths = tmp_path / "first.csv", tmp_path / "second.csv"
    paths[0].write_text("\n".join(lines[:5]))
    paths[1].write_text("\n".join(lines[:1] + lines[5:]))
    return LuModel.from_timings(*paths)


def test_the_best_layout_beats_the_others_and_obeys_the_options():
    model = LuModel()
    best = model.best(8000, ranks=8)
    time = model.predict(best)
    assert time.seconds == pytest.approx(time.panel + time.swap + time.row + time.update)
    for layout in LAYOUTS:
        assert time.seconds <= model.predict(layout._replace(order=8000)).seconds
    wish = {"lu_block": 48, "lu_grid": "4x2", "lu_per_node": 2, "lu_placement": "rows"}
    assert model.best(8000, 8, **wish) == (8000, 48, 4, 2, 2, "rows")
    assert f"{best.p} x {best.q}" in model.explain(8000, 8)
    assert math.isnan(model.predict(best, lu_model="paper").seconds)


def test_timings_are_fitted_and_the_profile_becomes_the_default(twice_as_slow, tmp_path):
    layout = LuLayout(4000, 64, 2, 2)
    built_in, fitted = LuModel().predict(layout), twice_as_slow.predict(layout)
    assert fitted.seconds == pytest.approx(2 * built_in.seconds, rel=0.02)
    assert fitted.low < fitted.seconds < fitted.high
    twice_as_slow.save(tmp_path / "named.json")
    assert LuModel(tmp_path / "named.json").predict(layout) == pytest.approx(fitted)
    assert LuModel().predict(layout).seconds == built_in.seconds
    twice_as_slow.save()
    assert LuModel().predict(layout) == pytest.approx(fitted)


def test_bad_input_is_named(tmp_path):
    model = LuModel()
    with pytest.raises(ValueError, match="block"):
        model.predict(LuLayout(100, 0, 1, 1))
    with pytest.raises(ValueError, match="placement"):
        model.predict(LuLayout(100, 8, 1, 1, placement="diagonal"))
    with pytest.raises(ValueError, match="order"):
        model.best(-1)
    with pytest.raises(FileNotFoundError):
        LuModel(tmp_path / "missing.json")
    with pytest.raises(ValueError, match="runs, not 0"):
        LuModel.from_timings()
