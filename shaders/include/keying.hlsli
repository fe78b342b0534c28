// What the keyers share: all but how far a colour is from the key.
#pragma once
#include "alpha.hlsli"

sampler src;
Texture2D background < bool optional = true; >;
SamplerState nearest { Filter = Point; };

float3 color < string label = "Colour to remove"; string widget = "color"; > = {0, 1, 0};
float despill < string label = "How much of the screen's cast to remove"; float min = 0; float max = 1; > = 0;
bool matte < string label = "Show the alpha as gray"; > = false;

// The key's strongest channel may not exceed the mean of the other two.
float3 without_spill(float3 rgb) {
    float3 is_key = color.g >= max(color.r, color.b) ? float3(0, 1, 0) : color.b >= color.r ? float3(0, 0, 1) : float3(1, 0, 0);
    return rgb - saturate(despill) * is_key * max(dot(rgb, 1.5 * is_key - 0.5), 0);
}

// A linear sampler would blend in the colour of pixels that cannot be seen.
float4 background_at(float2 uv, float2 size) {
    if (all(size == shd_size.xy)) return background.Sample(nearest, uv);
    float2 corner = floor(uv * size - 0.5) + 0.5;
    float4 sum = 0;
    for (int n = 0; n < 4; ++n) {
        float2 texel = corner + int2(n % 2, n / 2);
        float2 weight = 1 - abs(uv * size - texel);
        sum += weight.x * weight.y * premultiply(background.Sample(nearest, texel / size));
    }
    return unpremultiply(sum);
}

float4 key_out(float4 pixel, float2 uv, float difference, float similarity, float blend) {
    pixel.a *= saturate((difference - similarity) / max(blend, 1e-9));
    if (despill > 0) pixel.rgb = without_spill(pixel.rgb);
    if (matte) return float4(pixel.aaa, 1);

    // A texture that is not set has no size. One that is set fills the frame and keeps its shape.
    float2 size;
    background.GetDimensions(size.x, size.y);
    if (size.x == 0) return pixel;
    float2 stretch = shd_size.xy / size;
    return over(pixel, background_at((uv - 0.5) * stretch / max(stretch.x, stretch.y) + 0.5, size));
}
