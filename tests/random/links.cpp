#include "random/links.h"

#include <fmt/format.h>

#include <algorithm>

namespace shd::test {
namespace {

// In these, @ is a texture with its sampler, # a small whole number, and $ a sample of some texture near the pixel.
// clang-format off
const Forms smooth_reads{"tex2D(@, at)", "tex2D(@, at)", "tex2D(@, at)", "tex2D(@, at + float2(#, #) * shd_size.zw)",
    "tex2D(@, at + float2(0, #) * shd_size.zw)", "tex2D(@, at + float2(0, shift) * shd_size.zw)",
    "tex2D(@, at + float2(#, 0.5 + #) * shd_size.zw)"};
const Forms rare_reads{"tex2D(@, float2(at.x, 1 - at.y))", "tex2D(@, at.yx)", "tex2D(@, at * 0.5)", "tex2D(@, at * 1.7 - 0.2)",
    "tex2D(@, float2(at.x, 0.3))", "tex2D(@, float2(at.x, gain * 0.5))", "tex2D(@, at + (tex2D(@, at).rg - 0.5) * 0.1)",
    "tex2D(@, float2(tex2D(@, at).g, at.y))", "tex2D(@, at + float2(0, # * 11) * shd_size.zw)",
    "tex2D(@, at + float2(0, (int)xy.y % 3 - 1) * shd_size.zw * 2)", "tex2D(@, float2(tex2D(@, at).r, 0.5))",
    "tex2D(@, at + float2(0, shd_frame) * shd_size.zw)", "tex2D(other_sampler, at)",
    "tex3D(volume_sampler, tex2D(@, at).rgb * 1.4 - 0.2)", "tex3D(volume_sampler, float3(at, gain))",
    "volume.Load(int4(tex2D(@, at).rgb * 5 - 1, 0))", "texCUBE(cube_sampler, tex2D(@, at).rgb - 0.5)",
    "texCUBE(cube_sampler, float3(at - 0.5, gain - 1))", "tex2Dlod(@, float4(at, 0, shift + 0.25 * #))",
    "tex2Dlod(@, float4(at, 0, tex2D(@, at).r * 4))", "tex2Dbias(@, float4(at * 3, 0, #))",
    "tex2Dgrad(@, at, float2(at.y, 0) * 0.2, float2(0, 0.01))", "picture.Load(int3(xy.xy / 2, # + shift))"};
const Forms smooth_steps{"c = c * 0.5 + $ * 0.5", "c = c * 0.75 + $ * 0.25", "c += ($ - $) * 0.25", "c = c.gbra", "c.a = 1",
    "c.rgb = c.g", "c.b = 0.25", "c = 1 - c", "c.rgb *= gain", "c = saturate(c)", "c.rgb *= c.a", "c.r = $.b", "c = max(c, $)",
    "c.rgb = mul(c.rgb, float3x3(0.5, 0.3, 0.2, 0.1, 0.8, 0.1, 0.3, -0.2, 0.9))", "c.a = (gain + 2) / (2 + gain)",
    "c.g = at.y", "if (shift > 1) c = $", "for (int n = -shift; n <= shift; ++n) c = c * 0.75 + 0.25 * tex2D(@, at + float2(0, n) * shd_size.zw)",
    "for (int n = -6; n <= 5 * shift; ++n) c = c * 0.75 + 0.25 * tex2D(@, at + float2(#, #) * n * shd_size.zw)",
    "if (all(xy.xy > float2(3, 2) * shift) && all(xy.xy < 7 + #)) c = sin(c * 0.5 + $ * 0.25)",
    "c = at.x < 0.7 || at.y > gain - 0.4 || at.x > 0.9 ? c : sin(c * 0.5 + $ * 0.25)"};
const Forms rough_steps{"if (c.r > 0.5) c = $", "c = frac(c * 3)", "if (at.y > 0.6) discard", "c.g += ddy(c.r)", "c = sqrt(c)",
    "c.a = 1 - saturate(shd_time - 1)", "tools::Mean mean = { c }; mean.add($); c = mean.add($)", "c = lerp(c, $, saturate(c.r))", "c = (c * (2 + c.g) + $) / (3 + c.g)",
    "c.b += counts[c.g * 4] / 999.0", "[loop] for (int k = 0; k < c.r * 3 && k < 3; ++k) c.gb = $.rg"};
const Forms address_modes{"Clamp", "Clamp", "Clamp", "Clamp", "Mirror", "Wrap", "Border"};
const Forms volume_states{"", "Filter = Point;", "AddressW = Wrap; AddressV = Border;", "AddressW = Border; AddressU = Mirror;"};
const Forms mip_filters{"None", "Point", "Linear", "Linear"};
const Forms blend_factors{"Zero", "One", "SrcColor", "InvSrcColor", "SrcAlpha", "InvSrcAlpha", "DestAlpha", "InvDestColor", "SrcAlphaSat"};
const Forms blend_operations{"Add", "Add", "Subtract", "RevSubtract", "Min", "Max"};
// Of the vertex at `at`, which is 0 or 2 each way.
const Forms vertex_places{"float4(at * float2(2, -2) + float2(-1, 1), 0, 1)", "float4(at.yx * gain - 0.9, 0, 1 + 0.2 * id)"};
const Forms reductions{"sum", "mean", "min", "max"};
const Forms smooth_scales{"1", "1", "1", "1", "0.5", "2"};
const Forms scales{"1", "1", "1", "1", "0.5", "2", "0.37", "float2(1, 0.21)", "float2(0.8, 1.3)"};

const std::vector<Forms> library_links{{"sharpen"}, {"levels"}, {"grayscale"}, {"identity"}, {"rgb_to_yuv"}, {"yuv_to_rgb"},
    {"gaussian_blur", "sigma", "0.6"}, {"gaussian_blur"}, {"gaussian_blur", "sigma", "6"}, {"resize"}, {"resize", "height", "23"}, {"resize", "kernel", "lanczos"},
    {"transpose"}, {"transpose", "mode", "vflip"}, {"histeq"}, {"srgb_to_linear"}, {"chromakey"},
    {"tonemap"}, {"grade", "exposure", "0.5"}, {"deinterlace"}, {"measure"}, {"crop", "width", "5"}, {"pad", "height", "45"}};
// clang-format on
constexpr size_t smooth_library_links = 6;

class LinkWriter {
public:
    LinkWriter(Dice& dice, bool is_smooth) : dice_(dice), is_smooth_(is_smooth) {}

