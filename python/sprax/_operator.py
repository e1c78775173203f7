"""What all linear maps share: products, transposes, and SciPy's LinearOperator protocol."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import (
    ADJOINT,
    DTYPES,
    NO_TRANSPOSE,
    TRANSPOSE,
    Array,
    DType,
    checked_shape,
    complex_like,
    dense,
    in_columns,
    type_code,
    value_dtype,
)
from ._device import DeviceArray, device_of, operand, to_device
from ._distribution import Distribution, handle_of, placement, together
from ._options import Options, handle_for

Function = Callable[[Array], ArrayLike]


def _check_output(out: Array, shape: tuple[int, ...], dtype: DType) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the product has shape {shape}")
    if not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"out holds {out.dtype}, but the product is {dtype}")


def _scalar_kind(scalars: Array) -> DType:
    """The narrowest dtype that is complex if one of the scalars is: they widen no result."""
    return DTYPES[3 if scalars.imag.any() else 0]


class Operator(_core.Product):
    """A linear map: the base of Matrix, MatrixFree, Preconditioner and their transposes.

    SciPy takes one wherever it takes a LinearOperator. One that ranks share has the shape of the
    whole, and its products take and give this rank's rows.

    Attributes:
        distribution: That of the rows, and so of a product. None on one process.
        col_distribution: That of the vectors that it multiplies.
    """

    distribution: Distribution | None = None
    col_distribution: Distribution | None = None

    __array_ufunc__ = None  # so that NumPy leaves x @ A to us

    def __init__(self, handle: "_core.MatrixHandle", op: int = NO_TRANSPOSE) -> None:
        super().__init__(handle, op)
        self._handle = handle
        self._op = op
        self._dtype = DTYPES[_core.matrix_sizes(handle)[0]]
        if (sides := _core.matrix_distributions(handle)) is not None:
            rows, cols = sides if op == NO_TRANSPOSE else sides[::-1]
            self.distribution, self.col_distribution = Distribution(rows), Distribution(cols)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        _, rows, cols, _ = _core.matrix_sizes(self._handle)
        return (rows, cols) if self._op == NO_TRANSPOSE else (cols, rows)

    @property
    def ndim(self) -> int:
        """Always 2."""
        return 2

    @property
    def dtype(self) -> DType:
        """The type of the values."""
        return self._dtype

    @property
    def T(self) -> "Operator":
        """The transpose, as a view."""
        return self._transposed(TRANSPOSE)

    @property
    def H(self) -> "Operator":
        """The conjugate transpose, as a view."""
        return self._transposed(ADJOINT)

    def matvec(self, x: ArrayLike) -> Array:
        """A x, for a vector or for each column of an array."""
        return self.multiply(x)

    def rmatvec(self, x: ArrayLike) -> Array:
        """A^H x, for a vector or for each column of an array."""
        return self.H.multiply(x)

    dot = matmat = matvec
    rmatmat = rmatvec

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<sprax.{type(self).__name__} {rows} x {cols}, {self.dtype}>"

    @property
    def _placing(self) -> Options:
        """The keywords that put another operator on the same ranks."""
        if not self.distribution:
            return {}
        return {"distribution": self.distribution, "col_distribution": self.col_distribution}

    def _count_solves(self, change: int) -> None:
        """Told when a solve with this operator starts and ends."""

    def _transposed(self, op: int) -> "Operator":
        return Transpose(self, op)

    def _in_type(self, dtype: DType) -> "Operator":
        """This map for vectors of another type. The result is never a view."""
        return self if dtype == self.dtype else self._through_python(dtype)

    def _through_python(self, dtype: DType) -> "Operator":
        def in_own_precision(multiply: Function) -> Function:
            return lambda x: multiply(x.astype(complex_like(self.dtype, x.dtype)))

        rmatvec = in_own_precision(self.rmatvec)
        return MatrixFree(
            in_own_precision(self.multiply), self.shape, dtype, rmatvec=rmatvec, **self._placing
        )

    def _for_vectors_of(self, dtype: DType) -> "Operator":
        """This map in the precision of `dtype`. A real one multiplies complex vectors as it is."""
        needed = complex_like(dtype, self.dtype)
        return self if needed == self.dtype else self._in_type(needed)

    def _operand(self, x: ArrayLike, scalars: Array) -> Array:
        """x in the type of its product, by NumPy's rules."""
        cols = self.col_distribution
        array = cols._part(x, "x") if cols else dense(x, "x", self.shape[1])
        return in_columns(array, np.result_type(self.dtype, array.dtype, _scalar_kind(scalars)))

    def _vectors(self, x: Array, y: Array) -> "tuple[Array | _core.VectorHandle, ...]":
        """The operand and the result of a product, as C takes them."""
        rows, cols = self.distribution, self.col_distribution
        return (cols._vector(x), rows._vector(y)) if rows and cols else (x, y)

    def _multiply_any(
        self, x: ArrayLike, out: Array | None = None, *, alpha: complex = 1, beta: complex = 0
    ) -> Array:
        """`multiply`, for arguments that C cannot take as they are."""
        rows = self.distribution
        if rows:  # every rank makes this call, whatever it was given
            unscaled = type(alpha) is type(beta) is int and (alpha, beta) == (1, 0)
            done = _core.shared_multiply(self._handle, self._op, x if unscaled else None, out)
            if done is not None:
                return done
        with together(rows):
            if hasattr(x, "tocoo") or isinstance(x, Operator):
                raise TypeError(f"x must be a dense array, not {type(x).__name__}")
            scales = np.array([alpha, beta], np.clongdouble)
        if not rows and (device := device_of(x if out is None else out)) is not None:
            return cast(Array, self._multiply_on(device, x, out, scales))
        x = self._operand(x if rows else operand(x, "x"), scales)
        shape = (rows.owned if rows else self.shape[0], *x.shape[1:])
        with together(rows):
            if out is None:
                if beta:
                    raise ValueError("beta scales the old values of out, but there is no out")
                out = np.empty(shape, x.dtype, order="F")
            _check_output(out, shape, x.dtype)
        dtype = np.result_type(x.dtype, out.dtype) if beta else x.dtype
        if rows:  # ranks in different products would wait for each other for ever
            dtype = rows._ranks.common(
                dtype,
                matrix=_core.matrix_sizes(self._handle)[3],
                transposition=self._op if self.dtype.kind == "c" else self._op != NO_TRANSPOSE,
                columns=math.prod(shape[1:]),
            )
        x = in_columns(x, dtype)
        direct = out.dtype == x.dtype and out.flags.f_contiguous and out.flags.aligned
        if direct and not np.may_share_memory(x, out):
            y = out
        else:
            y = np.array(out, x.dtype, order="F") if beta else np.empty(shape, x.dtype, order="F")
        self._for_vectors_of(x.dtype)._apply(scales, *self._vectors(x, y))
        if y is not out:
            out[...] = y
        return out

    def _multiply_on(self, device: str, x: Any, out: Any, scales: Array) -> Any:
        """`multiply`, with the result in a device's memory."""
        source = to_device(operand(x, "x", self.shape[1]), device)
        dtype = np.result_type(self.dtype, source.dtype, _scalar_kind(scales))
        shape = (self.shape[0], *source.shape[1:])
        if out is None and scales[1]:
            raise ValueError("beta scales the old values of out, but there is no out")
        y = DeviceArray(device, shape, dtype) if out is None else operand(out, "out", share=True)
        if not isinstance(y, DeviceArray) or (y.shape, y.dtype, y.writeable) != (
            shape,
            dtype,
            True,
        ):
            raise ValueError(f"out must be writeable, of shape {shape} and type {dtype}")
        source = source.astype(dtype, copy=source.may_overlap(y))
        self._for_vectors_of(dtype)._apply(scales, source._handle, y._handle)
        return y if out is None else out

    def _multiply_from_left(self, x: ArrayLike) -> Array:
        array = operand(x, "x")  # a vector on a device stays there
        return self.T.multiply(array) if array.ndim == 1 else self.T.multiply(np.asarray(array).T).T


