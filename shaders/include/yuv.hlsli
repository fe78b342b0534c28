// Y'CbCr, for the library's shaders and for every YUV pixel format.
#pragma once

// A standard is 0 for BT.601, 1 for BT.709 and 2 for BT.2020.
float3 luma_weights(int standard) {
    float2 red_blue = standard == 0 ? float2(0.299, 0.114) : standard == 1 ? float2(0.2126, 0.0722) : float2(0.2627, 0.0593);
    return float3(red_blue.x, 1 - red_blue.x - red_blue.y, red_blue.y);
}

// Y runs from 0 to 1. Cb and Cr are how far blue and red lie from it, scaled to run from -1/2 to 1/2.
float3 rgb_to_ycbcr(float3 rgb, int standard) {
    float3 weights = luma_weights(standard);
    float y = dot(rgb, weights);
    return float3(y, (rgb.br - y) * (0.5 / (1 - weights.br)));
}

float3 ycbcr_to_rgb(float3 ycbcr, int standard) {
    float3 weights = luma_weights(standard);
    float2 reach = 2 * (1 - weights.br);
    float green = dot(ycbcr.yz, reach * weights.br / weights.g);
    return float3(ycbcr.x + ycbcr.z * reach.y, ycbcr.x - green, ycbcr.x + ycbcr.y * reach.x);
}

// The codes of black, and how many codes each component spans. Limited range leaves room at both ends. Floats,
// which run from 0 to 1, count as one bit.
float3 black_codes(int bits, bool is_full) { return float3(is_full ? 0 : 16, 128, 128) * (bits == 1 ? 1 : 1 << bits) / 256; }
float3 code_spans(int bits, bool is_full) { return is_full ? (1 << bits) - 1 : float3(219, 224, 224) * (1 << bits) / 256; }

float3 ycbcr_to_codes(float3 ycbcr, int bits, bool is_full) {
    return ycbcr * code_spans(bits, is_full) + black_codes(bits, is_full);
}

float3 codes_to_ycbcr(float3 codes, int bits, bool is_full) {
    return (codes - black_codes(bits, is_full)) / code_spans(bits, is_full);
}
