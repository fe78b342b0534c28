"""The parts of shd.h that the module uses."""
import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

_folder = Path(__file__).resolve().parent
dll = ctypes.CDLL(str(_folder / (_folder / "library_path").read_text()))


def _struct(**fields: Any) -> Any:
    return type("Struct", (Structure,), {"_fields_": list(fields.items())})


def _list(item: Any) -> Any:
    return POINTER(POINTER(item))


Diagnostic = _struct(is_error=c_int, file=c_char_p, line=c_int, column=c_int, message=c_char_p, text=c_char_p)
Error = _struct(cause=c_int, message=c_char_p, diagnostics=_list(Diagnostic))
Source = _struct(name=c_char_p, text=c_char_p, size=c_size_t)
Include = CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p, POINTER(Source))
CompileOptions = _struct(
    size=c_size_t,
    name=c_char_p,
    defines=POINTER(c_char_p),
    include=Include,
    include_context=c_void_p,
    entry=c_char_p,
    technique=c_char_p,
    host=c_int,
    space=c_int,
    is_snippet=c_int,
    precise=c_int,
)
LibraryShader = _struct(name=c_char_p, summary=c_char_p)
Choice = _struct(name=c_char_p, value=c_double)
Parameter = _struct(
    name=c_char_p,
    type=c_char_p,
    label=c_char_p,
    size=c_size_t,
    default_value=POINTER(c_double),
    minimum=c_double,
    maximum=c_double,
    step=c_double,
    choices=_list(Choice),
    is_colour=c_int,
)
Texture = _struct(name=c_char_p, role=c_int)
Reflection = _struct(
    host=c_int,
    host_evidence=c_char_p,
    space=c_int,
    computes_alpha=c_int,
    parameters=_list(Parameter),
    textures=_list(Texture),
    passes=c_void_p,
    warnings=_list(Diagnostic),
)
Shape = _struct(
    width=c_int,
    height=c_int,
    format=c_char_p,
    matrix=c_int,
    range=c_int,
    siting=c_int,
    scan=c_int,
    pixel_aspect=c_int * 2,
)
Image = _struct(shape=Shape, data=c_void_p * 4, stride=c_ssize_t * 4)
Colours = _struct(transfer=c_char_p, primaries=c_char_p, peak=c_double)
Reduction = _struct(name=c_char_p, size=c_size_t, values=POINTER(c_double))
RunOptions = _struct(
    size=c_size_t,
    backend=c_int,
    threads=c_int,
    filter=c_int,
    address=c_int,
    chroma=c_int,
    alpha=c_int,
    max_iterations=c_uint32,
    scheduler=c_void_p,
    scheduler_context=c_void_p,
    stop=c_void_p,
    timeout=c_double,
    device=c_int,
    dithers=c_int,
)
Value = _struct(name=c_char_p, type=c_char_p, kinds=c_char_p)
Signature = _struct(name=c_char_p, inputs=_list(Value), outputs=_list(Value))
Array = _struct(data=c_void_p, count=c_size_t, type=c_int, stride=c_ssize_t)

ROLE_EXTRA = 1
ARRAY_RECORD = 2

dll.shd_version.restype = dll.shd_host_name.restype = c_char_p
dll.shd_library.restype = _list(LibraryShader)
dll.shd_shader_reflection.restype = dll.shd_function_reflection.restype = POINTER(Reflection)
dll.shd_script_functions.restype = _list(Signature)
dll.shd_function_signature.restype = POINTER(Signature)


def items(pointers: Any) -> list[Any]:
    """Of a list that ends with NULL."""
    found: list[Any] = []
    while pointers[len(found)]:
        found.append(pointers[len(found)].contents)
    return found


def text(value: bytes) -> str:
    """Sources may be in any encoding, and messages quote them."""
    return value.decode(errors="replace")
