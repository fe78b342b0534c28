"""Between NumPy's arrays and the inputs and outputs of a function."""
import math
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._shared import Error

_DTYPES = {"f": "f4", "i": "i4", "u": "u4", "b": "i4"}


def _kinds_of(dtype: np.dtype[Any]) -> str:
    """A letter for each 32-bit number of a record, and "?" for anything else."""
    if dtype.subdtype:
        return _kinds_of(dtype.subdtype[0]) * math.prod(dtype.shape)
    if dtype.fields:
        return "".join(_kinds_of(field[0]) for field in sorted(dtype.fields.values(), key=lambda field: field[1]))
    return {"float32": "f", "int32": "i", "uint32": "i"}.get(str(dtype), "?")


class Value:
    """Vectors, matrices and arrays are the last axes. A struct is one axis, or a record."""

    def __init__(self, value: Any) -> None:
        self.name, self.type = _c.text(value.name) or "the result", _c.text(value.type)
        self.kinds = _c.text(value.kinds)
        self.size = len(self.kinds)
        self.is_mixed = len({_DTYPES[kind] for kind in self.kinds}) > 1
        self.dtype = np.dtype(_DTYPES[self.kinds[0]])
        numeric = re.fullmatch(r"(?:bool|u?int|half|float|double)(\d?)x?(\d?)(.*)", self.type)
        sizes = re.findall(r"\d+", f"{numeric[3]} {numeric[1]} {numeric[2]}") if numeric else []
        self.axes = tuple(map(int, sizes)) if math.prod(map(int, sizes)) == self.size else (self.size,)

    def empty(self, shape: tuple[int, ...], records: dict[str, np.dtype[Any]]) -> NDArray[Any]:
        """`records` has the types that the caller has used for structs."""
        if self.type in records or self.is_mixed:
            return np.empty(shape, records.get(self.type, ",".join(_DTYPES[kind] for kind in self.kinds)))
        return np.empty(shape + self.axes, self.dtype)

    def words_of(self, array: NDArray[Any]) -> NDArray[Any]:
        """The array, or a view of it if it holds records."""
        if not array.dtype.names and not self.is_mixed:
            return array
        if _kinds_of(array.dtype) != re.sub("[ub]", "i", self.kinds) or array.dtype.itemsize != 4 * self.size:
            fields = ", ".join(_DTYPES[kind] for kind in self.kinds)
            raise Error(f"{self.name} needs a structured array of ({fields}) with no padding, not {array.dtype}")
        return array.view(np.dtype((self.dtype, self.axes)))

    def converted(self, given: ArrayLike) -> NDArray[Any]:
        array = self.words_of(np.asarray(given))
        if array.dtype == self.dtype:
            return array
        if array.dtype.kind not in "biuf":
            raise Error(f"{self.name} takes real numbers, not {array.dtype}")
        with np.errstate(invalid="ignore"):
            copy = array.astype(self.dtype)
        if self.dtype.kind != "f" and not np.array_equal(copy, array):
            raise Error(f"{self.name} is of type {self.type}, which cannot hold all of these numbers")
        return copy

    def shape_of(self, array: NDArray[Any]) -> tuple[int, ...]:
        """Without the axes of one value."""
        count = array.ndim - len(self.axes)
        if count < 0 or array.shape[count:] != self.axes:
            raise Error(f"{self.name} is of type {self.type}, so the shape {array.shape} must end with {self.axes}")
        return array.shape[:count]

    def rows_of(self, array: NDArray[Any]) -> NDArray[Any]:
        """A row for each value. It is a copy only if no one stride reaches them all."""
        rows = array.reshape(-1, self.size)
        is_strided = abs(rows.strides[0]) >= 4 * self.size and (self.size == 1 or rows.strides[1] == 4)
        return rows if is_strided else np.ascontiguousarray(rows)

    def describe(self, rows: NDArray[Any]) -> Any:
        return _c.Array(
            rows.ctypes.data, len(rows), _c.ARRAY_RECORD, rows.strides[0] if len(rows) > 1 else 4 * self.size
        )
