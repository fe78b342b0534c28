"""Runs other people's shaders on Mesa's llvmpipe. HLSL gets there by way of glslang and SPIRV-Cross."""
import ctypes
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Values = Mapping[str, Sequence[float]]

# From the headers of OpenGL and OSMesa.
TEXTURE_2D, FRAMEBUFFER, COLOR_ATTACHMENT, UNIFORM_BUFFER, STATIC_DRAW = 0x0DE1, 0x8D40, 0x8CE0, 0x8A11, 0x88E4
RGBA, RGBA8, UNSIGNED_BYTE, TRIANGLE_STRIP = 0x1908, 0x8058, 0x1401, 5
MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T = range(0x2800, 0x2804)
NEAREST, LINEAR, CLAMP_TO_EDGE, CLAMP_TO_BORDER = 0x2600, 0x2601, 0x812F, 0x812D
VERTEX_SHADER, FRAGMENT_SHADER, LINK_STATUS, ACTIVE_UNIFORMS = 0x8B31, 0x8B30, 0x8B82, 0x8B86
UNIFORM_TYPE, UNIFORM_OFFSET = 0x8A37, 0x8A3B
FLOAT_TYPES = (0x1406, 0x8B50, 0x8B51, 0x8B52)
CORE_PROFILE_4_5 = (0x33, 0x34, 0x36, 4, 0x37, 5, 0)

OBS_PRELUDE = """
#define texture2d Texture2D
Texture2D image;
SamplerState textureSampler;
float2 uv_size, uv_pixel_interval, uv_scale, uv_offset;
float elapsed_time, elapsed_time_start, elapsed_time_show, elapsed_time_active, elapsed_time_enable;
float local_time, loop_second, rand_f, rand_instance_f, rand_activation_f;
int loops;
struct VertData { float4 pos : SV_Position; float2 uv : TEXCOORD0; };
"""


class Refused(Exception):
    """The shader is beyond one of the tools."""


def run(*command: Any) -> str:
    done = subprocess.run(command, capture_output=True, encoding="latin-1")
    if done.returncode != 0:
        raise Refused(f"{Path(command[0]).name} refuses it")
    return done.stdout


def without_effect_syntax(text: str) -> str:
    text = re.sub(r'<\s*(\w+\s+\w+\s*=\s*("[^"]*"|[^;"])*;\s*(//.*\s*)*)+>', "", text)
    text = re.sub(r'uniform\s+string\s+\w+\s*(=\s*"[^"]*")?\s*;?', "", text)
    return re.sub(r"sampler_state\s+(\w+)\s*\{[^}]*\}\s*;?", r"SamplerState \1;", text)


def as_glsl(path: Path, is_obs: bool) -> str:
    text = path.read_text("latin-1").removeprefix("\xef\xbb\xbf") + "\n"
    with tempfile.TemporaryDirectory() as folder:
        hlsl, spirv = Path(folder, "shader.hlsl"), Path(folder, "shader.spv")
        hlsl.write_text(OBS_PRELUDE + without_effect_syntax(text) if is_obs else text, "latin-1")
        # With this, `sampler` is a texture too.
        dialect = ["--hlsl-dx9-compatible"] if "tex2D" in text else []
        options = ["-D", "-V", "-S", "frag", "--auto-map-bindings", "--auto-map-locations", f"-I{path.parent}"]
        run("glslangValidator", *options, *dialect, "-e", "mainImage" if is_obs else "main", "-o", spirv, hlsl)
        glsl = run("spirv-cross", spirv, "--version", "450", "--no-es", "--remove-unused-variables")
    # Every texture is then unit 0, and every block is buffer 0.
    return re.sub(r"layout\(binding = \d+\) |binding = \d+, ", "", glsl)


def vertex_shader(fragment_shader: str) -> str:
    """The first input that it declares gets the coordinates."""
    first = re.search(r"layout\(location = (\d+)\) in (\w+)", fragment_shader)
    location, kind = first.groups() if first else (0, "vec2")
    return f"""#version 450
        layout(location = {location}) out {kind} uv;
        void main() {{
            vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
            uv = {kind}(vec4(corner, 0, 1));
            gl_Position = vec4(2 * corner - 1, 0, 1);
        }}"""


