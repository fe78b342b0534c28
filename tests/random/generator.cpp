#include "random/generator.h"

#include <fmt/format.h>

#include <array>

#include "shd/image.hpp"

namespace shd::test {
namespace {

enum Base : uint8_t { Float, Int, Uint, Bool };

struct Type {
    Base base;
    unsigned size;

    std::string name() const {
        return std::array{"float", "int", "uint", "bool"}[base] + (size > 1 ? std::to_string(size) : "");
    }
};

// In a form, $T is an expression of the type wanted, and $F, $I, $U and $B one of its size with another base.
// $f, $i, $u and $b are scalars, $2 to $4 vectors of floats, $c a texture coordinate and $n an index.
// clang-format off
const Forms any_forms{"($b ? $T : $T)", "($B ? $T : $T)", "$F", "$I", "$U", "$B"};
const Forms numeric_forms{"($T + $T)", "($T - $T)", "($T * $T)", "($T + $T)", "($T * $T + $T)", "($T - $T * $T)", "($T / $T)",
    "($T % $T)", "(-$T)", "abs($T)", "min($T, $T)", "max($T, $T)", "clamp($T, $T, $T)", "sign($T)", "dot($T, $T)"};
const Forms float_forms{"saturate($T)", "floor($T)", "ceil($T)", "trunc($T)", "round($T)", "frac($T)", "sqrt($T)",
    "lerp($T, $T, $f)", "step($T, $T)", "smoothstep($T, $T, $T)", "length($T)", "normalize($T)", "sin($T)", "cos($T)",
    "tan($T)", "asin($T)", "acos($T)", "atan2($T, $T)", "tanh($T)", "exp($T)", "log($T)", "pow($T, $T)", "pow($T, 3)",
    "pow($T, 0.45)", "($T / 255)", "($T * 255)", "($T / 3)", "asfloat($U & 0xBFFFFFFF)", "f16tof32($U)",
    "tex2D(smooth, $c)", "tex2D(blocky, $c)", "tex2D(smooth, $c)", "picture.Sample(blocky, $c, int2(1, -2))",
    "picture.Load(int3(position.xy + $i % 3, 0))", "picture.GatherGreen(smooth, $c)", "mul(turn, $4)",
    "mul($2, float2x4($4, $4))", "cross($3, $3).xyzx", "weights[$n]", "turn[$n]", "$4[$n]", "kept.values[$n]", "kept.colour",
    "other.Sample(smooth, $c)", "earlier.Sample(blocky, uv)", "(-$T * 3)", "($T + -$T)", "(-$T + 0.0)", "abs(-$T)", "floor(round($T))",
    "ceil(trunc($T))", "trunc(ceil($T))", "atan($T)", "sinh($T)", "cosh($T)",
    "grid[$n][$n]", "scratch[$n]", "scratch[count]"};
const Forms integer_forms{"($T & $T)", "($T | $T)", "($T ^ $T)", "(~$T)", "($T << $T)", "($T >> $T)", "($T >> 8)", "($T & 255)",
    "(($T & 1023) * ($T & 63))", "countbits($T)", "reversebits($T)", "firstbithigh($T)", "firstbitlow($T)", "f32tof16(max($F, -1e9))",
    "asuint(max($F, -1e9))", "primes[$n]", "kept.tally", "codes[position.xy]", "($T + 1 + 2)"};
const Forms bool_forms{"($F < $F)", "($F <= $F)", "($F > 0.5)", "($F == $F)", "($F != $F)", "($I < $I)", "($I == $I)",
    "($U >= $U)", "($T && $T)", "($T || $T)", "(!$T)", "($T != $T)", "any($3 > $3)", "isnan($F)", "isinf($F)",
    "switches[$n]"};
/// Each gives a different class of access.
const Forms coordinates{"uv", "uv", "uv + float2(1, 0) * shd_size.zw", "uv + float2(-2, 1) * shd_size.zw",
    "uv + count * shd_size.zw", "1 - uv", "uv.yx", "1 - uv.yx", "uv * 0.5", "uv * 1.7 - 0.2", "uv * 3.3", "float2(gain, 0.3)",
    "float2(0.4, uv.y)", "float2($f, uv.y)", "uv + $2 * 0.02", "$2", "$2 * 1e9", "uv / (uv - 0.5)", "sqrt(uv - 0.5)",
    "uv + picture[int2(count * 9, 0)].a * 0.37"};
const std::array<Forms, 4> literals{{
    {"0.0", "1.0", "-1.0", "0.5", "2.0", "0.25", "3.7", "-0.0", "255.0", "0.3", "-2.5", "7.0", "1e-3", "1e20", "1e-39", "1.#INF",
     "gain", "uv.x", "uv.y", "position.x", "position.y", "weights[2]"},
    {"0", "1", "-1", "2", "3", "7", "31", "255", "-100", "65536", "2147483647", "count", "(int)position.x", "(int)position.y"},
    {"0u", "1u", "2u", "5u", "16u", "255u", "0x80000000u", "0xFFFFFFFFu", "(uint)position.x"},
    {"true", "false", "flag", "(uv.x > 0.5)", "(uv.y > 0.5)"}}};
// clang-format on

constexpr std::string_view globals = R"(Texture2D picture, other;
Texture2D<uint4> codes;
sampler smooth = sampler_state {{ Texture = <picture>; Filter = Linear; AddressU = {}; AddressV = {}; }};
sampler blocky = sampler_state {{ Texture = <picture>; Filter = Point; AddressU = {}; AddressV = {}; BorderColor = 0x80FF4000; }};
float gain = 0.7;
int count = 3;
bool flag = true;
bool switches[10] = {{1, 0, 0, 1, 1, 1, 0, 1, 0, 0}};
float weights[10] = {{1, 0.5, -2, 0.125, 3, 9, 0.1, -0.3, 4, 0}};
float4x4 turn = {{0, 1, 0, 0.5, -1, 0, 0, 0, 0.2, 0.3, 0.4, 0.1, 0, 0, 2, 1}};
static const int primes[] = {{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}};
struct Record {{ float4 colour; int tally; float2 values[3]; }};
static Record kept = (Record)1;
static float scratch[12], grid[3][4];
static float2 uv;
static float4 position;
RWBuffer<uint> counts < int size = 5; >;
)";

constexpr std::string_view mix_aggregates = R"([loop] for (int at = 0; at < 12; ++at)
    mixed = mixed.yzwx * 31 + asuint(max(float4(scratch[at], grid[at >> 2][at & 3], kept.values[at >> 2]), -1e30));
mixed += asuint(max(kept.colour, -1e30)) + kept.tally;
)";

