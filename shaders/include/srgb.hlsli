// sRGB's curve, for the library's shaders and for the states SRGBTexture and SRGBWriteEnable.
#pragma once

float3 srgb_to_linear(float3 code) { return code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4); }
float3 linear_to_srgb(float3 light) { return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055; }
