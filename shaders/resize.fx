// Scales to --size, or to a width or a height, with a bicubic or Lanczos filter.
#include "alpha.hlsli"

sampler src = sampler_state { Filter = Point; };

int width < string label = "Width; 0 keeps the shape"; int min = 0; >;
int height < string label = "Height; 0 keeps the shape"; int min = 0; >;
int kernel < string choices = "bicubic, lanczos"; >;

// The first pass changes only the height.
texture columns < float2 size = float2(shd_input_size.x, shd_size.y); >;
sampler scaled_columns = sampler_state { Texture = <columns>; Filter = Point; };

float sinc(float x) { return x < 1e-4 ? 1 : sin(3.14159265 * x) / (3.14159265 * x); }

// Catmull and Rom's cubic reaches 2 pixels each way, and Lanczos's window 3.
static const float reach = kernel == 0 ? 2 : 3;

float weight_at(float x) {
    float cubic = x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
    return x >= reach ? 0 : kernel == 0 ? cubic : sinc(x) * sinc(x / 3);
}

float4 Scale(float2 uv : TEXCOORD0, uniform sampler from, uniform int axis) : COLOR {
    // When shrinking, the filter widens to take in all the pixels that each new one stands for.
    float length = shd_input_size[axis];
    float widening = max(length / shd_size[axis], 1);
    float centre = uv[axis] * length;
    float first = floor(centre - reach * widening + 0.5) + 0.5;
    float4 sum = 0;
    float total = 0;
    for (int n = 0; n < 2 * reach * widening; ++n) {
        float weight = weight_at(abs(first + n - centre) / widening);
        float2 at = uv;
        at[axis] = (first + n) / length;
        float4 pixel = tex2D(from, at);
        sum += weight * (axis == 1 ? premultiply(pixel) : pixel);
        total += weight;
    }
    return axis == 1 ? sum / total : unpremultiply(sum / total);
}

static const float2 asked = float2(width, height);
static const float2 ratios = asked / shd_input_size.xy;

technique {
    pass down < string target = "columns"; > { PixelShader = compile ps_3_0 Scale(src, 1); }
    pass across <
        float2 size = asked > 0 ? asked : shd_input_size.xy * (any(asked > 0) ? ratios.yx : 1);
        bool scales = true;
    > { PixelShader = compile ps_3_0 Scale(scaled_columns, 0); }
}
