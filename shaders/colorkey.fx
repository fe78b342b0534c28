// Makes colours near one RGB colour transparent, or shows a background through them.
#include "keying.hlsli"

float similarity < string label = "Distance within which all is removed"; float min = 0; float max = 1; > = 0.3;
float blend < string label = "Further distance over which it fades in"; float min = 0; float max = 1; > = 0.1;

float4 main(float2 uv : TEXCOORD0) : COLOR {
    float4 pixel = tex2D(src, uv);
    // From black to white is a distance of 1, as in FFmpeg's colorkey.
    return key_out(pixel, uv, distance(pixel.rgb, color) / sqrt(3), similarity, blend);
}
