// Bends the tones along a smooth curve through five points.

sampler src;

float3 black < string label = "What 0 becomes"; float min = 0; float max = 1; > = 0;
float3 shadows < string label = "What 0.25 becomes"; float min = 0; float max = 1; > = 0.2;
float3 middle < string label = "What 0.5 becomes"; float min = 0; float max = 1; > = 0.5;
float3 highlights < string label = "What 0.75 becomes"; float min = 0; float max = 1; > = 0.8;
float3 white < string label = "What 1 becomes"; float min = 0; float max = 1; > = 1;

// The harmonic mean of the rises on both sides, which keeps the curve from overshooting its points.
float3 slope_between(float3 before, float3 after) { return before * after > 0 ? 2 * before * after / (before + after) : 0; }

static const float3 rises[] = {shadows - black, middle - shadows, highlights - middle, white - highlights};
static const float3 slopes[] = {rises[0], slope_between(rises[0], rises[1]), slope_between(rises[1], rises[2]),
                                slope_between(rises[2], rises[3]), rises[3]};

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 place = 4 * tex2D(src, uv).rgb;
    // Beyond black and white it goes straight on.
    float3 level = black + min(place, 0) * slopes[0] + max(place - 4, 0) * slopes[4];
    // Each of Hermite's cubics adds as much of its rise as lies below the pixel.
    for (int n = 0; n < 4; ++n) {
        float3 t = saturate(place - n);
        float3 third = slopes[n] + slopes[n + 1] - 2 * rises[n];
        level += ((third * t + (rises[n] - slopes[n] - third)) * t + slopes[n]) * t;
    }
    return level;
}
