// Turns amounts of light into sRGB's codes.

sampler src;

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 light = tex2D(src, uv).rgb;
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}