constexpr std::string_view vertex_shader = R"(
void place(inout float4 corner : POSITION, inout float2 at : TEXCOORD0) {
    corner.xy = corner.xy * gain + corner.yx * 0.25;
}
technique { pass { VertexShader = compile vs_3_0 place(); PixelShader = compile ps_3_0 main(); } }
)";

constexpr std::string_view two_passes = R"(texture middle < string format = "{}"; float scale = {}; >;
sampler made = sampler_state {{ Texture = <middle>; }};
{}{}technique {{
    pass < string target = "middle"; > {{ PixelShader = compile ps_5_0 before(); }}
    pass {{ PixelShader = compile ps_5_0 after(); }}
}}
)";

class Generator {
public:
    explicit Generator(Dice& dice) : dice_(dice) {}

    RandomShader shader() {
        const Forms modes{"Clamp", "Clamp", "Wrap", "Mirror", "Border", "MirrorOnce"};
        const std::array chosen{one_of(modes), one_of(modes), one_of(modes), one_of(modes)};
        std::string text = fmt::format(globals, chosen[0], chosen[1], chosen[2], chosen[3]);
        if (one_in(3)) {
            RandomShader filter = random_filter(dice_);
            filter.text.insert(0, text);
            return filter;
        }
        text += "Texture2D earlier < string previous = \"output\"; >;\n";
        for (unsigned n = below(size_); n > 0; --n) text += function();
        if (!one_in(12)) return {text + entry("main", "").append(one_in(24) ? vertex_shader : "")};

        const std::string after = entry("after", "pixel += tex2D(made, uv) + counts[position.x % 6];\n");
        counts_ = true;
        const std::string before = entry("before", "InterlockedAdd(counts[pixel.g * 6], 1);\n");
        const Format format = one_of(all_formats());
        return {text + fmt::format(two_passes, name_of(format), one_in(2) ? 1 : 0.6, after, before)};
    }

private:
    struct Variable {
        std::string name;
        Type type;
        bool is_counter = false;
    };
    struct Function {
        std::string name;
        Type result;
        Type in;
        Type out;
    };
    struct Place {
        unsigned depth;
        bool can_break = false;
        bool can_continue = false;
    };

    unsigned below(size_t count) { return dice_.below(count); }
    bool one_in(unsigned count) { return dice_.one_in(count); }
    template <class List> typename List::value_type one_of(const List& list) { return dice_.one_of(list); }
    Type any_type() { return {one_in(2) ? Float : static_cast<Base>(below(4)), one_in(2) ? 1 : 1 + below(4)}; }
    std::string new_name() { return fmt::format("v{}", names_++); }

