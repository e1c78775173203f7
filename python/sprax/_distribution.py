"""Distributions, and the keywords that place a call's data on ranks."""

import operator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, dense, in_columns, index_array, value_dtype
from ._options import Options, Unsent
from ._ranks import Ranks, ranks_of

_WIDE = np.dtype(np.int64)


def _count(value: Any) -> int:
    if not 0 <= (count := operator.index(value)) < 2**63:
        raise ValueError(f"{count} is not a number of indices")
    return count


class Distribution(Unsent):
    """Which rank owns each of the indices 0 to size - 1, and in what order it holds them.

    Making one is collective, and so are its methods. A vector on it is a NumPy array of this
    rank's rows. `transport=` is the option of that name.

    Attributes:
        size: The number of indices on all ranks.
        owned: The number on this rank.
        kind: "block", "cyclic", "block-cyclic", "general block", "index set" or "replicated".
    """

    def __init__(self, facts: "_core.DistributionFacts") -> None:
        self._handle, address, self.size, self.owned, self.kind = facts
        self._ranks = Ranks.by_address[address]
        self._ranks.users.add(self)

    @classmethod
    def _by_rule(cls, ranks: Ranks, rule: str, n: int, chunk: int = 1) -> Self:
        with ranks.together():
            n, chunk = _count(n), _count(chunk)
        return cls(_core.distribution_create(ranks.handle, rule[0], n, chunk, b""))

    @classmethod
    def _by_list(cls, ranks: Ranks, indices: ArrayLike) -> Self:
        with ranks.together():
            own = in_columns(index_array(indices, "indices"), _WIDE)
        return cls(_core.distribution_create(ranks.handle, "i", len(own), 1, own))

    @classmethod
    def block(cls, n: int, comm: Any, *, transport: str | None = None) -> Self:
        """Consecutive blocks of ceil(n / ranks) indices."""
        return cls._by_rule(ranks_of(comm, transport), "block", n)

    @classmethod
    def cyclic(cls, n: int, comm: Any, chunk: int = 1, *, transport: str | None = None) -> Self:
        """Index i on rank (i // chunk) % ranks."""
        return cls._by_rule(ranks_of(comm, transport), "cyclic", n, chunk)

    @classmethod
    def sized(cls, count: int, comm: Any, *, transport: str | None = None) -> Self:
        """Consecutive blocks, of the size that each rank gives."""
        return cls._by_rule(ranks_of(comm, transport), "sized", count)

    @classmethod
    def indexed(cls, indices: ArrayLike, comm: Any, *, transport: str | None = None) -> Self:
        """Each rank's own indices, in its own order. Together they are 0 to n - 1, each once."""
        return cls._by_list(ranks_of(comm, transport), indices)

    @classmethod
    def replicated(cls, n: int, comm: Any, *, transport: str | None = None) -> Self:
        """Every rank holds every index."""
        return cls._by_rule(ranks_of(comm, transport), "replicated", n)

    def by_owner(self, owners: ArrayLike) -> Self:
        """The distribution in which each of this rank's indices is on the rank named for it."""
        with self._ranks.together():
            ranks = dense(index_array(owners, "owners"), "owners", self.owned)
            ranks = ranks.clip(-1, np.iinfo(np.intc).max).astype(np.intc)
        return type(self)(_core.distribution_by_owner(self._handle, ranks))

    @property
    def comm(self) -> Any:
        """The mpi4py communicator."""
        return self._ranks.comm

    @cached_property
    def indices(self) -> Array:
        """This rank's indices: `whole[d.indices]` is its part of a vector. Not collective."""
        indices = np.empty(self.owned, _WIDE)
        _core.distribution_indices(self._handle, indices)
        indices.flags.writeable = False
        return indices

    def owners(self, indices: ArrayLike) -> Array:
        """The rank that owns each of these indices."""
        with self._ranks.together():
            asked = in_columns(index_array(indices, "indices"), _WIDE)
            owners = np.empty(len(asked), np.intc)
        _core.distribution_owners(self._handle, asked, owners)
        return owners

    def move(self, x: ArrayLike, to: "Distribution | None") -> Array:
        """This rank's rows of a vector on `to`, from its rows here. None gives it all rows."""
        with self._ranks.together():
            target = handle_of(to)
        array = self._part(x, "x")
        moved = _core.vector_redistribute(self._vector(array), target)
        return moved.reshape(len(moved), *array.shape[1:])

    def gather(self, x: ArrayLike) -> Array:
        """The whole of a vector, on every rank."""
        return self.move(x, None)

    def assemble(self, indices: ArrayLike, values: ArrayLike) -> Array:
        """This rank's rows of the vector to which every rank adds values at any indices."""
        with self._ranks.together():
            rows = in_columns(index_array(indices, "indices"), _WIDE)
            terms = dense(values, "values", len(rows)).reshape(len(rows))
        x = np.zeros(self.owned, self._ranks.common(terms.dtype))
        _core.vector_add_entries(self._vector(x), rows, in_columns(terms, x.dtype))
        return x

    def __repr__(self) -> str:
        return f"<sprax.Distribution {self.kind}, {self.owned} of {self.size} here>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("what ranks share cannot be pickled")

    def _part(self, x: ArrayLike, name: str) -> Array:
        """A caller's local rows, checked, and in one type on all ranks."""
        with self._ranks.together():
            array = dense(x, name, self.owned)
        return in_columns(array, self._ranks.common(value_dtype(array.dtype)))

    def _vector(self, array: Array) -> "_core.VectorHandle":
        """It borrows the array, which is checked and in columns."""
        return _core.vector_from_local(self._handle, array)


def handle_of(d: Distribution | None) -> "_core.DistributionHandle | None":
    """The distribution in C."""
    if not isinstance(d, Distribution | None):
        raise TypeError(f"expected a sprax.Distribution, not {type(d).__name__}")
    return d._handle if d else None


class Placement(NamedTuple):
    """What `comm=`, `distribution=` and `col_distribution=` say."""

    ranks: Ranks
    rows: Distribution | None
    cols: Distribution | None

    def rows_for(self, count: int) -> Distribution:
        """The rows' distribution, for a caller that gives `count` rows here."""
        return self.rows or Distribution._by_rule(self.ranks, "sized", count)


def placement(options: Options) -> Placement | None:
    """None for a call on one process."""
    rows, cols = options.get("distribution"), options.get("col_distribution")
    if isinstance(rows, Distribution):
        return Placement(rows._ranks, rows, cols)
    if options.get("comm") is not None:
        return Placement(ranks_of(options["comm"], options.get("transport")), None, cols)
    if cols is not None:
        raise ValueError("col_distribution needs comm or distribution as well")
    return None


def check_placed(
    rows: Distribution | None, cols: Distribution | None, place: Placement | None
) -> None:
    """Refuses keywords that contradict the distributions that an operator has already."""
    for own, named in ((rows, place.rows), (cols, place.cols)) if place else ():
        if own and named and own._ranks.most(not np.array_equal(own.indices, named.indices))[0]:
            raise ValueError("the matrix is shared on another distribution: use its redistribute")


def together(on: Distribution | Placement | None) -> AbstractContextManager[None]:
    """Ranks.together, where there are ranks."""
    if on is None:
        return nullcontext()
    return (on.ranks if isinstance(on, Placement) else on._ranks).together()
