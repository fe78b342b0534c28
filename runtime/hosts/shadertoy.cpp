// Shadertoy: the text of one tab, or the site's JSON with all tabs and what their channels show.
#include <map>

#include "hosts/host.h"
#include "hosts/json.h"

namespace shd::shadertoy {
namespace {

constexpr size_t channel_count = 4;

/// The last two are those of Natron, which has many of these shaders.
constexpr std::string_view uniforms = R"(
float3 iResolution;
float iTime, iGlobalTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
int iFrame;
float4 iMouse, iDate;
float2 iRenderScale, iChannelOffset[4];
)";

bool is_json(std::string_view text) {
    const size_t first = text.find_first_not_of(" \t\r\n[\xEF\xBB\xBF");
    return first != std::string_view::npos && text[first] == '{';
}

Evidence recognise(const DetectionInput& source) {
    if (is_json(source.text) && source.text.find("\"renderpass\"") != std::string_view::npos)
        return {Evidence::Certain, "it is the site's JSON"};
    if (source.has({"float4"}) || source.has({"void", "main", "("})) return {};
    if (source.has({"void", "mainImage", "("})) return {Evidence::Certain, "it has 'void mainImage()'"};
    if (source.text.find("#define mainImage(") != std::string_view::npos &&
        source.text.find("float4") == std::string_view::npos)
        return {Evidence::Doubtful, "it defines mainImage()"};
    return {};
}

/// A texture that some channels show.
struct Shown {
    std::string name;
    std::string type = "texture";  ///< as the site names it
    std::string file{};
};

struct Channel {
    size_t texture = 0;
    std::string states{};
    bool is_flipped = true;
};

struct Tab {
    std::string name;
    syntax::Excerpt code;
    std::optional<size_t> target{};
    std::array<std::optional<Channel>, channel_count> channels{};
};

struct Project {
    std::vector<Shown> textures;
    std::vector<syntax::Excerpt> common;
    std::vector<Tab> tabs;  ///< the image comes last
};

/// The input is a picture or a video, and the others are mostly noise, which repeats.
Project single_tab(const Unpacker& source) {
    Project project{{}, {}, {{"", {source.file}}}};
    for (size_t n = 0; n < channel_count; ++n) {
        project.textures.push_back({fmt::format("iChannel{}", n)});
        project.tabs[0].channels[n] = Channel{n, n == 0 ? "" : "AddressU = Wrap; AddressV = Wrap;"};
    }
    return project;
}

class ProjectReader {
public:
    explicit ProjectReader(const Unpacker& source) : source_(source) {}

    Project read() && {
        const Json file = parse_json(source_, 0, source_.text().size());
        const Json& first = items(file).empty() ? file : file[0];
        const auto passes = items(member(first.contains("Shader") ? first["Shader"] : first, "renderpass"));
        if (passes.size() > 16) stop("there are more tabs than the site has");
        std::multimap<std::string, const Json*> in_order;
        for (const Json& pass : passes) {
            const std::string type = text_in(member(pass, "type"));
            const std::string name = text_in(member(pass, "name"));
            if (type == "cubemap") stop("a tab that draws a cube map is not supported");
            if (type == "common") project_.common.push_back(code_of(pass));
            if (type == "buffer") in_order.emplace(name.empty() ? "?" : name.substr(name.size() - 1), &pass);
            if (type == "image") in_order.emplace("~", &pass);
        }
        if (in_order.count("~") != 1) stop("there must be one tab of the type \"image\"");
        for (const auto& [letter, pass] : in_order) {
            Tab& tab = project_.tabs.emplace_back(Tab{text_in(member(*pass, "name")), code_of(*pass)});
            if (letter == "~") continue;
            const auto outputs = items(member(*pass, "outputs"));
            tab.target = texture_for(outputs.empty() ? tab.name : text_in(member(outputs[0], "id")),
                                     {fmt::format("shd_buffer{}", project_.tabs.size()), "buffer"});
        }
        // The image's own channels have the first claim to their names.
        auto tab = project_.tabs.rbegin();
        for (auto entry = in_order.rbegin(); entry != in_order.rend(); ++entry, ++tab)
            for (const Json& input : items(member(*entry->second, "inputs"))) read_channel(input, *tab);
        return std::move(project_);
    }

private:
    [[noreturn]] void stop(std::string_view message) const { source_.diagnostics.stop({source_.file}, "{}", message); }

    syntax::Excerpt code_of(const Json& pass) const {
        return {source_.sources.add_file(
            fmt::format("{} ({})", source_.options.name, text_in(member(pass, "name")).substr(0, 40)),
            text_in(member(pass, "code")))};
    }

    size_t texture_for(const std::string& id, Shown shown) {
        const auto [entry, is_new] = by_id_.try_emplace(id, project_.textures.size());
        if (!is_new) return entry->second;
        if (std::ranges::count(project_.textures, shown.name, &Shown::name) > 0)
            shown.name += fmt::format("_{}", project_.textures.size());
        project_.textures.push_back(std::move(shown));
        return entry->second;
    }

