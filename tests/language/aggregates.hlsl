=== the length in a cast may be any constant
--
is(((float[2 * (1 + 1)])(z + 3))[3], 3);
=== swizzles and write masks
float4 v = float4(1, 2, 3, 4) + z;
v.wx = v.xw;
is(v, float4(4, 2, 3, 1));
v.gb.y = 9;
is(v.bbg, float3(9, 9, 2));
is(z.xx, 0);
=== a wider vector is cut, and a scalar is repeated
float2 cut = float4(1, 2, 3, 4) + z;
is(cut + float3(10, 20, 30), float2(11, 22));
float3 spread = z + 2;
is(spread, float3(2, 2, 2));
=== comparisons and ?: work on each component
float3 v = float3(1, 2, 3) + z;
is(v > 1.5 ? v : -1, float3(-1, 2, 3));
is(bool2(any(v > 2), all(v > 2)), bool2(true, false));
=== matrices fill row by row, and mul takes a vector as a row on the left
float2x3 m = {1, 2, 3, 4, 5, z + 6};
is(m[1], float3(4, 5, 6));
is(mul(float2(1, 10), m), float3(41, 52, 63));
is(mul(m, float3(1, 10, 100)), float2(321, 654));
is(mul(m, transpose(m)), float2x2(14, 32, 32, 77));
is((m * m)[0], float3(1, 4, 9));
is(float2(mul(m[0], m[1]), mul(2, z + 3)), float2(32, 6));
is(determinant(float3x3(2, z, 1, 1, 3, 2, 1, 1, 4)), 18);
=== matrix swizzles count from 0 with _m and from 1 without
float2x2 m = {1, 2, 3, z + 4};
is(m._m10_m01, float2(3, 2));
m._11_22 = 0;
is(m, float2x2(0, 2, 3, 0));
=== a smaller matrix is the upper left of a larger one
float3x3 m = {1, 2, 3, 4, 5, 6, 7, 8, z + 9};
is((float2x2)m, float2x2(1, 2, 4, 5));
is(max((float3x2)m, (float2x3)3), float2x2(3, 3, 4, 5));
is((float4)float2x2(1, 2, 3, 4), float4(1, 2, 3, 4));
=== lists are flattened, and may size an array
struct Pair { float2 a; int b; };
--
float3 v = float3(1, 2, 3) + z;
Pair pairs[] = {v, {4, 5}, 6.9,};
is(pairs.Length, 2);
is(float3(pairs[1].a, pairs[1].b), float3(4, 5, 6));
Pair copy[] = pairs;
is(copy[0].b, 3);
=== casts of structs and arrays go component by component
struct Mixed { int a; float2 b; };
--
Mixed m = (Mixed)(z + 2.5);
is(float3(m.a, m.b), float3(2, 2.5, 2.5));
float numbers[3] = (float[3])m;
is((float2)numbers, float2(2, 2.5));
=== structs nest, inherit and are copied
struct Base { float x; };
struct Derived : Base { float y[2]; };
typedef Derived Row[2];
--
Row row;
row[1].x = z + 1; row[1].y[1] = 2;
Derived copy = row[1];
row[1].y[1] = 7;
is(float2(copy.x, copy.y[1]), float2(1, 2));
=== arrays are read and written at indices that differ between pixels
int at = position.x + z;
float small[3] = {0, 0, 0};
int large[4][5];
for (int i = 0; i < 20; ++i) large[i / 5][i % 5] = i * i;
small[at % 3] = 5;
if (at % 2 == 0) large[at / 5][at % 5] += 1;
is(small[0] + small[1] + small[2] + small[at % 3], 10);
is(large[at / 5][at % 5], at * at + 1 - at % 2);
is(large[(at + 1) / 5][(at + 1) % 5], (at + 1) * (at + 1));
=== constant and uniform tables
static const int squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81};
float2 points[9] = {0, 0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8};
--
int at = (position.x + z) % 9;
is(squares[at], at * at);
is(points[at], float2(at, -at));
=== an index out of range is clamped
float3 v = float3(1, 2, 3);
is(float2(v[z - 4], v[z + 9]), float2(1, 3));
v[z + 100] = 0;
is(v.z, 0);
=== cbuffer members are uniforms
cbuffer Settings : register(b1) { float gain = 2; row_major float2x2 mixing : packoffset(c1) = {1, 2, 3, 4}; int unset; };
--
is(float3(gain, mixing._21, unset), float3(2, 3, 0));
=== template spellings, and types that are computed as float or int
vector<int, 2> a = int2(1, 2);
matrix<float, 1, 2> b = {0.5, 0.25};
min16float c = 0.1; unsigned int d = 7; dword e = 8;
is(float4(a.y, b._12, c, d + e), float4(2, 0.25, 0.1, 15));