    std::string fill(std::string_view form, Type type, unsigned depth) {
        std::string text;
        for (size_t at = 0; at < form.size(); ++at) {
            if (form[at] != '$') {
                text += form[at];
                continue;
            }
            const char letter = form[++at];
            const size_t base = std::string_view("FIUBfiub").find(letter);
            if (letter == 'c') text += fill(one_of(coordinates), type, depth);
            else if (letter == 'n')
                text += fill(one_of(Forms{"1", "$i + count - 3", "$i & count", "uv.x * 13"}), type, depth);
            else if (letter == 'T') text += expression(type, depth);
            else if (base == std::string_view::npos)
                text += expression({Float, static_cast<unsigned>(letter - '0')}, depth);
            else text += expression({static_cast<Base>(base % 4), base < 4 ? type.size : 1}, depth);
        }
        return text;
    }

    std::string swizzle(unsigned from, unsigned size) {
        std::string letters = ".";
        for (unsigned n = 0; n < size; ++n) letters += "xyzw"[below(from)];
        return letters;
    }

    std::string expression(Type type, unsigned depth) {
        return fmt::format("(({}){})", type.name(), loose(type, depth));
    }

    /// Something that can be cast to `type`.
    std::string loose(Type type, unsigned depth) {
        if (depth == 0 || one_in(5)) {
            if (variables_.empty() || one_in(3)) return fmt::format("({})", one_of(literals[type.base]));
            const Variable variable = one_of(variables_);
            return variable.name + swizzle(variable.type.size, type.size);
        }
        if (type.size > 1 && one_in(5)) {
            const std::string front = expression({type.base, type.size - 1}, depth - 1);
            return fmt::format("{}({}, {})", type.name(), front, expression({type.base, 1}, depth - 1));
        }
        const Forms& own = type.base == Float ? float_forms : type.base == Bool ? bool_forms : integer_forms;
        const std::string_view form = one_of(one_in(6)                        ? any_forms
                                             : type.base == Bool || one_in(2) ? own
                                                                              : numeric_forms);
        const bool is_pair = form.starts_with("kept.values");
        const std::string value = fill(form, type, depth - 1);
        return value + (is_pair ? swizzle(2, type.size) : "");
    }

    std::string declaration(Type type) {
        const Variable variable{new_name(), type};
        const std::string value = expression(variable.type, size_);
        variables_.push_back(variable);
        return fmt::format("{} {} = {};\n", variable.type.name(), variable.name, value);
    }

    std::string assignment() {
        const Forms aggregates{"scratch[$n] = $f;\n",     "scratch[count] += $f;\n", "grid[$n][$n] = $f;\n",
                               "kept.values[$n] = $2;\n", "kept.colour[$n] = $f;\n", "kept.tally += $i;\n"};
        const Variable variable = one_of(variables_);
        if (variable.is_counter || one_in(5)) {
            wrote_aggregates_ = true;
            return fill(one_of(aggregates), {}, size_ - 1);
        }
        const bool is_whole = one_in(2);
        const std::string target = variable.name + (is_whole ? "" : swizzle(variable.type.size, 1));
        const std::string_view op = variable.type.base == Bool ? "=" : one_of(Forms{"=", "=", "+=", "-=", "*="});
        return fmt::format("{} {} {};\n", target, op,
                           expression({variable.type.base, is_whole ? variable.type.size : 1}, size_));
    }

    std::string call() {
        const Function callee = one_of(functions_);
        const std::string out = new_name();
        const std::string before = expression(callee.out, 1);
        const std::string in = expression(callee.in, 2);
        variables_.push_back({out, callee.out});
        variables_.push_back({new_name(), callee.result});
        return fmt::format("{} {} = {};\n{} {} = {}({}, {});\n", callee.out.name(), out, before, callee.result.name(),
                           variables_.back().name, callee.name, in, out);
    }

    std::string loop(Place place) {
        const std::string counter = new_name();
        const bool is_long = place.depth == 0 && size_ == 1 && one_in(30);  // enough to ask the caller for more
        const std::string bound =
            is_long ? "1100" : fill(one_of(Forms{"3", "count", "($i & 3)", "($i & 7)", "(int)position.y % 3"}), {}, 2);
        const std::string limit = bound.starts_with("((") ? new_name() : "";
        variables_.push_back({counter, {Int, 1}, true});
        const std::string body = block({place.depth, true, true});
        variables_.pop_back();
        const std::string start = limit.empty() ? "" : fmt::format("int {} = {};\n", limit, bound);
        const Forms shapes{"for (int {0} = 0; {0} < {1}; ++{0}) {2}", "[loop] for (int {0} = 0; {0} < {1}; {0}++) {2}",
                           "int {0} = 0;\nwhile ({0}++ < {1}) {2}", "int {0} = 0;\ndo {2} while (++{0} < {1});\n"};
        return start + fmt::format(fmt::runtime(one_of(shapes)), counter, limit.empty() ? bound : limit, body);
    }

