// Paints balloons over a lake. This is the source of the sample picture:
//     shdc run samples/balloons.fx --size 960x540 --precise -o samples/balloons.png

static const float horizon = 0.66;

float hash(int2 cell) {
    uint bits = cell.x * 374761393 + cell.y * 668265263;
    bits = (bits ^ bits >> 13) * 1274126177;
    return (bits >> 8) / 16777216.0;
}

float value_noise(float2 p) {
    int2 cell = floor(p);
    float2 t = smoothstep(0, 1, frac(p));
    return lerp(lerp(hash(cell), hash(cell + int2(1, 0)), t.x), lerp(hash(cell + int2(0, 1)), hash(cell + 1), t.x), t.y);
}

// Noise at several scales, as in clouds and rock.
float rough(float2 p) {
    float sum = 0;
    for (float size = 1; size < 40; size *= 2.03) sum += value_noise(p * size + size) / size;
    return sum / 2;
}

// How much of a pixel lies inside a shape, from its distance to the edge.
float cover(float inside_by) {
    return saturate(inside_by * shd_size.y + 0.5);
}

float3 sky(float2 p) {
    float3 colour = lerp(float3(0.10, 0.33, 0.72), float3(1.0, 0.80, 0.58), pow(p.y / horizon, 2.2));
    float cloud = smoothstep(0.5, 0.8, rough(p * float2(2.2, 8)));
    colour = lerp(colour, float3(1.0, 0.93, 0.88), 0.8 * cloud);
    return colour + float3(1.0, 0.75, 0.35) * exp(-14 * distance(p, float2(1.42, 0.40)));
}

float3 add_hills(float3 colour, float2 p) {
    const float3 tints[] = {{0.45, 0.47, 0.65}, {0.24, 0.38, 0.45}, {0.13, 0.36, 0.15}};
    for (int n = 0; n < 3; ++n) {
        float ridge = horizon + 0.02 - (0.36 - 0.1 * n) * rough(float2(p.x * (2.0 + n) + 7 * n, 3.5));
        colour = lerp(colour, tints[n] * (0.6 + 0.8 * rough(p * (14 + 20 * n))), cover(p.y - ridge));
    }
    return colour;
}

float3 add_balloon(float3 colour, float2 p, float2 centre, float radius, float3 first, float3 second) {
    float2 q = (p - centre) / radius;
    if (any(abs(q) > 1.8)) return colour;

    float basket = min(0.13 - abs(q.x), 0.1 - abs(q.y - 1.55));
    float ropes = min(0.012 - abs(abs(q.x) - 0.11 - 0.4 * (1.45 - q.y)), 0.15 - abs(q.y - 1.35));
    colour = lerp(colour, float3(0.25, 0.14, 0.07), cover(max(basket, ropes) * radius));

    // A sphere above, which tapers to the mouth below.
    float half_width = q.y < 0.55 ? sqrt(saturate(1 - q.y * q.y)) : 0.835 - 0.66 * (q.y - 0.55) - 0.4 * pow(q.y - 0.55, 2);
    float across = clamp(q.x / max(half_width, 0.001), -1, 1);
    float3 cloth = lerp(first, second, smoothstep(-0.15, 0.15, sin(9 * asin(across))));
    float inside_by = q.y < 0.55 ? 1 - length(q) : min(half_width - abs(q.x), 1.25 - q.y);
    return lerp(colour, cloth * (0.78 + 0.3 * across - 0.18 * q.y), cover(inside_by * radius));
}

float4 main(float2 xy : SV_Position) : COLOR {
    float2 p = xy / shd_size.y;
    float depth = max(p.y - horizon, 0);
    // The lake mirrors the scene, through ripples.
    if (depth > 0) p = float2(p.x, horizon - 1.5 * depth) + 0.14 * depth * (rough(float2(14 * p.x, 9 / (depth + 0.12))) - 0.5);

    float3 colour = add_hills(sky(p), p);
    colour = add_balloon(colour, p, float2(1.62, 0.17), 0.05, float3(0.1, 0.75, 0.25), 1);
    colour = add_balloon(colour, p, float2(1.02, 0.30), 0.085, float3(0.65, 0.1, 0.75), float3(0.1, 0.85, 0.9));
    colour = add_balloon(colour, p, float2(0.48, 0.26), 0.17, float3(0.95, 0.1, 0.08), float3(1.0, 0.85, 0.1));
    return float4(depth > 0 ? lerp(colour, float3(0.03, 0.16, 0.28), 0.25 + depth) : colour, 1);
}
