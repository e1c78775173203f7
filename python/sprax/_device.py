"""Arrays in a device's memory, exchanged with other libraries through DLPack."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, DType, dense, in_columns, type_code, value_dtype

# DLPack's own OpenCL type stands for buffer objects, and ours is shared virtual memory. So that
# goes under the type that DLPack keeps for extensions.
_CPU, _CUDA, _CUDA_HOST, _EXTENSION, _CUDA_MANAGED = 1, 2, 3, 12, 13
_DEVICE_TYPES = {"cuda": _CUDA, "opencl": _EXTENSION}
_DEVICE_NAMES = {_CUDA: "cuda", _CUDA_MANAGED: "cuda", _EXTENSION: "opencl"}
_CODES = {"f": (2, 32), "d": (2, 64), "F": (5, 64), "D": (5, 128)}
_DTYPES = {(*code, 1): np.dtype(letter) for letter, code in _CODES.items()}


class Traffic(NamedTuple):
    """What this process has asked of a device. `replayed` counts kernels that ran in a graph."""

    uploads: int
    downloads: int
    bytes_uploaded: int
    bytes_downloaded: int
    kernels: int
    replayed: int


def traffic(device: str) -> Traffic:
    """The counts of transfers and kernels so far."""
    return Traffic(*_core.device_facts(device)[2])


class DeviceArray:
    """A vector, or columns in Fortran order, on a device: see `to_device`.

    Products and solves return one when they are given an array on a device. Its values are
    complete when the call returns. `cupy.from_dlpack` and `torch.from_dlpack` share its memory.
    """

    def __init__(
        self,
        device: str,
        shape: tuple[int, ...],
        dtype: DType,
        memory: tuple[Any, int] | None = None,
    ) -> None:
        if device not in _DEVICE_TYPES:
            raise ValueError(f"a DeviceArray is on 'cuda' or 'opencl', not on {device!r}")
        if dtype.char not in _CODES:
            raise TypeError(f"a device holds single or double precision, not {dtype}")
        self.device, self.shape, self.dtype = device, shape, dtype
        self.writeable = True
        code = type_code(dtype)
        self._extent = (shape[0], math.prod(shape[1:]))
        held: tuple[Any, int] = memory or _core.device_allocate(device, code, self._extent)
        self._owner, self._address = held
        self._handle = _core.device_borrow(device, self._address, code, self._extent)

    @property
    def ndim(self) -> int:
        """1 or 2."""
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<sprax.DeviceArray {self.shape}, {self.dtype}, on {self.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (self.numpy(), self.device)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> "DeviceArray":
        """The values in another type, on the same device."""
        if not copy and dtype == self.dtype:
            return self
        converted = DeviceArray(self.device, self.shape, np.dtype(dtype))
        _core.vector_assign(self._handle, converted._handle)
        return converted

    def may_overlap(self, other: "DeviceArray") -> bool:
        """Whether the two share memory."""
        first, second = sorted((self, other), key=lambda array: array._address)
        return second._address < first._address + math.prod(first.shape) * first.dtype.itemsize

    def numpy(self) -> Array:
        """A copy on the host."""
        array = np.empty(self.shape, self.dtype, order="F")
        _core.vector_assign(self._handle, array)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError(f"an array on {self.device} reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DEVICE_TYPES[self.device], _core.device_facts(self.device)[0]

    def __dlpack__(
        self,
        *,
        stream: Any = None,  # the host waits for the values, so no stream has to
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        place = self.__dlpack_device__()
        if dl_device is not None and tuple(dl_device) != place:
            if dl_device[0] != _CPU or copy is False:
                raise BufferError(f"the array is on {self.device}: only the host can have a copy")
            values = self.numpy()  # NumPy 1 takes no version
            return (
                values.__dlpack__(max_version=max_version) if max_version else values.__dlpack__()
            )
        source = self.astype(self.dtype) if copy else self
        versioned = max_version is not None and max_version[0] >= 1
        if not (versioned or source.writeable):
            raise BufferError("a read-only array needs DLPack 1.0")
        _core.device_wait(self.device)  # for its zeros, or for the producer that lent it
        code = _CODES[self.dtype.char]
        return _core.dlpack_make(
            source,
            source._address,
            place,
            code,
            self.ndim,
            self._extent,
            versioned,
            not source.writeable,
        )


def _gather(
    span: DeviceArray, first: int, shape: tuple[int, ...], strides: tuple[int, ...]
) -> DeviceArray:
    """Strided values in Fortran order, by way of the host."""
    steps = [stride * span.dtype.itemsize for stride in strides]
    values = np.lib.stride_tricks.as_strided(span.numpy()[first:], shape, steps)
    return to_device(values, span.device)


def _export_of(x: Any, device: str, name: str) -> Any:
    """The capsule, with the producer's work put before that of the library's stream."""
    ordinal, stream, _ = _core.device_facts(device)
    if x.__dlpack_device__()[1] != ordinal:
        raise ValueError(
            f"{name} is on another {device} device than number {ordinal}, which sprax uses"
        )
    keywords = {"stream": stream} if device == "cuda" else {}
    try:
        return x.__dlpack__(max_version=(1, 0), **keywords)
    except TypeError:  # a producer from before DLPack 1.0
        return x.__dlpack__(**keywords)


def _imported(x: Any, device: str, name: str, share: bool) -> DeviceArray:
    owner, address, _, code, shape, strides, read_only = _core.dlpack_take(
        _export_of(x, device, name)
    )
    if code not in _DTYPES:
        raise TypeError(f"{name} must hold real or complex numbers of single or double precision")
    if len(shape) not in (1, 2):
        raise ValueError(f"{name} has shape {shape}, where (n,) or (n, k) is needed")
    dtype, wanted = _DTYPES[code], (1, shape[0])
    strides = strides or (*shape[1:], 1)
    if 0 in shape or all(n == 1 or strides[i] == wanted[i] for i, n in enumerate(shape)):
        array = DeviceArray(device, shape, dtype, (owner, address))
        array.writeable = not read_only
        return array
    if share:
        raise ValueError(f"{name} must be contiguous, in Fortran order")
    reaches = [(n - 1) * stride for n, stride in zip(shape, strides, strict=True)]
    first = -sum(reach for reach in reaches if reach < 0)
    memory = owner, address - first * dtype.itemsize
    span = DeviceArray(device, (1 + sum(map(abs, reaches)),), dtype, memory)
    return _gather(span, first, shape, strides)


def device_of(x: Any) -> str | None:
    """The device that holds an array, or None for anything on the host."""
    if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack_device__"):
        return None
    kind = int(x.__dlpack_device__()[0])
    if kind not in (_CPU, _CUDA_HOST, *_DEVICE_NAMES):
        raise TypeError(
            f"sprax cannot use memory of DLPack device type {kind}: copy it to the host"
        )
    return _DEVICE_NAMES.get(kind)


def operand(
    x: Any, name: str, rows: int | None = None, *, share: bool = False
) -> Array | DeviceArray:
    """Like `dense`, but an array on a device stays there. With `share` it is never a copy."""
    device = None if isinstance(x, np.ndarray) else device_of(x)
    if device is None:
        return dense(x, name, rows)
    array = x if isinstance(x, DeviceArray) else _imported(x, device, name, share)
    if rows is not None and rows != len(array):
        raise ValueError(
            f"{name} has shape {array.shape}, where ({rows},) or ({rows}, k) is needed"
        )
    return array


def to_device(x: Any, device: str) -> DeviceArray:
    """A vector or columns on "cuda" or "opencl". An array that is there already is shared."""
    source = operand(x, "x")
    if isinstance(source, DeviceArray) and source.device == device:
        return source
    values = in_columns(np.asarray(source), value_dtype(source.dtype))
    array = DeviceArray(device, values.shape, values.dtype)
    _core.vector_assign(values, array._handle)
    return array
