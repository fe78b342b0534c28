=== a name is found in the innermost namespace that has it
static const int k = 1;
int f() { return 10; }
namespace a {
    static const int k = 2;
    int f() { return 20; }
    namespace b {
        int g() { return k + f(); }
        int h() { return ::k + ::f(); }
        int shadowed(int k) { return k + a::k; }
    }
    int through() { return b::g(); }
}
namespace a { int reopened() { return k; } }
--
is(int4(a::b::g(), a :: b :: h(), a::through(), a::reopened()), int4(22, 11, 22, 2));
is(a::b::shadowed(z + 5), 7);
=== types of a namespace are declared, cast and passed
namespace grade {
    struct Gains { float2 both; };
    typedef float3 Colour;
    Colour spread(Gains gains) { return (Colour)gains.both.x - gains.both.y; }
}
struct Gains { int other; };
--
grade::Gains gains = (grade::Gains)(z + 3);
gains.both.y = 1;
is(grade::spread(gains), grade::Colour(2, 2, 2));
=== overloads of enclosing namespaces compete, and the inner wins a tie
int which(float3 x) { return 1; }
int which(float x) { return 2; }
namespace inner {
    int which(float x) { return 3; }
    int2 both(float x) { return int2(which(x.xxx), which(x)); }
}
--
is(inner::both(z), int2(1, 3));
=== a namespace can give an intrinsic another meaning
namespace own { float abs(float x) { return 7; } float use(float x) { return abs(x); } }
--
is(float2(own::use(z - 1), abs(z - 1)), float2(7, 1));
=== methods read and change their object, and call those after them
struct Counter {
    int count;
    int next() { add(1); return count; }
    void add(int more) { this.count += more; }
    int same(int count) { return count; }
    static Counter from(int start) { Counter made = { start }; return made; }
    int doubled();
};
int Counter::doubled() { return 2 * count; }
--
Counter list[2] = { Counter::from(z + 4), Counter::from(0) };
list[z].add(10);
is(int4(list[0].next(), list[1].next(), list[0].doubled(), list[0].same(3)), int4(15, 1, 30, 3));
is(Counter::from(8).next(), 9);
for (int n = 0; n < z + 3; ++n) list[1].next();
is(list[1].count, 4);
list[1].add(list[1].next());
is(list[1].count, 10);
=== a method changes only a copy of a constant
struct Box { float side; float grown() { return ++side; } };
static const Box unit = { 1 };
--
is(float2(unit.grown(), unit.grown()), 2);
=== methods are inherited, and can be hidden
namespace shapes { struct Base { int a; int get() { return a; } void set(int to) { a = to; } }; }
struct Derived : shapes::Base { int b; int get() { set(a + 1); return shapes::Base::get() + b; } };
--
Derived both = { 1, 20 };
both.set(z + 3);
is(both.get(), 24);
is(both.a, 4);
