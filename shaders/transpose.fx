// Turns or mirrors the picture, plane by plane, with no change of colour.

sampler src = sampler_state { Filter = Point; };

int mode < string choices = "transpose, cw, ccw, anti, 180, hflip, vflip"; >;
bool resite < string label = "Resample subsampled chroma, so that it keeps its siting"; > = false;

// Going right and down in the output, which way we go along the input's rows and columns.
static const bool swaps = mode < 4;
static const float2 ways[] = {1, 1, 1, -1, -1, 1, -1, -1, -1, -1, -1, 1, 1, -1};
static const float2 way = ways[mode];

// A branch on a parameter costs nothing, and leaves each read simple.
float4 Move(float2 uv : TEXCOORD0) : COLOR {
    if (swaps) return tex2D(src, (uv.yx - 0.5) * way + 0.5);
    return tex2D(src, (uv - 0.5) * way + 0.5);
}

// The orientation gives the output its size, pixel aspect and siting.
technique {
    pass <
        string space = "planes";
        float2x2 orientation = swaps ? float2x2(0, way.x, way.y, 0) : float2x2(way.x, 0, 0, way.y);
        bool keeps_siting = resite;
    > { PixelShader = compile ps_3_0 Move(); }
}
