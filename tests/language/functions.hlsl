=== parameters are copied in and out
void change(float a, out float b, inout float c) { a += 1; b = a; c *= 2; }
--
float a = z + 1, b = 0, c = 5;
change(a, b, c);
is(float3(a, b, c), float3(1, 2, 10));
=== out arguments convert, and may be swizzles, elements or casts
void give(out float2 v) { v = float2(1.5, 2.5); }
--
int2 whole; float4 v = z; float2 list[2];
give(whole); give(v.wy); give(list[z + 1]);
is(whole, int2(1, 2));
is(v, float4(0, 2.5, 0, 1.5));
is(list[1].y, 2.5);
give((int2)v.xz);
is(v.xz, float2(1, 2));
=== overloads prefer the same shape, then the same family
int which(float x) { return 1; }
int which(int x) { return 2; }
int which(float3 x) { return 3; }
--
is(int4(which(z), which(1), which(int3(1, 2, 3)), which(1.0h)), int4(1, 2, 3, 1));
=== default arguments and prototypes
float scaled(float x, float by = 10);
float twice(float x) { return scaled(x, 2); }
float scaled(float x, float by) { return x * by; }
--
is(float2(scaled(z + 1), twice(z + 1)), float2(10, 2));
=== a user's function or variable may have the name of an intrinsic or a modifier
float saturate(float x) { return 42; }
--
float length = 3, sample = 4, linear = 5;
is(saturate(z), 42);
is(saturate(float2(z - 1, 2)), float2(0, 1));
is(length + sample + linear, 12);
=== static variables belong to the pixel and keep their values between calls
float start = 10;
static float shared_total = start * 2;
int next() { static int count = 0; shared_total += 1; return ++count; }
--
next();
if (z == 0) next();
is(float2(next(), shared_total), float2(3, 23));
=== assigning to a uniform changes a copy
float gain = 2;
--
gain += position.x;
is(gain, position.x + 2);
=== samplers and textures are arguments
float red(sampler from, float2 at) { return tex2D(from, at).r + 1; }
--
is(red(zeros, uv), 1);
=== macros take arguments, paste, and do not expand inside themselves
#define SQUARE(x) ((x) * (x))
#define JOIN(a, b) a##b
#define LONG 1 + \
    2
static const int self = 5;
#define self (self + 1)
--
JOIN(float, 2) JOIN(na, me) = SQUARE(SQUARE(z + 2));
is(name, 16);
is(int2(LONG, self), int2(3, 6));
=== conditionals
#define LEVEL 2
#pragma once
#if LEVEL == 1
#error not this one
#elif defined(LEVEL) && !defined OTHER && (UNKNOWN + 1) << 2 == 4
#define CHOSEN 7
#else
an unclosed " hides here
#endif
#undef LEVEL
#ifdef LEVEL
#undef CHOSEN
#endif
--
is(CHOSEN, 7);
=== a narrow integer is the worse overload, unless the argument is one
int which(uint x) { return 1; }
int which(min16int x) { return 2; }
--
min16int narrow = z;
is(int2(which((int)z), which(narrow)), int2(1, 2));
=== an index is evaluated before what it indexes
int2 next() { static int count = 0; ++count; return int2(count, 10 * count); }
--
is(next()[next().x], 20);
