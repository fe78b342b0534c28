// Blurs with a Gaussian, down the columns and then along the rows.
#include "alpha.hlsli"

sampler src;
texture columns;
sampler blurred_columns = sampler_state { Texture = <columns>; };

float sigma < string label = "Standard deviation in pixels"; float min = 0; float max = 50; > = 2;

float4 Blur(float2 uv : TEXCOORD0, uniform sampler from, uniform float2 direction, uniform bool is_first) : COLOR {
    int radius = ceil(3 * max(sigma, 0));
    float4 sum = 0;
    float total = 0;
    for (int n = -radius; n <= radius; ++n) {
        float weight = exp(-0.5 * n * n / max(sigma * sigma, 1e-9));
        float4 pixel = tex2D(from, uv + n * direction * shd_size.zw);
        sum += weight * (is_first ? premultiply(pixel) : pixel);
        total += weight;
    }
    return is_first ? sum / total : unpremultiply(sum / total);
}

technique {
    pass down < string target = "columns"; > { PixelShader = compile ps_3_0 Blur(src, float2(0, 1), true); }
    pass across { PixelShader = compile ps_3_0 Blur(blurred_columns, float2(1, 0), false); }
}
