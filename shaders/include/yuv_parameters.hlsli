// The parameters of the shaders that carry Y'CbCr in the channels of an RGB picture.
#pragma once
#include "yuv.hlsli"

int standard < string label = "Matrix"; string choices = "601, 709, 2020"; > = 1;
int range < string label = "Range of the YUV codes"; string choices = "limited, full"; >;
int bits < string label = "Depth that the codes are scaled for"; int min = 8; int max = 16; > = 8;

static const int code_bits = clamp(bits, 8, 16);
static const float largest_code = (1 << code_bits) - 1;

float3 rgb_to_stored(float3 rgb) { return ycbcr_to_codes(rgb_to_ycbcr(rgb, standard), code_bits, range) / largest_code; }
float3 stored_to_ycbcr(float3 stored) { return codes_to_ycbcr(stored * largest_code, code_bits, range); }
