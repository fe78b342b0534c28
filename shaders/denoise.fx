// Averages each pixel with those like it, nearby and in the frame before.

sampler src;
texture earlier < string previous = "input"; >;
sampler before = sampler_state { Texture = <earlier>; };

float spatial < string label = "Largest difference that is noise, within a frame"; float min = 0; float max = 0.3; > = 0.08;
float temporal < string label = "The same, from the frame before"; float min = 0; float max = 0.3; > = 0.08;

// The weighted sum of how far the pixels around differ from the centre, with the total weight in alpha. Edges, and what
// has moved, differ too much to count.
float4 differences(sampler from, float2 uv, float3 centre, int radius, float limit) {
    float4 sum = 0;
    for (int y = -radius; y <= radius; ++y)
        for (int x = -radius; x <= radius; ++x) {
            float4 pixel = tex2D(from, uv + int2(x, y) * shd_size.zw);
            float3 difference = pixel.rgb - centre;
            float likeness = max(1 - dot(difference, difference) * rcp(3 * limit * limit), 0);
            sum += likeness * pixel.a * float4(difference, 1);
        }
    return sum;
}

float3 Denoise(float2 uv : TEXCOORD0) : COLOR {
    float4 centre = tex2D(src, uv);
    float4 sum = float4(0, 0, 0, centre.a);
    if (spatial > 0) sum = differences(src, uv, centre.rgb, 1, spatial);
    if (temporal > 0) sum += differences(before, uv, centre.rgb, spatial > 0, temporal);
    return centre.rgb + (sum.a > 0 ? sum.rgb / sum.a : 0);
}

technique { pass < string space = "any"; > { PixelShader = compile ps_3_0 Denoise(); } }
