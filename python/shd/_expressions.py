"""Python's expressions, as numexpr takes them, in HLSL. It is written from the syntax tree, and never copied."""
import ast
from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from ._shared import Error

# Where NumPy means another thing than HLSL, or has more.
_PRELUDE = """
static const float NaN = asfloat(0x7FC00000);
static const float pi = 3.14159265;
float copysign(float a, float b) { return asfloat(asuint(abs(a)) | (asuint(b) & 0x80000000)); }
// HLSL's logarithms take a denormal as 0.
bool is_tiny(float x) { return x < 1.17549435e-38; }
float lifted(float x) { return is_tiny(x) ? x * 16777216 : x; }
float logarithm(float x) { return log(lifted(x)) - is_tiny(x) * log(16777216); }
float logarithm2(float x) { return log2(lifted(x)) - is_tiny(x) * 24; }
float logarithm10(float x) { return log10(lifted(x)) - is_tiny(x) * log10(16777216); }
float power(float a, float b) {
    if (a == 1 || b == 0 || (a == -1 && isinf(b))) return 1;
    if (isnan(a) || isnan(b) || (a < 0 && b != floor(b) && !isinf(a))) return NaN;
    float size = a == 0 || isinf(a) || isinf(b) ? ((abs(a) > 1) == (b > 0) ? 1.#INF : 0) : pow(abs(a), b);
    if (a != 0 && is_tiny(abs(a)) && !isinf(b)) size = exp2(b * logarithm2(abs(a)));
    return frac(b / 2) == 0.5 ? copysign(size, a) : size;
}
// An angle that HLSL's functions can take. The bits of 1 / 2 pi that make whole turns are skipped (Payne and Hanek).
float reduced(float x) {
    static const uint turn[] = {0, 0x28BE60DB, 0x9391054A, 0x7F09D5F4, 0x7D4D3770, 0x36D8A566, 0x4F10E410};
    if (!(abs(x) >= 65536 && isfinite(x))) return x;
    uint digits = asuint(x) & 0x7FFFFF | 0x800000, place = (asuint(x) >> 23 & 255) - 118, n = place >> 5;
    uint2 bits = uint2(turn[n], turn[n + 1]) << place | uint2(turn[n + 1], turn[n + 2]) >> 1 >> ~place;
    return sign(x) * (int)(digits * bits.x + (uint)(digits * (bits.y / 4294967296.0))) * (pi / 2147483648.0);
}
float sine(float x) { return isfinite(x) ? sin(reduced(x)) : NaN; }
float cosine(float x) { return isfinite(x) ? cos(reduced(x)) : NaN; }
float tangent(float x) { return isfinite(x) ? tan(reduced(x)) : NaN; }
float arctan2(float y, float x) {
    if (isnan(x) || isnan(y)) return NaN;
    float angle = isinf(x) && isinf(y) ? atan2(1, sign(x)) : y == 0 ? (asint(x) < 0) * pi : atan2(y, x);
    return copysign(angle, y);
}
// HLSL's fmod rounds. This divides the digits as integers, eight bits at a time.
float rest(float a, float b) {
    if (!isfinite(a) || isnan(b) || b == 0) return NaN;
    if (abs(a) < abs(b)) return a;
    uint2 bits = asuint(abs(float2(a, b)));
    int2 exponent = max(bits >> 23, 1);
    uint2 digits = bits - (exponent - 1 << 23);
    int left = exponent.x - exponent.y;
    do digits.x = (digits.x << min(left, 8)) % digits.y; while ((left -= 8) > 0);
    return copysign(digits.x / 8388608.0 * asfloat(exponent.y << 23), a);
}
float floored_remainder(float a, float b) { float r = rest(a, b); return r != 0 && (r < 0) != (b < 0) ? r + b : r; }
float floored_quotient(float a, float b) {
    float r = rest(a, b);
    return b == 0 ? a / b : round((a - r) / b) - (r != 0 && (r < 0) != (b < 0));
}
float minimum(float a, float b) { return a < b || isnan(a) ? a : b; }
float maximum(float a, float b) { return a > b || isnan(a) ? a : b; }
float signum(float x) { return isnan(x) ? x : sign(x); }
float hypot(float a, float b) {
    float large = maximum(abs(a), abs(b)), ratio = min(abs(a), abs(b)) / large;
    return isinf(a) || isinf(b) ? 1.#INF : large == 0 ? 0 : large * sqrt(1 + ratio * ratio);
}
// Dividing by what the sum was rounded to cancels the rounding.
float log1p(float x) { float u = 1 + x; return u == 1 || u == 1.#INF ? x : log(u) * (x / (u - 1)); }
float expm1(float x) { float u = exp(x); return u == 1 ? x : abs(x) > 1 ? u - 1 : (u - 1) * (x / log(u)); }
float arcsinh(float x) {
    float a = abs(x);
    return copysign(a > 1e4 ? log(a) + log(2) : log1p(a + a * a / (1 + sqrt(1 + a * a))), x);
}
float arccosh(float x) { return x < 1 ? NaN : x > 1e4 ? log(x) + log(2) : log1p(x - 1 + sqrt((x - 1) * (x + 1))); }
float arctanh(float x) { return copysign(log1p(2 * abs(x) / (1 - abs(x))) / 2, x); }
"""