    std::string branch(Place place) {
        std::string text = fill("if ($b) ", {}, 2);
        text += block(place);
        if (one_in(2)) return text;
        text += "else ";
        return text + (one_in(3) ? branch(place) : block(place));
    }

    std::string selection(Place place) {
        std::string text = fill("switch ($i & 3) {\n", {}, 2);
        for (const std::string_view label : {"case 0: case 2:", "default:", "case 1:"})
            text += fmt::format("{} {} break;\n", label, block({place.depth, true, place.can_continue}));
        return text + "}\n";
    }

    std::string jump(Place place) {
        if (place.can_continue && one_in(3)) return "continue;\n";
        if (place.can_break && !one_in(4)) return "break;\n";
        return one_in(8) ? "discard;\n" : fill("return $T;\n", result_, 2);
    }

    std::string statement(Place place) {
        const Place inner{place.depth - 1, place.can_break, place.can_continue};
        switch (below(place.depth == 0 ? 8 : 14)) {
        case 0:
        case 1: return declaration(any_type());
        case 2: return functions_.empty() ? declaration(any_type()) : call();
        case 3: {
            const std::string test = fill("if ($b && uv.x > $f) ", {}, 1);
            return test + jump(place);
        }
        case 4: return counts_ ? fill("InterlockedAdd(counts[$u % 6], $u);\n", {}, 1) : assignment();
        case 8:
        case 9:
        case 10: return branch(inner);
        case 11:
        case 12: return loop(inner);
        case 13: return selection(inner);
        default: return assignment();
        }
    }

    std::string block(Place place) {
        const size_t outer = variables_.size();
        std::string text = "{\n";
        for (unsigned n = 1 + below(3); n > 0; --n) text += statement(place);
        if (one_in(12)) text += jump(place);
        variables_.resize(outer);
        return text + "}\n";
    }

    std::string function() {
        const Function added{new_name(), any_type(), any_type(), any_type()};
        variables_ = {{"given", added.in}, {"taken", added.out}};
        result_ = added.result;
        const std::string_view direction = one_in(2) ? "out" : "inout";
        const std::string body = block({size_ - 1});
        functions_.push_back(added);
        return fmt::format("{} {}({} given, {} {} taken) {{\n{}return {};\n}}\n", added.result.name(), added.name,
                           added.in.name(), direction, added.out.name(), body, expression(added.result, 2));
    }

    /// The result takes in every variable, which keeps many values alive and makes the allocator spill.
    std::string entry(std::string_view name, std::string_view first_step) {
        variables_.clear();
        result_ = {Float, 4};
        std::string body = fill("float4 pixel = tex2D(smooth, $c);\n", {}, 0).append(first_step);
        variables_.push_back({"pixel", {Float, 4}});
        if (one_in(5)) body += "pixel.gb += float2(ddx(pixel.r * uv.x), fwidth(pixel.a));\n";
        for (unsigned n = one_in(8) ? 12 : 0; n > 0; --n) body += declaration(any_type());
        for (unsigned n = one_in(24) ? 4 : 0; n > 0; --n) body += declaration({Bool, 4});
        for (unsigned n = below(2 + 2 * size_); n > 0; --n) body += statement({size_});
        // A NaN would hide the other values, so they are mixed as bits.
        body += "uint4 mixed = 0;\n";
        for (const Variable& variable : variables_)
            body += fmt::format(fmt::runtime(variable.type.base == Float
                                                 ? "mixed = (mixed ^ mixed >> 15) * 31 + asuint(max({}{}, -1e30));\n"
                                                 : "mixed = mixed * 31 + {}{};\n"),
                                variable.name, swizzle(variable.type.size, 4));
        if (wrote_aggregates_) body += mix_aggregates;
        const std::string result = one_in(4) ? expression(result_, 3) : "(mixed * 0x9E3779B1u >> 24) / 255.0";
        return fmt::format(
            "float4 {}(float2 at : TEXCOORD0, float4 xy : SV_Position) : COLOR {{\nuv = at; position = xy;\n"
            "{}return {};\n}}\n",
            name, body, result);
    }

    Dice& dice_;
    unsigned size_ = one_in(12) ? 3 : 1 + below(2);  ///< the depth of statements and of expressions
    std::vector<Variable> variables_;
    std::vector<Function> functions_;
    Type result_{};
    unsigned names_ = 0;
    bool counts_ = false;
    bool wrote_aggregates_ = false;
};

}  // namespace

RandomShader random_shader(Dice& dice) { return Generator(dice).shader(); }

}  // namespace shd::test
