"""What shaders and functions have in common: errors, handles, options and parameters."""
import math
import weakref
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_size_t, c_void_p, sizeof
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _c

Text = Union[str, bytes]
#: Takes a name and its includer's. Gives None, the text, or a name of its choice for the file and the text.
Include = Callable[[str, str], Union[None, Text, tuple[str, Text]]]
Values = Mapping[str, ArrayLike]

_CAUSES = ("shader", "argument", "unknown name", "system", "cancelled", "deadline")
_BACKENDS = ("auto", "interp", "sse2", "avx2", "avx512", "opencl", "neon")


@dataclass(frozen=True)
class Diagnostic:
    is_error: bool
    file: str
    line: int
    column: int
    message: str
    text: str  #: with the source line and a caret


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    label: str
    default: tuple[float, ...]
    minimum: Optional[float]
    maximum: Optional[float]
    step: Optional[float]
    choices: Mapping[str, float]
    is_colour: bool


class Error(Exception):
    """`cause` is "shader", "argument", "unknown name", "system", "cancelled" or "deadline"."""

    def __init__(self, message: str, cause: str = "argument", diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__("".join(diagnostic.text for diagnostic in diagnostics).rstrip() or message)
        self.cause = cause
        self.diagnostics = list(diagnostics)


def best_backend() -> str:
    """What "auto" stands for here and now: "interp" if the system refuses executable memory."""
    return _BACKENDS[int(_c.dll.shd_best_backend())]


def version() -> str:
    return _c.text(_c.dll.shd_version())


def diagnostics_of(pointers: Any) -> list[Diagnostic]:
    return [
        Diagnostic(bool(d.is_error), _c.text(d.file), d.line, d.column, _c.text(d.message), _c.text(d.text))
        for d in _c.items(pointers)
    ]


def parameters_of(reflection: Any) -> dict[str, Parameter]:
    def describe(p: Any) -> Parameter:
        minimum, maximum, step = (None if math.isnan(number) else number for number in (p.minimum, p.maximum, p.step))
        choices = {_c.text(choice.name): choice.value for choice in _c.items(p.choices)}
        default = tuple(p.default_value[: p.size])
        return Parameter(
            _c.text(p.name),
            _c.text(p.type),
            _c.text(p.label),
            default,
            minimum,
            maximum,
            step,
            choices,
            bool(p.is_colour),
        )

    return {_c.text(p.name): describe(p) for p in _c.items(reflection.parameters)}


def call(name: str, *arguments: Any) -> None:
    """Calls a C function that can fail."""
    function = getattr(_c.dll, name)
    function.restype = POINTER(_c.Error)
    if pointer := function(*arguments):
        error = pointer.contents
        raised = Error(_c.text(error.message), _CAUSES[error.cause], diagnostics_of(error.diagnostics))
        _c.dll.shd_error_free(pointer)
        raise raised


class Handle:
    """What the C function `make` gives as its last argument, freed with this object."""

    def __init__(self, kind: str, make: str, *arguments: Any) -> None:
        self._as_parameter_ = c_void_p()
        call(make, *arguments, byref(self._as_parameter_))
        # At exit, a daemon thread may still be running with it.
        weakref.finalize(self, getattr(_c.dll, f"shd_{kind}_free"), self._as_parameter_).atexit = False


class Stop:
    """Lets one thread cancel the runs of others."""

    def __init__(self) -> None:
        self._handle = Handle("stop", "shd_stop_new")

    def request(self) -> None:
        _c.dll.shd_stop_request(self._handle)


def number_of(choice: Optional[str], choices: Sequence[Optional[str]], what: str) -> int:
    if choice not in choices:
        raise Error(f"{what} is one of {', '.join(repr(name) for name in choices if name)}, not {choice!r}")
    return choices.index(choice)


def encoded(text: Text) -> bytes:
    return text.encode() if isinstance(text, str) else text


def compile_text(kind: str, make: str, source: Text, options: Any, include: Optional[Include]) -> Handle:
    """What `include` raises is raised from here."""
    raised: list[BaseException] = []
    kept: list[bytes] = []

    def find(_context: Any, name: bytes, includer: bytes, found: Any) -> bool:
        try:
            answer = include(_c.text(name), _c.text(includer)) if include else None
            if answer is not None:
                kept[:] = (
                    (encoded(answer[0]), encoded(answer[1])) if isinstance(answer, tuple) else (name, encoded(answer))
                )
                found[0] = _c.Source(*kept, len(kept[1]))
            return answer is not None
        except BaseException as exception:
            raised.append(exception)
            return False

    options.include = _c.Include(find)
    data = encoded(source)
    try:
        return Handle(kind, make, data, c_size_t(len(data)), byref(options))
    finally:
        if raised:
            raise raised[0] from None


HOSTS = [name.decode() for name in takewhile(bool, map(_c.dll.shd_host_name, count()))]


def compile_options(
    name: str, defines: Optional[Mapping[str, object]], precise: bool, host: str = "auto", space: Optional[str] = None
) -> Any:
    macros = [f"{macro}={int(v) if isinstance(v, bool) else v}".encode() for macro, v in (defines or {}).items()]
    options = _c.CompileOptions(sizeof(_c.CompileOptions), name.encode(), (c_char_p * (len(macros) + 1))(*macros))
    options.host = number_of(host, HOSTS, "the host")
    options.space = number_of(space, (None, "rgb", "yuv", "planes", "linear"), "the space")
    options.precise = precise
    return options


@dataclass(frozen=True)
class Options:
    """How to run. The names and choices are those of shdc."""

    backend: str = "auto"
    threads: int = 0
    filter: Optional[str] = None
    address: Optional[str] = None
    chroma: Optional[str] = None
    alpha: str = "auto"
    max_iterations: int = 1_000_000
    timeout: Optional[float] = None  #: in seconds
    stop: Optional[Stop] = None
    device: int = 0
    dither: bool = False

    def _for_c(self) -> Any:
        return byref(
            _c.RunOptions(
                sizeof(_c.RunOptions),
                backend=number_of(self.backend, _BACKENDS, "the back end"),
                threads=self.threads,
                filter=number_of(self.filter, (None, "point", "linear"), "the filter"),
                address=number_of(self.address, (None, "clamp", "wrap", "mirror", "border"), "the address mode"),
                chroma=number_of(self.chroma, (None, "nearest", "linear"), "the chroma filter"),
                alpha=number_of(self.alpha, ("auto", "shader", "source", "opaque"), "the alpha"),
                max_iterations=min(self.max_iterations, 2**32 - 1),
                timeout=0 if self.timeout is None else max(self.timeout, 1e-9),  # in C, 0 means none
                stop=self.stop._handle._as_parameter_ if self.stop else None,
                device=self.device,
                dithers=self.dither,
            )
        )


def general_first(named: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Later ones win, and a link's place says more than its name, which says more than none."""
    return sorted(named.items(), key=lambda item: (item[0][:1].isdigit(), item[0].count(".")))


def set_parameters(bindings: Handle, parameters: Optional[Values]) -> None:
    for name, value in general_first(parameters or {}):
        if isinstance(value, str):
            call("shd_set_text", bindings, name.encode(), value.encode())
        else:
            numbers = np.ascontiguousarray(value, np.float64)
            call("shd_set", bindings, name.encode(), numbers.ctypes.data_as(POINTER(c_double)), c_size_t(numbers.size))
