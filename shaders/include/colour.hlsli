// Transfer functions and primaries, for the library's shaders and for every conversion that shd makes by itself.
// Both go by the numbers of ITU-T H.273, as shd_transfer and shd_primaries do. Light is what a display gives, and 1 is
// the white of SDR video, which in HDR is 203 nits.
#pragma once
#include "srgb.hlsli"
#include "yuv.hlsli"

static const float white_nits = 203;

// SMPTE ST 2084. The curve has a pole not far above its largest code.
float3 pq_to_light(float3 code) {
    float3 root = pow(clamp(code, 0, 1.5), 32.0 / 2523);
    return 10000 / white_nits * pow((root - 107.0 / 128) / (2413.0 / 128 - 2392.0 / 128 * root), 8192.0 / 1305);
}

float3 light_to_pq(float3 light) {
    float3 root = pow(light * (white_nits / 10000), 1305.0 / 8192);
    return pow((107.0 / 128 + 2413.0 / 128 * root) / (1 + 2392.0 / 128 * root), 2523.0 / 32);
}

// BT.2100's hybrid log-gamma, on a display of 1000 nits.
float3 hlg_to_light(float3 code) {
    code = max(code, 0);
    float3 scene = code <= 0.5 ? code * code / 3 : (exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 / white_nits * pow(dot(scene, luma_weights(2)), 0.2) * scene;
}

float3 light_to_hlg(float3 light) {
    float3 shown = max(light, 0) * (white_nits / 1000);
    float3 scene = shown * pow(max(dot(shown, luma_weights(2)), 1e-20), -1.0 / 6);
    return scene <= 1.0 / 12 ? sqrt(3 * scene) : 0.17883277 * log(12 * scene - 0.28466892) + 0.55991073;
}

// Only linear light can be negative. The curves take that as black.
float3 to_light(float3 code, int transfer) {
    if (transfer == 8) return code;
    if (transfer == 13) return srgb_to_linear(max(code, 0));
    if (transfer == 16) return pq_to_light(code);
    if (transfer == 18) return hlg_to_light(code);
    if (transfer == 4) return pow(code, 2.2);
    if (transfer == 5) return pow(code, 2.8);
    return pow(code, 2.4);  // BT.1886, by which television is shown whichever curve its camera had
}

float3 from_light(float3 light, int transfer) {
    if (transfer == 8) return light;
    if (transfer == 13) return linear_to_srgb(max(light, 0));
    if (transfer == 16) return light_to_pq(light);
    if (transfer == 18) return light_to_hlg(light);
    if (transfer == 4) return pow(light, 1 / 2.2);
    if (transfer == 5) return pow(light, 1 / 2.8);
    return pow(light, 1 / 2.4);
}

// The x and y of red, green, blue and white.
float4x2 chromaticities(int primaries) {
    float2 d65 = {0.3127, 0.329};
    if (primaries == 4) return float4x2(0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.31, 0.316);
    if (primaries == 5) return float4x2(0.64, 0.33, 0.29, 0.6, 0.15, 0.06, d65);
    if (primaries == 6 || primaries == 7) return float4x2(0.63, 0.34, 0.31, 0.595, 0.155, 0.07, d65);
    if (primaries == 9) return float4x2(0.708, 0.292, 0.17, 0.797, 0.131, 0.046, d65);
    if (primaries == 11) return float4x2(0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351);
    if (primaries == 12) return float4x2(0.68, 0.32, 0.265, 0.69, 0.15, 0.06, d65);
    return float4x2(0.64, 0.33, 0.3, 0.6, 0.15, 0.06, d65);
}

float3x3 inverse3x3(float3x3 m) {
    return transpose(float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) / determinant(m);
}

// A row for each primary: how much it stirs each of Bradford's cones, where white stirs them all by 1. So one white
// becomes another.
float3x3 cone_responses(int primaries) {
    float3x3 bradford = {0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296};
    float4x2 xy = chromaticities(primaries);
    float3 cones[4];
    for (int n = 0; n < 4; ++n) cones[n] = mul(bradford, float3(xy[n], 1 - xy[n].x - xy[n].y));
    float3x3 each = float3x3(cones[0] / cones[3], cones[1] / cones[3], cones[2] / cones[3]);
    float3 in_white = mul(float3(1, 1, 1), inverse3x3(each));
    return float3x3(each[0] * in_white.r, each[1] * in_white.g, each[2] * in_white.b);
}

float3 change_primaries(float3 light, int from, int to) {
    if (from == to) return light;
    return mul(light, mul(cone_responses(from), inverse3x3(cone_responses(to))));
}
