// Lays the picture `top` over the input, or under it.
#include "alpha.hlsli"

Texture2D picture;
Texture2D top;

int anchor < string label = "The corner that both share"; string choices = "top_left, top_right, bottom_left, bottom_right, center"; >;
int2 position < string label = "From that corner inwards, in pixels"; int min = 0; int max = 4096; >;
float opacity < string label = "Opacity"; float min = 0; float max = 1; > = 1;
bool under < string label = "Put it underneath"; > = false;

SamplerState smooth;

int2 upper_left_corner() {
    int2 size;
    top.GetDimensions(size.x, size.y);
    int2 room = shd_size.xy - size;
    if (anchor == 4) return (room >> 1) + position;
    return (anchor & int2(1, 2)) != 0 ? room - position : position;
}

float4 main(float2 uv : TEXCOORD0, float4 pixel : SV_Position) : COLOR {
    // Outside a texture, [] gives transparent black.
    float4 layer = top[(int2)pixel.xy - upper_left_corner()];
    layer.a *= saturate(opacity);
    float4 input = picture.Sample(smooth, uv);
    return layer.a > 0 ? (under ? over(input, layer) : over(layer, input)) : input;
}
