// Puts Y, Cb and Cr in the red, green and blue channels.
//
// Files need none of this: `--out-format yuv420p` converts by itself.
#include "yuv_parameters.hlsli"

sampler src;

float3 main(float2 uv : TEXCOORD0) : COLOR { return rgb_to_stored(tex2D(src, uv).rgb); }
