// The Interactive Shader Format: a fragment shader whose inputs and passes are declared by JSON in its first comment.
#include <set>

#include "base/parameters.h"
#include "hosts/host.h"
#include "hosts/isf_formula.h"
#include "hosts/json.h"

namespace shd::isf {
namespace {

constexpr std::string_view prelude = R"(
float2 RENDERSIZE;
float TIME, TIMEDELTA;
int FRAMEINDEX;
float4 DATE;
)";

/// Version 1 says vv_ for isf_.
constexpr std::string_view shared_text = R"(
#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL(image, place) texture(image, place)
#define IMG_PIXEL(image, place) texture(image, (place) / IMG_SIZE(image))
#define IMG_THIS_NORM_PIXEL(image) texture(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL IMG_THIS_NORM_PIXEL
varying vec2 isf_FragNormCoord;
)";

constexpr std::string_view vertex_text =
    "void isf_vertShaderInit() { gl_Position = gl_Vertex; isf_FragNormCoord = gl_Vertex.xy * 0.5 + 0.5; }";

/// Where the JSON starts, if the first comment is that.
std::optional<size_t> start_of_header(std::string_view text) {
    const size_t comment = text.find("/*");
    const size_t first = comment != std::string_view::npos ? text.find_first_not_of(" \t\r\n", comment + 2) : comment;
    return first != std::string_view::npos && text[first] == '{' ? std::optional(first) : std::nullopt;
}

Evidence recognise(const DetectionInput& source) {
    const std::optional<size_t> start = start_of_header(source.text);
    const std::string_view header = start ? source.text.substr(*start, source.text.find("*/", *start) - *start) : "";
    const bool is_port =
        source.tokens.empty() ? source.text.find("float4") != std::string_view::npos : source.has({"float4"});
    for (const std::string_view key : {"\"INPUTS\"", "\"ISFVSN\"", "\"CATEGORIES\"", "\"PASSES\"", "\"DESCRIPTION\""})
        if (header.find(key) != std::string_view::npos && !is_port)
            return {Evidence::Certain, fmt::format("its first comment has {}", key)};
    return {};
}

std::vector<double> numbers_in(const Json& value) {
    std::vector<double> numbers;
    for (const Json& item : value.is_array() ? items(value) : std::span(&value, 1))
        if (const auto parsed = parse_numbers(text_in(item)); parsed && parsed->size() == 1)
            numbers.push_back(parsed->front());
    return numbers;
}

void describe(Parameter& parameter, const Json& input) {
    const std::string type = text_in(member(input, "TYPE"));
    const std::vector<double> least = numbers_in(member(input, "MIN"));
    const std::vector<double> most = numbers_in(member(input, "MAX"));
    parameter.label = text_in(member(input, "LABEL"));
    parameter.is_colour = type == "color";
    if (!least.empty() && !parameter.is_colour) parameter.minimum = std::ranges::min(least);
    if (!most.empty() && !parameter.is_colour) parameter.maximum = std::ranges::max(most);
    const auto labels = items(member(input, "LABELS"));
    for (const double value : numbers_in(member(input, "VALUES")))
        if (parameter.choices.size() < labels.size())
            parameter.choices.push_back({text_in(labels[parameter.choices.size()]), value});

    if (type == "float")
        parameter.default_value = {(parameter.minimum.value_or(0) + parameter.maximum.value_or(1)) / 2};
    if (!parameter.choices.empty() && type == "long") parameter.default_value = {parameter.choices[0].value};
    const std::vector<double> given = numbers_in(member(input, "DEFAULT"));
    std::copy_n(given.begin(), std::min(given.size(), parameter.default_value.size()), parameter.default_value.begin());
}

