"""Mesa's software renderer, as another implementation of sampling and of GLSL."""
import ctypes

import numpy as np
import pytest

# From the headers of OpenGL.
TEXTURE_2D, CUBE_MAP, FIRST_FACE, SEAMLESS = 0x0DE1, 0x8513, 0x8515, 0x884F
RGBA, RGBA32F, FLOAT, FRAGMENT_SHADER, LINK_STATUS = 0x1908, 0x8814, 0x1406, 0x8B30, 0x8B82
MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T = 0x2800, 0x2801, 0x2802, 0x2803
FILTERS = {"Point": 0x2600, "Linear": 0x2601}
ADDRESSES = {"Clamp": 0x812F, "Wrap": 0x2901, "Mirror": 0x8370}


def render(expression, pixels, size, filters=("Linear", "Linear", "Linear"), address="Clamp"):
    """A GLSL expression of `uv` and the sampler `s`, which is a cube if there are six pictures, and else has mipmaps.

    The filters are for magnifying, for minifying and between levels."""
    source = f"""#version 130
        uniform sampler{"Cube" if pixels.ndim == 4 else "2D"} s;
        void main() {{ vec2 uv = gl_FragCoord.xy / vec2{size}; gl_FragColor = {expression}; }}"""
    return draw(source, pixels, size, filters, address)


def draw(source, pixels, size, filters=("Linear", "Linear", "Linear"), address="Clamp"):
    """A fragment shader, all of whose samplers show `pixels`. The first row is the one at y = 0."""
    try:
        library = ctypes.CDLL("libOSMesa.so.8")
    except OSError:
        pytest.skip("there is no OSMesa to compare with")
    library.OSMesaCreateContext.restype = library.OSMesaGetProcAddress.restype = ctypes.c_void_p

    def gl(name, *arguments):
        arguments = [ctypes.c_void_p(x.ctypes.data) if isinstance(x, np.ndarray) else x for x in arguments]
        return ctypes.CFUNCTYPE(ctypes.c_int)(library.OSMesaGetProcAddress(b"gl" + name.encode()))(*arguments)

    target = np.zeros((size[1], size[0], 4), np.float32)
    context = ctypes.c_void_p(library.OSMesaCreateContext(RGBA, None))
    assert library.OSMesaMakeCurrent(context, ctypes.c_void_p(target.ctypes.data), FLOAT, *size)

    is_cube = pixels.ndim == 4
    kind = CUBE_MAP if is_cube else TEXTURE_2D
    for n, face in enumerate(np.ascontiguousarray(pixels if is_cube else [pixels], np.float32)):
        gl("TexImage2D", FIRST_FACE + n if is_cube else kind, 0, RGBA32F, *face.shape[1::-1], 0, RGBA, FLOAT, face)
    gl("Enable", SEAMLESS if filters[0] == "Linear" else kind)
    gl("GenerateMipmap", kind)
    magnify, minify, between = (FILTERS[name] for name in filters)
    gl("TexParameteri", kind, MAG_FILTER, magnify)
    gl("TexParameteri", kind, MIN_FILTER, minify if is_cube else 0x2700 + minify % 2 + 2 * (between % 2))
    for axis in WRAP_S, WRAP_T:
        gl("TexParameteri", kind, axis, ADDRESSES[address])

    shader, program, is_linked = gl("CreateShader", FRAGMENT_SHADER), gl("CreateProgram"), np.zeros(1, np.int32)
    gl("ShaderSource", shader, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
    gl("CompileShader", shader)
    gl("AttachShader", program, shader)
    gl("LinkProgram", program)
    gl("GetProgramiv", program, LINK_STATUS, is_linked)
    assert is_linked[0], source
    gl("UseProgram", program)
    gl("Recti", -1, -1, 1, 1)
    gl("Finish")
    library.OSMesaDestroyContext(context)
    return target
