// The words of GLSL, apart from the functions, which the compiler lists.
import { words } from "./words.js";

/** It goes by the text, since that need not compile. @param {string} text */
export const isLanguageOf = (text) => /\b(vec[234]|gl_\w+)\b/.test(text) && !/\bfloat[234]\b/.test(text);

export const name = "glsl";

const sizes = words("2 3 4");

export const keywords = words(`
  attribute break case const continue default discard do else flat for highp if in inout layout lowp mediump out precise
  precision return struct switch uniform varying while`);

export const types = [
  ...words("vec bvec ivec uvec mat mat2x mat3x mat4x").flatMap((base) => sizes.map((size) => base + size)),
  ...words("void bool int uint float sampler1D sampler2D sampler3D samplerCube"),
];

export const constants = words("true false gl_FragCoord gl_FragColor");
