"""The ranks behind an mpi4py communicator. Nothing here imports mpi4py."""

import builtins
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np

from . import _core
from ._arrays import DTYPES, DType, type_code
from ._options import handle_for

_SUM, _MAX = range(2)  # as in sprax_reduction
_LONGEST_COMPLAINT = 900  # the library's messages end at 1024 bytes


class Ranks:
    """The library's duplicate of a communicator. Every method is collective."""

    by_address: ClassVar["weakref.WeakValueDictionary[int, Ranks]"] = weakref.WeakValueDictionary()

    def __init__(self, comm: Any, transport: str | None) -> None:
        settings = handle_for({"transport": transport})
        self.handle, address, self.rank = _core.comm_from_handle(comm.py2f(), settings)
        self.comm, self.size = comm, comm.size
        mpi = sys.modules["mpi4py.MPI"]
        self.lasts_to_the_end = comm in (mpi.COMM_WORLD, mpi.COMM_SELF)
        self.users: weakref.WeakSet[object] = weakref.WeakSet()
        Ranks.by_address[address] = self

    @contextmanager
    def together(self) -> Iterator[None]:
        """For work of this rank's own: what one rank raises there, every rank raises."""
        try:
            yield
        except BaseException as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            text = ascii(str(error))[1:-1][:_LONGEST_COMPLAINT]
            _core.comm_agree(self.handle, f"{kind.__name__}:{text}")
            raise
        if (complaint := _core.comm_agree(self.handle, None)) is not None:
            name, _, text = complaint.partition(":")
            kind = (
                ValueError if name.startswith("Unicode") else getattr(builtins, name, RuntimeError)
            )
            raise kind(text)

    def _reduce(self, how: int, values: tuple[int, ...]) -> list[int]:
        array = np.array(values, np.float64)
        _core.comm_reduce(self.handle, how, array)
        return [int(value) for value in array]

    def most(self, *values: int) -> list[int]:
        """The largest of each value over the ranks."""
        return self._reduce(_MAX, values)

    def total(self, value: int) -> int:
        """The sum over the ranks."""
        return self._reduce(_SUM, (value,))[0]

    def all_or_none(self, **arguments: object) -> None:
        """Refuses an argument that is None on some ranks only."""
        given = self._reduce(_SUM, tuple(value is not None for value in arguments.values()))
        for name, count in zip(arguments, given, strict=True):
            if 0 < count < self.size:
                raise ValueError(f"{name} must be given on all ranks or on none")

    def common(self, dtype: DType, **alike: int) -> DType:
        """The type that holds every rank's values. The same reduction compares the keywords."""
        both_signs = (sign * value for value in alike.values() for sign in (1, -1))
        is_complex, precision, *most = self.most(*divmod(type_code(dtype), 3), *both_signs)
        for name, high, low in zip(alike, most[::2], most[1::2], strict=True):
            if high != -low:
                raise ValueError(f"the ranks disagree on the product's {name}")
        return DTYPES[3 * is_complex + precision]

    def close(self) -> None:
        """Frees the duplicate, unless a rank still uses it: then it stays to the end."""
        if not self.most(len(self.users))[0]:
            _core.comm_destroy(self.handle)


_keyvals: list[int] = []


def _forget(_comm: Any, _keyval: int, duplicates: dict[str | None, Ranks]) -> None:
    for ranks in duplicates.values():
        if not ranks.lasts_to_the_end:
            ranks.close()


def ranks_of(comm: Any, transport: str | None = None) -> Ranks:
    """One duplicate serves a communicator until the program frees that, which is collective too."""
    if not hasattr(comm, "py2f") or not hasattr(comm, "Create_keyval"):
        raise TypeError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")
    if not comm:
        raise ValueError("comm is COMM_NULL, or has been freed")
    if not _keyvals:
        _keyvals.append(comm.Create_keyval(delete_fn=_forget))
    if (duplicates := comm.Get_attr(_keyvals[0])) is None:
        comm.Set_attr(_keyvals[0], duplicates := {})
    if transport not in duplicates:
        duplicates[transport] = Ranks(comm, transport)
    ranks: Ranks = duplicates[transport]
    return ranks
