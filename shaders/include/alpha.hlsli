// Pictures have straight alpha. Filtering and layering need colours that are weighted by it.
#pragma once

float4 premultiply(float4 pixel) { return float4(pixel.rgb * pixel.a, pixel.a); }
float4 unpremultiply(float4 pixel) { return float4(pixel.a > 0 ? pixel.rgb / pixel.a : 0, pixel.a); }

float4 over(float4 front, float4 back) {
    return unpremultiply(premultiply(front) + premultiply(back) * (1 - front.a));
}
