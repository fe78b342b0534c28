// v210, for the shader v210_decode and for the pixel format.
//
// A row is the 10-bit samples Cb0 Y0 Cr0 Y1, Cb1 Y2 Cr1 Y3, ..., three to a 32-bit word, lowest bits first.
#pragma once

// The places in that sequence of Y, Cb and Cr: the luma of pixel `x`, and the chroma of two pixels `pair`.
int3 v210_places(int x, int pair) { return int3(2 * x + 1, 4 * pair, 4 * pair + 2); }

// A division by 3 that is exact for the widest row.
int v210_word(int place) { return (uint)place * 43691 >> 17; }

uint v210_unpack(uint word, int place) { return word >> 10 * (place - 3 * v210_word(place)) & 1023; }

// SDI keeps the lowest and highest four codes for its timing marks.
uint v210_pack(int3 codes, bool3 is_picture) {
    uint3 fields = (is_picture ? clamp(codes, 4, 1019) : 0) << int3(0, 10, 20);
    return fields.x | fields.y | fields.z;
}
