#include "instance.h"

#include <fmt/format.h>

#include "fault.h"
#include "parameters.h"
#include "views.h"

namespace shd {

using Role = Texture::Role;

Instance::Instance(std::shared_ptr<const Effect> effect)
    : effect_(std::move(effect)),
      words_(effect_->module.words),
      is_set_(effect_->module.uniforms.size()),
      sizes_(effect_->module.textures.size()),
      textures_(sizes_.size()),
      passes_(effect_->passes.size()),
      sources_(ir::first_plane_of(static_cast<uint32_t>(sizes_.size()))) {
    now_.textures = sizes_;
    follows_clock_.resize(words_.size());
    const std::vector<Size> some_sizes(sizes_.size(), {1, 1});
    const Moment first{{1, 1}, {1, 1}, {1, 1}, some_sizes};
    Moment later = first;
    later.frame = 1;
    later.seconds = 1.5;
    for (size_t n = 0; n < is_set_.size(); ++n) {
        const semantics::Uniform& uniform = effect_->module.uniforms[n];
        const std::vector<double>& values = effect_->contract.uniforms[n].description.default_value;
        for (uint32_t i = 0; i < uniform.size; ++i) words_[uniform.offset + i] = to_word(values[i], uniform.base);
        const Supplier& supplier = effect_->contract.uniforms[n].supplier;
        for (uint32_t i = 0; supplier && i < std::min<size_t>(uniform.size, std::tuple_size_v<Numbers>); ++i)
            follows_clock_[uniform.offset + i] = supplier(first)[i] != supplier(later)[i];
    }
    for (const Contract::Texture& use : effect_->contract.textures)
        if (use.role == Role::PreviousInput) earlier_inputs_.resize(std::max<size_t>(earlier_inputs_.size(), use.age));
}

void Instance::run(const MutableImageView& output, const RunOptions& options, Engine engine) {
    check_view(output, "the output", true);
    const Task task{options, engine, true};
    const bool is_at_hand = device_of(output) == engine.device;
    gather_pictures(is_at_hand ? memory_of(output) : std::array<Memory, 4>{}, task);
    // The last column of sand128 has bytes that nothing draws.
    if (!is_at_hand && output.shape.format == Format::Sand128) stand_in_.assign(output, device_, options.threads);
    if (!is_at_hand) stand_in_.reshape(output.shape, device_);

    perform(is_at_hand ? output : stand_in_.view(), task);
    if (device_ != nullptr) device_->finish();
    if (!is_at_hand) transfer(stand_in_.view(), output, options.threads);
}

void Instance::prepare(const Shape& output, const RunOptions& options, Engine engine) {
    check_shape(output, "the output");
    gather_pictures({}, {options, engine});
    perform({output}, {options, engine});
}

std::string Instance::list_code(const Shape& output, const RunOptions& options, Engine engine) {
    check_shape(output, "the output");
    std::string text;
    gather_pictures({}, {options, engine});
    perform({output}, {options, engine, false, &text});
    return text;
}

void Instance::map(std::span<const ArrayView> inputs, std::span<const MutableArrayView> outputs,
                   const RunOptions& options, Engine engine) {
    if (engine.is_opencl) reject("OpenCL runs only shaders, not the functions of a script");
    mapper_.take_arrays(effect_->signature, inputs, outputs);
    gather_pictures(mapper_.written(), {options, engine, true});
    const Shape no_picture{1, 1};
    begin_frame(no_picture);
    choose_spaces(no_picture, options);
    choose_variant(effect_->passes[0], no_picture, options);
    mapper_.bind(*effect_->passes[0].code, variant_, engine,
                 {words_, sources_, {}, 0, 0, limits_of(options), &follows_clock_});
    workers_.start_run(options, underflow_at(effect_->level));
    if (!mapper_.map(workers_)) fail_at(limits_of(options));
}

void Instance::perform(const MutableImageView& output, const Task& task) {
    if (task.needs_pixels()) move_to(task.engine.device);
    if (works_by_plane(output.shape)) return perform_by_plane(output, task);
    begin_frame(output.shape);
    choose_spaces(output.shape, task.options);
    for (size_t n = 0; n < passes_.size(); ++n) {
        const Effect::Pass& pass = effect_->passes[n];
        Painter& painter = passes_[n].painter;
        const MutableImageView target =
            task.draws ? target_of(n, output) : MutableImageView{shape_of_pass(n, output.shape)};
        supply_uniforms(output.shape, target.shape);
        choose_variant(pass, target.shape, task.options);
        painter.bind(*pass.code, variant_, task.engine,
                     {words_, sources_, {}, 0, 0, limits_of(task.options), &follows_clock_}, target);
        if (task.listing == nullptr) {
            painter.generate_code();
        } else {
            if (passes_.size() > 1)
                *task.listing += fmt::format("{} pass {} {}\n", task.engine.is_opencl ? "//" : ";", n,
                                             effect_->reflection.passes[n].name);
            *task.listing += painter.listing();
        }
        if (task.draws) draw(pass, painter, task);
    }
    if (task.draws) remember(output);
}

MutableImageView Instance::target_of(size_t n, const MutableImageView& output) {
    const Effect::Pass& pass = effect_->passes[n];
    if (pass.kind == Effect::Pass::DrawsOutput) return output;
    if (pass.kind == Effect::Pass::OnlyCounts) return {shape_of_pass(n, output.shape)};
    TextureState& target = textures_[pass.target];
    if (!pass.reads_its_target()) return target.own.view();
    target.spare.reshape(target.own.shape(), device_);
    return target.spare.view();
}

/// What is remembered follows the stream from one back end to another.
void Instance::move_to(Device* device) {
    for (TextureState& texture : textures_) texture.own.move_to(device);
    for (Surface& earlier : earlier_inputs_) earlier.move_to(device);
    earlier_output_.move_to(device);
    device_ = device;
}

/// Each thread counts for itself.
bool Instance::paint_on_host(const Effect::Pass& pass, Painter& painter, const Task& task) {
    workers_.start_run(task.options, underflow_at(effect_->level, task.engine));
    for (jit::Workspace& workspace : workers_.workspaces()) {
        workspace.counters.resize(textures_.size());
        for (const uint32_t n : pass.counts)
            workspace.counters[n].assign(size_t{jit::counter_copies} * textures_[n].own.shape().width, 0);
    }

    if (!painter.paint(workers_)) return false;

    for (const uint32_t n : pass.counts) {
        auto* const totals = reinterpret_cast<uint32_t*>(textures_[n].own.view().planes[0].data);
        for (const jit::Workspace& workspace : workers_.workspaces())
            for (size_t i = 0; i < workspace.counters[n].size(); ++i)
                totals[i / jit::counter_copies] += workspace.counters[n][i];
    }
    return true;
}

void Instance::draw(const Effect::Pass& pass, Painter& painter, const Task& task) {
    if (!(device_ != nullptr ? painter.paint(workers_) : paint_on_host(pass, painter, task)))
        fail_at(limits_of(task.options));
    if (pass.kind != Effect::Pass::DrawsTexture) return;
    TextureState& target = textures_[pass.target];
    if (pass.reads_its_target()) std::swap(target.own, target.spare);
    set_picture(pass.target, target.own.view());
}

void Instance::remember(const ImageView& output) {
    const auto& uses = effect_->contract.textures;
    if (std::any_of(uses.begin(), uses.end(), [](const auto& use) { return use.role == Role::PreviousOutput; }))
        earlier_output_.assign(output, device_);
    if (earlier_inputs_.empty() || !input()) return;
    std::rotate(earlier_inputs_.begin(), earlier_inputs_.end() - 1, earlier_inputs_.end());
    for (Surface& earlier : earlier_inputs_)
        if (&earlier == &earlier_inputs_.front() || earlier.is_empty()) earlier.assign(*input(), device_);
}

}  // namespace shd
