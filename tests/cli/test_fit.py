"""sprax fit."""

from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
from command import refusal, report, run

TEMPLATE = "m,n,k,m*n,m*k,n*k,m*n*k"
JEANNOT = [
    "4601,2417,4563,97.434",
    "2695,2479,2295,29.123",
    "1962,2432,2456,23.673",
    "4245,1837,4703,70.978",
]


def runs(text):
    Path("runs.csv").write_bytes(text.encode())
    return "runs.csv"


@pytest.mark.parametrize(("count", "printed"), [(1, 29.441), (2, 22.442), (3, 92.897)])
def test_the_papers_predictions(count, printed):
    point = "m={},n={},k={}".format(*JEANNOT[count].split(","))
    name = runs("\n".join(["m,n,k,seconds", *JEANNOT[:count]]))
    found = report("fit", name, "--terms", TEMPLATE, "--predict", point)
    assert found["prediction"] == pytest.approx(printed, abs=6e-4)
    assert not found["prediction_determined"]


def test_history_refits_after_each_run():
    text = "\n".join(["m,n,k,t", *JEANNOT]).encode()
    history = report("fit", "-", "--terms", TEMPLATE, "--history", stdin=text)["history"]
    assert history[0]["forecast"] is None
    assert [h["forecast"] for h in history[1:]] == pytest.approx([29.441, 22.442, 92.897], abs=6e-4)


@pytest.mark.parametrize("relative", [False, True])
def test_coefficients_and_errors_agree_with_scipy(relative):
    rng = np.random.default_rng(3)
    n, p = rng.integers(10, 300, 40), rng.integers(1, 17, 40)
    a = np.column_stack([n * np.log2(p), n**3 / p, -np.sqrt(n), 2.0 ** (p / 4) - 1])
    t = a @ [1e-2, 1e-6, -0.02, 0.1] * (1 + 0.02 * rng.standard_normal(40))
    name = runs(
        "n,note,p,t\n" + "".join(f"{x},a,{y},{z}\n" for x, y, z in zip(n, p, t, strict=True))
    )
    terms = "n*log2(p), n**3/p, -sqrt(n), 2^(p/4) - 1"
    found = report("fit", name, "--terms", terms, *["--relative"] * relative)["terms"]

    weight = 1 / t if relative else np.ones(40)
    x, norm = scipy.optimize.nnls(a * weight[:, None], t * weight)
    assert [f["coefficient"] for f in found] == pytest.approx(x, rel=1e-8)
    used = (a * weight[:, None])[:, x > 0]
    errors = np.sqrt(np.diag(np.linalg.inv(used.T @ used)) * norm**2 / (40 - used.shape[1]))
    assert [f["error"] for f in found if f["coefficient"]] == pytest.approx(errors, rel=1e-6)
    assert all(f["determined"] for f in found)


def test_terms_that_move_together_are_not_determined():
    name = runs("n,p,t\n1,2,3\n2,2,8\n3,2,15\n")
    found = report("fit", name, "--terms", "n,n*p,n^2", "--predict", "n=10,p=2")
    assert [t["determined"] for t in found["terms"]] == [False, False, True]
    assert found["prediction"] == pytest.approx(120)
    assert found["prediction_determined"]
    assert b"not determine" in run("fit", name, "--terms", "n,n*p").stdout


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it(end):
    name = runs(end.join(['\ufeff "n" , time (s),', "", " 1 ,\t2,", "  ", "2, 4 ,", ",,", ""]))
    found = report("fit", name, "--terms", " n ", "--predict", " n = 5 ")
    assert (found["runs"], found["prediction"]) == (2, pytest.approx(10))


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff"n";note;"time, s"\r\n2;a, 1.5;1,250\r\n;;\r\n4;;2,5E+00\r\n',
        "n;t\n2;1.250\n4;2.5\n",
        "sep=|\r\nn|t\r\n2|1,25\r\n4|2,5\r\n",
        "note\tn\tt\n\t2\t1.25\nb\t4\t2.5\n",
        'n,t\n2,"1,250"\n4,"2,5"\n',
        'n,\t\tnote; more,\t\tt\n2,"1,5",1.250\n4,,2.500\n',
    ],
)
def test_other_separators_and_decimal_commas(text):
    found = report("fit", runs(text), "--terms=n", "--predict=n=8")
    assert (found["runs"], found["prediction"]) == (2, pytest.approx(5))


def test_utf16_is_named():
    Path("runs.csv").write_bytes("n,t\n1,2\n".encode("utf-16"))
    assert "is UTF-16" in refusal("fit", "runs.csv", "--terms=n")


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("n,t\n1,2\n", [], "needs terms"),
        ("n,t\n", ["--terms=n"], "a line below it"),
        ("n,t\n1,2\n3\n", ["--terms=n"], "runs.csv:3: has 1 columns"),
        ("n,t\r\n1,2\r\n\r\nx,2\r\n", ["--terms=n"], "runs.csv:4: n is 'x'"),
        ("n,t\n1,nan\n", ["--terms=n"], "not a finite number"),
        ("n,t\n1,-2\n", ["--terms=n"], "impossible"),
        ("n,n,t\n1,1,2\n", ["--terms=n"], "two columns are named 'n'"),
        ("n t\n1 2\n", ["--terms=n"], "no column 'n'"),
        ("n;t\n1.000;0,5\n", ["--terms=n"], "runs.csv:2: t is '0,5', but an earlier"),
        ('n,t\n1,0.5\n"2,000",3\n', ["--terms=n"], "runs.csv:3: n is '2,000', but an earlier"),
        ('n,t\n"1,000",2\n', ["--terms=n"], "1,234 may have decimals or thousands"),
        ("n;t\n1.000;2\n", ["--terms=n"], "1.234 may have decimals or thousands"),
        ("n;t\n1.000,5;2\n", ["--terms=n"], "not a finite number"),
        ("n,t\n1,2\n", ["--terms=t"], "the last column is the time"),
        ("n,t\n0,2\n", ["--terms=1/n"], "runs.csv:2: the term 1/n is infinite"),
        ("n,t\n1,2\n", ["--terms=n,,n"], "expected a number"),
        ("n,t\n1,2\n", ["--terms=2n"], "expected an operator"),
        ("n,t\n1,2\n", ["--terms=exp(n)"], "expected log"),
        ("n,t\n1,2\n", ["--terms=" + "(" * 5000], "nested more than"),
        ("n,t\n1,2\n", ["--terms=" + "n," * 64 + "n"], "more than 64 terms"),
        ("n,t\n1,2\n", ["--terms=n", "--predict=m=2"], "n has no value"),
        ("n,t\n1,2\n", ["--terms=n", "--predict=n=2,n=3"], "twice"),
        ("n,t\n1,2\n", ["--terms=n", "--predict=n=2k"], "expected a comma"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_the_cause(text, flags, cause):
    assert cause in refusal("fit", runs(text), *flags)
