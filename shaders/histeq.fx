// Spreads the luma evenly from black to white, by equalising its histogram.

Texture2D picture;

float strength < string label = "Strength"; float min = 0; float max = 1; > = 1;
float smoothing < string label = "Share of the frame before's curve that is kept"; float min = 0; float max = 0.99; > = 0;

// Deep video has more codes than a histogram needs bins.
static const float black = shd_levels.x, white = shd_levels.y, largest = shd_levels.z;
static const float bins = min(largest + 1, 1024);
static const float codes_per_bin = (largest + 1) / bins;

RWBuffer<uint> counts < int size = bins; >;
Texture2D curve < float2 size = float2(bins, 1); >;

float bin_of(float luma) { return round(saturate(luma) * largest) / codes_per_bin; }

// 1. Count the pixels of each brightness that can be seen.
void Count(float4 position : SV_Position) {
    float4 pixel = picture[position.xy];
    InterlockedAdd(counts[bin_of(pixel.x)], pixel.a > 0);
}

// 2. A running sum gives the share of the pixels that are no brighter, which is the new brightness. The
//    darkest ones do not count, so that they become black.
float4 Sum(float4 position : SV_Position) : COLOR {
    int bin = position.x, so_far = 0, all = 0, darkest = 0;
    for (int n = 0; n < bins; ++n) {
        int count = counts[n];
        if (darkest == 0) darkest = count;
        so_far += n <= bin ? count : 0;
        all += count;
    }
    float code = black + max(so_far - darkest, 0) * ((white - black) / (all - darkest));
    if (all == darkest) code = bin * codes_per_bin;  // a flat picture stays as it is

    // A target keeps its pixels from frame to frame, and starts with an alpha of 0.
    float4 before = curve[int2(bin, 0)];
    return float4(lerp(code, before.r, saturate(smoothing) * before.a), 0, 0, 1);
}

// 3. Look each pixel up.
float3 Apply(float4 position : SV_Position) : COLOR {
    float3 yuv = picture[position.xy].xyz;
    float bin = bin_of(yuv.x);
    float code = curve[int2(bin, 0)].r;
    if (codes_per_bin > 1) code = lerp(code, curve[int2(min(bin + 1, bins - 1), 0)].r, frac(bin));
    return float3(lerp(yuv.x, round(code) / largest, strength), yuv.yz);
}

technique {
    pass count { PixelShader = compile ps_5_0 Count(); }
    pass sum < string target = "curve"; > { PixelShader = compile ps_5_0 Sum(); }
    pass apply < string space = "yuv"; > { PixelShader = compile ps_5_0 Apply(); }
}
