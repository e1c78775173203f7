"""Ranks the characters of Les Miserables by whom they appear with, and checks with NetworkX.

The graph is Knuth's, from the Stanford GraphBase, as NetworkX ships it.
"""

import networkx as nx
import numpy as np

import sprax

graph = nx.les_miserables_graph()
names = list(graph)
links = sprax.Matrix(nx.to_scipy_sparse_array(graph))  # a Matrix keeps its plan between rankings

for centre in (None, "Cosette"):
    jumps = None if centre is None else [name == centre for name in names]
    scores = sprax.pagerank(links, personalisation=jumps, tolerance=1e-10).scores
    leaders = [names[i] for i in np.argsort(-scores)[:5]]
    print(f"around {centre}:" if centre else "overall:", ", ".join(leaders))

    expected = nx.pagerank(
        graph, personalization={centre: 1} if centre else None, tol=1e-13, max_iter=1000
    )
    assert abs(scores - [expected[name] for name in names]).sum() < 1e-8
