// A glow around bright things, written as for VirtualDub: three passes, and a vertex shader that
// works out where the taps lie.
//
//     shdc run samples/bloom.fx -p threshold=0.5 -p spread=4 -i samples/balloons.png -o bloom.png

float threshold < bool vd_tunable = true; float vd_tunablemin = 0; float vd_tunablemax = 1; > = 0.7;
float strength < bool vd_tunable = true; float vd_tunablemin = 0; float vd_tunablemax = 4; int vd_tunablesteps = 80; > = 1;
float spread < bool vd_tunable = true; float vd_tunablemin = 1; float vd_tunablemax = 8; > = 1;

texture vd_srctexture;
float4 vd_texsize;
texture rows : RENDERCOLORTARGET < string Format = "A8R8G8B8"; float2 ViewportRatio = {1, 1}; >;
texture glow : RENDERCOLORTARGET < string Format = "A8R8G8B8"; float2 ViewportRatio = {1, 1}; >;

#define CLAMPED(name) sampler_state { Texture = <name>; AddressU = Clamp; AddressV = Clamp; MagFilter = Linear; }
sampler source = CLAMPED(vd_srctexture);
sampler blurred_rows = CLAMPED(rows);
sampler blurred = CLAMPED(glow);

struct Vertex {
    float4 position : POSITION;
    float2 taps[5] : TEXCOORD0;
};

Vertex PlaceTaps(float4 position : POSITION, float2 uv : TEXCOORD0, uniform float2 direction) {
    Vertex vertex;
    vertex.position = position;
    for (int n = 0; n < 5; ++n) vertex.taps[n] = uv + (n - 2) * spread * direction * vd_texsize.wz;
    return vertex;
}

float4 Blur(float2 taps[5] : TEXCOORD0, uniform sampler from, uniform float darkest) : COLOR {
    const float weights[5] = {1, 4, 6, 4, 1};
    float4 sum = 0;
    for (int n = 0; n < 5; ++n) sum += weights[n] / 16 * max(tex2D(from, taps[n]) - darkest, 0);
    return sum;
}

float4 Combine(float2 uv : TEXCOORD2) : COLOR { return tex2D(source, uv) + strength * tex2D(blurred, uv); }

technique {
    pass across < string vd_target = "rows"; > {
        VertexShader = compile vs_2_0 PlaceTaps(float2(1, 0));
        PixelShader = compile ps_2_0 Blur(source, threshold);
    }
    pass down < string vd_target = "glow"; > {
        VertexShader = compile vs_2_0 PlaceTaps(float2(0, 1));
        PixelShader = compile ps_2_0 Blur(blurred_rows, 0);
    }
    pass combine < string vd_target = ""; > {
        PixelShader = compile ps_2_0 Combine();
    }
}
