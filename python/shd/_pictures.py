"""Shaders, and the pictures that they filter."""
import math
import threading
from collections.abc import Mapping, Sequence
from ctypes import byref, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any, Optional, TypeVar, Union

import numpy as np
from numpy.typing import NDArray

from . import _c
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
    diagnostics_of,
    general_first,
    number_of,
    parameters_of,
    set_parameters,
)

_FORMATS = {
    ("uint8", 1): "gray",
    ("uint8", 3): "rgb24",
    ("uint8", 4): "rgba",
    ("uint16", 1): "gray16le",
    ("uint16", 3): "rgb48le",
    ("uint16", 4): "rgba64le",
    ("float16", 4): "rgbaf16",
    ("float32", 4): "rgbaf32",
}

_TAGS = {
    "matrix": ("709", "601", "2020"),
    "range": (None, "limited", "full"),
    "siting": ("left", "center", "topleft", "top", "bottomleft", "bottom"),
    "scan": ("progressive", "tff", "bff"),
}


@dataclass(frozen=True)
class Picture:
    """Pixels in a named format, such as "bgr24" or "yuv420p". Each plane is an array whose first axis is its rows."""

    planes: Sequence[NDArray[Any]]
    format: str
    width: Optional[int] = None  #: needed only where it is not the first plane's second axis, as in v210
    matrix: str = "709"
    range: Optional[str] = None
    siting: str = "left"
    scan: str = "progressive"
    transfer: Optional[str] = None  #: such as "pq"; an output that has one is converted to it
    primaries: Optional[str] = None
    peak: float = 0  #: in nits


Pixels = Union[NDArray[Any], Picture]
SomePixels = TypeVar("SomePixels", NDArray[Any], Picture)


def _picture_of(pixels: Pixels) -> Picture:
    if isinstance(pixels, Picture):
        return pixels
    if not isinstance(pixels, np.ndarray):
        raise Error(f"a picture is a NumPy array or a Picture, not {type(pixels).__name__}")
    channels = {2: 1, 3: pixels.shape[-1] if pixels.ndim else 0}.get(pixels.ndim, 0)
    if (str(pixels.dtype), channels) not in _FORMATS:
        raise Error(
            "a picture is rows by columns by 1, 3 or 4 of uint8 or uint16, or by 4 of float16 or float32, "
            f"not {pixels.shape} of {pixels.dtype}"
        )
    return Picture([pixels], _FORMATS[str(pixels.dtype), channels])


def _measure(shape: Any) -> list[tuple[int, int]]:
    """The rows of each plane, and the bytes in one."""
    row_bytes, rows = (c_size_t * 4)(), (c_int * 4)()
    call("shd_measure", byref(shape), row_bytes, rows)
    return [size for size in zip(rows, row_bytes) if size[0]]


def image_of(pixels: Pixels, is_written: bool = False) -> Any:
    picture = _picture_of(pixels)
    if not picture.planes or min(plane.ndim for plane in picture.planes) < 2:
        raise Error("each plane of a picture needs an axis of rows and one of columns")
    height, width = picture.planes[0].shape[:2]
    image = _c.Image(_c.Shape(picture.width or width, height, picture.format.encode()))
    for tag, choices in _TAGS.items():
        setattr(image.shape, tag, number_of(getattr(picture, tag), choices, f"the {tag}"))
    needed, given = _measure(image.shape), [(len(plane), plane[:1].nbytes) for plane in picture.planes]
    if given != needed:
        raise Error(f"the planes of this {picture.format} need (rows, bytes) of {needed}, not {given}")
    for n, plane in enumerate(picture.planes):
        if not plane[0].flags.c_contiguous:
            raise Error("the numbers of a row must lie side by side; numpy.ascontiguousarray makes such a copy")
        if is_written and not plane.flags.writeable:
            raise Error("the output is read-only")
        image.data[n], image.stride[n] = plane.ctypes.data, plane.strides[0]
    return image


def _colours_of(pixels: Optional[Pixels]) -> Any:
    if not isinstance(pixels, Picture):
        return None
    transfer, primaries = (name.encode() if name else None for name in (pixels.transfer, pixels.primaries))
    return byref(_c.Colours(transfer, primaries, pixels.peak))


def set_textures(bindings: Handle, textures: Optional[Mapping[str, Pixels]]) -> None:
    for name, pixels in (textures or {}).items():
        call("shd_set_colours", bindings, _colours_of(pixels), None)
        call("shd_set_texture", bindings, name.encode(), byref(image_of(pixels)))


