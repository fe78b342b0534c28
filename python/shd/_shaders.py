"""Shaders, and the streams of pictures that they filter."""
import math
import threading
from collections.abc import Mapping
from ctypes import byref, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any, Optional, TypeVar, Union

import numpy as np
from numpy.typing import NDArray

from . import _c, _pillow
from ._pictures import Frame, Picture, Pixels, set_textures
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
    parameters_of,
    set_parameters,
)

SomePixels = TypeVar("SomePixels", bound=Pixels)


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
        order: str = "rgb",
        options: Options = Options(),
    ) -> SomePixels:
        """Filters one picture into `out`, or into a new one like the source. OpenCV's arrays need `order="bgr"`."""
        return Stream(self).run(
            source, out, parameters=parameters, textures=textures, time=time, order=order, options=options
        )


class Stream:
    """A shader at work on a video. It counts frames, and keeps parameters, textures and earlier frames."""

    def __init__(self, shader: Shader) -> None:
        self.frame = 0
        self.duration = math.inf  #: in seconds
        self._shader = shader._handle
        self._bindings = Handle("bindings", "shd_shader_bind", shader._handle)
        self._lock = threading.Lock()
        # The library holds only pointers to these.
        self._source: Optional[Frame] = None
        self._next: Optional[Frame] = None
        self._textures: dict[str, Frame] = {}

    def run(
        self,
        source: Optional[SomePixels],
        out: Optional[SomePixels] = None,
        *,
        parameters: Optional[Values] = None,
        textures: Optional[Mapping[str, Pixels]] = None,
        time: float = 0,
        order: str = "rgb",
        options: Options = Options(),
        next: Optional[SomePixels] = None,
        field: Optional[int] = None,
    ) -> SomePixels:
        """Makes a frame, as `Shader.run` does. `next` is the frame after `source`, and `field` the one to draw."""
        with self._lock:
            set_parameters(self._bindings, parameters)
            set_textures(self._bindings, textures, order, self._textures)
            target = None if out is None else Frame(out, order, is_written=True)
            given = None if source is None else Frame(source, order)
            call("shd_set_colours", self._bindings, given and given.colours, target and target.colours)
            if given:
                call("shd_set_input", self._bindings, given.image)
                self._source = given
            if next is not None:
                following = Frame(next, order)
                call("shd_set_next_input", self._bindings, following.image)
                self._next = following
            for frame in filter(None, (self._source, self._next, target)):
                frame.read()
            if field is not None:
                call("shd_set_field", self._bindings, field)
            call("shd_set_duration", self._bindings, c_double(self.duration))
            call("shd_set_time", self._bindings, c_int64(self.frame), c_double(time))
            image = self._source.given if not target and self._source and _pillow.is_image(self._source.given) else None
            order = "rgb" if image else self._source.order if self._source else order
            target = target or Frame(self._new_output(options), order, is_written=True)
            call("shd_run", self._shader, self._bindings, target.image, options._for_c())
            target.write()
            self.frame += 1
        drawn: Any = target.given
        result: SomePixels = _pillow.image_like(image, drawn) if image else drawn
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

    def _new_output(self, options: Options) -> Union[NDArray[Any], Picture]:
        shape, colours = _c.Shape(), _c.Colours()
        call("shd_output_colours", self._shader, self._bindings, byref(colours))
        call("shd_output_shape", self._shader, self._bindings, byref(shape))
        like = self._source
        if like and _pillow.is_image(like.given) and like.picture.format in ("gray", "rgb24"):
            is_opaque = c_int()
            call("shd_is_opaque", self._shader, self._bindings, byref(shape), options._for_c(), byref(is_opaque))
            return np.zeros((shape.height, shape.width, 3 if is_opaque else 4), np.uint8)
        return like.empty_like(shape, colours) if like else np.zeros((shape.height, shape.width, 4), np.uint8)
