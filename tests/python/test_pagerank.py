"""PageRank, against NetworkX."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import sprax

N = 300
JUMP = np.random.default_rng(2).random(N) * (np.arange(N) % 3 > 0)


@pytest.fixture(scope="module")
def links():
    """Weighted, with sinks and loops."""
    return sp.random(N, N, density=0.008, format="csr", random_state=1)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"damping": 0.97}, {"alpha": 0.97}),
        ({"damping": 0}, {"alpha": 0}),
        ({"weights": False}, {"weight": None}),
        ({"personalisation": JUMP}, {"personalization": dict(enumerate(JUMP))}),
        (
            {"personalisation": 1e300 * JUMP, "sinks": "even"},
            {"personalization": dict(enumerate(JUMP)), "dangling": dict.fromkeys(range(N), 1)},
        ),
    ],
)
def test_matches_networkx(links, ours, theirs):
    graph = nx.from_scipy_sparse_array(links, create_using=nx.DiGraph)
    wanted = nx.pagerank(graph, tol=1e-16, max_iter=5000, **theirs)
    ranking = sprax.pagerank(links, tolerance=1e-13, **ours)
    assert ranking.sinks == np.count_nonzero(np.diff(links.indptr) == 0) > 0
    np.testing.assert_allclose(ranking, [wanted[i] for i in range(N)], atol=1e-12)


def test_other_ways_with_sinks(links):
    spread, dropped = (sprax.pagerank(links, sinks=s, tolerance=1e-13) for s in ("jump", "drop"))
    assert dropped.scores.sum() < 0.9
    np.testing.assert_allclose(dropped.scores / dropped.scores.sum(), spread.scores, rtol=1e-8)
    looped = links + sp.diags(1.0 * (np.diff(links.indptr) == 0))
    np.testing.assert_allclose(sprax.pagerank(links, sinks="keep"), sprax.pagerank(looped))


def test_any_type_and_scale(links):
    wanted = sprax.pagerank(links).scores
    for graph in (links.astype(np.float32), links.tocoo() * 1e200, sprax.Matrix(links.T).T):
        np.testing.assert_allclose(sprax.pagerank(graph), wanted, rtol=1e-5)
    np.testing.assert_allclose(sprax.pagerank(links > 0), sprax.pagerank(-links, weights=False))
    assert sprax.pagerank(sp.csr_array((4, 4))).scores.tolist() == [0.25] * 4
    assert sprax.pagerank(sp.csr_array((0, 0))).scores.size == 0


def test_not_converging_is_said():
    seesaw = np.array([[0, 1], [1, 0]])
    with pytest.raises(sprax.NotConverged, match="sweep 9 moved the scores by 2") as raised:
        sprax.pagerank(seesaw, damping=1, personalisation=[1, 0], max_iterations=9)
    assert raised.value.result.scores.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("graph", "keywords", "words"),
    [
        (np.ones((2, 3)), {}, "must be square"),
        (np.array([[0, 1], [-1, 2]]), {}, "vertex 1 .* negative weight"),
        (np.full((2, 2), 1e308), {}, "add up to"),
        (np.eye(2) * 1j, {}, "must be real"),
        (np.eye(2), {"damping": 1.5}, "pagerank_damping"),
        (np.eye(2), {"personalisation": [1, 2, 3]}, "personalisation"),
        (np.eye(2), {"personalisation": [0, 0]}, "all zeros"),
        (np.eye(2), {"personalisation": [2, -1]}, "negative"),
        (np.eye(2), {"personalisation": [np.nan, 1]}, "personalisation"),
    ],
)
def test_bad_input_names_its_cause(graph, keywords, words):
    with pytest.raises(ValueError, match=words):
        sprax.pagerank(graph, **keywords)
