// The words of HLSL, for highlighting and completion.
import { modeOf, signatures, words } from "./words.js";

const shapes = ["", ...words("1 2 3 4").flatMap((rows) => [rows, ...words("1 2 3 4").map((n) => `${rows}x${n}`)])];

export const keywords = words(`
  break case cbuffer column_major compile const continue default discard do else extern for if in inline inout out
  namespace pass precise register return row_major sampler_state static struct switch technique typedef uniform while`);

export const types = [
  ...words("bool int uint half float double").flatMap((base) => shapes.map((shape) => base + shape)),
  ...words(
    "void string vector matrix sampler sampler1D sampler2D sampler3D SamplerState texture Texture2D Texture3D RWBuffer",
  ),
];

export const constants = words(`
  true false shd_size shd_input_size shd_levels shd_frame shd_time shd_output_size shd_plane_map shd_duration shd_field
  shd_scan shd_transfer shd_primaries shd_peak shd_alignment shd_subsampling
  shd_plane_scale COLOR TEXCOORD0 VPOS SV_Position SV_Target`);

/** What `-e` code sees. */
export const snippetNames = words("pixel uv xy src");

export const intrinsics = signatures({
  x: `abs acos all any asfloat asin asint asuint atan ceil clip cos cosh countbits D3DCOLORtoUBYTE4 ddx ddx_coarse
      ddx_fine ddy ddy_coarse ddy_fine degrees exp exp2 f16tof32 f32tof16 firstbithigh firstbitlow floor frac fwidth
      isfinite isinf isnan length log log10 log2 normalize radians rcp reversebits round rsqrt saturate sign sin sinh
      sqrt tan tanh trunc`,
  "x, y": "cross distance dot dst fmod max min mul pow",
  "y, x": "atan2",
  "x, y, z": "fma mad",
  "x, low, high": "clamp",
  "from, to, amount": "lerp",
  "edge, x": "step",
  "low, high, x": "smoothstep",
  "x, exponent": "ldexp",
  "x, out exponent": "frexp",
  "x, out whole": "modf",
  "x, out sine, out cosine": "sincos",
  "incident, normal": "reflect",
  "incident, normal, ratio": "refract",
  "x, incident, normal": "faceforward",
  "n_dot_l, n_dot_h, exponent": "lit",
  matrix: "determinant transpose",
  "sampler, u": "tex1D",
  "sampler, uv": "tex2D",
  "sampler, uvw": "tex3D",
  "sampler, uvzw": "tex2Dbias tex2Dlod tex2Dproj",
  "sampler, uv, dx, dy": "tex2Dgrad",
  "counter, amount": "InterlockedAdd",
});

export const methods = signatures({
  "sampler, uv": "Sample Gather GatherRed GatherGreen GatherBlue GatherAlpha",
  "sampler, uv, level": "SampleLevel SampleBias",
  "sampler, uv, dx, dy": "SampleGrad",
  "int3(x, y, 0)": "Load",
  "out width, out height": "GetDimensions",
});

export const mode = modeOf(keywords, types, constants, [...intrinsics.keys(), ...methods.keys()]);
