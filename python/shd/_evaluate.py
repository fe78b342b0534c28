"""An expression over arrays, in one pass and with no arrays in between."""
import sys
from collections import ChainMap
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._expressions import Translation, parse
from ._functions import Function, Script
from ._shared import Error, Options

_parsed = lru_cache(256)(parse)


@lru_cache(256)
def _compiled(expression: str, types: tuple[str, ...]) -> Function:
    tree, names = _parsed(expression)
    try:
        source = Translation(tree, dict(zip(names, types))).source
    except RecursionError:
        raise Error("the expression is too long; evaluate it in parts", "shader") from None
    return Script(source, name="<expression>", precise=True)["evaluate"]


def _are_exact(floats: NDArray[Any], integers: NDArray[Any]) -> bool:
    if np.abs(floats).max(initial=0) < 2**24:
        return True
    with np.errstate(invalid="ignore"):
        return bool(np.array_equal(floats.astype(integers.dtype), integers))


def _operand(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray):
        raise Error(f"evaluate would lose the mask of '{name}'; give {name}.filled(numpy.nan)")
    array = np.asarray(value)
    if array.dtype == np.float32 or array.dtype == bool:
        return array
    if array.dtype.kind not in "iuf":
        raise Error(f"'{name}' must hold real numbers, not {array.dtype}")
    with np.errstate(over="ignore"):
        floats = array.astype(np.float32)
    if array.dtype.kind != "f" and not _are_exact(floats, array):
        raise Error(f"evaluate computes in 32-bit floats, which cannot hold all the integers of '{name}' exactly")
    if array.dtype.kind == "f" and np.isinf(floats).any() and (np.isinf(floats) != np.isinf(array)).any():
        raise Error(f"evaluate computes in 32-bit floats, for which some numbers of '{name}' are too large")
    return floats


def evaluate(
    expression: str,
    local_dict: Optional[Mapping[str, ArrayLike]] = None,
    global_dict: Optional[Mapping[str, ArrayLike]] = None,
    *,
    out: Optional[NDArray[Any]] = None,
    options: Options = Options(),
    **variables: ArrayLike,
) -> NDArray[Any]:
    """Computes an expression such as "a * b + sin(c)" for each element, as numexpr does, but always in 32-bit floats.

    The result is float32, or bool for a comparison, whatever the types of the arrays. Variables are looked for among
    the keywords, then in `local_dict` or the caller's locals, then in `global_dict` or its globals. They broadcast.
    """
    caller = sys._getframe(1)
    scopes = (
        caller.f_locals if local_dict is None else local_dict,
        caller.f_globals if global_dict is None else global_dict,
    )
    known: Mapping[str, Any] = ChainMap(variables, *scopes)  # type: ignore[arg-type]
    names = _parsed(expression)[1]
    for keyword in {"casting", "order", "truediv", "optimization"}.intersection(variables).difference(names):
        raise Error(f"evaluate does not have numexpr's option '{keyword}'")
    for name in names:
        if name not in known:
            raise Error(f"the expression has '{name}', which was not given", "unknown name")
    arrays = [_operand(name, known[name]) for name in names]
    function = _compiled(expression, tuple("bool" if array.dtype == bool else "float" for array in arrays))
    if out is None and len({a.shape for a in arrays if a.ndim}) == 1 and all(a.flags.f_contiguous for a in arrays):
        return np.asarray(function(*(array.T for array in arrays), options=options)).T
    if out is None:
        return np.asarray(function(*arrays, options=options))
    if not isinstance(out, np.ndarray):
        raise Error(f"`out` is a NumPy array, not {type(out).__name__}")
    is_direct = out.dtype == np.float32 and out.flags.c_contiguous and function._outputs[0].type == "float"
    if is_direct and not any(array is not out and np.may_share_memory(array, out) for array in arrays):
        function(*arrays, out=out, options=options)
        return out
    try:
        np.copyto(out, function(*arrays, options=options))
    except (TypeError, ValueError) as error:
        raise Error(f"the result does not fit `out`: {error}") from None
    return out
