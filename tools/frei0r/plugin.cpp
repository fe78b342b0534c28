#include "frei0r/plugin.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <cmath>
#include <fstream>

#include "media/failure.h"

namespace shd::frei0r {
namespace {

using media::take;

static_assert(Control::Switch == F0R_PARAM_BOOL && Control::Number == F0R_PARAM_DOUBLE &&
              Control::Colour == F0R_PARAM_COLOR && Control::Text == F0R_PARAM_STRING);

Recipe read_recipe() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&read_recipe), &self);
    std::ifstream file(self.dli_fname, std::ios::binary);
    RecipeLength length = 0;
    file.seekg(-std::streamoff{sizeof length}, std::ios::end).read(reinterpret_cast<char*>(&length), sizeof length);
    if (!file || length == 0 || length > static_cast<RecipeLength>(file.tellg()))
        throw media::Failure("{} has no shader at its end; was it stripped?", self.dli_fname);
    file.seekg(-static_cast<std::streamoff>(sizeof length + length), std::ios::end);
    return nlohmann::json::from_cbor(file, false).get<Recipe>();
}

Shader compile_link(const Recipe& recipe, const Recipe::Link& link) {
    const auto include = [&](std::string_view name, std::string_view includer) -> std::optional<Source> {
        for (const Recipe::Include& file : link.includes)
            if (file.name == name && file.includer == includer) return Source{file.found_name, file.text};
        return std::nullopt;
    };
    return take(compile(link.source, {.name = link.name,
                                      .defines = recipe.defines,
                                      .include = include,
                                      .entry = link.entry,
                                      .technique = link.technique,
                                      .host = link.host,
                                      .space = link.space,
                                      .is_snippet = link.is_snippet,
                                      .precise = recipe.precise,
                                      .snippet_globals = link.snippet_globals}));
}

Shader compile_recipe(const Recipe& recipe) {
    std::vector<Shader> links;
    for (const Recipe::Link& link : recipe.links) links.push_back(compile_link(recipe, link));
    return take(chain(links));
}

}  // namespace

const Plugin& Plugin::get() {
    static const Plugin plugin = [] {
        const Recipe recipe = read_recipe();
        Plugin made{recipe, compile_recipe(recipe)};
        for (const Control& control : made.controls) made.explanations.push_back(control.explanation());
        return made;
    }();
    return plugin;
}

Use::Use(const Plugin& plugin, const Shape& shape) : plugin_(plugin), shape_(shape), bindings_(plugin.shader) {
    for (const auto& [name, text] : plugin.recipe.parameters) take(bindings_.set(name, text));
    for (const Recipe::Picture& picture : plugin.recipe.pictures)
        take(bindings_.set_texture(
            picture.name, ImageView::packed({picture.width, picture.height, picture.format}, picture.bytes.data())));
}

void Use::set(const Control& control, f0r_param_t value) {
    const Parameter& parameter = *control.parameter;
    if (control.kind == Control::Text) {
        if (const char* text = *static_cast<f0r_param_string*>(value)) take(bindings_.set(parameter.name, text));
        return;
    }
    std::vector<double> numbers = take(bindings_.get(parameter.name));
    if (control.kind == Control::Colour) {
        const auto [r, g, b] = *static_cast<f0r_param_color*>(value);
        std::copy_n(std::array{r, g, b}.begin(), 3, numbers.begin());
    } else {
        double number = *static_cast<double*>(value);
        if (control.is_scaled()) number = std::lerp(*parameter.minimum, *parameter.maximum, number);
        if (parameter.type.find("int") != std::string::npos) number = std::round(number);
        numbers[control.component] = control.kind == Control::Switch ? static_cast<double>(number >= 0.5) : number;
    }
    take(bindings_.set(parameter, numbers));
}

void Use::get(const Control& control, f0r_param_t value) {
    const Parameter& parameter = *control.parameter;
    const std::vector<double> numbers = take(bindings_.get(parameter.name));
    const auto narrow = [&](size_t n) { return static_cast<float>(numbers[n]); };
    if (control.kind == Control::Text) {
        text_ = fmt::format("{:.10g}", fmt::join(numbers, ","));
        for (const Parameter::Choice& choice : parameter.choices)
            if (choice.value == numbers[0]) text_ = choice.name;
        *static_cast<f0r_param_string*>(value) = text_.data();
    } else if (control.kind == Control::Colour) {
        *static_cast<f0r_param_color*>(value) = {narrow(0), narrow(1), narrow(2)};
    } else {
        const double number = numbers[control.component];
        *static_cast<double*>(value) =
            control.is_scaled() ? (number - *parameter.minimum) / (*parameter.maximum - *parameter.minimum) : number;
    }
}

void Use::update(double seconds, const uint32_t* input, const uint32_t* second_input, uint32_t* output) {
    take(bindings_.set_input(ImageView::packed(shape_, input)));
    if (const std::string& name = plugin_.recipe.second_input; !name.empty())
        take(bindings_.set_texture(name, ImageView::packed(shape_, second_input)));
    bindings_.set_time(frame_++, seconds > 0 ? seconds : 0);  // FFmpeg passes a huge negative for frames that it copied
    const Result<> done = plugin_.shader.run(bindings_, MutableImageView::packed(shape_, output));
    if (!done) std::memmove(output, input, shape_.bytes());
    take(done);
}

}  // namespace shd::frei0r
