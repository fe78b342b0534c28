// The words of GLSL, for highlighting and completion.
import { modeOf, signatures, words } from "./words.js";

/** It goes by the text, since that need not compile. @param {string} text */
export const isLanguageOf = (text) => /\b(vec[234]|gl_\w+)\b/.test(text) && !/\bfloat[234]\b/.test(text);

const sizes = words("2 3 4");

export const keywords = words(`
  attribute break case const continue default discard do else flat for highp if in inout layout lowp mediump out precise
  precision return struct switch uniform varying while`);

export const types = [
  ...words("vec bvec ivec uvec mat mat2x mat3x mat4x").flatMap((base) => sizes.map((size) => base + size)),
  ...words("void bool int uint float sampler1D sampler2D sampler3D samplerCube"),
];

export const constants = words("true false gl_FragCoord gl_FragColor");

export const intrinsics = signatures({
  x: `abs acos acosh all any asin asinh atanh bitCount ceil cos cosh degrees dFdx dFdy exp exp2 findLSB findMSB
      floatBitsToInt floatBitsToUint floor fract fwidth intBitsToFloat inversesqrt isinf isnan length log log2 normalize
      not radians round roundEven sign sin sinh sqrt tan tanh trunc uintBitsToFloat`,
  "x, y": `cross distance dot equal greaterThan greaterThanEqual lessThan lessThanEqual matrixCompMult max min mod
      notEqual outerProduct pow`,
  "y, x": "atan",
  "x, y, z": "fma",
  "x, low, high": "clamp",
  "from, to, amount": "mix",
  "edge, x": "step",
  "low, high, x": "smoothstep",
  "incident, normal": "reflect",
  "incident, normal, ratio": "refract",
  matrix: "determinant inverse transpose",
  "sampler, uv": "texture texture2D textureGather",
  "sampler, uv, level": "textureLod",
  "sampler, uv, offset": "textureOffset",
  "sampler, uv, dx, dy": "textureGrad",
  "sampler, xy, level": "texelFetch",
  "sampler, level": "textureSize",
});

export const methods = signatures({ "": "length" });

export const mode = modeOf(keywords, types, constants, [...intrinsics.keys()]);
