Each title is a part of our message, and the last line has the error. What stands before a line of `--` is global.

=== cannot convert 'float' to 'int'
int n = p.x;
=== cannot convert 'float' to 'vec2'
vec2 v = 1.0;
=== cannot convert 'vec4' to 'vec3'
vec3 v = r;
=== cannot convert 'uint' to 'int'
int n = 1u;
=== cannot convert 'float' to 'bool'
if (p.x) r.x = 1;
=== cannot convert 'bvec2' to 'bool'
r = lessThan(p, p) ? r : -r;
=== cannot convert 'int' to 'bool'
bool b = true && 1;
=== use mod()
r.x = p.x % 2.0;
=== use lessThan()
bool b = p < p.yx;
=== use not()
bvec2 b = !bvec2(true);
=== '+' cannot take (vec2, vec4)
r = p + r;
=== '*' cannot take (mat3, vec2)
r.xy = mat3(1) * p;
=== '+' cannot take (bool, bool)
r.x = true + true;
=== too few
r = vec4(p, 1);
=== too many
r = vec4(p, p, 1);
=== expected
r.x = (float)1;
=== no 'dot' takes (vec2, vec4)
r.x = dot(p, r);
=== no 'step' takes (vec2, float)
r.xy = step(p, 1.0);
=== no 'f' takes (float)
void f(int n) {}
--
f(1.5);
=== that is HLSL, and GLSL says 'mix'
r = lerp(r, r, 0.5);
=== that is HLSL, and GLSL says 'vec3'
float3 v;
=== is a uniform
uniform float gain;
--
gain = 1;
=== is const
const float k = 1;
k = 2;
=== is const
gl_FragCoord.x = 1;
=== needs a value
const float k;
=== 'i'
for (int i = 0; i < 2; ++i) {}
r.x = i;
=== 'i'
for (int i = 0; i < 2; ++i) { int i = 1; }
=== 'x'
float x = x;
=== in braces
vec2 v[2] = {1, 2, 3, 4};
=== '_m00'
r.x = mat2(1)._m00;
=== 'xg'
r.xy = p.xg;
=== 'z'
r.x = p.z;
=== a sampler must be
sampler2D other;
=== no strings
r.x = "a";
=== 'vec2' to 'float[2]'
float a[2] = p;
