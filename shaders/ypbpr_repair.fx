// Mends component video that was captured through RGB inputs.
//
// The green plug carries Y, the blue one Pb and the red one Pr. Levels depend on the card.
#include "yuv_parameters.hlsli"

sampler src;

float3 offset < string label = "Added to Y, Pb and Pr"; float min = -0.5; float max = 0.5; > = 0;
float3 gain < string label = "Then multiplies them"; float min = 0; float max = 2; > = 1;

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 ycbcr = stored_to_ycbcr(tex2D(src, uv).gbr);
    return ycbcr_to_rgb((ycbcr + offset) * gain, standard);
}
