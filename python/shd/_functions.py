"""Scripts, whose functions map over arrays."""
from collections.abc import Iterator, Mapping, Sequence
from ctypes import c_size_t
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._pictures import Pixels, set_textures
from ._shared import (
    Error,
    Handle,
    Include,
    Stop,
    Text,
    Values,
    call,
    compile_options,
    compile_text,
    parameters_of,
    run_options,
    set_parameters,
)


class _Value:
    """An input or an output. A vector, matrix or array is the last axis, and a struct of mixed types is a record."""

    def __init__(self, value: Any) -> None:
        self.name, self.type = _c.text(value.name) or "the result", _c.text(value.type)
        self.size: int = value.size
        self.array_type: int = value.array_type
        self.axes = (self.size,) if self.size > 1 else ()
        signed = self.array_type == _c.ARRAY_INT and not self.type.startswith("uint")
        self.dtype = np.dtype("f4" if self.array_type == _c.ARRAY_FLOAT else "i4" if signed else "u4")

    def empty(self, shape: tuple[int, ...], given: Sequence[Any]) -> NDArray[Any]:
        """Records come back as one of the arguments has them, if it has the same type."""
        for value, argument in given:
            if value.type == self.type and isinstance(argument, np.ndarray) and argument.dtype.names:
                return np.empty(shape, argument.dtype)
        return np.empty(shape + self.axes, self.dtype)

    def words_of(self, array: NDArray[Any]) -> NDArray[Any]:
        """A view of the array, if it holds records."""
        if not array.dtype.names:
            return array
        if array.dtype.itemsize != 4 * self.size:
            raise Error(f"{self.name} has {4 * self.size} bytes, but its records have {array.dtype.itemsize}")
        return array.view(np.dtype((self.dtype, self.axes)))

    def converted(self, given: ArrayLike) -> NDArray[Any]:
        array = self.words_of(np.asarray(given))
        if array.dtype == self.dtype:
            return array
        if self.array_type == _c.ARRAY_RECORD:
            raise Error(f"{self.name} mixes floats and integers, so it needs a structured array")
        with np.errstate(invalid="ignore"):
            copy = array.astype(self.dtype)
        if self.array_type == _c.ARRAY_INT and not np.array_equal(copy, array):
            raise Error(f"{self.name} is of type {self.type}, which cannot hold all of these numbers")
        return copy

    def shape_of(self, array: NDArray[Any]) -> tuple[int, ...]:
        """Without the axis of one value."""
        count = array.ndim - len(self.axes)
        if count < 0 or array.shape[count:] != self.axes:
            raise Error(f"{self.name} is of type {self.type}, so the last axis of {array.shape} must be {self.size}")
        return array.shape[:count]

    def rows_of(self, array: NDArray[Any]) -> NDArray[Any]:
        """A row for each value. It is a copy only if no one stride reaches them all."""
        rows = array.reshape(-1, self.size)
        is_strided = abs(rows.strides[0]) >= 4 * self.size and (self.size == 1 or rows.strides[1] == 4)
        return rows if is_strided else np.ascontiguousarray(rows)

    def describe(self, rows: NDArray[Any]) -> Any:
        return _c.Array(rows.ctypes.data, rows.size, self.array_type, rows.strides[0] if len(rows) > 1 else 0)


class Function:
    """A compiled function, which any number of threads may call."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        signature = _c.dll.shd_function_signature(handle).contents
        self._inputs = [_Value(value) for value in _c.items(signature.inputs)]
        self._outputs = [_Value(value) for value in _c.items(signature.outputs)]
        self.name = _c.text(signature.name)
        self.parameters = parameters_of(_c.dll.shd_function_reflection(handle).contents)

    def __call__(
        self,
        *arguments: ArrayLike,
        out: Union[NDArray[Any], Sequence[NDArray[Any]], None] = None,
        parameters: Optional[Values] = None,
        textures: Optional[Mapping[str, Pixels]] = None,
        backend: str = "auto",
        threads: int = 0,
        timeout: Optional[float] = None,
        stop: Optional[Stop] = None,
    ) -> Any:
        """Gives the result, or a tuple of it and the out parameters. The arguments broadcast, as NumPy's do."""
        if len(arguments) != len(self._inputs):
            raise Error(
                f"{self.name} takes ({', '.join(value.name for value in self._inputs)}), not {len(arguments)} arguments"
            )
        given = [(value, value.converted(argument)) for value, argument in zip(self._inputs, arguments)]
        room = [out] if isinstance(out, np.ndarray) else list(out or ())
        if out is not None and len(room) != len(self._outputs):
            raise Error(f"{self.name} has {len(self._outputs)} outputs, not {len(room)}")
        written = [(value, value.words_of(array)) for value, array in zip(self._outputs, room)]
        shapes = [value.shape_of(array) for value, array in given + written]
        try:
            shape = np.broadcast_shapes(*shapes)
        except ValueError:
            raise Error(f"the shapes {shapes} do not broadcast") from None
        if out is None:
            room = [value.empty(shape, list(zip(self._inputs, arguments))) for value in self._outputs]
            written = [(value, value.words_of(array)) for value, array in zip(self._outputs, room)]

        inputs = [v.rows_of(a if a.size == v.size else np.broadcast_to(a, shape + v.axes)) for v, a in given]
        outputs = [value.rows_of(array) for value, array in written]
        for (value, array), rows in zip(written, outputs):
            if (
                array.dtype != value.dtype
                or not array.flags.writeable
                or (array.size and not np.may_share_memory(array, rows))
            ):
                raise Error(f"{value.name} needs a writable array of {value.dtype} whose values are evenly spaced")
        bindings = Handle("bindings", "shd_function_bind", self._handle)
        set_parameters(bindings, parameters)
        set_textures(bindings, textures)
        options = run_options(backend, threads, timeout, stop)
        call("shd_map", self._handle, bindings, *_list(self._inputs, inputs), *_list(self._outputs, outputs), options)
        results = tuple(array if array.ndim else array[()] for array in room)
        return results if len(results) > 1 else results[0]


def _list(values: list[_Value], arrays: list[NDArray[Any]]) -> tuple[Any, c_size_t]:
    return (_c.Array * len(values))(*map(_Value.describe, values, arrays)), c_size_t(len(values))


class Script:
    """A source whose functions are looked up by name: `script["tone"]`, or `script["tone(float3)"]` among overloads."""

    def __init__(
        self,
        source: Text,
        *,
        name: str = "<script>",
        defines: Optional[Mapping[str, object]] = None,
        include: Optional[Include] = None,
        precise: bool = False,
    ) -> None:
        options = compile_options(name, defines, precise)
        self._handle = compile_text("script", "shd_compile_script", source, options, include)
        self._compiled: dict[str, Function] = {}

    def __iter__(self) -> Iterator[str]:
        return iter([_c.text(function.name) for function in _c.items(_c.dll.shd_script_functions(self._handle))])

    def __getitem__(self, name: str) -> Function:
        if name not in self._compiled:
            self._compiled[name] = Function(Handle("function", "shd_script_find", self._handle, name.encode()))
        return self._compiled[name]