class Llvmpipe:
    """One thread, from a texture of bytes to another."""

    def __init__(self, picture: Pixels) -> None:
        os.environ.update(GALLIUM_DRIVER="llvmpipe", LP_NUM_THREADS="0", MESA_SHADER_CACHE_DISABLE="true")
        self.height, self.width = picture.shape[:2]
        self.gl = gl = ctypes.CDLL("libOSMesa.so.8")
        self.window = ctypes.c_uint()
        gl.OSMesaCreateContextAttribs.restype = ctypes.c_void_p
        context = gl.OSMesaCreateContextAttribs((ctypes.c_int * 7)(*CORE_PROFILE_4_5), None)
        gl.OSMesaMakeCurrent(ctypes.c_void_p(context), ctypes.byref(self.window), UNSIGNED_BYTE, 1, 1)
        gl.glBindVertexArray(self.new("VertexArrays"))
        gl.glBindFramebuffer(FRAMEBUFFER, self.new("Framebuffers"))
        gl.glBindBufferBase(UNIFORM_BUFFER, 0, self.new("Buffers"))
        gl.glFramebufferTexture(FRAMEBUFFER, COLOR_ATTACHMENT, self.bind_texture(picture), 0)
        self.bind_texture(picture)
        gl.glViewport(0, 0, self.width, self.height)

    def new(self, kind: str) -> int:
        name = ctypes.c_uint()
        getattr(self.gl, f"glGen{kind}")(1, ctypes.byref(name))
        return name.value

    def ask(self, question: str, *arguments: Any) -> int:
        answer = ctypes.c_int()
        getattr(self.gl, f"glGet{question}")(*arguments, ctypes.byref(answer))
        return answer.value

    def bind_texture(self, picture: Pixels) -> int:
        texture = self.new("Textures")
        self.gl.glBindTexture(TEXTURE_2D, texture)
        self.gl.glTexImage2D(TEXTURE_2D, 0, RGBA8, self.width, self.height, 0, RGBA, UNSIGNED_BYTE, picture.ctypes)
        return texture

    def link(self, glsl: str) -> int:
        program: int = self.gl.glCreateProgram()
        for stage, text in (VERTEX_SHADER, vertex_shader(glsl)), (FRAGMENT_SHADER, glsl):
            shader = self.gl.glCreateShader(stage)
            self.gl.glShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(text.encode())), None)
            self.gl.glCompileShader(shader)
            self.gl.glAttachShader(program, shader)
        self.gl.glLinkProgram(program)
        if not self.ask("Programiv", program, LINK_STATUS):
            raise Refused("Mesa refuses it")
        return program

    def uniforms(self, program: int, first_words: Sequence[float], values: Values) -> NDArray[np.float32]:
        words = np.zeros(1 << 14, np.float32)
        words[: len(first_words)] = first_words
        for index in range(self.ask("Programiv", program, ACTIVE_UNIFORMS)):
            name, which = ctypes.create_string_buffer(256), ctypes.byref(ctypes.c_uint(index))
            self.gl.glGetActiveUniformName(program, index, len(name), None, name)
            kind, offset = (self.ask("ActiveUniformsiv", program, 1, which, n) for n in (UNIFORM_TYPE, UNIFORM_OFFSET))
            value = values.get(name.value.decode().split(".")[-1].lstrip("_"), [])
            words.view(np.float32 if kind in FLOAT_TYPES else np.int32)[offset // 4 :][: len(value)] = value
        return words

    def use(self, path: Path, is_obs: bool, parameters: Values) -> None:
        glsl = as_glsl(path, is_obs)
        program = self.link(glsl)
        size, step = [self.width, self.height], [1 / self.width, 1 / self.height]
        if is_obs:
            supplied: Values = {"uv_size": size, "uv_pixel_interval": step, "uv_scale": [1, 1]}
            words = self.uniforms(program, [], {**supplied, **parameters})
        else:
            constants = [*step, *size] if "PS_CONSTANTS" in glsl else [*size, 0, 0, *step]
            words = self.uniforms(program, constants, parameters)
        self.gl.glUseProgram(program)
        self.gl.glBufferData(UNIFORM_BUFFER, ctypes.c_size_t(words.nbytes), words.ctypes, STATIC_DRAW)
        filtering, address = (LINEAR, CLAMP_TO_BORDER) if is_obs else (NEAREST, CLAMP_TO_EDGE)
        for setting, choice in (MAG_FILTER, filtering), (MIN_FILTER, filtering), (WRAP_S, address), (WRAP_T, address):
            self.gl.glTexParameteri(TEXTURE_2D, setting, choice)

    def draw(self) -> None:
        self.gl.glDrawArrays(TRIANGLE_STRIP, 0, 4)
        self.gl.glFinish()

    def picture(self) -> Pixels:
        pixels = np.zeros((self.height, self.width, 4), np.uint8)
        self.gl.glReadPixels(0, 0, self.width, self.height, RGBA, UNSIGNED_BYTE, pixels.ctypes)
        return pixels
