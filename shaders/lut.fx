// Looks each colour up in `table`: a .cube file or a Hald picture.

sampler src;
Texture3D table;
// What shdc makes of a file's 1D table and domain. The first row has the domain's two ends and the number of entries.
Texture2D table_shaper < bool optional = true; bool data = true; >;

float strength < string label = "Strength"; float min = 0; float max = 1; > = 1;

float3 shaper_entries(int3 n) {
    int3 x = n & 255, y = 1 + (n >> 8);
    return float3(table_shaper[int2(x.r, y.r)].r, table_shaper[int2(x.g, y.g)].g, table_shaper[int2(x.b, y.b)].b);
}

float3 shape(float3 colour) {
    float3 low = table_shaper[int2(0, 0)].rgb, high = table_shaper[int2(1, 0)].rgb;
    float last = table_shaper[int2(2, 0)].r - 1;
    float3 at = saturate((colour - low) / (high - low)) * last;
    float3 first = min(floor(at), last - 1);
    return lerp(shaper_entries(first), shaper_entries(first + 1), at - first);
}

// A cell is six tetrahedra around its gray diagonal. The path from corner to corner takes the largest step first.
float3 look_up(float3 colour) {
    float3 size;
    table.GetDimensions(size.x, size.y, size.z);
    float3 at = saturate(colour) * (size - 1);
    float3 cell = min(floor(at), size - 2), f = at - cell;
    bool3 beats_next = bool3(f.x >= f.y, f.y >= f.z, f.z > f.x);
    int3 is_largest = beats_next && !beats_next.zxy, is_not_least = beats_next || !beats_next.zxy;
    float largest = max(f.x, max(f.y, f.z)), least = min(f.x, min(f.y, f.z)), middle = f.x + f.y + f.z - largest - least;
    int3 corner = cell;
    return table[corner].rgb * (1 - largest) + table[corner + is_largest].rgb * (largest - middle) +
           table[corner + is_not_least].rgb * (middle - least) + table[corner + 1].rgb * least;
}

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 colour = tex2D(src, uv).rgb, shaped = colour;
    int2 shaper_size;
    table_shaper.GetDimensions(shaper_size.x, shaper_size.y);
    if (shaper_size.x > 1) shaped = shape(colour);
    return lerp(colour, look_up(shaped), strength);
}
