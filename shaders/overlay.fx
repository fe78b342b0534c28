// Lays the picture `top` over the input.
#include "alpha.hlsli"

Texture2D picture;
Texture2D top;

int2 position < string label = "Of its upper left corner, in pixels"; >;
float opacity < string label = "Opacity"; float min = 0; float max = 1; > = 1;

SamplerState smooth;

float4 main(float2 uv : TEXCOORD0, float4 pixel : SV_Position) : COLOR {
    // Outside a texture, [] gives transparent black.
    float4 front = top[(int2)pixel.xy - position];
    front.a *= saturate(opacity);
    float4 back = picture.Sample(smooth, uv);
    return front.a > 0 ? over(front, back) : back;
}
