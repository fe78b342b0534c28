// Keys on chroma, whatever the brightness, so that a shaded screen goes as well as a lit one.
#include "keying.hlsli"
#include "yuv.hlsli"

float similarity < string label = "Distance within which all is removed"; float min = 0; float max = 1; > = 0.4;
float blend < string label = "Further distance over which it fades in"; float min = 0; float max = 1; > = 0.2;

// Shade scales chroma and brightness alike, so their ratio stays. Near black that ratio is only noise.
float2 shadeless_chroma(float3 rgb) {
    float brightness = max(max(rgb.r, rgb.g), max(rgb.b, 0.15));
    return rgb_to_ycbcr(rgb, 1).yz / brightness;
}

float4 main(float2 uv : TEXCOORD0) : COLOR {
    float4 pixel = tex2D(src, uv);
    float2 key = shadeless_chroma(color);
    // Gray is at a distance of 1.
    return key_out(pixel, uv, distance(shadeless_chroma(pixel.rgb), key) / max(length(key), 0.01), similarity, blend);
}