    std::string text() {
        std::string text = "float gain = 0.7; int shift = 1;\nRWBuffer<uint> counts < int size = 5; >;\n";
        text +=
            "namespace tools { struct Mean { float4 sum; float4 add(float4 x) { return sum = (sum + x) / 2; } }; }\n";
        text +=
            fmt::format("void Place(uint id : SV_VertexID, out float4 xy : SV_Position, out float2 at : TEXCOORD0) {{"
                        " at = 2 * (id == uint2(2, 1)); xy = {}; }}\n",
                        dice_.one_of(vertex_places));
        text += texture("picture", "");
        text += texture("other", "");
        text += fmt::format("Texture3D volume; sampler volume_sampler = sampler_state {{ Texture = <volume>; {} }};\n",
                            dice_.one_of(volume_states));
        text += fmt::format("TextureCube cube; sampler cube_sampler = sampler_state {{ Texture = <cube>; {} }};\n",
                            dice_.one_of(volume_states));
        readable_ = {"picture"};
        if (dice_.one_in(12)) {
            text += texture("earlier",
                            dice_.one_in(2) ? R"(string previous = "input";)" : R"(string previous = "output";)");
            readable_.emplace_back("earlier");
        }
        const unsigned targets = dice_.one_in(2) ? 0 : 1 + dice_.below(3);
        std::vector<bool> has_twin;
        for (unsigned n = 0; n < targets; ++n) {
            has_twin.push_back(dice_.one_in(6));
            const std::string scale =
                fmt::format("float2 scale = {};", dice_.one_of(is_smooth_ ? smooth_scales : scales));
            text += texture(fmt::format("t{}", n), has_twin[n] ? scale : target_annotations(scale));
            if (has_twin[n])
                text += texture(fmt::format("t{}_twin", n), scale + (is_smooth_ ? "" : R"(string format = "rgba";)"));
        }
        if (targets > 0 && dice_.one_in(10)) readable_.emplace_back("t0");  // as the frame before left it

        std::string passes;
        for (unsigned n = 0, count = targets + (targets > 0 && dice_.one_in(5) ? 1 : 0); n <= count; ++n) {
            const std::string target = fmt::format("t{}", n < targets ? n : 0);
            const bool draws_twin = n < targets && has_twin[n];
            const std::string annotations =
                n < count ? fmt::format(R"(string target = "{}{}";)", target, draws_twin ? ", " + target + "_twin" : "")
                : !is_smooth_ && dice_.one_in(8) ? fmt::format("float2 scale = {};", dice_.one_of(scales))
                                                 : "";
            text += function(n, n < count);
            const auto add_pass = [&](const std::string& states) {
                passes +=
                    fmt::format("pass < {} > {{ {} PixelShader = compile ps_5_0 f{}(); }}\n", annotations, states, n);
            };
            add_pass(pass_states());
            if (n == count && !is_smooth_ && dice_.one_in(12)) add_pass(blending());
            if (draws_twin) readable_.push_back(target + "_twin");
            readable_.push_back(target);
        }
        return text + "technique {\n" + passes + "}\n";
    }

private:
    std::string texture(const std::string& name, const std::string& annotations) {
        const std::string_view filter = dice_.one_in(3) ? "Point" : "Linear";
        const std::string_view address = dice_.one_of(address_modes);
        const bool has_levels = !is_smooth_ && dice_.one_in(5);
        const std::string levels = has_levels ? fmt::format("int levels = {};", dice_.below(4)) : "";
        // Derivatives cannot be taken in every loop, so a sampler asks for them only where there is none.
        const std::string mip_filter =
            has_levels && !may_loop_ ? fmt::format("MipFilter = {};", dice_.one_of(mip_filters)) : "";
        return fmt::format(
            "texture {0} < {1} {4} >;\nsampler {0}_sampler = sampler_state {{ Texture = <{0}>; Filter = {2}; "
            "AddressV = {3}; {5} }};\n",
            name, annotations, filter, address, levels, mip_filter);
    }

