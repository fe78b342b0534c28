// Corrects exposure, white balance, lift, gamma, gain, contrast and saturation, in that order.
#include "colour.hlsli"

sampler src;

float exposure < string label = "Exposure, in stops"; float min = -4; float max = 4; >;
float temperature < string label = "From cooler to warmer"; float min = -1; float max = 1; >;
float tint < string label = "From greener to more magenta"; float min = -1; float max = 1; >;
float3 lift < string label = "What black becomes"; float min = -0.5; float max = 0.5; >;
float3 gamma < string label = "Above 1 brightens the middle"; float min = 0.1; float max = 4; > = 1;
float3 gain < string label = "What white becomes"; float min = 0; float max = 4; > = 1;
float contrast < string label = "Contrast, about the middle code"; float min = 0; float max = 3; > = 1;
float saturation < string label = "Saturation"; float min = 0; float max = 3; > = 1;

static const float3 weights = luma_weights(shd_primaries == 9 ? 2 : 1);

// A whole step is a stop between red and blue, or between green and those two. Gray keeps its brightness.
float3 white_balance() {
    float3 factors = exp2(clamp(float3(temperature / 2, -tint, -temperature / 2), -4, 4));
    return factors / dot(factors, weights);
}

// The first two scale light. The others work on the codes, as a colourist's wheels do. Nothing is clipped at white.
float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 c = tex2D(src, uv).rgb;
    if (exposure != 0 || temperature != 0 || tint != 0)
        c = from_light(to_light(c, shd_transfer) * (exp2(exposure) * white_balance()), shd_transfer);
    c = lerp(lift, gain, c);
    if (any(gamma != 1)) c = c > 0 ? pow(c, 1 / (gamma > 0 ? gamma : 0.1)) : c;
    c = lerp(0.5, c, contrast);
    return lerp(dot(c, weights), c, saturation);
}
