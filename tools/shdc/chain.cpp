#include "shdc/chain.h"

#include <fmt/format.h>

#include <random>

#include "media/failure.h"

namespace shd::command {

Chain::Chain(const Request& request, std::span<const Script> scripts, std::span<const Shader> shaders)
    : request_(request), scripts_(scripts) {
    for (const auto& [name, value] : request.parameters) assignments_.push_back({name, value});
    for (const auto& [name, path] : request.textures) add_texture(name, path);
    for (size_t n = 0; n < shaders.size(); ++n) complete_textures(scripts[n], shaders[n].reflection());
    for (size_t n = 0; n < shaders.size(); ++n) links_.push_back({shaders[n], bind(n, shaders[n])});
    for (const Assignment& assignment : assignments_)
        if (!assignment.is_taken) throw media::Misuse("{}", fmt::join(assignment.refusals, ". "));
}

void Chain::add_texture(const std::string& name, const std::string& path) {
    media::open_source(path, {})->read(assignments_.emplace_back(Assignment{name}).picture.emplace());
}

/// Loads the pictures that a shader suggests for textures that the request leaves unset.
void Chain::complete_textures(const Script& script, const Reflection& shader) {
    for (const Texture& texture : shader.textures) {
        const std::string full_name = script.name + "." + texture.name;
        const auto names_it = [&](const auto& given) {
            return given.first == texture.name || given.first == full_name;
        };
        if (std::any_of(request_.textures.begin(), request_.textures.end(), names_it)) continue;
        if (const auto path = script.find_picture(texture.default_file)) add_texture(full_name, *path);
        else if (texture.is_optional && shader.host != Host::Native)
            media::tell("warning", "{0} reads the texture '{1}', which is transparent black without -t {1}=FILE",
                        script.options.name, texture.name);
    }
}

/// A plain name goes to every shader that has it.
Bindings Chain::bind(size_t link, const Shader& shader) {
    Bindings bindings(shader);
    for (Assignment& assignment : assignments_) {
        std::string_view name = assignment.name;
        const auto is_for = [&](const Script& script) { return name.starts_with(script.name + "."); };
        if (is_for(scripts_[link])) name.remove_prefix(scripts_[link].name.size() + 1);
        else if (std::any_of(scripts_.begin(), scripts_.end(), is_for)) continue;

        const Result<> result = assignment.picture ? bindings.set_texture(name, assignment.picture->view())
                                                   : bindings.set(name, assignment.text);
        assignment.is_taken |= static_cast<bool>(result);
        if (result) continue;
        assignment.refusals.push_back(fmt::format("{}: {}", scripts_[link].name, result.error().message));
        if (result.error().cause != Error::Cause::UnknownName) throw media::Misuse("{}", assignment.refusals.back());
    }
    return bindings;
}

/// Between shaders the pixels are floats, so nothing is rounded or clamped.
void Chain::connect(const Image* input, Format format) {
    for (Link& link : links_) {
        if (input != nullptr) take(link.bindings.set_input(input->view()));
        const bool is_last = &link == &links_.back();
        Shape shape;
        if (request_.size && (is_last || input == nullptr)) std::tie(shape.width, shape.height) = *request_.size;
        else if (const Result<Shape> own = link.shader.output_shape(link.bindings); own || input != nullptr)
            shape = take(own);
        else throw media::Misuse("name an input with -i, or give the output a --size");
        shape.format = is_last ? format : Format::GbrapF32;
        if (shape != link.result.shape()) link.result = Image(shape);
        input = &link.result;
    }
}

const Image& Chain::run(int64_t frame, double seconds) {
    for (Link& link : links_) {
        link.bindings.set_time(frame, seconds);
        take(link.shader.run(link.bindings, link.result.view(), request_.run));
    }
    return links_.back().result;
}

std::vector<Shader> compile_and_report(std::span<const Script> scripts) {
    std::vector<Shader> shaders;
    for (const Script& script : scripts) shaders.push_back(script.compile_and_report());
    return shaders;
}

Image sample_input(const Request& request) {
    Image frame;
    if (request.input) {
        media::open_source(*request.input, request.raw)->read(frame);
        return frame;
    }
    const auto [width, height] = request.raw.size.value_or(request.size.value_or(std::pair(1920, 1080)));
    Image noise({width, height});
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same frame each time
    for (std::byte& byte : noise.bytes()) byte = static_cast<std::byte>(random() >> 8);

    const Shader copy = take(compile("pixel", {.is_snippet = true}));
    Bindings bindings(copy);
    take(bindings.set_input(noise.view()));
    frame = Image({width, height, request.raw.format.value_or(Format::Rgba)});
    take(copy.run(bindings, frame.view(), {.threads = 1}));
    return frame;
}

}  // namespace shd::command
