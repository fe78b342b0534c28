// Cuts out a rectangle.

sampler src;

int x < string label = "Left edge"; int min = 0; int max = 4096; >;
int y < string label = "Top edge"; int min = 0; int max = 4096; >;
int width < string label = "Width; 0 goes to the right edge"; int min = 0; int max = 4096; >;
int height < string label = "Height; 0 goes to the bottom"; int min = 0; int max = 4096; >;

static const float2 corner = max(float2(x, y), 0), asked = float2(width, height);
static const float2 cut_size = asked > 0 ? min(asked, shd_input_size.xy) : shd_input_size.xy - corner;

// A rectangle that sticks out is moved back in. On a plane of chroma, an odd edge lies between two samples.
static const float2 kept = all(shd_plane_scale == 1) ? cut_size : shd_output_size.xy;
static const float2 origin = min(corner, max(shd_input_size.xy / shd_plane_scale - asked, 0)) * shd_plane_scale;

float4 Cut(float2 uv : TEXCOORD0) : COLOR { return tex2D(src, (origin + uv * kept) / shd_input_size.xy); }

// From an odd row on, the top field is the bottom one.
technique {
    pass <
        float2 size = cut_size;
        int scan = shd_scan != 0 && (int)origin.y % 2 != 0 ? 3 - shd_scan : shd_scan;
        bool shifts = true;
        string space = "any";
    > { PixelShader = compile ps_3_0 Cut(); }
}
