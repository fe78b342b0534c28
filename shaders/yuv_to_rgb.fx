// Takes red, green and blue as Y, Cb and Cr, and gives the colour that they stand for.
#include "yuv_parameters.hlsli"

sampler src;

float3 main(float2 uv : TEXCOORD0) : COLOR { return ycbcr_to_rgb(stored_to_ycbcr(tex2D(src, uv).rgb), standard); }
