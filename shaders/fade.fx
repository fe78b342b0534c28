// Fades in from a colour at the start, and out to it at the end.

sampler src;

float fade_in < string label = "Seconds at the start"; float min = 0; float max = 10; >;
float fade_out < string label = "Seconds at the end"; float min = 0; float max = 10; >;
float3 color < string widget = "color"; >;

float ramp(float seconds, float length) { return length > 0 ? saturate(seconds / length) : 1; }

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float shown = min(ramp(shd_time, fade_in), ramp(shd_duration - shd_time, fade_out));
    return lerp(color, tex2D(src, uv).rgb, shown);
}
