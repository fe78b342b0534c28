#include "instance.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "fault.h"
#include "parameters.h"
#include "pixels/formats.h"

namespace shd {
namespace {

using Role = Texture::Role;

Size size_of(const Shape& shape) { return {static_cast<double>(shape.width), static_cast<double>(shape.height)}; }

void check_shape(const Shape& shape, std::string_view what, Error::Cause cause = Error::Cause::Argument) {
    if (!shape.is_within_limits())
        fail(cause, "{} is {}x{}, but a picture has 1 to {} pixels a side and at most {} in all", what, shape.width,
             shape.height, largest_side, most_pixels);
}

void check_view(const ImageView& picture, std::string_view what) {
    check_shape(picture.shape, what);
    for (int n = 0; n < picture.shape.plane_count(); ++n) {
        const auto [data, stride] = picture.planes[n];
        if (data == nullptr) reject("plane {} of {} has no data", n, what);
        if (picture.shape.rows(n) > 1 && static_cast<size_t>(std::abs(stride)) < picture.shape.row_bytes(n))
            reject("the stride of {} is {}, but its rows have {} bytes", what, stride, picture.shape.row_bytes(n));
    }
}

bool overlap(const ImageView& a, const ImageView& b) {
    const auto extent = [](const ImageView& picture, int n) {
        const auto top = reinterpret_cast<uintptr_t>(picture.planes[n].data);
        const uintptr_t bottom = top + picture.planes[n].stride * (picture.shape.rows(n) - 1);
        return std::pair(std::min(top, bottom), std::max(top, bottom) + picture.shape.row_bytes(n));
    };
    for (int i = 0; i < a.shape.plane_count(); ++i)
        for (int j = 0; j < b.shape.plane_count(); ++j)
            if (extent(a, i).first < extent(b, j).second && extent(b, j).first < extent(a, i).second) return true;
    return false;
}

[[noreturn]] void reject_name(std::string_view what, std::string_view name,
                              const std::vector<std::string_view>& known) {
    const std::string hint = syntax::suggestion(name, known);
    fail(Error::Cause::UnknownName, "the shader has no {} '{}'{}", what, name,
         !hint.empty() || known.empty() ? hint : fmt::format("; it has {}", fmt::join(known, ", ")));
}

}  // namespace

Instance::Instance(std::shared_ptr<const Effect> effect)
    : effect_(std::move(effect)),
      words_(effect_->module.words),
      is_set_(effect_->module.uniforms.size()),
      sizes_(effect_->module.textures.size()),
      textures_(sizes_.size()),
      passes_(effect_->passes.size()),
      sources_(ir::first_plane_of(static_cast<uint32_t>(sizes_.size()))) {
    now_.textures = sizes_;
    for (size_t n = 0; n < is_set_.size(); ++n) {
        const semantics::Uniform& uniform = effect_->module.uniforms[n];
        const std::vector<double>& values = effect_->contract.uniforms[n].description.default_value;
        for (uint32_t i = 0; i < uniform.size; ++i) words_[uniform.offset + i] = to_word(values[i], uniform.base);
    }
    for (const Contract::Texture& use : effect_->contract.textures)
        if (use.role == Role::PreviousInput) earlier_inputs_.resize(std::max<size_t>(earlier_inputs_.size(), use.age));
}

// ---- Arguments

size_t Instance::uniform_named(std::string_view name) const {
    const auto& uniforms = effect_->module.uniforms;
    for (size_t n = uniforms.size(); n-- > 0;)
        if (uniforms[n].name == name && name != "shd_size") return n;
    std::vector<std::string_view> known;
    for (const Parameter& parameter : effect_->reflection.parameters) known.push_back(parameter.name);
    reject_name("parameter", name, known);
}

const Parameter& Instance::parameter(std::string_view name) const {
    return effect_->contract.uniforms[uniform_named(name)].description;
}

void Instance::set_parameter(std::string_view name, std::span<const double> values) {
    const size_t n = uniform_named(name);
    const semantics::Uniform& uniform = effect_->module.uniforms[n];
    check_value(effect_->contract.uniforms[n].description, uniform.base, values);
    for (uint32_t i = 0; i < uniform.size; ++i)
        words_[uniform.offset + i] = to_word(values[i % values.size()], uniform.base);
    is_set_[n] = true;
}

void Instance::set_input(const ImageView& picture) {
    check_view(picture, "the input");
    set_picture(effect_->input, picture);
}

/// A sampler stands for its texture.
void Instance::set_texture(std::string_view name, const ImageView& picture) {
    const semantics::Module& module = effect_->module;
    std::vector<std::string_view> known;
    const auto tries = [&](std::string_view own_name, uint32_t texture) {
        const Role role = effect_->contract.textures[texture].role;
        if ((role != Role::Extra && role != Role::Input) || own_name.empty()) return false;
        if (own_name == name) set_picture(texture, picture);
        else if (std::find(known.begin(), known.end(), own_name) == known.end()) known.push_back(own_name);
        return own_name == name;
    };
    check_view(picture, name);
    for (auto n = static_cast<uint32_t>(module.textures.size()); n-- > 0;)
        if (tries(module.textures[n].name, n)) return;
    for (const semantics::Sampler& sampler : module.samplers)
        if (tries(sampler.name, sampler.texture)) return;
    reject_name("texture", name, known);
}

void Instance::set_time(int64_t frame, double seconds) {
    now_.frame = frame;
    now_.seconds = seconds;
}

void Instance::set_picture(uint32_t texture, const std::optional<ImageView>& picture) {
    textures_[texture].picture = picture;
    const Size size = sizes_[texture] = picture ? size_of(picture->shape) : Size{};
    uint32_t* word = &words_[effect_->module.textures[texture].size_offset];
    for (const double number : {size.width, size.height, 1 / size.width, 1 / size.height})
        *word++ = to_word(picture ? number : 0, syntax::Base::Float);
    for (int n = 0; picture && n < picture->shape.plane_count(); ++n)
        sources_[ir::first_plane_of(texture) + n] = plane_of(*picture, n);
}

void Instance::supply_uniforms() {
    for (size_t n = 0; n < is_set_.size(); ++n) {
        const Supplier& supplier = effect_->contract.uniforms[n].supplier;
        if (!supplier || is_set_[n]) continue;
        const semantics::Uniform& uniform = effect_->module.uniforms[n];
        const Numbers numbers = supplier(now_);
        for (uint32_t i = 0; i < std::min<size_t>(uniform.size, numbers.size()); ++i)
            words_[uniform.offset + i] = to_word(numbers[i], uniform.base);
    }
}

// ---- Sizes

Shape Instance::evaluate(const std::optional<Formula>& extent, TableCache& cache, Shape base, std::string_view what) {
    if (!extent) return base;
    cache.update(extent->program, words_, 1, RunOptions{}.max_iterations);
    const auto side = [&](size_t axis, int otherwise) {
        const std::vector<uint32_t>& words = cache.tables().words;
        const double number = words.empty() ? extent->numbers[axis % extent->numbers.size()]
                                            : std::bit_cast<float>(words[axis % words.size()]);
        const double pixels = std::round(extent->is_scale ? number * otherwise : number);
        return number > 0 ? static_cast<int>(std::clamp(pixels, 1.0, 1e9)) : 0;
    };
    base.width = side(0, base.width);
    if (base.height != 0) base.height = side(1, base.height);
    check_shape({base.width, std::max(base.height, 1)}, what, Error::Cause::Shader);
    return base;
}

Shape Instance::output_shape() {
    const std::optional<ImageView>& input = textures_[effect_->input].picture;
    size_t last = passes_.size() - 1;
    while (effect_->passes[last].kind != Effect::Pass::DrawsOutput) --last;
    const std::optional<Formula>& extent = effect_->passes[last].extent;
    if (!input && (!extent || extent->is_scale)) reject("with no input, the output needs a size");

    const Shape base = input ? input->shape : Shape{1, 1};
    now_.input = now_.output = now_.target = size_of(base);
    supply_uniforms();
    return evaluate(extent, passes_[last].extent, base, "the output");
}

void Instance::begin_frame(const Shape& output) {
    check_shape(output, "the output");
    const std::optional<ImageView> input = textures_[effect_->input].picture;
    now_.output = now_.target = size_of(output);
    now_.input = input ? size_of(input->shape) : now_.output;
    supply_uniforms();
    for (uint32_t n = 0; n < textures_.size(); ++n) {
        const Contract::Texture& use = effect_->contract.textures[n];
        TextureState& state = textures_[n];
        const auto remembered = [](const Image& image) {
            return image.bytes().empty() ? std::nullopt : std::optional(image.view());
        };
        if (use.role == Role::PreviousOutput) set_picture(n, remembered(earlier_output_));
        if (use.role == Role::PreviousInput)
            set_picture(n, earlier_inputs_[0].bytes().empty() ? input : remembered(earlier_inputs_[use.age - 1]));
        if (use.role != Role::Target && use.role != Role::Counters) continue;

        // A buffer is one row of words.
        const bool counts = use.role == Role::Counters;
        Shape shape = evaluate(effect_->extents[n], state.extent,
                               {output.width, counts ? 0 : output.height, counts ? Format::Rgba : use.format},
                               effect_->module.textures[n].name);
        if (counts) shape.height = 1;
        if (shape != state.own.shape()) state.own = Image(shape);
        if (counts) std::fill(state.own.bytes().begin(), state.own.bytes().end(), std::byte{});
        set_picture(n, state.own.view());
    }
}

// ---- Passes

Shape Instance::shape_of_pass(size_t n, const Shape& output) {
    const Effect::Pass& pass = effect_->passes[n];
    if (pass.kind == Effect::Pass::DrawsOutput) return output;
    if (pass.kind == Effect::Pass::DrawsTexture) return textures_[pass.target].own.shape();
    const Shape input{static_cast<int>(now_.input.width), static_cast<int>(now_.input.height)};
    return evaluate(pass.extent, passes_[n].extent, input, "the counting pass");
}

MutableImageView Instance::target_of(size_t n, const MutableImageView& output) {
    const Effect::Pass& pass = effect_->passes[n];
    if (pass.kind == Effect::Pass::DrawsOutput) return output;
    if (pass.kind == Effect::Pass::OnlyCounts) return {shape_of_pass(n, output.shape)};
    TextureState& target = textures_[pass.target];
    if (std::count(pass.reads.begin(), pass.reads.end(), pass.target) == 0) return target.own.view();
    if (target.spare.shape() != target.own.shape()) target.spare = Image(target.own.shape());
    std::swap(target.own, target.spare);  // reads go on seeing the old pixels until the pass is over
    return target.own.view();
}

void Instance::choose_variant(const Effect::Pass& pass, const Shape& target, const RunOptions& options) {
    const Contract& contract = effect_->contract;
    const bool has_input = textures_[effect_->input].picture.has_value();
    variant_.input = effect_->input;
    variant_.target = {target.format};
    if (pass.kind == Effect::Pass::DrawsOutput) {
        const Alpha alpha = options.alpha != Alpha::Auto         ? options.alpha
                            : effect_->reflection.computes_alpha ? Alpha::Shader
                                                                 : Alpha::Source;
        if (alpha != Alpha::Shader)
            variant_.target.alpha = alpha == Alpha::Source && has_input ? Writing::OfInput : Writing::Opaque;
        // With no input to take it from, the alpha that nobody asked about is what HLSL says.
        if (options.alpha == Alpha::Auto && !has_input && !contract.ignores_alpha)
            variant_.target.alpha = Writing::Computed;
        variant_.target.is_premultiplied = contract.is_premultiplied;
    }

    variant_.textures.assign(textures_.size(), {});
    const auto describe = [&](uint32_t n) {
        const Contract::Texture& use = contract.textures[n];
        const std::optional<ImageView>& picture = textures_[n].picture;
        const std::string& name = effect_->module.textures[n].name;
        if (!picture && use.role == Role::Extra && !use.is_optional)
            reject("the shader reads the texture '{}', which has not been set", name);
        if (!picture && (use.role == Role::Input || use.role == Role::PreviousInput))
            reject("the shader reads '{}', but there is no input", name);
        const bool is_foreign = use.role != Role::Target;
        if (picture)
            variant_.textures[n] = {picture->shape.format, is_foreign && contract.clamps_input,
                                    is_foreign && contract.is_premultiplied};
    };
    for (const uint32_t n : pass.reads) describe(n);
    if (variant_.target.alpha == Writing::OfInput) describe(effect_->input);

    variant_.samplers = contract.samplers;
    for (SamplerState& sampler : variant_.samplers) {
        if (options.filter) sampler.filter = static_cast<semantics::Filter>(*options.filter);
        if (options.address) sampler.address.fill(static_cast<semantics::Address>(*options.address));
    }
}

Invocation& Instance::bind_pass(size_t n, const MutableImageView& target, const RunOptions& options, Engine engine) {
    const Effect::Pass& pass = effect_->passes[n];
    now_.target = size_of(target.shape);
    supply_uniforms();
    choose_variant(pass, target.shape, options);
    for (int plane = 0; plane < target.shape.plane_count(); ++plane) targets_[plane] = plane_of(target, plane);
    const Arguments arguments{words_,
                              sources_,
                              targets_,
                              static_cast<uint32_t>(target.shape.width),
                              static_cast<uint32_t>(target.shape.height),
                              options.max_iterations};
    return passes_[n].runner.bind(*pass.code, variant_, engine, arguments);
}

void Instance::draw(const Effect::Pass& pass, const Invocation& invocation, const Shape& target,
                    const RunOptions& options) {
    for (jit::Workspace& workspace : workers_.workspaces()) {
        workspace.counters.resize(textures_.size());
        for (const uint32_t n : pass.counts)
            workspace.counters[n].assign(size_t{jit::counter_copies} * textures_[n].own.shape().width, 0);
    }
    // Arithmetic on denormals can be a hundred times slower, and GPUs flush them too.
    const auto underflow = effect_->level == passes::Level::Fast ? ir::FloatMode::FlushToZero : ir::FloatMode::Gradual;
    if (!workers_.share(target.width, target.height, underflow,
                        [&](jit::Rows rows, jit::Workspace& workspace) { return invocation.run(rows, workspace); }))
        fail_on_endless_loop(options.max_iterations);

    for (const uint32_t n : pass.counts) {
        auto* const totals = reinterpret_cast<uint32_t*>(textures_[n].own.bytes().data());
        for (const jit::Workspace& workspace : workers_.workspaces())
            for (size_t i = 0; i < workspace.counters[n].size(); ++i)
                totals[i / jit::counter_copies] += workspace.counters[n][i];
    }
    if (pass.kind == Effect::Pass::DrawsTexture) set_picture(pass.target, textures_[pass.target].own.view());
}

void Instance::remember(const ImageView& output) {
    const auto& uses = effect_->contract.textures;
    if (std::any_of(uses.begin(), uses.end(), [](const auto& use) { return use.role == Role::PreviousOutput; }))
        earlier_output_.assign(output);
    const std::optional<ImageView>& input = textures_[effect_->input].picture;
    if (earlier_inputs_.empty() || !input) return;
    std::rotate(earlier_inputs_.begin(), earlier_inputs_.end() - 1, earlier_inputs_.end());
    for (Image& earlier : earlier_inputs_)
        if (&earlier == &earlier_inputs_.front() || earlier.bytes().empty()) earlier.assign(*input);
}

void Instance::run(const MutableImageView& output, const RunOptions& options, Engine engine) {
    check_view(output, "the output");
    if (options.threads < 0) reject("the number of threads is {}", options.threads);
    begin_frame(output.shape);
    for (const TextureState& texture : textures_)
        if (texture.picture && overlap(*texture.picture, output))
            reject("the output overlaps a picture that the shader reads");
    workers_.set_count(options.threads);
    for (size_t n = 0; n < passes_.size(); ++n) {
        const MutableImageView target = target_of(n, output);
        Invocation& invocation = bind_pass(n, target, options, engine);
        invocation.generate_code();
        draw(effect_->passes[n], invocation, target.shape, options);
    }
    remember(output);
}

void Instance::prepare(const Shape& output, const RunOptions& options, Engine engine) {
    begin_frame(output);
    for (size_t n = 0; n < passes_.size(); ++n)
        bind_pass(n, {shape_of_pass(n, output)}, options, engine).generate_code();
}

std::string Instance::list_assembly(const Shape& output, const RunOptions& options, Engine engine) {
    begin_frame(output);
    std::string text;
    for (size_t n = 0; n < passes_.size(); ++n) {
        if (passes_.size() > 1) text += fmt::format("; pass {} {}\n", n, effect_->reflection.passes[n].name);
        text += bind_pass(n, {shape_of_pass(n, output)}, options, engine).listing();
    }
    return text;
}

}  // namespace shd
