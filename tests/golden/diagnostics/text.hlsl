=== an open comment
float4 main() : COLOR { /* never
=== characters from a word processor
float a = 1 – 2;
float b = 2;
string c = “quoted”;
float d = 3 @ 4;
float é;
string e = "open;
=== conditionals
#else
#if 1 +
#endif
#if (1
#endif
#if 1 2
#else
#elif 1
#endif
#if defined
#endif
#ifdef
=== directives
#frobnicate
#define
#define F(a b) a
#define G(a
#include
#define SIZE 1
#define SIZE 2
#error stop here
=== GLSL's first line
#version 330
=== a missing include
#include "absent.hlsli"
=== an include cycle
#include "cycle.hlsli"
=== the way through includes and macros
#include "broken.hlsli"
#define INNER(v) v.q
#define OUTER(v) INNER(v)
float4 main(float2 uv : TEXCOORD) : COLOR { return OUTER(uv); }
=== a macro call with too few arguments
#define PAIR(a, b) a, b
float2 p = float2(PAIR(1));
=== a macro call that never ends
#define ONE(a) a
float p = ONE(1;
=== a macro bomb
#define A(x) x x x x x x x x x x x x x x x x
A(A(A(A(A(A(A(word)))))))
=== syntax errors do not cascade
float4 main() : COLOR {
    float a = 1
    float b = 2;
    float c = (a + ;
    for (return; ; ) {}
    float new = 1;
    switch (1) { a = 2; }
    return c;
}
=== the text ends early
float4 main() : COLOR { return 1;
=== modifiers
static static float a;
row_major column_major float2x2 b;
struct { float c; };
=== syntax that is not supported
interface Shape { float area(); };
class Square { float side; };
technique { pass { PixelShader = asm { }; } }
