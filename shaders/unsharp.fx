// Sharpens by adding to the picture what a Gaussian blur takes from it.
#include "alpha.hlsli"

sampler src;

float amount < string label = "Amount"; float min = 0; float max = 4; > = 0.8;
float sigma < string label = "Size of the detail, in pixels"; float min = 0; float max = 20; > = 1.2;
float threshold < string label = "Contrast that is left alone, such as noise"; float min = 0; float max = 0.2; > = 0;

texture halfway;
sampler half_blurred = sampler_state { Texture = <halfway>; };

static const float2 deviation = clamp(sigma, 0, 1000) * shd_plane_scale;

float4 blur(sampler from, float2 uv, int axis) {
    int radius = ceil(3 * deviation[axis]);
    float4 sum = 0;
    float total = 0;
    for (int n = -radius; n <= radius; ++n) {
        float weight = exp(-0.5 * n * n / max(deviation[axis] * deviation[axis], 1e-9));
        float4 pixel = tex2D(from, uv + n * float2(1 - axis, axis) * shd_size.zw);
        sum += weight * (axis == 1 ? premultiply(pixel) : pixel);
        total += weight;
    }
    return sum / total;
}

float4 Down(float2 uv : TEXCOORD0) : COLOR { return blur(src, uv, 1); }

float3 Sharpen(float2 uv : TEXCOORD0) : COLOR {
    float4 pixel = tex2D(src, uv), blurred = blur(half_blurred, uv, 0);
    float3 detail = blurred.a > 0 ? pixel.rgb - blurred.rgb / blurred.a : 0;
    // Taking the threshold off all detail leaves no step where sharpening starts.
    if (threshold > 0) detail -= clamp(detail, -threshold, threshold);
    return pixel.rgb + amount * detail;
}

technique {
    pass down < string target = "halfway"; > { PixelShader = compile ps_3_0 Down(); }
    pass sharpen < string space = "any"; > { PixelShader = compile ps_3_0 Sharpen(); }
}
