"""Random programs give the same output with and without the optimiser.

SPRAX_RANDOM_SEEDS=FIRST:COUNT tries others.
"""

import os

import pytest
from random_programs import source
from toolchain import build_both, differences

FIRST, COUNT = map(int, os.environ.get("SPRAX_RANDOM_SEEDS", "0:60").split(":"))
SEEDS = range(FIRST, FIRST + COUNT)
PER_FILE = 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("random")


@pytest.fixture(scope="module")
def remarks(folder):
    files = {folder / f"from_{k}.c": SEEDS[k : k + PER_FILE] for k in range(0, COUNT, PER_FILE)}
    for file, seeds in files.items():
        file.write_text(source(seeds))
    return "".join(build_both(list(files), [f"random_{seed}" for seed in SEEDS], folder).values())


def test_every_strategy_is_tried(remarks):
    assert "no loop is optimised" not in remarks
    for words in ("replicates", "and again after", "prefetches", "aggregates", "V3", "V4"):
        assert remarks.count(words) >= 2, words


@pytest.mark.parametrize("ranks", [1, 3])
def test_results_are_the_same(ranks, folder, remarks):
    assert not differences(ranks, folder)
