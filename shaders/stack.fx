// Puts the picture `other` beside the input, or below it.

Texture2D picture;
Texture2D other;
SamplerState nearest { Filter = Point; };

int side < string label = "Where the other goes"; string choices = "right, below"; >;

float2 size_of(Texture2D image) {
    float2 size;
    image.GetDimensions(size.x, size.y);
    return size;
}

float2 other_corner() { return size_of(picture) * (int2(0, 1) == side); }
float2 both_size() { return max(size_of(picture), other_corner() + size_of(other)); }

// Where one is smaller than the other, the rest is black.
float4 shown(Texture2D image, float2 at, float4 otherwise) {
    float2 uv = at / size_of(image);
    return all(uv > 0 && uv < 1) ? image.Sample(nearest, uv) : otherwise;
}

float4 Stack(float2 uv : TEXCOORD0) : COLOR {
    float2 at = uv * both_size();
    return shown(picture, at, shown(other, at - other_corner(), float4(0, 0, 0, 1)));
}

technique { pass < float2 size = both_size(); bool shifts = true; > { PixelShader = compile ps_3_0 Stack(); } }
