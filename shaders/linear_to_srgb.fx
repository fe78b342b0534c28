// Turns amounts of light into sRGB's codes.
#include "srgb.hlsli"

sampler src;

float3 main(float2 uv : TEXCOORD0) : COLOR { return linear_to_srgb(tex2D(src, uv).rgb); }
