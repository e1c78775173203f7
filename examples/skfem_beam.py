"""A scikit-fem model: a cantilever that sags under its own weight, in quadratic tetrahedra."""

from typing import Any

import numpy as np
import skfem
from skfem.models.elasticity import lame_parameters, linear_elasticity

import sprax

length, side, young, weight = 10.0, 1.0, 200e9, 77e3  # steel, in metres and newtons

edge = np.linspace(0, side, 4)
mesh = skfem.MeshTet.init_tensor(np.linspace(0, length, 31), edge, edge)
basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP2()), intorder=2)


def gravity(v: Any, _: Any) -> Any:
    return -weight * v[2]


stiffness = linear_elasticity(*lame_parameters(young, 0.3)).assemble(basis)
load = skfem.LinearForm(gravity).assemble(basis)
clamped = basis.get_dofs(lambda x: x[0] == 0)

# scikit-fem takes any function of A and b as its solver. A Result serves as an array.
u = skfem.solve(*skfem.condense(stiffness, load, D=clamped), solver=sprax.solve)

sag = -u[basis.nodal_dofs[2]].min()
theory = weight * side**2 * length**4 / (8 * young * side**4 / 12)  # Euler and Bernoulli's beam
print(f"{basis.N} unknowns: the tip sags {1e3 * sag:.3f} mm, and by beam theory {1e3 * theory:.3f}")
assert abs(sag / theory - 1) < 0.02