    std::string blending() {
        std::string text = "AlphaBlendEnable = true;";
        for (const char* state : {"SrcBlend", "DestBlend"})
            text += fmt::format("{} = {};", state, dice_.one_of(blend_factors));
        return text + fmt::format("BlendOp = {};", dice_.one_of(blend_operations));
    }

    std::string pass_states() {
        std::string text;
        if (!is_smooth_ && dice_.one_in(12)) text += blending();
        if (dice_.one_in(12)) text += fmt::format("ColorWriteEnable = {};", dice_.below(16));
        if (!is_smooth_ && dice_.one_in(12)) text += "VertexShader = Place;";
        return text;
    }

    std::string target_annotations(const std::string& text) {
        if (is_smooth_ || !dice_.one_in(3)) return text;
        if (dice_.one_in(5)) return fmt::format(R"(string reduce = "{}";)", dice_.one_of(reductions));
        return text + fmt::format(R"(string format = "{}";)",
                                  name_of(dice_.one_in(2) ? Format::Rgba : dice_.one_of(all_formats())));
    }

    /// Most reads are of the latest picture, which makes long paths.
    std::string fill(std::string_view form) {
        std::string text;
        for (const char c : form) {
            if (c == '@') text += (dice_.one_in(3) ? dice_.one_of(readable_) : readable_.back()) + "_sampler";
            else if (c == '#') text += fmt::format("({})", static_cast<int>(dice_.below(7)) - 3);
            else if (c == '$') text += fill(dice_.one_of(!is_smooth_ && dice_.one_in(6) ? rare_reads : smooth_reads));
            else text += c;
        }
        return text;
    }

    std::string function(unsigned number, bool may_count) {
        std::string body = fill("float4 c = $;\n");
        const bool counts = may_count && !is_smooth_ && dice_.one_in(4);
        for (unsigned n = dice_.below(4); n > 0; --n) {
            const std::string_view step = dice_.one_of(!is_smooth_ && dice_.one_in(8) ? rough_steps : smooth_steps);
            const std::string code = fill(step);
            const bool loops = code.find("for (") != std::string::npos;
            if (loops && (!may_loop_ || code.find("tex2Dbias") != std::string::npos)) continue;
            if (!counts || step.find("counts") == std::string_view::npos) body += "{ " + code + "; }\n";
        }
        if (counts) body += "InterlockedAdd(counts[c.g * 5], 1);\n";
        if (!may_count && has_counted_) body += "c.b = frac(c.b + counts[c.g * 4] / 7.0);\n";
        has_counted_ |= counts;
        const bool has_alpha = !dice_.one_in(3);
        return fmt::format(
            "float{} f{}(float2 at : TEXCOORD0, float4 xy : SV_Position, out float4 twin : COLOR1) : COLOR {{\n{}"
            "twin = 1 - c.abgr;\nreturn c{};\n}}\n",
            has_alpha ? 4 : 3, number, body, has_alpha ? "" : ".rgb");
    }

    Dice& dice_;
    bool is_smooth_;
    bool may_loop_ = is_smooth_ || !dice_.one_in(3);
    bool has_counted_ = false;
    std::vector<std::string> readable_;
};

}  // namespace

RandomLink random_link(Dice& dice, bool is_smooth) {
    RandomLink link{.text = "", .options = {.host = Host::Native}};
    if (dice.one_in(4)) {
        const Forms& words = library_links[dice.below(is_smooth ? smooth_library_links : library_links.size())];
        link.text = std::ranges::find(library(), words[0], &LibraryShader::name)->source;
        link.options.name = words[0];
        if (words.size() > 1) link.parameters.emplace_back(words[1], words[2]);
        return link;
    }
    link.text = LinkWriter(dice, is_smooth).text();
    if (dice.one_in(5)) link.options.space = is_smooth || dice.one_in(3) ? Space::Yuv : Space::Planes;
    if (!is_smooth && dice.one_in(12)) link.options.space = Space::Linear;
    return link;
}

}  // namespace shd::test
