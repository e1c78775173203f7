"""NAS CG and PageRank: plain, optimised and by hand."""

import networkx as nx
import numpy as np
import pytest
from toolchain import ROOT, SPRAX_CC, launch, run

EXAMPLES = ROOT / "examples/global"
ZETA = {"S": 8.5971775078648, "W": 10.362595087124, "A": 17.130235054029}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    flags = ("-O2", "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror")
    for name in ("nas_cg", "pagerank"):
        source = EXAMPLES / f"{name}.c"
        run(SPRAX_CC, *flags, source, "-o", folder / f"{name}_optimised")
        run(SPRAX_CC, "--no-optimise", *flags, source, "-o", folder / f"{name}_plain")
        run(SPRAX_CC, *flags, EXAMPLES / f"{name}_mpi.c", "-o", folder / f"{name}_twin")
    return folder


def figures(done):
    return dict(line.split(" = ") for line in done.stdout.splitlines())


@pytest.mark.parametrize(
    ("kind", "name", "ranks"),
    [
        *(("optimised", "S", ranks) for ranks in (1, 2, 3, 4)),
        ("optimised", "W", 3),
        ("optimised", "A", 2),
        ("plain", "S", 1),
        ("plain", "S", 3),
        ("twin", "S", 3),
    ],
)
def test_zeta(built, kind, name, ranks):
    done = launch(ranks, built / f"nas_cg_{kind}", name)
    assert done.stdout.splitlines()[-1].startswith("zeta = ")
    assert float(figures(done)["zeta"]) == pytest.approx(ZETA[name], rel=1e-10, abs=0)
    if kind != "twin":
        assert (figures(done)["remote reads"] != "0") == (kind == "plain" and ranks > 1)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """It has sinks, loops and repeated links."""
    links = np.random.default_rng(1).integers(0, 120, (300, 2))
    file = tmp_path_factory.mktemp("graph") / "links.txt"
    np.savetxt(file, links, fmt="%d", header="from to", newline="\r\n")
    peer = nx.MultiDiGraph(links.tolist())
    peer.add_nodes_from(range(links.max() + 1))
    scores = nx.pagerank(peer, tol=1e-14, max_iter=1000)
    return file, np.array([scores[page] for page in range(len(peer))])


@pytest.mark.parametrize(
    ("kind", "ranks", "how"),
    [
        ("optimised", 1, {}),
        ("optimised", 4, {}),
        ("optimised", 2, {"network": ["--tcp"], "options": "transport=one-sided"}),
        ("plain", 3, {}),
        ("plain", 2, {"network": ["--tcp"]}),
        ("twin", 3, {}),
    ],
)
def test_pagerank_matches_networkx(built, graph, tmp_path, kind, ranks, how):
    links, expected = graph
    launch(ranks, built / f"pagerank_{kind}", links, tmp_path / "scores.txt", **how)
    assert np.abs(np.loadtxt(tmp_path / "scores.txt") - expected).sum() < 1e-6
