// Strengthens the difference between each pixel and its four neighbours.

sampler src;

float amount < string label = "Amount"; float min = 0; float max = 4; > = 0.5;

// shd_size.zw is the size of a pixel.
float3 neighbour(float2 uv, float right, float down) { return tex2D(src, uv + float2(right, down) * shd_size.zw).rgb; }

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 centre = tex2D(src, uv).rgb;
    float3 around = neighbour(uv, -1, 0) + neighbour(uv, 1, 0) + neighbour(uv, 0, -1) + neighbour(uv, 0, 1);
    return centre + amount * (4 * centre - around);
}