class Transpose(Operator):
    """The transpose or adjoint of an operator. It copies nothing, and follows updates."""

    def __init__(self, base: Operator, op: int) -> None:
        super().__init__(base._handle, op)
        self.base = base

    def __reduce__(self) -> tuple[Any, ...]:
        return Transpose, (self.base, self._op)

    def _transposed(self, op: int) -> Operator:
        if op == self._op or self.dtype.kind != "c":
            return self.base
        base = self.base  # the one view after the other gives its conjugate
        return MatrixFree(
            lambda x: (base @ x.conj()).conj(),
            base.shape,
            base.dtype,
            rmatvec=base.T.multiply,
            **base._placing,
        )

    def _for_vectors_of(self, dtype: DType) -> Operator:
        return Transpose(self.base._for_vectors_of(dtype), self._op)

    def _in_type(self, dtype: DType) -> Operator:
        return self._through_python(dtype)


class _Products:
    """What C calls for the products of a MatrixFree."""

    def __init__(self, matvec: Function, rmatvec: Function | None, shape: tuple[int, int]) -> None:
        self.matvec, self.rmatvec, self.shape = matvec, rmatvec, shape

    def __call__(self, op: int, x: Array) -> Array:
        function = self.matvec if op == NO_TRANSPOSE else self.rmatvec
        assert function is not None  # C asks for no product that was not offered
        conjugate = op == TRANSPOSE and x.dtype.kind == "c"  # A^T x = conj(A^H conj(x))
        y = np.asarray(function(x.conj() if conjugate else x))
        rows = self.shape[op != NO_TRANSPOSE]
        if y.shape not in ((rows,), (rows, 1), (1, rows)):
            raise ValueError(f"the operator returned shape {y.shape}, where ({rows},) is needed")
        if not np.can_cast(y.dtype, x.dtype, "same_kind"):
            raise TypeError(f"the operator is declared as {x.dtype}, but returned {y.dtype}")
        return in_columns((y.conj() if conjugate else y).reshape(rows), x.dtype)


