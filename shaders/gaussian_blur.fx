// Blurs with a Gaussian, down the columns and then along the rows.
#include "alpha.hlsli"

sampler src;

float sigma < string label = "Standard deviation in pixels"; float min = 0; float max = 50; > = 2;

// A wide blur leaves no fine detail, so it is computed only at every few pixels, and a cubic B-spline fills in the
// rest. The cost then does not grow with sigma. The spline needs one sample before the picture and two after it.
static const float2 size = shd_output_size.xy;
static const float2 deviation = min(max(sigma, 0), 1e5) * shd_plane_scale;  // so that its square is finite
static const float2 spacing = max(floor(deviation / 1.3), 1);
static const float2 margin = spacing > 1 ? 1 : 0;
static const float2 samples = floor((size - 1) / spacing) + 1 + 3 * margin;
// The spline blurs a little too.
static const float2 variance = deviation * deviation - margin * spacing * spacing / 3;

texture few_rows < float2 size = float2(size.x, samples.y); >;
texture coarse < float2 size = samples; >;
texture whole_rows < float2 size = float2(size.x, samples.y); >;
sampler of_few_rows = sampler_state { Texture = <few_rows>; Filter = Point; };
sampler of_coarse = sampler_state { Texture = <coarse>; Filter = Point; };
sampler of_whole_rows = sampler_state { Texture = <whole_rows>; Filter = Point; };

float4 Blur(float2 uv : TEXCOORD0, float2 xy : VPOS, uniform sampler from, uniform int axis) : COLOR {
    float centre = (floor(xy[axis]) - margin[axis]) * spacing[axis] + 0.5;
    int radius = ceil(3 * sqrt(variance[axis]));
    float4 sum = 0;
    float total = 0;
    for (int n = -radius; n <= radius; ++n) {
        float weight = exp(-0.5 * n * n / max(variance[axis], 1e-9));
        uv[axis] = (centre + n) / size[axis];
        float4 pixel = tex2D(from, uv);
        sum += weight * (axis == 1 ? premultiply(pixel) : pixel);
        total += weight;
    }
    return sum / total;
}

float4 spline(sampler from, float2 uv, float2 xy, int axis) {
    float position = floor(xy[axis]) / spacing[axis], first = floor(position), t = position - first, s = 1 - t;
    float4 weights = float4(s * s * s, (3 * t - 6) * t * t + 4, (3 * s - 6) * s * s + 4, t * t * t);
    float4 sum = 0;
    for (int n = 0; n < 4; ++n) {
        uv[axis] = (first + n + 0.5) / samples[axis];
        sum += weights[n] * tex2D(from, uv);
    }
    return sum / (weights.x + weights.y + weights.z + weights.w);
}

float4 Fill(float2 uv : TEXCOORD0, float2 xy : VPOS, uniform sampler from, uniform int axis) : COLOR {
    float4 pixel = spacing[axis] > 1 ? spline(from, uv, xy, axis) : tex2D(from, uv);
    return axis == 1 ? unpremultiply(pixel) : pixel;
}

technique {
    pass down < string target = "few_rows"; > { PixelShader = compile ps_3_0 Blur(src, 1); }
    pass across < string target = "coarse"; > { PixelShader = compile ps_3_0 Blur(of_few_rows, 0); }
    pass fill_rows < string target = "whole_rows"; > { PixelShader = compile ps_3_0 Fill(of_coarse, 0); }
    pass fill_columns < string space = "any"; > { PixelShader = compile ps_3_0 Fill(of_whole_rows, 1); }
}
