Each case sets `r` from the pixel's place `p` and the sampler `s`. What stands before a line of `--` is global.

=== matrices are made of columns
mat3x2 m = mat3x2(p.x, 2, 3, p.y, 5, 6);
r = vec4(m[1], m[2][0], m[0].y);
=== products are algebraic
mat2 a = mat2(1, p.x, 3, 4), b = mat2(p.y, 6, 7, 8);
vec2 v = p;
v *= a;
a *= b;
r = vec4(v, a * p);
=== products of matrices that are not square
mat3x2 a = mat3x2(p.x, 2, 3, p.y, 5, 6);
mat2x3 b = mat2x3(1, 2, p.y, 4, 5, p.x);
r = vec4(((b * a) * vec3(p, 1)).xz, (p * a).z, (a * b)[1][0]);
=== other arithmetic on matrices is by components
mat2 a = mat2(1, p.x, 3, 4), b = matrixCompMult(a, a) / 2 + a / a - 1;
b++;
r = vec4(-b);
=== a scalar fills a vector, and the diagonal of a matrix
r = vec4(mat2(p.x)) + vec4(p.y);
=== a matrix is cropped, or padded with the identity
mat4 m = mat4(mat2(mat3(p.x, 2, 3, 4, p.y, 6, 7, 8, 9)));
r = m[0] + 2 * m[1] + 4 * m[2] + 8 * m[3];
=== the last argument of a constructor may be too long
vec3 v = vec3(p, 7);
r = vec4(v, v.zyx) + vec4(vec2(v), float(v), mat2(vec4(v, 1))[1].x);
=== constructors convert
r = vec4(ivec2(-p), bool(p.x - 0.5), uint(p.y)) + vec4(bvec2(p - 0.5), true, false);
=== structs and arrays have constructors
struct S { float a; vec2 b[2]; };
--
S t = S(p.x, vec2[](p.yx, vec2(3)));
r = vec4(t.a, t.b[0].x, float[3](1, p.y, 3)[int(p.y)], t.b[1].y);
=== mod has the sign of the divisor
r = vec4(mod(-p, 1.3), mod(p, vec2(-1.3, 0.7))) + int(p.x) % 3;
=== a side that is not chosen does not run
int n = 0;
bool count(bool value) { ++n; return value; }
float set(out float x) { x = 5; return 1; }
--
float x = 0, y = 0;
bool a = p.x > 2 && count(true), b = p.y > 2 || count(false);
float chosen = p.x > p.y ? set(x) : y++;
r = vec4(n, x + y, chosen, a ^^ b);
=== a side that is not chosen does not discard
bool leave() { discard; return true; }
--
r = vec4(p.x > 0 || leave(), p.x < 0 && leave(), p.y > 0 ? true : leave(), 1);
=== structs can be chosen
struct S { float a; int b; };
--
S t = p.x > 2 ? S(p.y, 1) : S(-p.y, 2);
r.xy = vec2(t.a, t.b);
=== equality gives one bool
struct S { vec2 a; int b; };
--
r = vec4(p == vec2(1.5), mat2(p.x) != mat2(1.5), S(p, 1) == S(p.yx, 1), float[](p.x, 1) == float[](2.5, 1));
=== vectors are compared by functions
r = vec4(lessThan(p, vec2(2)), not(equal(ivec2(p), ivec2(1)))) + 2 * vec4(greaterThanEqual(p, p.yx), notEqual(p, p.yx));
r += 4 * vec4(any(greaterThan(p, vec2(2))), all(lessThanEqual(p, vec2(2))), 0, 0);
=== overloads are ranked by the few conversions
float f(int x) { return 1; }
float f(float x) { return 2; }
float g(vec2 x) { return 3; }
float g(float x) { return 4; }
--
uint u = int(p.x);
r = vec4(f(1) + u, f(1u), g(ivec2(p)), g(1) + 7 / 2);
=== the variable of a for ends with its loop
float i = 7;
for (int i = 0; i < int(p.x); ++i) r.x += i;
r.y = i;
=== a name starts after its initialiser
float length = length(p), x = 2;
{ float x = x * length; r.x = x; }
r.y = x;
=== globals are variables of each pixel
uniform float gain = 3;
float total = gain * 2;
void add(float x) { total += x; }
--
add(p.x);
add(p.y);
r.x = total;
=== const
const int n = 2 + 1;
const float weights[n] = float[](1, 2, sqrt(16.0));
--
const float doubled = 2 * p.x;
r.xy = vec2(doubled, weights[int(p.y)]);
=== arrays are values
float[2] swapped(float[2] a) { return float[2](a[1], a[0]); }
--
float[] a = float[](p.x, p.y);
float b[2] = swapped(a), c[2];
c = b;
b[0] = 0;
r = vec4(c[0], c[1], c.length(), p.length() + mat3x2(1).length());
=== braces nest as the type does
struct S { float a; vec2 b; };
--
S t[] = {{p.x, {2, 3}}, {4, p}};
mat2 m = {{1, p.y}, p};
r = vec4(t[0].a, t[1].b.y, t.length(), m[0][1]);
=== swizzles
r.ts = p.xx + p.y.xx;
r.qp = p.gr;
=== arguments are evaluated from the left, and copied back on return
float g = 1;
float f(float a, float b, out float c, inout float d) { c = a - b; d += g; return g; }
--
float x = p.x;
float before = f(x++, x * 2, g, x);
r = vec4(before, g, x, 0);
=== own functions overload built-in ones
float max(vec2 v) { return v.x > v.y ? v.x : v.y; }
vec2 sin(int n) { return vec2(n); }
--
r = vec4(max(p), sin(2), 0);
=== a variable hides a built-in function
float inverse = p.x, step = 2;
--
r.x = inverse * step;
=== powers and their kin
r = vec4(pow(p.x, 1.5), pow(-p.x, 2.0), inversesqrt(p.y), exp2(p.x) + log(p.y));
=== round, atan and sign
r = vec4(roundEven(p.x), round(p.y + 0.2), atan(p.y - 1, p.x - 2) + atan(p.x), sign(p.x - 1.5) / 2 + sign(int(p.y) - 1));
=== mix with bools selects
float nan = intBitsToFloat(-int(p.x + 1));
r = vec4(mix(vec2(nan, p.x), vec2(p.y, nan), bvec2(true, false)), mix(p, p.yx, 0.25));
=== smoothstep with reversed edges
r = vec4(smoothstep(3, 0, p), step(1.5, p));
=== bits
int n = int(p.x * 1000) - 2000;
r = vec4(bitCount(n), findMSB(n) + 32 * findLSB(n), bitfieldExtract(n, 3, 5), bitfieldInsert(5u, uint(p.y), 4, 2));
r.x += floatBitsToInt(p.x) >> 23;
=== packing
r = unpackUnorm4x8(packUnorm4x8(p.xyxy / 4.1)) + unpackSnorm4x8(packSnorm4x8(p.xyxy / 2.1 - 1));
r += vec4(unpackHalf2x16(packHalf2x16(p * 3)), unpackSnorm2x16(packSnorm2x16(-p / 5)) + unpackUnorm2x16(packUnorm2x16(p / 5)));
=== inverses and outer products
mat4 m = mat4(3, 1, p.x, 0, 0, 2, 1, p.y, 1, 0, 9, 1, 2, 1, 0, 7);
r = inverse(m) * vec4(1, 2, 3, 4) + vec4(inverse(mat3(m))[1], determinant(m) / 100) + vec4(inverse(mat2(m)));
r.xyz += outerProduct(vec3(p, 1), p.yx)[1] + transpose(mat3(m))[0];
=== fractions and hyperbolic functions
int exponent;
float whole, mantissa = frexp(-p.x, exponent), part = modf(-p.y, whole);
r = vec4(fract(-p.x / 3), asinh(p.x) + acosh(1 + p.y) + atanh(p.x / 5), ldexp(mantissa, exponent + 1), part + 4 * whole);
=== precision is ignored
precision highp float;
highp float twice(const in highp float x) { return 2 * x; }
--
lowp vec2 v = p;
r.xy = vec2(twice(v.x), v.y);
=== y points up
r = vec4(gl_FragCoord.xy, dFdx(p.x + 2 * p.y), dFdy(p.x + 2 * p.y));
=== texture coordinates start at the bottom
r = texture(s, p / vec2(4, 3)) + texture2D(s, vec2(0.3, 0.2)) + textureProj(s, vec3(p, 5));
=== fetches start at the bottom
r = texelFetch(s, ivec2(p), 0) + texelFetchOffset(s, ivec2(0), 0, ivec2(1, 2)) + textureSize(s, 0).xyxy;
=== offsets point up
r = textureOffset(s, p / vec2(4, 3), ivec2(-1, 1)) + textureLodOffset(s, vec2(0.4), 0, ivec2(0, -1));
=== the order of a gather
r = textureGather(s, (p + 0.25) / vec2(4, 3), 1) + 2 * textureGatherOffset(s, vec2(0.3, 0.4), ivec2(1, 1));
=== the preprocessor
#if __VERSION__ >= 130 && !defined(GL_ES)
#define PLACE(axis) p.axis
#endif
#pragma optimize(off)
--
r.x = PLACE(y);
=== words of HLSL are names
vec2 int1 = p;
struct line { float point, triangle; };
float lerp(float linear) { return linear + 1; }
--
float vector = p.x, matrix = 2, saturate = 3, clip = 4, half3 = 5, float2 = 6, register = 7, pass = 8;
r = vec4(lerp(vector), line(matrix, saturate).triangle, clip + half3, float2 + register * pass + int1.y);
=== a case falls through
switch (int(p.x)) {
case 0: r.x = 1;
case 1: r.y = 2; break;
default: r.z = 3;
case 2: r.w = 4;
}
=== prototypes and samplers as parameters
vec4 at(sampler2D, vec2);
vec4 at(sampler2D from, vec2 place) { return texture(from, place / vec2(textureSize(from, 0))); }
--
r = at(s, p);