class MatrixFree(Operator):
    """An operator known only by its products.

    `matvec(x)` returns A x and `rmatvec(x)` returns A^H x, for a vector that they may keep or
    change. `hermitian=True` declares that A = A^H, which lets the automatic solve use CG or MINRES.

    With `distribution=`, or `comm=` for blocks, `shape` is that of the whole. The functions are
    then called on all ranks together, and take and give this rank's rows.
    """

    def __init__(
        self,
        matvec: Function,
        shape: tuple[int, int],
        dtype: DTypeLike = np.float64,
        *,
        rmatvec: Function | None = None,
        hermitian: bool = False,
        **options: Any,
    ) -> None:
        place = placement(options)
        with together(place):
            if not callable(matvec) or not (rmatvec is None or callable(rmatvec)):
                raise TypeError("matvec and rmatvec must be functions")
            shape, code = checked_shape(shape), type_code(np.dtype(dtype))
            settings, cols = handle_for(options), handle_of(place.cols if place else None)
        rows = (
            (place.rows or Distribution._by_rule(place.ranks, "block", shape[0])) if place else None
        )
        self._products = _Products(matvec, matvec if hermitian else rmatvec, shape)
        can_transpose = self._products.rmatvec is not None
        super().__init__(
            _core.matrix_from_function(
                self._products,
                code,
                shape,
                can_transpose,
                hermitian,
                settings,
                handle_of(rows),
                cols,
            )
        )
        self._keywords = {"rmatvec": rmatvec, "hermitian": hermitian, **options}
        if self.distribution and self.col_distribution:
            self._products.shape = self.distribution.owned, self.col_distribution.owned
            self._keywords.update(self._placing)

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild, (
            MatrixFree,
            (self._products.matvec, self.shape, self.dtype),
            self._keywords,
        )

    def _in_type(self, dtype: DType) -> Operator:
        if dtype == self.dtype:
            return self
        return MatrixFree(self._products.matvec, self.shape, dtype, **self._keywords)


def rebuild(make: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """For pickles, whose recipes cannot hold keywords."""
    return make(*arguments, **keywords)


def _has_adjoint(a: Any, dtype: DType) -> bool:
    """Every LinearOperator has `rmatvec`, and only a call shows whether it is defined."""
    if not hasattr(a, "rmatvec"):
        return False
    try:
        a.rmatvec(np.zeros(a.shape[0], dtype))
    except NotImplementedError:
        return False
    return True


def from_linear_operator(a: Any, *, with_adjoint: bool | None = None) -> MatrixFree:
    """From anything with `shape` and `matvec`. By default its adjoint is used if it has one."""
    dtype = getattr(a, "dtype", None)
    if dtype is None:
        dtype = np.asarray(a.matvec(np.zeros(a.shape[1]))).dtype
    dtype = value_dtype(np.dtype(dtype))
    if with_adjoint is None:
        with_adjoint = _has_adjoint(a, dtype)
    return MatrixFree(a.matvec, a.shape, dtype, rmatvec=a.rmatvec if with_adjoint else None)
