// WPF's ShaderEffect, with the documentation comments of the Shazzam editor.
#include "base/parameters.h"
#include "hosts/host.h"

namespace shd::wpf {
namespace {

/// The C# code picks a register for the step from pixel to pixel. In the shader only its name tells: `ddx_ddy`,
/// `DdxUvDdyUv` and the like.
bool names_pixel_step(std::string_view name) {
    const std::string lower = syntax::to_lower(name);
    return lower.find("ddy", lower.find("ddx")) != std::string::npos;
}

Evidence recognise(const DetectionInput& source) {
    for (const std::string_view tag : {"/// <class>", "/// <description>", "/// <summary>", "/// <defaultValue>"})
        if (source.text.find(tag) != std::string_view::npos)
            return {Evidence::Strong, fmt::format("it has a '{}' comment", tag)};
    for (size_t n = 0; n + 3 < source.tokens.size(); ++n)
        if (const auto* at = &source.tokens[n];
            at[0].is("float4") && at[3].is("register") && names_pixel_step(at[1].text))
            return {Evidence::Strong, fmt::format("it has '{}' in a register", at[1].text)};
    for (const std::string_view name : {"input", "Input", "implicitInput", "implicitInputSampler", "inputSampler"})
        if (source.has({name, ":", "register", "(", "s0"}))
            return {Evidence::Likely, fmt::format("its sampler is '{}' in register s0", name)};
    if (source.has({"register", "(", "c2"}))
        return {Evidence::Doubtful,
                "it reads register c2, which players do not set; if c0 is the frame size, give --host mpc"};
    return {};
}

/// The `///` lines directly above a declaration.
std::string_view comment_above(LayoutBuilder& builder, syntax::Location at) {
    const std::string_view text = builder.sources.file(at.file).text;
    const size_t end = text.rfind('\n', at.offset) + 1;
    builder.diagnostics.use_budget(at, (at.offset - std::min<size_t>(end, at.offset)) / 64);
    size_t start = end;
    while (start > 1) {
        const size_t line = text.rfind('\n', start - 2) + 1;
        builder.diagnostics.use_budget(at, 1 + (start - line) / 4);
        if (!trimmed(text.substr(line, start - line)).starts_with("///")) break;
        start = line;
    }
    return text.substr(start, end - start);
}

std::string tag_text(std::string_view comment, std::string_view tag) {
    const std::string opening = fmt::format("<{}>", tag);
    const size_t start = comment.find(opening);
    if (start == std::string_view::npos) return "";
    std::string_view rest = comment.substr(start + opening.size());
    rest = rest.substr(0, rest.find("</"));
    std::string text;
    for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
        text.append(rest.substr(0, end)).append(" ");
        rest.remove_prefix(std::min(rest.find_first_not_of("\n\t /", end), rest.size()));
    }
    text += rest;
    return std::string(trimmed(text));
}

/// WPF has the colour names of CSS.
constexpr std::string_view colour_names =
    " transparent#00FFFFFF "
    "aliceblue#F0F8FF antiquewhite#FAEBD7 aqua#00FFFF aquamarine#7FFFD4 azure#F0FFFF beige#F5F5DC bisque#FFE4C4 "
    "black#000000 blanchedalmond#FFEBCD blue#0000FF blueviolet#8A2BE2 brown#A52A2A burlywood#DEB887 cadetblue#5F9EA0 "
    "chartreuse#7FFF00 chocolate#D2691E coral#FF7F50 cornflowerblue#6495ED cornsilk#FFF8DC crimson#DC143C cyan#00FFFF "
    "darkblue#00008B darkcyan#008B8B darkgoldenrod#B8860B darkgray#A9A9A9 darkgreen#006400 darkkhaki#BDB76B "
    "darkmagenta#8B008B darkolivegreen#556B2F darkorange#FF8C00 darkorchid#9932CC darkred#8B0000 darksalmon#E9967A "
    "darkseagreen#8FBC8F darkslateblue#483D8B darkslategray#2F4F4F darkturquoise#00CED1 darkviolet#9400D3 "
    "deeppink#FF1493 deepskyblue#00BFFF dimgray#696969 dodgerblue#1E90FF firebrick#B22222 floralwhite#FFFAF0 "
    "forestgreen#228B22 fuchsia#FF00FF gainsboro#DCDCDC ghostwhite#F8F8FF gold#FFD700 goldenrod#DAA520 gray#808080 "
    "green#008000 greenyellow#ADFF2F honeydew#F0FFF0 hotpink#FF69B4 indianred#CD5C5C indigo#4B0082 ivory#FFFFF0 "
    "khaki#F0E68C lavender#E6E6FA lavenderblush#FFF0F5 lawngreen#7CFC00 lemonchiffon#FFFACD lightblue#ADD8E6 "
    "lightcoral#F08080 lightcyan#E0FFFF lightgoldenrodyellow#FAFAD2 lightgray#D3D3D3 lightgreen#90EE90 "
    "lightpink#FFB6C1 lightsalmon#FFA07A lightseagreen#20B2AA lightskyblue#87CEFA lightslategray#778899 "
    "lightsteelblue#B0C4DE lightyellow#FFFFE0 lime#00FF00 limegreen#32CD32 linen#FAF0E6 magenta#FF00FF maroon#800000 "
    "mediumaquamarine#66CDAA mediumblue#0000CD mediumorchid#BA55D3 mediumpurple#9370DB mediumseagreen#3CB371 "
    "mediumslateblue#7B68EE mediumspringgreen#00FA9A mediumturquoise#48D1CC mediumvioletred#C71585 "
    "midnightblue#191970 mintcream#F5FFFA mistyrose#FFE4E1 moccasin#FFE4B5 navajowhite#FFDEAD navy#000080 "
    "oldlace#FDF5E6 olive#808000 olivedrab#6B8E23 orange#FFA500 orangered#FF4500 orchid#DA70D6 palegoldenrod#EEE8AA "
    "palegreen#98FB98 paleturquoise#AFEEEE palevioletred#DB7093 papayawhip#FFEFD5 peachpuff#FFDAB9 peru#CD853F "
    "pink#FFC0CB plum#DDA0DD powderblue#B0E0E6 purple#800080 red#FF0000 rosybrown#BC8F8F royalblue#4169E1 "
    "saddlebrown#8B4513 salmon#FA8072 sandybrown#F4A460 seagreen#2E8B57 seashell#FFF5EE sienna#A0522D silver#C0C0C0 "
    "skyblue#87CEEB slateblue#6A5ACD slategray#708090 snow#FFFAFA springgreen#00FF7F steelblue#4682B4 tan#D2B48C "
    "teal#008080 thistle#D8BFD8 tomato#FF6347 turquoise#40E0D0 violet#EE82EE wheat#F5DEB3 white#FFFFFF "
    "whitesmoke#F5F5F5 yellow#FFFF00 yellowgreen#9ACD32 ";

std::optional<std::vector<double>> parse_wpf_colour(std::string_view text) {
    if (const size_t at = colour_names.find(fmt::format(" {}#", syntax::to_lower(text)));
        at != std::string_view::npos) {
        const std::string_view rest = colour_names.substr(at + 1 + text.size());
        text = rest.substr(0, rest.find(' '));
    }
    // Alpha comes first here.
    return parse_colour(text.size() == 9 ? fmt::format("#{}{}", text.substr(3), text.substr(1, 2))
                                         : std::string(text) + "FF");
}

void describe(Parameter& parameter, const semantics::Uniform& uniform, LayoutBuilder& builder) {
    const std::string_view comment = comment_above(builder, uniform.location);
    const auto first_number = [&](std::string_view tag, double otherwise) {
        const auto numbers = parse_numbers(tag_text(comment, tag));
        return numbers && !numbers->empty() ? numbers->front() : otherwise;
    };
    parameter.label = tag_text(comment, "summary");
    parameter.is_colour = uniform.size == 4 && tag_text(comment, "type") != "Point4D";
    if (!parameter.is_colour) {
        parameter.minimum = first_number("minValue", 0);
        parameter.maximum = first_number("maxValue", 1);
    }
    if (uniform.has_initialiser) return;
    if (parameter.is_colour) parameter.default_value = {0, 0, 0, 1};

    const std::string text = tag_text(comment, "defaultValue");
    auto given = parse_numbers(text);
    if (!given && parameter.is_colour) given = parse_wpf_colour(text);
    if (given && given->size() == 1) given->resize(uniform.size, given->front());
    if (given && given->size() == uniform.size) parameter.default_value = *given;
    else if (!text.empty())
        builder.diagnostics.warn(uniform.location, "the default '{}' of '{}' is not understood", text, uniform.name);
}

Numbers pixel_step(const FrameInfo& now) { return {1 / now.target.width, 0, 0, 1 / now.target.height}; }

void bind(LayoutBuilder& builder) {
    for (size_t n = 0; n < builder.module.uniforms.size(); ++n) {
        const semantics::Uniform& uniform = builder.module.uniforms[n];
        if (uniform.size == 4 && names_pixel_step(uniform.name)) builder.layout.uniforms[n].supplier = pixel_step;
        else if (!uniform.is_predeclared) describe(builder.layout.uniforms[n].description, uniform, builder);
    }
    builder.layout.is_premultiplied = true;
}

}  // namespace
}  // namespace shd::wpf

const shd::HostRules shd::wpf_host{wpf::recognise, declares_nothing, wpf::bind};