/// What the JSON says.
class Header {
public:
    explicit Header(const Unpacker& source) : source_(source) {
        const std::optional<size_t> start = start_of_header(source.text());
        if (!start) source.diagnostics.stop({source.file}, "a file of ISF starts with JSON in a /* */ comment");
        at_ = {source.file, static_cast<uint32_t>(*start)};
        json_ = parse_json(source, *start, std::min(source.text().find("*/", *start), source.text().size()));
        for (const Json& input : items(member(json_, "INPUTS"))) add_input(input);
        for_each_named(member(json_, "IMPORTED"), [&](const std::string& name, const Json& picture) {
            if (text_in(member(picture, "TYPE")) == "cube")
                source.diagnostics.stop(at_, "a cube map of six files is not supported");
            add_image(name).file = text_in(member(picture, "PATH"));
        });
        for_each_named(member(json_, "PERSISTENT_BUFFERS"),
                       [&](const std::string& name, const Json& buffer) { add_target(name, buffer); });
        for (const Json& pass : items(member(json_, "PASSES"))) {
            const std::string& target = targets_.emplace_back(text_in(member(pass, "TARGET")));
            if (!target.empty()) add_target(target, pass);
        }
        if (targets_.size() >= limits::resources)
            source.diagnostics.stop(at_, "there are more passes than the limit of {}", limits::resources);
        if (targets_.empty()) targets_.emplace_back();
    }

    glsl::Program program() const {
        glsl::Program program{std::string(prelude)};
        const syntax::Excerpt shared = source_.own(std::string(shared_text) + declarations_);
        const std::optional<syntax::Excerpt> vertex = vertex_shader();
        for (size_t n = 0; n < targets_.size(); ++n) {
            const syntax::Excerpt index = source_.own(fmt::format("const int PASSINDEX = {};", n));
            if (vertex)
                program.units.push_back(
                    {{shared, index, source_.own(vertex_text), *vertex}, "main", glsl::Unit::Vertex});
            program.units.push_back({{shared, index, {source_.file}}, "main"});
        }
        // The last pass is seen even if it has a target.
        if (!targets_.back().empty())
            program.units.push_back(
                {{shared,
                  source_.own(fmt::format("void main() {{ gl_FragColor = IMG_THIS_PIXEL({}); }}", targets_.back()))},
                 "main"});
        return program;
    }

    void bind(LayoutBuilder& builder) const {
        BindingLayout& layout = builder.layout;
        builder.supply("RENDERSIZE", [](const FrameInfo& now) { return Numbers{now.target.width, now.target.height}; });
        builder.supply("TIME", [](const FrameInfo& now) { return Numbers{now.clock.seconds}; });
        builder.supply("TIMEDELTA", [](const FrameInfo& now) {
            return Numbers{now.clock.frame > 0 ? mean_frame_time(now.clock) : 0};
        });
        builder.supply("FRAMEINDEX",
                       [](const FrameInfo& now) { return Numbers{static_cast<double>(now.clock.frame)}; });
        builder.supply("DATE", [](const FrameInfo& now) { return Numbers{2000, 1, 1, now.clock.seconds}; });

        std::optional<uint32_t> input;
        for (const Picture& image : images_) {
            const std::optional<uint32_t> texture = builder.find_texture(image.name);
            if (!texture) continue;  // a macro has renamed it
            BindingLayout::Texture& use = layout.textures[*texture];
            use.default_file = image.file;
            if (image.is_input && (!input || image.name == "inputImage" || image.name == "startImage")) input = texture;
            if (!image.is_target) continue;
            use.role = Texture::Role::Target;
            use.format = image.is_float ? Format::GbrapF32 : Format::Rgba;
            use.extent.size = isf_size(image.size, builder, at_);
        }
        builder.insist_on_input(input);
        for (size_t n = 0; n < targets_.size(); ++n)
            if (!targets_[n].empty()) layout.passes[n].targets = {builder.target_named(targets_[n], at_)};
        for (const Json& each : items(member(json_, "INPUTS")))
            if (const semantics::Uniform* uniform = builder.find_uniform(text_in(member(each, "NAME")))) {
                Parameter& parameter = layout.uniforms[uniform - builder.module.uniforms.data()].description;
                describe(parameter, each);
                parameter.is_progress = parameter.name == "progress" && builder.find_texture("endImage");
            }
    }

private:
    struct Picture {
        std::string name;
        bool is_input = false;
        bool is_target = false;
        bool is_float = false;
        std::array<std::string, 2> size{};
        std::string file{};
    };

