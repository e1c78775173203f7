"""The small programs in cases/, one for each check that a loop passes or fails.

A comment `remark: A | B` says what the remarks on the next line hold: one has A and one has B, each
with its parts between colons in order. `counts:` is what the first of three ranks must count.
"""

import re

import pytest
from toolchain import HERE, build_both, differences, results

CASES = sorted((HERE / "cases").glob("*.c"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cases")


@pytest.fixture(scope="module")
def remarks(folder):
    return build_both(CASES, [f"case_{case.stem}" for case in CASES], folder)


@pytest.fixture(scope="module")
def counts(folder, remarks):
    return results(3, folder / "optimised")


@each_case
def test_remarks(case, remarks):
    text, said = case.read_text(), remarks[case].splitlines()
    expectations = list(re.finditer(r"/\* remark: (.*?) \*/\n", text, re.DOTALL))
    assert expectations
    for expected in expectations:
        place = f"{case}:{text.count(chr(10), 0, expected.end()) + 1}: remark: "
        here = [line for line in said if line.startswith(place)]
        said = [line for line in said if line not in here]
        for alternative in re.sub(r"\s+\* ", " ", expected[1]).split(" | "):
            pattern = ".*".join(map(re.escape, alternative.split(": ")))
            assert any(re.search(pattern, line) for line in here), remarks[case]
    assert not said


@each_case
def test_counts(case, counts):
    expected = re.search(r"counts: ([^*]*)\*/", case.read_text())[1].split()
    assert set(expected) <= counts[f"case_{case.stem}"][1]


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_results_are_the_same(ranks, folder, remarks):
    assert not differences(ranks, folder)


def test_replicas_past_the_limit_become_batches(folder, remarks):
    counted = results(3, folder / "optimised", options="replica_limit=64 prefetch_cache=1000")
    assert {"inspections=0", "prefetching=4", "batches=8", "reads=0"} <= counted["case_gather"][1]
    assert {"inspections=1", "prefetching=0"} <= counted["case_stencil"][1]
