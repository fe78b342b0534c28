// The words of HLSL, apart from the functions, which the compiler lists.
import { words } from "./words.js";

export const name = "hlsl";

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