_ONE = "abs arccosh arcsinh arctanh ceil cosh exp expm1 floor log1p round sinh sqrt tanh trunc"
_TESTS = ("isfinite", "isinf", "isnan")
#: HLSL's name, and the number of arguments.
_FUNCTIONS = {
    **{name: (name, 1) for name in (*_ONE.split(), *_TESTS)},
    **{name: (name, 2) for name in ("arctan2", "copysign", "hypot", "maximum", "minimum")},
    **{f"log{base}": (f"logarithm{base}", 1) for base in ("", "2", "10")},
    **{"arccos": ("acos", 1), "arcsin": ("asin", 1), "arctan": ("atan", 1)},
    **{
        "cos": ("cosine", 1),
        "sin": ("sine", 1),
        "tan": ("tangent", 1),
        "sign": ("signum", 1),
        "fmod": ("rest", 2),
        "where": ("", 3),
    },
}
_ARITHMETIC = {
    ast.Add: "{} + {}",
    ast.Sub: "{} - {}",
    ast.Mult: "{} * {}",
    ast.Div: "{} / {}",
    ast.FloorDiv: "floored_quotient({}, {})",
    ast.Mod: "floored_remainder({}, {})",
    ast.Pow: "power({}, {})",
}
_LOGIC = {ast.BitAnd: "&&", ast.BitOr: "||", ast.BitXor: "!="}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class _Value(NamedTuple):
    name: str
    type: str


def parse(expression: str) -> tuple[ast.expr, tuple[str, ...]]:
    """The tree, and the names of its variables."""
    try:
        tree = ast.parse(" ".join(line.partition("#")[0] for line in expression.splitlines()).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise Error(f"{expression!r} is no expression: {getattr(error, 'msg', error)}", "shader") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            raise Error(f"evaluate takes plain names, as '{node.attr}' in place of '{ast.unparse(node)}'", "shader")
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]
    return tree, tuple(dict.fromkeys(names))


class Translation:
    """A function `evaluate`, with a parameter for each variable and a statement for each operation."""

    def __init__(self, tree: ast.expr, types: Mapping[str, str]) -> None:
        self._variables = {name: _Value(f"v{n}", type) for n, (name, type) in enumerate(types.items())}
        self._statements: list[str] = []
        result = self._visit(tree)
        parameters = ", ".join(f"{value.type} {value.name}" for value in self._variables.values())
        body = "\n".join(self._statements)
        self.source = f"{_PRELUDE}{result.type} evaluate({parameters}) {{\n{body}\nreturn {result.name};\n}}"

    def _define(self, type: str, code: str) -> _Value:
        value = _Value(f"t{len(self._statements)}", type)
        self._statements.append(f"{type} {value.name} = {code};")
        return value

    def _number(self, node: ast.expr) -> str:
        return f"(float){self._visit(node).name}"

    def _truth(self, node: ast.expr) -> str:
        value = self._visit(node)
        if value.type != "bool":
            raise Error(
                f"'{ast.unparse(node)}' is a number, where true or false is needed, as in (a > 0) & (b > 0)", "shader"
            )
        return value.name

    def _visit(self, node: ast.expr) -> _Value:
        if isinstance(node, ast.Name):
            return self._variables[node.id]
        if isinstance(node, ast.Constant) and isinstance(node.value, bool):
            return self._define("bool", str(node.value).lower())
        if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            if float(np.finfo(np.float32).max) * (1 + 2**-25) < node.value < np.inf:
                raise Error(f"{node.value} is too large for a 32-bit float", "shader")
            if isinstance(node.value, int) and int(np.float32(float(node.value))) != node.value:
                raise Error(
                    f"a 32-bit float cannot hold {node.value}; write {node.value}.0 to have it rounded", "shader"
                )
            return self._define("float", f"asfloat({np.array(float(node.value), np.float32).view(np.uint32)}u)")
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.UAdd)):
            return self._define("float", "-" * isinstance(node.op, ast.USub) + self._number(node.operand))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            return self._define("bool", "!" + self._truth(node.operand))
        if isinstance(node, ast.BinOp) and (form := _ARITHMETIC.get(type(node.op))):
            return self._define("float", form.format(self._number(node.left), self._number(node.right)))
        if isinstance(node, ast.BinOp) and (sign := _LOGIC.get(type(node.op))):
            return self._define("bool", f"{self._truth(node.left)} {sign} {self._truth(node.right)}")
        if isinstance(node, ast.Compare) and all(type(op) in _COMPARISONS for op in node.ops):
            sides = [self._number(side) for side in (node.left, *node.comparators)]
            tests = [f"{a} {_COMPARISONS[type(op)]} {b}" for a, op, b in zip(sides, node.ops, sides[1:])]
            return self._define("bool", " && ".join(tests))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
            return self._call(node.func.id, node.args)
        is_logic = isinstance(node, (ast.BoolOp, ast.UnaryOp, ast.IfExp))
        hint = "; use &, |, ~ and where(condition, a, b)" if is_logic else ""
        raise Error(f"evaluate does not take '{ast.unparse(node)}'{hint}", "shader")

    def _call(self, name: str, arguments: list[ast.expr]) -> _Value:
        if name not in _FUNCTIONS:
            hint = "".join(f"; did you mean '{near}'?" for near in get_close_matches(name, _FUNCTIONS, 1, 0.7))
            raise Error(f"evaluate has no function '{name}'{hint}", "unknown name")
        own, count = _FUNCTIONS[name]
        if len(arguments) != count:
            raise Error(f"{name} takes {count} argument{'s' * (count > 1)}, not {len(arguments)}", "shader")
        if name != "where":
            return self._define(
                "bool" if name in _TESTS else "float", f"{own}({', '.join(map(self._number, arguments))})"
            )
        condition, yes, no = map(self._visit, arguments)
        return self._define(yes.type if yes.type == no.type else "float", f"{condition.name} ? {yes.name} : {no.name}")
