// Turns sRGB's codes into amounts of light, which are what blurs and blends should add up.

sampler src;

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 code = tex2D(src, uv).rgb;
    return code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4);
}
