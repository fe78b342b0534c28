=== literals
is(float4(1., .5, 1.f, 2.5h), float4(1, 0.5, 1, 2.5));
is(int3(0x1F, 017, 12u), int3(31, 15, 12));
is(1e2, 100);
is(1.xxx, float3(1, 1, 1));
is(3000000000 / 2, 1500000000);
=== precedence and associativity
is(1 + 2 * 3 - 8 / 4 / 2, 6);
is(1 << 2 + 1, 8);
is(6 & 3 | 8 ^ 1, 11);
is(z > 0 ? 1 : z < 0 ? 2 : 3, 3);
is((1, 2), 2);
=== integer division rounds towards zero
int n = z;
is(int4(n + 7, n - 7, n + 7, n - 7) / int4(2, 2, -2, -2), int4(3, -3, -3, 3));
is(int2(n + 7, n - 7) % 3, int2(1, -1));
is((0xFFFFFFFFu + n) / (n + 10u), 429496729u);
is((0xFFFFFFFEu + n) % (n + 0xFFFFFFFFu), 0xFFFFFFFEu);
=== integer division by zero gives all ones
uint n = z;
is(uint2(5u / n, 5u % n), 0xFFFFFFFFu);
=== integers wrap, and shifts take five bits of the count
int n = z;
is(2147483647 + (n + 1), -2147483647 - 1);
is(1 << (n + 33), 2);
is(int2((n - 8) >> 1, (uint)(n - 8) >> 28), int2(-4, 15));
=== mixing int and uint compares without sign
is((int)z - 1 > 1u, true);
=== float to integer truncates and saturates, and NaN gives 0
is((int4)float4(z + 1.9, z - 1.9, z + 1e20, z - 1e20), int4(1, -1, 2147483647, -2147483647 - 1));
is((uint3)float3(z - 5, z + 3e9, z + 1e20), uint3(0, 3000000000u, 0xFFFFFFFFu));
is((int)sqrt(z - 1), 0);
=== bools count as 0 and 1
bool b = z + 0.1;
is(b + b, 2);
is((float2)bool2(b, !b), float2(1, 0));
=== the remainder of floats has the sign of the dividend
is(float2(z + 5.5, z - 5.5) % 2, float2(1.5, -1.5));
is(fmod(z + 5.5, -2), 1.5);
=== increments
int n = z;
is(n++, 0);
is(++n, 2);
n <<= 2; n |= 1; n %= 5;
is(n, 4);
=== a variable that was never set is zero
float3 v;
is(v, 0);
=== rounding
float4 x = float4(-1.5, -0.5, 0.5, 2.5) + z;
is(round(x), float4(-2, 0, 0, 2));
is(floor(x), float4(-2, -1, 0, 2));
is(ceil(x), float4(-1, 0, 1, 3));
is(trunc(x), float4(-1, 0, 0, 2));
is(frac(x), 0.5);
is(frac(z - 1e-10) < 1, true);
is(floor((z + 21) / 7), 3);
=== min, max and saturate drop a NaN
float nan = sqrt(z - 1);
is(float4(min(nan, 2), min(2, nan), max(nan, 2), saturate(nan)), float4(2, 2, 2, 0));
is(bool3(isnan(nan), isinf(1 / z), isfinite(nan)), bool3(true, true, false));
=== pow takes a negative base as 0 unless the exponent is whole
is(float4(pow(z - 2, 3), pow(z - 2, 2), pow(z - 2, 1.5), pow(z - 2, z + 1.5)), float4(-8, 4, 0, 0));
is(pow(z - 0.5, z + float4(2, 3, -1, 21)), float4(0.25, -0.125, -2, -1.0 / 2097152));
is(pow(z + float4(10, 3, -7, -1), z + float4(7, 15, 5, 1e20)), float4(1e7, 14348907, -16807, 1));
is(pow(z - 1, float4(1001, 1002, 3e9, -1001)), float4(-1, 1, 1, -1));
is(float2(pow(z, z), pow(z + 2, -2)), float2(1, 0.25));
=== interpolation
is(lerp(2, 6, z + 0.25), 3);
is(step(z + 1, float3(0, 1, 2)), float3(0, 1, 1));
near(smoothstep(1, 3, float3(0, 1.5, 4) + z), float3(0, 0.15625, 1));
is(clamp(int3(-4, 2, 9) + (int)z, 0, 5), int3(0, 2, 5));
is(sign(float3(-2, 0, 3) + z), int3(-1, 0, 1));
is(mad(z + 2, 3, 4), 10);
=== geometry
float3 v = float3(2, 3, 6) + z;
is(float3(length(v), dot(v, 1), distance(v, float3(2, 0, 2))), float3(7, 11, 5));
near(normalize(v), v / 7);
is(cross(float3(1, z, 0), float3(0, 1, 0)), float3(0, 0, 1));
is(reflect(float2(1, z - 1), float2(0, 1)), float2(1, 1));
near(refract(float2(0.6, z - 0.8), float2(0, 1), 4.0 / 3), float2(0.8, -0.6));
is(refract(float2(0.8, z - 0.6), float2(0, 1), 2), 0);
is(faceforward(v, v, v), -v);
near(lit(z + 0.5, 0.5, 2), float4(1, 0.5, 0.25, 1));
is(dst(float4(1, 2, 3, 4) + z, float4(5, 6, 7, 8)), float4(1, 12, 3, 8));
near(float2(degrees(z + 3.14159265) / 180, radians(z + 90)), float2(1, 1.5707963));
=== parts of a float
float whole, exponent;
is(modf(z - 2.75, whole), -0.75);
is(whole, -2);
is(frexp(z + 24, exponent), 0.75);
is(exponent, 5);
is(ldexp(z + 3, 4), 48);
is(float2(rcp(z + 4), rsqrt(z + 4)), float2(0.25, 0.5));
=== bits
uint n = 0xF0u + (uint)z;
is(uint4(countbits(n), firstbitlow(n), firstbithigh(n), reversebits(n)), uint4(4, 4, 7, 0x0F000000));
is(int2(firstbithigh((int)z), firstbithigh((int)z - 3)), int2(-1, 1));
is(asuint(z + 1), 0x3F800000);
is(asfloat(n << 22), 0.0078125);
is(f32tof16(float3(1, -2, 1e9) + z), uint3(0x3C00, 0xC000, 0x7BFF));
is(f16tof32(uint2(0x3555, 1) + (uint)z), float2(0.333251953125, 5.9604644775390625e-8));
is(D3DCOLORtoUBYTE4(float4(1, 0.5, z, 0.25)), int4(0, 127, 255, 63));
=== derivatives are differences within the 2x2 quad
float x = position.x + z;
is(ddx(x * x), 2 * (x - (int)x % 2) + 1);
is(float2(ddy(x), ddy(position.y * 3)), float2(0, 3));
is(fwidth(position.x - 2 * position.y), 3);
