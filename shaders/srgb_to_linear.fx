// Turns sRGB's codes into amounts of light, which are what blurs and blends should add up.
#include "srgb.hlsli"

sampler src;

float3 main(float2 uv : TEXCOORD0) : COLOR { return srgb_to_linear(tex2D(src, uv).rgb); }