    /// A list may be an object, an array of objects with a NAME, or an array of names.
    template <class Take> static void for_each_named(const Json& list, Take take) {
        for (auto entry = list.begin(); entry != list.end() && list.is_structured(); ++entry)
            take(list.is_object() ? entry.key() : text_in(entry->is_object() ? member(*entry, "NAME") : *entry),
                 *entry);
    }

    Picture& add_image(const std::string& name) {
        if (const auto known = std::ranges::find(images_, name, &Picture::name); known != images_.end()) return *known;
        if (images_.size() == limits::resources)
            source_.diagnostics.stop(at_, "there are more textures than the limit of {}", limits::resources);
        declarations_ += fmt::format("uniform sampler2D {0};\n#define _{0}_imgSize IMG_SIZE({0})\n#define _{0}_imgRect "
                                     "vec4(0, 0, IMG_SIZE({0}))\n#define _{0}_flip false\n",
                                     source_.identifier(name, at_));
        return images_.emplace_back(Picture{name});
    }

    void add_target(const std::string& name, const Json& states) {
        Picture& image = add_image(name);
        image.is_target = true;
        image.is_float |= is_true(member(states, "FLOAT"));
        for (const size_t axis : {0, 1})
            if (const std::string formula = text_in(member(states, axis == 0 ? "WIDTH" : "HEIGHT")); !formula.empty())
                image.size[axis] = formula;
    }

    void add_input(const Json& input) {
        static const std::map<std::string, std::string_view> types{{"event", "bool"},   {"bool", "bool"},
                                                                   {"long", "int"},     {"float", "float"},
                                                                   {"point2D", "vec2"}, {"color", "vec4"}};
        const std::string name = text_in(member(input, "NAME"));
        const std::string type = text_in(member(input, "TYPE"));
        source_.diagnostics.use_budget(at_, items(member(json_, "INPUTS")).size());
        if (type == "image" || type == "audio" || type == "audioFFT") add_image(name).is_input = type == "image";
        else if (!types.contains(type))
            source_.diagnostics.stop(at_, "the input '{}' has the type '{}', which is not supported", name, type);
        else if (names_.insert(name).second)
            declarations_ += fmt::format("uniform {} {};\n", types.at(type), source_.identifier(name, at_));
    }

    /// It is the file of the same name that ends in .vs.
    std::optional<syntax::Excerpt> vertex_shader() const try {
        const std::string& path = source_.options.name;
        const std::string file = path.substr(path.find_last_of('/') + 1);
        const auto found = source_.include(file.substr(0, file.find_last_of('.')) + ".vs", path);
        return found ? std::optional(syntax::Excerpt{source_.sources.add_file(found->name, found->text)})
                     : std::nullopt;
    } catch (const syntax::RefusedInclude& refusal) {
        source_.diagnostics.stop(at_, "{}", refusal.message);
    }

    Unpacker source_;
    syntax::Location at_;
    Json json_;
    std::string declarations_;
    std::set<std::string> names_;
    std::vector<Picture> images_;
    std::vector<std::string> targets_;  ///< by pass; empty for the output
};

Package unpack(const Unpacker& source) {
    const auto header = std::make_shared<const Header>(source);
    return {header->program(), std::bind_front(&Header::bind, header)};
}

}  // namespace
}  // namespace shd::isf

const shd::HostRules shd::isf_host{isf::recognise, nullptr, nullptr, nullptr, isf::unpack};
