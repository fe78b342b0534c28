// Takes HDR10 or HLG to SDR BT.709, and tags it so.
#include "colour.hlsli"

sampler src;

float peak < string label = "The input's brightest, in nits; 0 takes the file's word"; float min = 0; float max = 10000; >;
float white < string label = "The nits of the SDR display"; float min = 80; float max = 400; > = 203;

static const bool is_hdr = shd_transfer == 16 || shd_transfer == 18 || shd_transfer == 8;
static const float brightest = peak > 0 ? peak / white_nits : shd_peak;
static const float display = (white > 0 ? white : white_nits) / white_nits;

// ITU-R BT.2390: on the scale of PQ, a spline from a knee takes the input's peak to the display's.
float roll_off(float light) {
    float range = light_to_pq(brightest).x;
    float top = light_to_pq(display).x / range, knee = 1.5 * top - 0.5;
    float t = saturate((light_to_pq(light).x / range - knee) / (1 - knee));
    float bent = lerp(knee, top, t * t * (3 - 2 * t)) + t * (1 - t) * (1 - t) * (1 - knee);
    return t > 0 ? pq_to_light(bent * range).x : light;
}

// A pixel would need thirteen powers, so a first pass makes tables of the three curves. Those of light go by its square
// root, which gives the shadows more entries.
static const int steps = 16384;
texture curves < float2 size = {steps + 1, 1}; >;
sampler tables = sampler_state { Texture = <curves>; Filter = Point; };

float3 Tabulate(float2 entry : VPOS) : COLOR {
    float x = entry.x / steps, light = max(x * x * brightest, 1e-9);
    return float3(pq_to_light(x).x, roll_off(light) / light / display, from_light(x * x, 1).x);
}

float3 look_up(float x) { return tex2D(tables, float2((x * steps + 0.5) / (steps + 1), 0.5)).rgb; }
float3 decode_pq(float3 code) { return float3(look_up(code.r).x, look_up(code.g).x, look_up(code.b).x); }
float gain_at(float light) { return look_up(sqrt(light / brightest)).y * min(brightest / light, 1); }
float3 encode(float3 light) { return float3(look_up(sqrt(light.r)).z, look_up(sqrt(light.g)).z, look_up(sqrt(light.b)).z); }

// Pulls a colour towards its gray until no channel is negative. Those near the edge of the gamut make some room.
float3 compress_gamut(float3 light, float room) {
    float gray = max(dot(light, luma_weights(1)), 1e-9);
    float saturation = 1 - min(light.r, min(light.g, light.b)) / gray;
    float excess = saturation - (1 - room);
    float kept = 1 - room + room * excess / (room + excess);
    return excess > 0 ? max(lerp(gray, light, kept / saturation), 0) : light;
}

// The curve goes by the largest channel and scales all three, which keeps the hue.
float3 Map(float2 uv : TEXCOORD0) : COLOR {
    float3 code = tex2D(src, uv).rgb;
    float3 light = change_primaries(shd_transfer == 16 ? decode_pq(code) : to_light(code, shd_transfer), shd_primaries, 1);
    if (brightest <= display) return from_light(compress_gamut(light, 0) / (is_hdr ? display : 1), 1);
    light = compress_gamut(light, 0.05);
    return encode(light * gain_at(max(max(light.r, light.g), max(light.b, 1e-9))));
}

technique {
    pass < string target = "curves"; > { PixelShader = compile ps_3_0 Tabulate(); }
    pass < string transfer = "709"; string primaries = "709"; > { PixelShader = compile ps_3_0 Map(); }
}