def _empty_like(source: Pixels, shape: Any, colours: Any) -> Pixels:
    picture = _picture_of(source)
    shape.format = picture.format.encode()
    planes = []
    for old, (rows, size) in zip(picture.planes, _measure(shape)):
        planes.append(np.zeros((rows, size // old[0, 0].nbytes, *old.shape[2:]), old.dtype))
    tags: dict[str, Any] = {tag: choices[getattr(shape, tag)] for tag, choices in _TAGS.items()}
    tags.update({tag: _c.text(getattr(colours, tag) or b"") or None for tag in ("transfer", "primaries")})
    tags["peak"] = colours.peak
    return Picture(planes, picture.format, shape.width, **tags) if isinstance(source, Picture) else planes[0]


def library() -> dict[str, str]:
    """The name and the summary of each shader that `Shader.from_library` takes."""
    return {_c.text(shader.name): _c.text(shader.summary) for shader in _c.items(_c.dll.shd_library())}


class Shader:
    """A compiled shader, which any number of threads may use."""

    def __init__(
        self,
        source: Text,
        *,
        name: str = "<shader>",
        defines: Optional[Mapping[str, object]] = None,
        include: Optional[Include] = None,
        entry: str = "",
        technique: str = "",
        host: str = "auto",
        space: Optional[str] = None,
        snippet: bool = False,
        precise: bool = False,
    ) -> None:
        options = compile_options(name, defines, precise, host, space)
        options.entry, options.technique, options.is_snippet = entry.encode(), technique.encode(), snippet
        self._adopt(compile_text("shader", "shd_compile", source, options, include))

    @classmethod
    def from_library(cls, name: str, *, space: Optional[str] = None, precise: bool = False) -> "Shader":
        shader, options = cls.__new__(cls), compile_options(name, None, precise, space=space)
        shader._adopt(Handle("shader", "shd_compile_library", name.encode(), byref(options)))
        return shader

    @classmethod
    def chain(cls, *shaders: "Shader") -> "Shader":
        """Each reads the result of the one before. "sharpen.amount" or "2.amount" names a parameter of one link."""
        if not all(isinstance(link, Shader) for link in shaders):
            raise Error("a chain is made of Shaders, as in Shader.chain(first, second)")
        shader, handles = cls.__new__(cls), (c_void_p * len(shaders))(*(s._handle._as_parameter_ for s in shaders))
        shader._adopt(Handle("shader", "shd_chain", handles, c_size_t(len(shaders))))
        return shader

    def _adopt(self, handle: Handle) -> None:
        self._handle = handle
        reflection = _c.dll.shd_shader_reflection(handle).contents
        self.parameters = parameters_of(reflection)
        self.textures = [_c.text(t.name) for t in _c.items(reflection.textures) if t.role == _c.ROLE_EXTRA]
        self.warnings = diagnostics_of(reflection.warnings)

    def run(
        self,
        source: Optional[SomePixels],
        out: Optional[SomePixels] = None,
        *,
        parameters: Optional[Values] = None,
        textures: Optional[Mapping[str, Pixels]] = None,
        time: float = 0,
        options: Options = Options(),
    ) -> SomePixels:
        """Filters one picture into `out`, or into a new one of the source's format."""
        return Stream(self).run(source, out, parameters=parameters, textures=textures, time=time, options=options)


class Stream:
    """A shader at work on a video. It counts frames, and keeps parameters, textures and earlier frames."""

    def __init__(self, shader: Shader) -> None:
        self.frame = 0
        self.duration = math.inf  #: in seconds
        self._shader = shader._handle
        self._bindings = Handle("bindings", "shd_shader_bind", shader._handle)
        self._lock = threading.Lock()
        # The library holds only pointers to these.
        self._source: Optional[Pixels] = None
        self._next: Optional[Pixels] = None
        self._textures: dict[str, Pixels] = {}

    def run(
        self,
        source: Optional[SomePixels],
        out: Optional[SomePixels] = None,
        *,
        parameters: Optional[Values] = None,
        textures: Optional[Mapping[str, Pixels]] = None,
        time: float = 0,
        options: Options = Options(),
        next: Optional[SomePixels] = None,
        field: Optional[int] = None,
    ) -> SomePixels:
        """Makes a frame, as `Shader.run` does. `next` is the frame after `source`, and `field` the one to draw."""
        with self._lock:
            set_parameters(self._bindings, parameters)
            for name, pixels in general_first(textures or {}):
                set_textures(self._bindings, {name: pixels})
                self._textures[name] = pixels
            call("shd_set_colours", self._bindings, _colours_of(source), _colours_of(out))
            if source is not None:
                call("shd_set_input", self._bindings, byref(image_of(source)))
                self._source = source
            if next is not None:
                call("shd_set_next_input", self._bindings, byref(image_of(next)))
                self._next = next
            if field is not None:
                call("shd_set_field", self._bindings, field)
            call("shd_set_duration", self._bindings, c_double(self.duration))
            call("shd_set_time", self._bindings, c_int64(self.frame), c_double(time))
            target: Any = out if out is not None else self._new_output()
            call("shd_run", self._shader, self._bindings, byref(image_of(target, is_written=True)), options._for_c())
            self.frame += 1
        result: SomePixels = target
        return result

    @property
    def reductions(self) -> dict[str, tuple[float, ...]]:
        """What each target with `reduce` came to in the latest run."""
        found: dict[str, tuple[float, ...]] = {}
        each = _c.Reduction()
        with self._lock:
            while _c.dll.shd_get_reduction(self._bindings, c_size_t(len(found)), byref(each)):
                found[_c.text(each.name)] = tuple(each.values[: each.size])
        return found

    def _new_output(self) -> Pixels:
        shape, colours = _c.Shape(), _c.Colours()
        call("shd_output_colours", self._shader, self._bindings, byref(colours))
        call("shd_output_shape", self._shader, self._bindings, byref(shape))
        like = np.zeros((1, 1, 4), np.uint8) if self._source is None else self._source
        return _empty_like(like, shape, colours)
