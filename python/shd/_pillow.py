"""Between Pillow's images and arrays. Pillow is never imported: whoever has one of its images has done that."""
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._shared import Error


def is_image(pixels: object) -> bool:
    return "PIL.Image" in sys.modules and isinstance(pixels, sys.modules["PIL.Image"].Image)


def array_of(image: Any) -> NDArray[Any]:
    if image.mode == "F":
        return np.asarray(image)
    if image.mode.startswith("I"):  # Pillow opens some files of 16 bits as 32
        numbers = np.asarray(image)
        if numbers.min(initial=0) < 0 or numbers.max(initial=0) > 65535:
            raise Error(f"an image of mode {image.mode} must hold numbers from 0 to 65535")
        return numbers.astype(np.uint16, copy=False)
    has_alpha = image.mode in ("RGBA", "RGBa", "LA", "La", "PA") or "transparency" in image.info
    has_alpha |= image.mode == "P" and image.palette is not None and image.palette.mode == "RGBA"
    mode = "RGBA" if has_alpha else "L" if image.mode in ("1", "L") else "RGB"
    straight = image.convert("LA") if image.mode == "La" else image
    return np.asarray(straight if straight.mode == mode else straight.convert(mode))


def image_like(source: Any, array: NDArray[Any]) -> Any:
    """It keeps what the source says of itself, as far as that is still true."""
    was_gray = source.mode[0] in "1IF" or source.mode in ("L", "LA", "La")
    if was_gray and array.shape[2:] == (3,) and (array == array[..., :1]).all():
        array = array[..., 0]
    image = sys.modules["PIL.Image"].fromarray(array)
    keeps_profile = was_gray == (array.ndim == 2) and source.mode not in ("CMYK", "LAB")
    outdated = {"transparency", "background"} | (set() if keeps_profile else {"icc_profile"})
    image.info = {key: value for key, value in source.info.items() if key not in outdated}
    return image
