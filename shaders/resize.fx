// Scales to --size, or to a width or a height, with a bicubic or Lanczos filter.
#include "alpha.hlsli"

sampler src = sampler_state { Filter = Point; };

int width < string label = "Width; 0 keeps the shape"; int min = 0; >;
int height < string label = "Height; 0 keeps the shape"; int min = 0; >;
int kernel < string choices = "bicubic, lanczos"; >;

// Each pass changes one side. Scaling along a row is cheapest on the input's own bytes, so it comes first, unless the
// picture between the passes would then be larger than both ends.
static const int first_axis = shd_output_size.x > shd_input_size.x && shd_output_size.y < shd_input_size.y;
static const float2 halfway_size = int2(0, 1) == first_axis ? shd_output_size.xy : shd_input_size.xy;
texture halfway < float2 size = halfway_size; >;
sampler half_scaled = sampler_state { Texture = <halfway>; Filter = Point; };

float sinc(float x) { return x < 1e-4 ? 1 : sin(3.14159265 * x) / (3.14159265 * x); }

// Catmull and Rom's cubic reaches 2 pixels each way, and Lanczos's window 3.
static const float reach = kernel == 0 ? 2 : 3;

float weight_at(float x) {
    if (kernel != 0) return x < reach ? sinc(x) * sinc(x / 3) : 0;
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < reach ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

float4 Scale(float2 uv : TEXCOORD0, uniform sampler from, uniform bool is_first) : COLOR {
    int axis = is_first ? first_axis : 1 - first_axis;
    // The map keeps a plane of chroma at its siting.
    float length = shd_input_size[axis];
    float2 centres = (uv * shd_plane_map.xy + shd_plane_map.zw) * length;
    float centre = axis == 0 ? centres.x : centres.y;
    // When shrinking, the filter widens to take in all the pixels that each new one stands for.
    float widening = max(length * shd_plane_map[axis] / shd_size[axis], 1);
    float first = floor(centre - reach * widening + 0.5) + 0.5;
    float4 sum = 0;
    float total = 0;
    for (int n = 0; n < 2 * reach * widening; ++n) {
        float weight = weight_at(abs(first + n - centre) / widening);
        float4 pixel = tex2D(from, int2(0, 1) == axis ? (first + n) / length : uv);
        sum += weight * (is_first ? premultiply(pixel) : pixel);
        total += weight;
    }
    return is_first ? sum / total : unpremultiply(sum / total);
}

static const float2 asked = float2(width, height);
static const float2 ratios = asked / shd_input_size.xy;

technique {
    pass first < string target = "halfway"; > { PixelShader = compile ps_3_0 Scale(src, true); }
    pass second <
        float2 size = asked > 0 ? asked : shd_input_size.xy * (any(asked > 0) ? ratios.yx : 1);
        bool scales = true;
        string space = "any";
    > { PixelShader = compile ps_3_0 Scale(half_scaled, false); }
}
