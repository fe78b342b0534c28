"""Scripts, whose functions map over arrays."""
from collections.abc import Iterator, Mapping, Sequence
from ctypes import c_double, c_int64, c_size_t
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._pictures import Frame, Pixels, set_textures
from ._shared import (
    Error,
    Handle,
    Include,
    Options,
    Text,
    Values,
    call,
    compile_options,
    compile_text,
    parameters_of,
    set_parameters,
)
from ._values import Value


class Function:
    """A compiled function, which any number of threads may call."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        signature = _c.dll.shd_function_signature(handle).contents
        self._inputs = [Value(value) for value in _c.items(signature.inputs)]
        self._outputs = [Value(value) for value in _c.items(signature.outputs)]
        self.name = _c.text(signature.name)
        self.parameters = parameters_of(_c.dll.shd_function_reflection(handle).contents)

    def __call__(
        self,
        *arguments: ArrayLike,
        out: Union[NDArray[Any], Sequence[NDArray[Any]], None] = None,
        parameters: Optional[Values] = None,
        textures: Optional[Mapping[str, Pixels]] = None,
        time: float = 0,
        order: str = "rgb",
        options: Options = Options(),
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
            records = {
                v.type: a.dtype for v, a in zip(self._inputs, arguments) if isinstance(a, np.ndarray) and a.dtype.names
            }
            room = [value.empty(shape, records) for value in self._outputs]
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
        held: dict[str, Frame] = {}
        set_textures(bindings, textures, order, held)
        call("shd_set_time", bindings, c_int64(0), c_double(time))
        arrays = *_list(self._inputs, inputs), *_list(self._outputs, outputs)
        call("shd_map", self._handle, bindings, *arrays, options._for_c())
        if out is None:
            room = [
                a.astype(bool) if set(v.kinds) == {"b"} and not a.dtype.names else a
                for v, a in zip(self._outputs, room)
            ]
        results = tuple(array if array.ndim else array[()] for array in room)
        return results if len(results) > 1 else results[0]


def _list(values: list[Value], arrays: list[NDArray[Any]]) -> tuple[Any, c_size_t]:
    return (_c.Array * len(values))(*map(Value.describe, values, arrays)), c_size_t(len(values))


class Script:
    """A source whose functions are looked up by name: `script["tone"]`, or `script["tone(float3)"]` among overloads."""

    def __init__(
        self,
        source: Text,
        *,
        name: str = "<script>",
        defines: Optional[Mapping[str, object]] = None,
        include: Optional[Include] = None,
        host: str = "native",
        precise: bool = False,
    ) -> None:
        options = compile_options(name, defines, precise, host)
        self._handle = compile_text("script", "shd_compile_script", source, options, include)
        self._compiled: dict[str, Function] = {}

    def __iter__(self) -> Iterator[str]:
        return iter([_c.text(function.name) for function in _c.items(_c.dll.shd_script_functions(self._handle))])

    def __getitem__(self, name: str) -> Function:
        if name not in self._compiled:
            self._compiled[name] = Function(Handle("function", "shd_script_find", self._handle, name.encode()))
        return self._compiled[name]
