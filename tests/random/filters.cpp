#include <fmt/format.h>

#include "random/generator.h"

namespace shd::test {
namespace {

std::string main_of(const std::string& body) {
    return "float4 main(float2 at : TEXCOORD0, float4 xy : SV_Position) : COLOR {\n" + body + "}\n";
}

std::string some_of(Dice& dice, unsigned most, const Forms& steps, std::string_view before = "") {
    std::string text;
    for (unsigned n = 1 + dice.below(most); n > 0; --n) text += fmt::format("{}{};\n", before, dice.one_of(steps));
    return text;
}

std::string any_tap(Dice& dice) {
    const unsigned place = dice.below(9);
    return fmt::format("picture.Sample(blocky, at, int2({}, {}) - 1)", place % 3, place / 3);
}

// clang-format off
const Forms curve_steps{"pow(c, gain)", "sin(c * 5)", "1 - c", "c * 1.3 - 0.1", "smoothstep(0.1, gain, c)", "c.gbra",
    "sqrt(c)", "saturate(c)", "float4(c.ggg, 1)", "float4(c.rgb, pixel.a)", "float4(pixel.rgb, c.g)",
    "mul(c, float4x4(1, 2, 0, 0, -1, 0.3, 0, 0, 0, 0.2, 1, 0, 0, 0, 0, 1))", "tex2D(smooth, float2(c.r, 0.3))",
    "weights[c.g * 9] * c", "floor(c * 255 / 7) / 36", "c * 3e38 * 2 / 3e38", "max(c, 0.1)", "c > 0.5 ? c : pixel.gbra", "float4(c.r, 0.25, 1, c.a)",
    "(codes[xy.xy] * 3 + 1) / 255.0", "(float4)codes[xy.xy] * (codes[xy.xy].gbra & 15) / 255"};
const Forms tap_weights{"1", "1", "-1", "2", "5", "-3", "0.25", "-0.5", "17", "60", "0.3", "90"};
const Forms sums_of_taps{"c", "c", "saturate(c)", "c / 9", "c.bgra", "c + 0.5", "float4(c.rgb, pixel.a)", "abs(c)"};
const Forms places{"at", "at.yx", "at.yx", "at.yx", "1 - at.yx", "1 - at.yx", "float2(at.y, 1 - at.x)", "1 - at", "at + shd_size.zw * count",
    "float2(1 - at.x, at.y)", "at * 0.5", "at * 1.7", "at * 3.3"};
const Forms iteration_steps{"z = z * z.yx + at", "z += tex2D(blocky, float2(z.x, at.y)).r", "z.x += picture[xy.xy].g",
    "if (z.x > gain * 3) break", "if (z.y < at.x) continue", "if (z.x < at.y) z.y = sqrt(z.x)", "z = z.yx",
    "if (at.y > 0.5) z += weights[n % 10]", "if (z.y > 2) return z.xyxy / n",
    "for (int k = 0; k < z.y * 3 && k < 4; ++k) z.x += 0.1"};
const Forms blur_steps{"c += tex2D(smooth, at + float2(n, 0) * shd_size.zw) * weights[n + 4]", "c = c.gbra",
    "c += tex2D(blocky, at + n * shd_size.zw) / 8", "if (n == 0) continue", "if (flag) c *= 0.9; else c += 0.01",
    "for (int k = 0; k < count; ++k) c += picture[xy.xy + int2(k, n)] / 30", "if (c.r > 2) break",
    "if (weights[n + 4] > 5) break", "c.g += flag ? c.r : 0.1", "if (n > shd_time + 1) break",
    "c.b += ddx(at.x * at.x * n)", "c += tex2D(blocky, walk += shd_size.zw * float2(1, 0.5)) / 8",
    "c += tex2D(smooth, at * (1 + n * 0.03)) * (at.x > 0.1 * n ? 0.1 : at.y / 9)", "if (c.g < 0.5) c += picture[xy.xy + n] / 4",
    "if (shd_time * n < 1) for (int k = n; k < 3; ++k) c += tex2D(blocky, at * 1.6 + float2(k, n) * shd_size.zw) / 30",
    "c += tex2D(blocky, float2(at.x * 9 + n * 0.01, at.y + n * 0.1)) / 8", "c += picture[int2(n + 5, xy.y - n)] / 9",
    "if (c.b * 3 < n) for (int k = n; k < 12; ++k) c += picture[xy.xy + k] / 99",
    "c += tex2D(blocky, float2(c.r, at.y + n * 0.1)) / 8"};
const Forms blur_loops{"for (int n = -count / 2; n <= count / 2; ++n)", "for (int n = -7; n <= count + 3; ++n)",
    "[loop] for (int n = -4; n < 9; ++n)", "if (at.x * at.y < 0.3) for (int n = 0; n < 11 + shd_frame % 2; ++n)",
    "for (int n = 0; n < count - shd_frame; ++n)"};
const Forms resampling_ratios{"1", "1 / 2", "2 / 3", "3 / 2", "2", "7 / 5", "3"};
const Forms resampled_taps{"tex2D(blocky, (tap + 0.5) * shd_size.zw)", "tex2D(blocky, (tap + 0.5) * shd_size.zw)",
    "picture[clamp(tap, 0, (int2)shd_size.xy - 1)]", "picture[tap]"};
const Forms resampled_sums{"c / total", "c / total", "c / total", "c * gain / 3", "(c / total).gggg", "c / total - 0.1"};
/// In these, # is an operand, and @ the one before again. None has a jump or a steep slope.
const Forms continuous_forms{"(# + #)", "(# - #)", "(# * #)", "(-#)", "(# * 0.3)", "(# * 2)", "(# * 3)", "(# / 3)", "(# / 9)",
    "(# / 0.7)", "(# * gain / 7 * 0.3)", "(# / (abs((#).g) + 1))", "(# * gain)", "(# / gain)", "(# / (abs(#) + 1))", "abs(#)", "min(#, #)", "max(#, 0.25)", "saturate(#)",
    "lerp(#, #, gain)", "(#).gbra", "(1 - #)", "(# + 0.0007)", "(# * 1.0007)", "(# - @)", "(# * 0 + #)", "(# * 0.5 * 1.7)",
    "((# * 255 - # * 51) / 255)", "(# * # - #)", "(# - # * #)", "(# < 0.5 ? @ : 0.5)", "(flag ? # : #)", "(# / 3 + # / 6)",
    "(length(#) * (float4)0.5)", "(dot(#, float4(0.2126, 0.7152, 0.0722, 0)) * (float4)1)", "sin(#)", "(# + at.xyxy)",
    "mul(#, float4x4(0.4, 0.3, 0.3, 0, 0.8, 0.7, -0.5, 0, 0.2, 0.2, 0.1, 0, 0, 0, 0, 1))"};
const Forms endings{"c", "c", "c / 4 + 0.5", "c / 4 + 0.5", "max(c, 0.2)", "min(c, 0.8)", "c * pixel.gbra - pixel",
    "mul(mul(c, float4x4(0.3, 0.6, 0.1, 0, 0.6, -0.3, 0.2, 0, 0.1, 0.2, 0.7, 0, 0, 0, 0, 1)) + 0.0007, (float4x4)0.3)"};
// clang-format on

/// Each channel is a function of itself, or a sum of them all, as in colour correction.
std::string tone_curve(Dice& dice) {
    return "float4 pixel = tex2D(smooth, at), c = pixel;\n" + some_of(dice, 4, curve_steps, "c = ") + "return c;\n";
}

/// Whole texels with small weights, as in sharpening.
std::string convolution(Dice& dice) {
    std::string body = "float4 pixel = tex2D(blocky, at), c = pixel;\n";
    for (unsigned n = 2 + dice.below(6); n > 0; --n) {
        const std::string_view weight = dice.one_of(tap_weights);
        body += fmt::format("c += {} * {}", weight, any_tap(dice));
        body += dice.one_in(20) ? ".bgra;\n" : ";\n";
    }
    return body + fmt::format("return {};\n", dice.one_of(sums_of_taps));
}

/// A short loop that each pixel leaves at its own time, as in a fractal.
std::string iteration(Dice& dice) {
    return "float2 z = at;\nint n = 0;\nfor (; n < 12 && z.x + z.y < 5; ++n) {\n" + some_of(dice, 3, iteration_steps) +
           "}\nreturn float4(frac(z), n / 16.0, 1);\n";
}

/// A loop over taps that a parameter counts.
std::string blur(Dice& dice) {
    const std::string_view loop = dice.one_of(blur_loops);
    return fmt::format("float4 c = 0;\nfloat2 walk = at;\n{} {{\n{}}}\nreturn c;\n", loop,
                       some_of(dice, 3, blur_steps));
}

/// Taps along one axis, whose places and weights go by the position on it.
std::string resampler(Dice& dice) {
    const char axis = dice.one_in(4) ? 'y' : 'x';
    const unsigned taps = 2 + dice.below(8);
    const std::string_view ratio = dice.one_of(resampling_ratios);
    const std::string_view tap = dice.one_of(resampled_taps);
    return fmt::format("float4 c = 0;\nfloat total = 0;\nint2 tap = xy.xy;\nfor (int n = 0; n < {1}; ++n) {{\n"
                       "tap.{0} = (int)xy.{0} * {2} + n - 1;\nfloat weight = (n == 1) + 0.1 * sin(at.{0} * 9 + n);\n"
                       "c += weight * {3};\ntotal += weight;\n}}\nreturn {4};\n",
                       axis, taps, ratio, tap, dice.one_of(resampled_sums));
}

std::string continuous(Dice& dice, unsigned depth) {
    if (depth == 0 || dice.one_in(6)) return dice.one_in(5) ? any_tap(dice) : "pixel";
    std::string text;
    std::string operand;
    for (const char c : dice.one_of(continuous_forms)) {
        if (c == '#') operand = continuous(dice, depth - 1);
        text += c == '#' || c == '@' ? operand : std::string{c};
    }
    return text;
}

}  // namespace

RandomShader random_filter(Dice& dice) {
    switch (dice.below(15)) {
    case 0:
    case 1:
    case 2: return {main_of(tone_curve(dice)), true};
    case 3:
    case 4: return {main_of(convolution(dice)), true, true, dice.one_in(4)};
    case 5: return {main_of(iteration(dice)), true};
    case 6:
    case 8: return {main_of(blur(dice))};
    case 9:
    case 10: return {main_of(resampler(dice)), true, !dice.one_in(3), dice.one_in(2)};
    case 7: return {main_of(fmt::format("return tex2D(blocky, {});\n", dice.one_of(places))), true};
    default:
        const std::string value = continuous(dice, 1 + dice.below(3));
        return {main_of(fmt::format("float4 pixel = tex2D(blocky, at), c = {};\nreturn {};\n", value,
                                    dice.one_of(endings))),
                true, true};
    }
}

}  // namespace shd::test
