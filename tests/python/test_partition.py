"""sprax.partition and sprax.compare_partitions."""

from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator

import sprax


def test_parts_of_a_scipy_matrix_follow_their_weights():
    a = sp.random_array((900, 500), density=0.02, rng=1, format="csr")
    part = sprax.partition(a, method="sgbnz", weights=[1, 3])
    assert abs(a[part == 1].nnz - 0.75 * a.nnz) <= 1
    part = sprax.partition(a, 4, "sgbnz", by_columns=True)
    assert np.ptp(np.bincount(part[a.indices])) <= 1


def test_a_shuffled_mesh_is_moved_only_for_many_products(tmp_path):
    a = sprax.gallery("mesh", 20000, 1, 20000)
    study = sprax.compare_partitions(
        a, 4, expected_products=10**4, plot=tmp_path / "a.svg", profile="built-in"
    )
    assert study.method in ("clusters", "metis")
    assert np.array_equal(study.part, sprax.partition(a, 4, study.method))
    assert sum(study.report["loads"]) == a.nnz
    assert "Predicted, not measured" in str(study)
    ElementTree.parse(tmp_path / "a.svg")
    once = sprax.compare_partitions(a, 4, expected_products=1, profile="built-in")
    assert once.method == "block"


def test_bad_requests_raise():
    a = sp.eye_array(6)
    for arguments in ({"parts": 0}, {"parts": 3, "weights": [1, 2]}, {"weights": []}):
        with pytest.raises(ValueError, match="part"):
            sprax.partition(a, **arguments)
    with pytest.raises(TypeError, match="no entries"):
        sprax.partition(aslinearoperator(a), 2)
