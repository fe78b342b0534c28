"""Pictures as callers have them, and as the library needs them."""
from collections.abc import Mapping, Sequence
from ctypes import byref, c_int, c_size_t
from dataclasses import dataclass, replace
from typing import Any, Optional, Protocol, Union

import numpy as np
from numpy.typing import NDArray

from . import _c, _pillow
from ._shared import Error, Handle, call, general_first, number_of

_FORMATS = {
    ("uint8", 1): "gray",
    ("uint8", 3): "rgb24",
    ("uint8", 4): "rgba",
    ("uint16", 1): "gray16le",
    ("uint16", 3): "rgb48le",
    ("uint16", 4): "rgba64le",
    ("float16", 4): "rgbaf16",
    ("float32", 1): "grayf32le",
    ("float32", 3): "rgbf32",
    ("float32", 4): "rgbaf32",
}

_TAGS = {
    "matrix": ("709", "601", "2020"),
    "range": (None, "limited", "full"),
    "siting": ("left", "center", "topleft", "top", "bottomleft", "bottom"),
    "scan": ("progressive", "tff", "bff"),
}


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels in a named format, such as "bgr24" or "yuv420p". Each plane is an array whose first axis is its rows."""

    planes: Sequence[NDArray[Any]]  #: a single array stands for one plane
    format: str
    width: Optional[int] = None  #: needed only where it is not the first plane's second axis, as in v210
    matrix: str = "709"
    range: Optional[str] = None
    siting: str = "left"
    scan: str = "progressive"
    transfer: Optional[str] = None  #: such as "pq"; an output that has one is converted to it
    primaries: Optional[str] = None
    peak: float = 0  #: in nits

    def __post_init__(self) -> None:
        planes: Any = self.planes
        if not isinstance(planes, Sequence):
            object.__setattr__(self, "planes", [planes])


class PillowImage(Protocol):
    def getbands(self) -> tuple[str, ...]:
        ...


Pixels = Union[NDArray[Any], Picture, PillowImage]


def _has_plain_rows(plane: NDArray[Any]) -> bool:
    """Whether the library can use it where it lies."""
    return bool(
        plane.dtype.isnative
        and plane[:1].flags.c_contiguous
        and (len(plane) < 2 or abs(plane.strides[0]) >= plane[:1].nbytes)
    )


def _measure(shape: Any) -> list[tuple[int, int]]:
    """The rows of each plane, and the bytes in one."""
    row_bytes, rows = (c_size_t * 4)(), (c_int * 4)()
    call("shd_measure", byref(shape), row_bytes, rows)
    return [size for size in zip(rows, row_bytes) if size[0]]


class Frame:
    """A caller's picture in a format of the library's. It is a copy only if no format has its type and its layout."""

    def __init__(self, pixels: Pixels, order: str, is_written: bool = False) -> None:
        self.given = pixels
        self.order = order
        is_bgr = number_of(order, ("rgb", "bgr"), "the order") == 1
        self._is_written = is_written
        self._copies: list[tuple[NDArray[Any], NDArray[Any]]] = []  # the caller's part, and ours
        if isinstance(pixels, Picture):
            self.picture = self._from_planes(pixels)
        elif isinstance(pixels, np.ndarray):
            self.picture = self._from_array(pixels, is_bgr)
        elif _pillow.is_image(pixels) and not is_written:
            self.picture = self._from_array(_pillow.array_of(pixels), False)
        else:
            kinds = "a NumPy array or a Picture" if is_written else "a NumPy array, a PIL image or a Picture"
            raise Error(f"{'the output' if is_written else 'a picture'} is {kinds}, not {type(pixels).__name__}")
        self.image = byref(self._describe())

    def _check(self, array: NDArray[Any]) -> None:
        if self._is_written and not array.flags.writeable:
            raise Error("the output is read-only")

    def _from_planes(self, picture: Picture) -> Picture:
        if not picture.planes or not all(isinstance(plane, np.ndarray) and plane.ndim > 1 for plane in picture.planes):
            raise Error("each plane of a picture is an array with an axis of rows and one of columns")
        planes = []
        for plane in picture.planes:
            self._check(plane)
            holds_floats, dtype = "f16" in picture.format or "f32" in picture.format, plane.dtype.newbyteorder("=")
            if dtype != np.uint8 and holds_floats != (dtype.kind == "f"):
                raise Error(f"{picture.format} holds {'floats' if holds_floats else 'integers'}, not {plane.dtype}")
            dtype = np.dtype(np.float32) if dtype == np.float64 else dtype
            planes.append(plane if dtype == plane.dtype and _has_plain_rows(plane) else np.empty(plane.shape, dtype))
            if planes[-1] is not plane:
                self._copies.append((plane, planes[-1]))
        return replace(picture, planes=planes)

    def _from_array(self, array: NDArray[Any], is_bgr: bool) -> Picture:
        self._check(array)
        channels = {2: 1, 3: array.shape[-1] if array.ndim else 0}.get(array.ndim, 0)
        kind = array.dtype.name
        if array.dtype.kind == "f" and (kind, channels) not in _FORMATS:
            kind = "float32"
        if (kind, channels) not in _FORMATS:
            raise Error(
                "a picture is rows by columns by 1, 3 or 4 channels of uint8, uint16 or floats, "
                f"not {array.shape} of {array.dtype}"
            )
        if is_bgr and channels == 3:
            array, is_bgr = array[..., ::-1], False
        is_bgra = is_bgr and channels == 4
        layouts = [] if is_bgra else [Picture([array], _FORMATS[kind, channels])]
        if kind == "uint8" and channels == 3:
            layouts += [Picture([array[..., ::-1]], "bgr24"), Picture([array[..., n] for n in (1, 2, 0)], "gbrp")]
        if kind == "uint8" and is_bgra:
            layouts += [Picture([array], "bgra")]
        for layout in layouts:
            if array.dtype.name == kind and all(map(_has_plain_rows, layout.planes)):
                return layout
        copy = np.empty(array.shape, kind)
        self._copies = (
            [(array[..., 2::-1], copy[..., :3]), (array[..., 3], copy[..., 3])] if is_bgra else [(array, copy)]
        )
        return Picture([copy], _FORMATS[kind, channels])

    def _describe(self) -> Any:
        picture = self.picture
        height, width = picture.planes[0].shape[:2]
        image = _c.Image(_c.Shape(picture.width or width, height, picture.format.encode()))
        for tag, choices in _TAGS.items():
            setattr(image.shape, tag, number_of(getattr(picture, tag), choices, f"the {tag}"))
        needed, given = _measure(image.shape), [(len(plane), plane[:1].nbytes) for plane in picture.planes]
        if given != needed:
            raise Error(f"the planes of this {picture.format} need (rows, bytes) of {needed}, not {given}")
        for n, plane in enumerate(picture.planes):
            image.data[n], image.stride[n] = plane.ctypes.data, plane.strides[0] if len(plane) > 1 else plane.nbytes
        return image

    @property
    def colours(self) -> Any:
        if not isinstance(self.given, Picture):
            return None
        transfer, primaries = (name.encode() if name else None for name in (self.given.transfer, self.given.primaries))
        return byref(_c.Colours(transfer, primaries, self.given.peak))

    def read(self) -> None:
        """Brings the copy up to date, if there is one."""
        for theirs, ours in self._copies:
            ours[...] = theirs

    def write(self) -> None:
        for theirs, ours in self._copies:
            theirs[...] = ours

    def empty_like(self, shape: Any, colours: Any) -> Union[NDArray[Any], Picture]:
        """A picture of the caller's kind, or an array for an image of Pillow's."""
        if not isinstance(self.given, Picture):
            like = self.given if isinstance(self.given, np.ndarray) else self.picture.planes[0]
            return np.zeros((shape.height, shape.width, *like.shape[2:]), like.dtype.newbyteorder("="))
        shape.format = self.picture.format.encode()
        planes = []
        for old, (rows, size) in zip(self.picture.planes, _measure(shape)):
            planes.append(np.zeros((rows, size // old[0, 0].nbytes, *old.shape[2:]), old.dtype))
        tags: dict[str, Any] = {tag: choices[getattr(shape, tag)] for tag, choices in _TAGS.items()}
        tags.update({tag: _c.text(getattr(colours, tag) or b"") or None for tag in ("transfer", "primaries")})
        tags["peak"] = colours.peak
        return Picture(planes, self.picture.format, shape.width, **tags)


def set_textures(
    bindings: Handle, textures: Optional[Mapping[str, Pixels]], order: str, held: dict[str, Frame]
) -> None:
    """The library has only pointers to them, so they go into `held`. All those are then read."""
    for name, pixels in general_first(textures or {}):
        frame = Frame(pixels, order)
        call("shd_set_colours", bindings, frame.colours, None)
        call("shd_set_texture", bindings, name.encode(), frame.image)
        held[name] = frame
    for frame in held.values():
        frame.read()
