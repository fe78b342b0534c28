// Unpacks v210, ten-bit 4:2:2 in 32-bit words, to planar YUV.
//
// `--in-format v210` does the same for any shader, with the same functions. This one shows how: it takes
// the input as plain words, so it also works on words that came as an RGBA picture.
#include "v210.hlsli"

Texture2D<uint> words < bool words = true; >;

int width < string label = "Width in pixels, if the input is not known to be v210"; int min = 0; int max = 4096; >;

float3 Decode(float4 position : SV_Position) : COLOR {
    int2 at = position.xy;
    int3 places = v210_places(at.x, at.x >> 1);
    uint3 codes;
    for (int n = 0; n < 3; ++n) codes[n] = v210_unpack(words[int2(v210_word(places[n]), at.y)], places[n]);
    return codes / 1023.0;
}

// Two pixels give the same chroma, and "nearest" stores their average.
technique {
    pass <
        string space = "yuv";
        string format = "yuv422p10le";
        string chroma = "nearest";
        float2 size = float2(width > 0 ? width : shd_input_size.x, shd_input_size.y);
    > { PixelShader = compile ps_5_0 Decode(); }
}
