// Scales to --size, or to a width or a height, with a bicubic or Lanczos filter.
#include "alpha.hlsli"

sampler src = sampler_state { Filter = Point; };

int width < string label = "Width; 0 keeps the shape"; int min = 0; int max = 4096; >;
int height < string label = "Height; 0 keeps the shape"; int min = 0; int max = 4096; >;
int kernel < string choices = "bicubic, lanczos"; >;
int fit < string label = "What a width and a height of another shape do"; string choices = "stretch, contain, cover"; >;

// Each pass changes one side. Scaling along a row is cheapest on the input's own bytes, so it comes first, unless the
// picture between the passes would then be larger than both ends. But taps that lie far apart in a row are slow to
// read, so where many rows become one, that is done first.
static const float2 shrinking = shd_input_size.xy / shd_output_size.xy;
static const int first_axis = shrinking.y > (shrinking.x < 1 ? 1 : shd_levels.z > 255 ? 2 : 4);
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

float4 Scale(float2 uv : TEXCOORD0, float2 xy : VPOS, uniform sampler from, uniform bool is_first) : COLOR {
    int axis = is_first ? first_axis : 1 - first_axis;
    int length = shd_input_size[axis], halves = 2 * shd_size[axis];
    // The centre counts from a whole pixel near it, since one float would be too coarse for 16 bits. The map keeps a
    // plane of chroma at its siting, and cuts off what does not fit.
    float place = axis == 0 ? uv.x : uv.y;
    int pixel = axis == 0 ? xy.x : xy.y, origin = (int)(place * length) & ~1;
    float centre = ((2 * pixel + 1) * length - halves * origin) / (float)halves +
                   (place * (shd_plane_map[axis] - 1) + shd_plane_map[axis + 2]) * length;
    // When shrinking, the filter widens to take in all the pixels that each new one stands for.
    float widening = max(length * shd_plane_map[axis] / shd_size[axis], 1);
    // A row of interlaced video is made of rows of its own field, and the centre counts in those.
    bool by_field = axis == 1 && shd_scan != 0;
    int field = pixel & 1;
    if (by_field) centre = (centre - field + 0.5) / 2;
    float first = floor(centre - reach * widening + 0.5) + 0.5;
    float4 sum = 0;
    float total = 0;
    for (int n = 0; n < 2 * reach * widening; ++n) {
        float weight = weight_at(abs(first + n - centre) / widening);
        float at = origin + first + n;
        if (by_field) at = 2 * clamp(at - origin / 2 - 0.5, 0, (length - 1 - field) >> 1) + field + 0.5;
        float4 tap = tex2D(from, int2(0, 1) == axis ? at / length : uv);
        sum += weight * (is_first ? premultiply(tap) : tap);
        total += weight;
    }
    return is_first ? sum / total : unpremultiply(sum / total);
}

// A side that follows from the other is whole samples of chroma, in each field.
float2 fitted_size() {
    float2 asked = float2(width, height), ratios = asked / shd_input_size.xy;
    bool2 follows = asked <= 0 || (fit == 1 && ratios.yx > 0 && ratios > ratios.yx);
    float2 grid = shd_alignment * float2(1, shd_scan != 0 ? 2 : 1);
    float2 steps = floor(shd_input_size.xy * ratios.yx / grid + 0.5);
    if (all(asked <= 0)) return shd_input_size.xy;
    return follows ? max(asked > 0 ? min(steps, floor(asked / grid)) : steps, 1) * grid : asked;
}

technique {
    pass first < string target = "halfway"; > { PixelShader = compile ps_3_0 Scale(src, true); }
    pass second <
        float2 size = fitted_size();
        bool scales = true;
        bool crops = fit == 2;
        string space = "any";
    > { PixelShader = compile ps_3_0 Scale(half_scaled, false); }
}
