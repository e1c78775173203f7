"""A pytest plug-in that makes SciPy's own solver tests call sprax.linalg."""

import re

import pytest
import scipy.sparse.linalg
from scipy.sparse.linalg import _dsolve, _isolve

import sprax.linalg

for module in (scipy.sparse.linalg, _dsolve, _isolve):
    for name in set(sprax.linalg.__all__) & set(module.__all__):
        setattr(module, name, getattr(sprax.linalg, name))

# The tests that are expected to fail, and why. docs/python.md lists the same differences.
DIFFERENCES = {
    r"test_show\[case20\]": "TFQMR restarts, and so converges where SciPy's does not",
    r"TestGMRES::test_callback$": "the callback gets the unpreconditioned residual",
    r"TestFactorized::test_singular_without": "a singular matrix fails only for a b out of range",
    r"TestFactorized::test_call_with_cast_to_complex_without": "a complex b is solved for",
    r"TestFactorized::test_(cannot_factorize|call_with_incorrectly_sized)\w*_without": "wording",
}

SCIPYS_OWN = re.compile("gcrotmk|lgmres|Splu|Gstrs|Triangular|sptriangular|gssv")


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not SCIPYS_OWN.search(item.nodeid)]
    for item in items:
        for pattern, reason in DIFFERENCES.items():
            if re.search(pattern, item.nodeid):
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
