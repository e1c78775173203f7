"""sprax.linalg. SciPy's own tests cover its conventions; the rest covers what they leave out."""

import inspect
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla

import sprax
import sprax.linalg
from problems import assert_close, ones_for, poisson, random_matrix, residual, run_python


def test_scipys_own_tests(tmp_path):
    code = """
        import os, sys, pytest
        os.chdir(os.environ["FOLDER"])
        names = ["_isolve.tests.test_iterative", "_isolve.tests.test_minres",
                 "_isolve.tests.test_lsmr", "_dsolve.tests.test_linsolve"]
        flags = ["-q", "--tb=line", "--noconftest", "-pscipy_suite_plugin", "--pyargs"]
        sys.stdout = sys.stderr
        sys.exit(pytest.main(flags + [f"scipy.sparse.linalg.{name}" for name in names]))
    """
    run_python(code, FOLDER=str(tmp_path))


@pytest.mark.parametrize("name", sprax.linalg.__all__)
def test_signatures_are_scipys(name):
    def described(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters if p.kind != p.VAR_KEYWORD]

    assert described(sprax.linalg) == described(spla)


def test_other_names_are_scipys_own():
    assert sprax.linalg.eigsh is spla.eigsh
    assert not hasattr(sprax.linalg, "no_such_solver")


@pytest.mark.parametrize("options", [{}, {"direct": False}], ids=["auto", "iterative"])
def test_spsolve_is_as_accurate_as_a_factorisation(options):
    a = poisson(100)
    b = ones_for(a)
    x = sprax.linalg.spsolve(a, b, **options)
    assert residual(a, x, b) <= 3 * residual(a, spla.spsolve(a, b), b)


def test_factorized_raises_where_there_is_no_solution():
    solve = sprax.linalg.factorized(sp.csc_array([[1.0, 1], [1, 1]]))
    assert solve([2, 2]).sum() == pytest.approx(2)
    with pytest.raises(RuntimeError, match="singular"):
        solve([1, 0])


@pytest.mark.parametrize(("name", "error"), [("splu", 1e-13), ("spilu", 1e-2)])
def test_factors_stand_in_for_superlu(name, error):
    a = sp.csc_array(poisson(12) + 0.3j * sp.eye_array(144, k=1))
    b, kept = np.arange(288.0).reshape(144, 2), a.copy()
    lu = getattr(sprax.linalg, name)(a, permc_spec="NATURAL")
    a.data[:] = 1
    for trans, op in {"N": kept, "t": kept.T, "H": kept.conj().T}.items():
        assert np.linalg.norm(op @ lu.solve(b, trans) - b) < error * np.linalg.norm(b)
    assert abs((lu.L @ lu.U)[lu.perm_r][:, lu.perm_c] - kept).max() < error
    assert lu.shape == a.shape and not hasattr(lu, "V")
    with pytest.raises(ValueError, match="trans"):
        lu.solve(b, "X")


def test_spilu_takes_any_large_fill_factor():
    a = sp.csc_array(poisson(12))
    x = sprax.linalg.spilu(a, drop_tol=0, fill_factor=1e4).solve(ones_for(a))
    assert np.allclose(a @ x, 1)


def test_m_may_name_a_preconditioner():
    a = poisson(60)
    assert sprax.linalg.cg(a, ones_for(a), maxiter=30)[1] == 30
    assert sprax.linalg.cg(a, ones_for(a), "Mb", maxiter=30, M="amg", threads=1)[1] == 0


@pytest.mark.parametrize("damp", [0, 0.7])
@pytest.mark.parametrize("shape", [(40, 15), (15, 40)])
def test_lsmr_returns_what_scipy_does(shape, damp):
    a, b = random_matrix(*shape), np.arange(shape[0])
    ours, theirs = (
        module.lsmr(a, b, damp, atol=1e-10, btol=1e-10, maxiter=200)
        for module in (sprax.linalg, spla)
    )
    assert_close(ours[0], theirs[0], 1e-6)
    assert ours[1] == theirs[1]
    assert ours[3] == pytest.approx(theirs[3], abs=1e-6)
    assert sprax.linalg.lsmr(a, b, damp, maxiter=2)[1:3] == (7, 2)


def test_the_textbook_example(capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples/textbook_cg.py", run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) < 1.1e-8
