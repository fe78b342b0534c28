=== a branch and a loop that depend on nothing but the first load
float steps = 0;
for (int i = 0; i < (int)(z + position.x % 2); ++i) steps += 1;
is(steps, (int)position.x % 2);
=== each pixel leaves a loop at its own time
int n = position.x + z, sum = 0;
for (int i = 1; i <= n; ++i) sum += i;
is(sum, n * (n + 1) / 2);
=== break and continue
int n = position.x + z, odd = 0;
for (int i = 0; ; ++i) {
    if (i >= n) break;
    if (i % 2 == 0) continue;
    ++odd;
}
is(odd, n / 2);
=== what stands before a break is done, and what follows it is not
int n = position.x + z, before = 0, after = 0, i;
for (i = 0; i < 12; ++i) {
    int twice = 2 * i;
    if (i == 1) continue;
    before += 1;
    if (i >= n) break;
    after += twice;
}
int last = n == 1 ? 2 : min(n, 12);
is(i, last);
is(before, last < 2 ? 1 : min(last, 11));
is(after, last < 2 ? 0 : last * (last - 1) - 2);
=== a loop may always break before a declaration
int seen = 0;
for (int i = 0; i < 5 + z; ++i) {
    ++seen;
    if (true) break;
    int late = i;
    if (late > 2) break;
    seen += late;
}
is(seen, 1);
=== continue in a do loop goes to the test
int i = z, seen = 0;
do { if (++i < 3) continue; seen += i; } while (i < 4);
is(seen, 7);
=== a return leaves nested loops
int smallest_factor(int n) {
    for (int a = 2; a < n; ++a)
        for (int b = a; b < n; ++b)
            if (a * b == n) return a;
    return n;
}
--
is(smallest_factor(z + 35), 5);
is(smallest_factor(z + 13), 13);
is(smallest_factor(2 * (int)position.x + 4), 2);
=== switch, with shared labels and default in the middle
int name(int n) {
    switch (n) {
        case 0: case 4: return 10;
        default: n = -n; break;
        case 2: { n = 20; break; }
    }
    return n;
}
--
is(int4(name(z), name(z + 4), name(z + 2), name(z + 3)), int4(10, 10, 20, -3));
=== break in a switch stays in the loop, and continue does not
int sum = 0;
[loop] for (int i = z; i < 4; ++i) {
    switch (i) { case 1: continue; case 2: break; default: sum += 100; break; }
    sum += 1;
}
is(sum, 203);
=== the variable of a for loop outlives it and may be declared again
for (int i = 0; i < 3; ++i) {}
is(i, 3);
for (int i = 5; i < 7; ++i) {}
is(i, 7);
=== a float may count a loop
float sum = z;
for (float t = 0; t < 1; t += 0.25) sum += t;
is(sum, 1.5);
=== unroll with a count cuts the loop short
int n = 0;
[unroll(3)] for (int i = 0; i < 10 + z; ++i) ++n;
is(n, 3);
=== both sides of &&, || and ?: are evaluated
int a = 0, b = 0, c = 0;
bool unused = z > 1 && ++a > 0;
unused = z < 1 || ++b > 0;
z > 1 ? ++c : c += 2;
is(int3(a, b, c), int3(1, 1, 3));
=== else binds to the nearest if
int n = 0;
if (z == 0) if (z > 0) n = 1; else n = 2;
is(n, 2);
=== a case may end under a condition that is constant
--
MATRIX any_case = 2;
switch ((int)z) {
case 0: any_case *= 3; if (1 < 2) break;
default: any_case = 0; break;
}
is(any_case._44, 6);
