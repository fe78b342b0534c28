// Draws a ball before a shaded, noisy green screen: something to try the keyers on.
//
//     shdc run samples/screen.fx --size 960x540 -o screen.png

float noise(uint2 at) {
    uint bits = (at.x * 0x9E3779B1u ^ at.y * 0x85EBCA77u) * 0xC2B2AE3Du;
    return ((bits ^ bits >> 15) & 255) / 255.0 - 0.5;
}

float3 main(float4 position : SV_Position) : COLOR {
    float2 at = (position.xy - shd_size.xy / 2) / shd_size.y;
    float folds = 0.08 * sin(at.x * 30 + 3 * sin(at.y * 4));
    float shadow = smoothstep(0.2, 0.42, distance(at, float2(0.12, 0.08)));
    float3 screen = float3(0.12, 0.85, 0.2) * (1 - 0.55 * dot(at, at) + folds) * lerp(0.45, 1, shadow);

    float2 on_ball = at / 0.3;
    float3 normal = float3(on_ball, sqrt(saturate(1 - dot(on_ball, on_ball))));
    float3 paint = frac(atan2(normal.x, normal.z) * 1.2 + normal.y) < 0.5 ? float3(0.95, 0.35, 0.2) : 0.95;
    float3 ball = paint * (0.3 + 0.7 * saturate(dot(normal, normalize(float3(-1, -1, 1.5)))));
    ball.g += 0.15 * (1 - normal.z);  // light from the screen

    return lerp(ball, screen, saturate((length(at) - 0.3) * shd_size.y + 0.5)) + 0.03 * noise(position.xy);
}
