"""As much of Shadertoy and of mpv as it takes to run their shaders on llvmpipe."""
import operator
import re
from dataclasses import dataclass

import numpy as np
from llvmpipe import CLAMP_TO_EDGE, COLOR_ATTACHMENT, FRAMEBUFFER, LINEAR, MAG_FILTER, MIN_FILTER, RGBA, RGBA8
from llvmpipe import TEXTURE_2D, UNSIGNED_BYTE, WRAP_S, WRAP_T, Llvmpipe, Pixels, Refused

TEXTURE0, RGBA16F, REPEAT, LINEAR_MIPMAP_LINEAR = 0x84C0, 0x881A, 0x2901, 0x2703

SHADERTOY = """#version 450
    #define texture2D texture
    #define HW_PERFORMANCE 0
    #define iGlobalTime iTime
    #define iResolution vec3(textureSize(iChannel0, 0), 1)
    #define iChannelResolution vec3[](iResolution, iResolution, iResolution, iResolution)
    layout(binding = 0) uniform sampler2D iChannel0;
    layout(binding = 1) uniform sampler2D iChannel1, iChannel2, iChannel3;
    uniform float iTime, iTimeDelta = 1.0 / 60, iFrameRate = 60, iChannelTime[4];
    uniform int iFrame;
    uniform vec4 iMouse, iDate = vec4(2000, 0, 1, 0);
    out vec4 shown;
    %s
    void main() { shown = vec4(0, 0, 0, 1); mainImage(shown, gl_FragCoord.xy); }"""

HOOK = """#version 450
    layout(location = 0) in vec2 uv;
    out vec4 saved;
    %s
    void main() { saved = hook(); }"""

BOUND = """
    layout(binding = {unit}) uniform sampler2D {name}_raw;
    #define {name}_pos uv
    #define {name}_size vec2({width}, {height})
    #define {name}_pt (1 / {name}_size)
    #define {name}_tex(place) texture({name}_raw, place)
    #define {name}_texOff(texels) {name}_tex(uv + {name}_pt * vec2(texels))
"""


def set_sampler(mesa: Llvmpipe, minify: int, address: int) -> None:
    for setting, choice in (MAG_FILTER, LINEAR), (MIN_FILTER, minify), (WRAP_S, address), (WRAP_T, address):
        mesa.gl.glTexParameteri(TEXTURE_2D, setting, choice)


class Shadertoy(Llvmpipe):
    """One tab, with the picture in every channel."""

    def __init__(self, picture: Pixels, text: str) -> None:
        picture = np.ascontiguousarray(picture[::-1])
        super().__init__(picture)
        for unit, address in enumerate([CLAMP_TO_EDGE, REPEAT]):
            self.gl.glActiveTexture(TEXTURE0 + unit)
            self.bind_texture(picture)
            self.gl.glGenerateMipmap(TEXTURE_2D)
            set_sampler(self, LINEAR_MIPMAP_LINEAR if "Lod" in text else LINEAR, address)
        self.gl.glUseProgram(self.link(SHADERTOY % text))

    def picture(self) -> Pixels:
        return super().picture()[::-1]


@dataclass
class Texture:
    handle: int
    width: int
    height: int


def evaluate(formula: str, saved: dict[str, Texture]) -> float:
    operators = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
    stack: list[float] = []
    for word in formula.split():
        name, _, side = word.partition(".")
        if word in operators:
            stack[-2:] = [operators[word](*stack[-2:])]
        else:
            stack.append(
                getattr(saved[name], "width" if side[0] == "w" else "height") if name in saved else float(word)
            )
    return stack[0]


class Mpv(Llvmpipe):
    """Passes at the stage MAIN, all of which run. As in the player, they draw 16-bit floats."""

    def __init__(self, picture: Pixels, text: str) -> None:
        super().__init__(picture)
        saved = {"MAIN": Texture(self.bind_texture(picture), self.width, self.height)}
        set_sampler(self, LINEAR, CLAMP_TO_EDGE)
        self.passes: list[tuple[int, list[Texture], Texture]] = []
        blocks = re.findall(r"((?:^//!.*\n)+)((?:(?!//!).*\n)*)", text + "\n", re.M)
        for n, (head, body) in enumerate(blocks):
            commands = re.findall(r"//!(\w+) *(.*?)\s*$", head, re.M)
            said, binds = dict(commands), [name for command, name in commands if command == "BIND"]
            saved["HOOKED"] = saved["MAIN"]
            if said.get("HOOK") != "MAIN" or said.keys() & {"COMPUTE", "OFFSET"} or not saved.keys() >= set(binds):
                raise Refused("it needs more of mpv than the benchmark has")
            size = [round(evaluate(said.get(side, "MAIN." + side.lower()), saved)) for side in ("WIDTH", "HEIGHT")]
            macros = "".join(BOUND.format(unit=k, name=name, **vars(saved[name])) for k, name in enumerate(binds))
            target = self.new_target(*size, RGBA16F if n + 1 < len(blocks) else RGBA8)
            self.passes.append((self.link(HOOK % (macros + body)), [saved[name] for name in binds], target))
            saved[said.get("SAVE", "MAIN")] = target
        self.width, self.height = target.width, target.height

    def new_target(self, width: int, height: int, storage: int) -> Texture:
        target = Texture(self.new("Textures"), width, height)
        self.gl.glBindTexture(TEXTURE_2D, target.handle)
        self.gl.glTexImage2D(TEXTURE_2D, 0, storage, width, height, 0, RGBA, UNSIGNED_BYTE, None)
        set_sampler(self, LINEAR, CLAMP_TO_EDGE)
        return target

    def draw(self) -> None:
        for program, bound, target in self.passes:
            for unit, texture in enumerate(bound):
                self.gl.glActiveTexture(TEXTURE0 + unit)
                self.gl.glBindTexture(TEXTURE_2D, texture.handle)
            self.gl.glFramebufferTexture(FRAMEBUFFER, COLOR_ATTACHMENT, target.handle, 0)
            self.gl.glViewport(0, 0, target.width, target.height)
            self.gl.glUseProgram(program)
            super().draw()
