=== names, with suggestions, once each
sampler source;
float4 main(float2 uv : TEXCOORD) : COLOR {
    flaot3 colour = 0;
    colour += 1;
    float4 a = tex2D(sorce, uv);
    float4 b = tex2D(sorce, uv);
    float c = smothstep(0, 1, uv.x);
    vec2 d = uv;
    float e = mix(0, 1, 0.5);
    float uv2, uv2;
    return texture(source, uv);
}
=== the wrong sort of name
float helper() { return 1; }
float helper;
float value;
float value() { return 1; }
float4 float2;
float4 main() : COLOR {
    float a = helper;
    float b = float;
    value c;
    return value();
}
=== swizzles, members and indices
struct Light { float3 colour; };
float4 main(float2 uv : TEXCOORD) : COLOR {
    Light light;
    float list[2];
    float a = uv.z;
    float b = uv.xg;
    float c = light.color;
    float d = list[2];
    float e = list[uv];
    float f = uv.x[0];
    float g = light.shine();
    return 12x;
}
=== conversions
struct Pair { float a, b; };
void nothing() {}
float4 main(float2 uv : TEXCOORD) : COLOR {
    float3 a = uv;
    float b = uv;
    Pair c = uv;
    float3 d = (float3)uv;
    float3 e = float3(1);
    float3 f = {1, 2};
    Pair g = Pair(1, 2);
    float h = {nothing()};
    float i = uv.x & 1;
    float2x2 j = max(float2x2(1, 2, 3, 4), float4(1, 2, 3, 4));
    float4 k = lit(uv, float2x2(1, 2, 3, 4), 1);
    float3 l = uv > 0 ? float3(1, 2, 3) : 0;
    float m = true ? (Pair)0 : 1;
    float n = (Pair)0 ? 1 : 2;
    return 0x100000000;
}
=== assignment
float gain;
float4 main(float2 uv : TEXCOORD) : COLOR {
    const float fixed = 1;
    fixed = 2;
    uv.xx = 1;
    uv + 1 = 2;
    gain = 1;
    return 0;
}
=== declarations
static uniform float a;
void b;
float c[];
float d[0];
float e[1000][1000];
float size;
float f[size];
row_major float g;
unsigned float h;
vector<float, 5> i;
matrix<float, 2> j;
sampler<float> k;
double l;
float m < float min; >;
float4 main() : COLOR {
    const float n;
    uniform float o;
    float p : COLOR;
    return 0;
}
=== a default that is not constant
float4 bright = shd_size * 2;
float4 main() : COLOR { return bright; }
=== structs
struct A { float x; float x; };
struct B { void x; };
struct C { float x = 1; };
struct D : float4 { float x; };
struct E { float x[40000], y[40000]; };
float4 main() : COLOR { return 0; }
=== functions
float a() { return 1; }
float a() { return 2; }
int b(float x);
float b(float x) { return x; }
void c() : COLOR { return 1; }
float d() { }
float e(float x = 1, float y) { return x; }
float f(out const float x) { return 1; }
float g(void x, float y) { return 1; }
float h(float x) { return h(x); }
float i() { return; }
float4 main() : COLOR { return 0; }
=== calls
float one(float x) { return x; }
float two(float x) { return x; }
float two(float1 x) { return x; }
float4 main() : COLOR {
    one(1, 2);
    two(1.0);
    two(1, 2);
    sin();
    return 0;
}
=== statements
float4 main(float2 uv : TEXCOORD) : COLOR {
    if (uv > 0) break;
    continue;
    [branch] [flatten] if (uv.x > 0) {}
    [unroll] [loop] for (;;) {}
    switch (uv) { default: break; }
    switch (1) { case 1: uv = 0; case 1: break; case uv.x: break; default: }
    return 0;
}
=== textures and samplers
Texture2D<uint> codes;
Texture2D<float2x2> matrices;
float number;
sampler a = sampler_state { Filter = Cubic; AddressU = Around; BorderColor = red; Texture = <number>; SRGBTexture = 1 + 1; ComparisonFunc = Less; };
float4 main(float2 uv : TEXCOORD) : COLOR {
    codes.Sample(a, uv);
    codes.Lod(0);
    InterlockedAdd(number, 1);
    return 0;
}
=== valid HLSL that is not supported
TextureCubeArray sky;
RWBuffer<float> sums;
RWBuffer<uint> counts;
Texture2D picture;
sampler state;
float4 main(float2 uv : TEXCOORD) : COLOR {
    uint before;
    InterlockedAdd(counts[0], 1, before);
    InterlockedMax(counts[0], 1);
    counts[0] = 1;
    picture.SampleCmp(state, uv, 0.5);
    picture.GatherRed(state, uv, 0, 0, 0, 0);
    return noise(uv);
}
=== what fxc refuses, though it could have a meaning
typedef float2 dword;
typedef float4 string;
typedef float min16float;
[numthreads(8)] void count() {}
float4 main() : COLOR {
    float1 one = 1;
    dst(one, one);
    return lit(one.xx, 1, 1);
}
=== a number that is called a struct
struct DWORD wrong;
=== names and methods
namespace a { float inner; struct S { float x; float get(float by) { return x * by; } }; }
float a::outside;
float a::S::missing() { return 0; }
float4 main() : COLOR {
    a::S s = { inner };
    a::S t;
    t.get();
    t.put(1);
    a::S::get(1);
    struct Local { float f() { return 1; } };
    float pair[2] = float[](1, 2);
    return this.x;
}
=== a sampler that is chosen at run time
sampler list[2];
float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(list[uv.x * 2], uv); }
=== a sampler that was never set
float4 main(float2 uv : TEXCOORD) : COLOR { sampler none; return tex2D(none, uv); }
=== a derivative in a divergent loop
float4 main(float2 uv : TEXCOORD) : COLOR {
    while (uv.x < 1) uv.x += ddx(uv.x) + 0.1;
    return uv.x;
}
=== recursion through a prototype
float odd(int n);
float even(int n) { return odd(n - 1); }
float odd(int n) { return even(n - 1); }
float4 main() : COLOR { return even(4); }
=== a function with no body
float later();
float4 main() : COLOR { return later(); }
=== an inlining bomb
#define LEVEL(name, inner) float name(float x) { return inner(inner(inner(inner(inner(inner(inner(inner(x)))))))); }
LEVEL(a, sin) LEVEL(b, a) LEVEL(c, b) LEVEL(d, c) LEVEL(e, d) LEVEL(f, e)
float4 main(float2 uv : TEXCOORD) : COLOR { return f(uv.x); }
