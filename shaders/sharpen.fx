// Strengthens the difference between each pixel and its four neighbours.

sampler src;

float amount < string label = "Amount"; float min = 0; float max = 4; > = 0.5;

static const float2 ways[] = {-1, 0, 1, 0, 0, -1, 0, 1};

float3 Sharpen(float2 uv : TEXCOORD0) : COLOR {
    float4 centre = tex2D(src, uv);
    float3 around = 0;
    float total = 0;
    for (int n = 0; n < 4; ++n) {
        // shd_size.zw is the size of a pixel.
        float4 pixel = tex2D(src, uv + ways[n] * shd_size.zw);
        // A neighbour that shows less than the centre counts that much less, so hidden colour stays hidden.
        float shown = max(pixel.a, 0);
        float weight = shown < centre.a ? shown * rcp(centre.a) : 1;
        // The samples of subsampled chroma lie further apart, and so differ more.
        weight *= dot(ways[n] * shd_plane_scale, ways[n] * shd_plane_scale);
        around += weight * pixel.rgb;
        total += weight;
    }
    return centre.rgb + amount * (total * centre.rgb - around);
}

technique { pass < string space = "any"; > { PixelShader = compile ps_3_0 Sharpen(); } }