    void read_channel(const Json& input, Tab& tab) {
        const std::string number = text_in(member(input, "channel"));
        if (number.size() != 1 || number[0] < '0' || number[0] > '3' || tab.channels[number[0] - '0'])
            stop("a tab has the channels 0 to 3, each once");
        const auto either = [&](const char* key, const char* other) {
            return text_in(member(input, input.contains(key) ? key : other));
        };
        const std::string type = either("ctype", "type");
        const std::string path = either("src", "filepath");
        const Json& sampler = member(input, "sampler");
        const std::string filter = text_in(member(sampler, "filter"));
        const std::string_view address = text_in(member(sampler, "wrap")) == "repeat" ? "Wrap" : "Clamp";
        tab.channels[number[0] - '0'] = Channel{
            texture_for(text_in(member(input, "id")),
                        {"iChannel" + number, type, type == "texture" ? path.substr(path.find_last_of('/') + 1) : ""}),
            fmt::format(
                "Filter = {0}; MipFilter = {1}; AddressU = {2}; AddressV = {2}; AddressW = {2}; SRGBTexture = {3};",
                filter == "nearest" ? "Point" : "Linear", filter == "mipmap" ? "Linear" : "None", address,
                is_true(member(sampler, "srgb"))),
            type == "buffer" || is_true(member(sampler, "vflip"))};
    }

    const Unpacker& source_;
    Project project_;
    std::map<std::string, size_t> by_id_;
};

void supply_values(LayoutBuilder& builder) {
    builder.supply("iResolution", [](const FrameInfo& now) { return Numbers{now.target.width, now.target.height, 1}; });
    for (const std::string_view name : {"iTime", "iGlobalTime", "iChannelTime"})
        builder.supply(name, [](const FrameInfo& now) {
            return Numbers{now.clock.seconds, now.clock.seconds, now.clock.seconds, now.clock.seconds};
        });
    builder.supply("iTimeDelta", [](const FrameInfo& now) { return Numbers{mean_frame_time(now.clock)}; });
    builder.supply("iFrameRate", [](const FrameInfo& now) { return Numbers{1 / mean_frame_time(now.clock)}; });
    builder.supply("iFrame", [](const FrameInfo& now) { return Numbers{static_cast<double>(now.clock.frame)}; });
    builder.supply("iDate", [](const FrameInfo& now) { return Numbers{2000, 0, 1, now.clock.seconds}; });
    builder.supply("iSampleRate", [](const FrameInfo&) { return Numbers{44100}; });
    builder.supply("iRenderScale", [](const FrameInfo&) { return Numbers{1, 1}; });
    builder.supply("iChannelOffset", [](const FrameInfo&) { return Numbers{}; });
}

/// The project's textures are the module's first.
void bind(const Project& project, LayoutBuilder& builder) {
    BindingLayout& layout = builder.layout;
    supply_values(builder);
    for (size_t n = 0; n < project.tabs.size(); ++n) {
        const Tab& tab = project.tabs[n];
        if (tab.target) layout.passes[n].targets = {static_cast<uint32_t>(*tab.target)};
        builder.supply(fmt::format("shd_resolutions{}", n), [channels = tab.channels](const FrameInfo& now) {
            Numbers sizes{};
            for (size_t channel = 0; channel < channel_count; ++channel) {
                const Size size = channels[channel] ? now.textures[channels[channel]->texture] : Size{};
                std::ranges::copy(std::array{size.width, size.height, 1.0}, &sizes[3 * channel]);
            }
            return sizes;
        });
    }
    std::optional<uint32_t> input;
    for (uint32_t n = 0; n < project.textures.size(); ++n) {
        const Shown& shown = project.textures[n];
        if (shown.type == "buffer") layout.textures[n].role = Texture::Role::Target;
        layout.textures[n].default_file = shown.file;
        const bool moves = shown.type == "video" || shown.type == "webcam";
        const bool is_flat = shown.type == "texture" && !builder.module.textures[n].is_volume;
        if (input ? moves && project.textures[*input].type == "texture" : moves || is_flat) input = n;
    }
    builder.insist_on_input(input);
    layout.ignores_alpha = true;
    layout.needs_input = false;
}

Package unpack(const Unpacker& source) {
    const Project project = is_json(source.text()) ? ProjectReader(source).read() : single_tab(source);
    glsl::Program program{std::string(uniforms)};
    for (const Shown& shown : project.textures)
        program.prelude += shown.type == "volume"    ? fmt::format("Texture3D {};", shown.name)
                           : shown.type == "cubemap" ? fmt::format("TextureCube {};", shown.name)
                                                     : fmt::format("Texture2D {} < int levels = 0; >;", shown.name);
    program.prelude += "sampler shd_nothing;";
    for (size_t n = 0; n < project.tabs.size(); ++n) {
        const Tab& tab = project.tabs[n];
        program.prelude += fmt::format("float3 shd_resolutions{}[4];", n);
        std::string names = fmt::format("#define HW_PERFORMANCE 0\n#define iChannelResolution shd_resolutions{}\n", n);
        for (size_t channel = 0; channel < channel_count; ++channel) {
            const std::optional<Channel>& shown = tab.channels[channel];
            const std::string sampler = shown ? fmt::format("shd_channel{}_{}", channel, n) : "shd_nothing";
            names += fmt::format("#define iChannel{} {}\n", channel, sampler);
            if (shown)
                program.prelude += fmt::format("sampler {} {} {{ Texture = {}; {} }};", sampler,
                                               shown->is_flipped ? "" : "< bool unflipped = true; >",
                                               project.textures[shown->texture].name, shown->states);
        }
        std::vector texts{source.own(names)};
        texts.insert(texts.end(), project.common.begin(), project.common.end());
        texts.insert(
            texts.end(),
            {tab.code,
             source.own(
                 "void shd_main() { gl_FragColor = vec4(0, 0, 0, 1); mainImage(gl_FragColor, gl_FragCoord.xy); }")});
        program.units.push_back({.texts = std::move(texts), .entry = glsl::host_entry, .name = tab.name});
    }
    return {std::move(program), std::bind_front(bind, project)};
}

}  // namespace
}  // namespace shd::shadertoy

const shd::HostRules shd::shadertoy_host{shadertoy::recognise, nullptr, nullptr, nullptr, shadertoy::unpack};
