// What a GPU's output merger does, as part of the shader. The graph gives every pass a new picture to draw, so the old
// contents of a target are just one more texture to read, at the pixel's own place.
#include "compile/output_merger.h"

#include <map>

#include "image/formats.h"
#include "ir/term.h"

namespace shd {
namespace {

using namespace ir;
using semantics::Blend;
using semantics::first_plane_of_colour;

Term weighted(Term value, Blend::Factor factor, const Rgba& source, const Rgba& destination, size_t n) {
    if (factor == Blend::Zero) return {*value.builder(), value.builder()->constant(0.0F)};
    if (factor == Blend::One || (factor == Blend::SaturatedSourceAlpha && n == 3)) return value;
    if (factor == Blend::SaturatedSourceAlpha) return value * min(source[3], 1.0F - destination[3]);
    // The others come in pairs, of a number and its inverse.
    const Term number = std::array{source[n], source[3], destination[3], destination[n]}[factor / 2 - 1];
    return value * (factor % 2 == 0 ? number : 1.0F - number);
}

Term blended(const Blend& blend, const Rgba& source, const Rgba& destination, size_t n) {
    if (blend == Blend{}) return source[n];
    if (blend.operation == Blend::Min) return min(source[n], destination[n]);
    if (blend.operation == Blend::Max) return max(source[n], destination[n]);
    const Term ours = weighted(source[n], blend.source, source, destination, n);
    const Term theirs = weighted(destination[n], blend.destination, source, destination, n);
    return blend.operation == Blend::Add        ? ours + theirs
           : blend.operation == Blend::Subtract ? ours - theirs
                                                : theirs - ours;
}

bool stores_to(const Program& pass, uint32_t plane) {
    return std::ranges::any_of(pass.insts, [&](const Inst& inst) { return inst.op == Op::Store && inst.imm == plane; });
}

class OutputMerger {
public:
    OutputMerger(std::vector<Program>& passes, semantics::Module& module, BindingLayout& layout, uint32_t input,
                 syntax::Diagnostics& diagnostics)
        : passes_(passes), module_(module), layout_(layout), input_(input), frame_(input), diagnostics_(diagnostics) {}

    void run() && {
        // What only draws over the input can do without one.
        if (std::ranges::none_of(passes_, [&](const Program& pass) { return reads_input(pass); }) &&
            needs_destination(passes_.size() - 1, 0))
            layout_.needs_input = false;
        size_t seen_until = passes_.size();
        while (seen_until > 0 && !sees_frame(seen_until - 1)) --seen_until;
        bool is_shown = false;
        for (size_t n = 0; n < passes_.size(); ++n) {
            const bool draws = draws_output(n);
            merge(n);
            if (!draws) continue;
            is_shown = n + 1 >= seen_until;
            if (!is_shown) layout_.passes[n].targets = {hidden_frame(n)};
        }
        if (layout_.draws_in_place && !is_shown) show_frame();
    }

private:
    bool draws_output(size_t n) const { return layout_.passes[n].targets.empty() && stores_to(passes_[n], 0); }

    bool needs_destination(size_t n, uint32_t colour) const {
        return module_.passes[n].merging[colour] != semantics::Merging{} ||
               (layout_.draws_in_place && stores_to(passes_[n], semantics::discard_plane));
    }

    bool reads_input(const Program& pass) const {
        return std::ranges::any_of(
            pass.insts, [&](const Inst& inst) { return inst.kind == Kind::Texel && inst.read().texture == input_; });
    }

    bool sees_frame(size_t n) const {
        return (draws_output(n) && needs_destination(n, 0)) || (layout_.draws_in_place && reads_input(passes_[n]));
    }

    uint8_t as_resource(size_t number, size_t pass) const {
        if (number > limits::resources)
            diagnostics_.stop(
                module_.passes[pass].location,
                "with what this pass draws over, there are more textures or samplers than the limit of {}",
                limits::resources);
        return static_cast<uint8_t>(number);
    }

    uint32_t hidden_frame(size_t pass) {
        if (frame_ != input_) return frame_;
        frame_ = as_resource(
            add_texture(module_, layout_, {.role = Texture::Role::Target, .format = layout_.frame_format}), pass);
        module_.textures[frame_].name = "<frame>";
        return frame_;
    }

    /// A pass that writes no channel.
    void show_frame() {
        Builder out;
        for (uint32_t n = 0; n < 4; ++n) out.emit(Op::Store, {out.constant(0.0F)}, n);
        semantics::PassProgram copy{
            "show", module_.passes.back().location, {}, passes_.emplace_back(std::move(out).finish())};
        copy.merging[0].write_mask = 0;
        module_.passes.push_back(std::move(copy));
        layout_.passes.emplace_back();
        merge(passes_.size() - 1);
    }

    Rgba read_destination(Builder& out, size_t n, uint32_t texture) {
        const Term zero(out, out.constant(0.0F));
        Rgba colour{zero, zero, zero,
                    module_.textures[texture].stored_channels() < 4 ? Term(out, out.constant(1.0F)) : zero};
        if (module_.passes[n].clears_targets) return colour;
        const SamplerState sampler{.decodes_srgb = layout_.passes[n].encodes_srgb};
        const size_t number = std::ranges::find(layout_.samplers, sampler) - layout_.samplers.begin();
        if (number == layout_.samplers.size()) layout_.samplers.push_back(sampler);
        std::array<Term, 2> uv;
        for (uint32_t axis = 0; axis < uv.size(); ++axis) {
            const Term own(out, out.emit(axis == 0 ? Op::X : Op::Y));
            uv[axis] = centre_of(own, {out, out.leaf(Op::Uniform, Kind::Float, semantics::target_size_offset + axis)});
        }
        const Term texel = apply(Op::Sample, {uv[0], uv[1]},
                                 std::bit_cast<uint32_t>(Read{as_resource(texture, n), as_resource(number, n)}));
        for (uint32_t channel = 0; channel < module_.textures[texture].stored_channels(); ++channel)
            colour[channel] = {out, out.emit(Inst{Op::Channel, Kind::Float, 1, channel, {texel.value()}})};
        return colour;
    }

    Rgba merged(Rgba source, size_t n, uint32_t colour, std::optional<Term> is_discarded) {
        const std::vector<uint32_t>& targets = layout_.passes[n].targets;
        const semantics::Merging& merging = module_.passes[n].merging[colour];
        const Rgba destination = read_destination(*source[0].builder(), n, targets.empty() ? frame_ : targets[colour]);
        const bool blends = merging.colour != Blend{} || merging.alpha != Blend{};
        if (blends && (targets.empty() || !traits_of(layout_.textures[targets[colour]].format).is_float))
            for (Term& channel : source) channel = clamp(channel, 0.0F, 1.0F);
        Rgba result = destination;
        for (size_t channel = 0; channel < result.size(); ++channel) {
            if ((merging.write_mask >> channel & 1) == 0) continue;
            result[channel] = blended(channel < 3 ? merging.colour : merging.alpha, source, destination, channel);
            if (is_discarded) result[channel] = select(*is_discarded, destination[channel], result[channel]);
        }
        return result;
    }

    /// A colour without a target is dropped, and a target without a colour.
    void merge(size_t n) {
        const Program& in = passes_[n];
        std::vector<uint32_t>& targets = layout_.passes[n].targets;
        const auto stores_more = [](const Inst& inst) {
            return inst.op == Op::Store && inst.imm >= first_plane_of_colour(1);
        };
        const bool reads_hidden_frame = layout_.draws_in_place && frame_ != input_;
        if (!reads_hidden_frame && !needs_destination(n, 0) && targets.size() <= 1 &&
            std::ranges::none_of(in.insts, stores_more))
            return;

        Rewriter out(in, {});
        std::map<uint32_t, Term> stored;
        for (const Value v : in.values()) {
            Inst inst = out.translate(v);
            if (Read read = inst.read(); inst.kind == Kind::Texel && reads_hidden_frame && read.texture == input_) {
                read.texture = static_cast<uint8_t>(frame_);
                inst.imm = std::bit_cast<uint32_t>(read);
            }
            if (inst.op == Op::Store) stored[inst.imm] = {out, inst.args[0]};
            else out.replace(v, out.emit(inst));
        }
        const auto is_discarded =
            stored.contains(semantics::discard_plane) ? std::optional(stored[semantics::discard_plane]) : std::nullopt;
        std::vector<uint32_t> drawn;
        for (uint32_t colour = 0; colour < std::max<size_t>(targets.size(), 1); ++colour) {
            const uint32_t first = first_plane_of_colour(colour);
            if (!stored.contains(first)) continue;
            Rgba values{stored[first], stored[first + 1], stored[first + 2], stored[first + 3]};
            if (needs_destination(n, colour)) values = merged(values, n, colour, is_discarded);
            for (uint32_t channel = 0; channel < values.size(); ++channel)
                apply(Op::Store, {values[channel]},
                      first_plane_of_colour(static_cast<uint32_t>(drawn.size())) + channel);
            if (!targets.empty()) drawn.push_back(targets[colour]);
        }
        if (is_discarded && draws_output(n) && !needs_destination(n, 0))
            apply(Op::Store, {*is_discarded}, semantics::discard_plane);
        targets = std::move(drawn);
        passes_[n] = std::move(out).finish();
    }

    std::vector<Program>& passes_;
    semantics::Module& module_;
    BindingLayout& layout_;
    uint32_t input_;
    uint32_t frame_;  ///< the texture that holds what has been drawn to the output so far
    syntax::Diagnostics& diagnostics_;
};

void check_targets(const semantics::PassProgram& pass, std::span<const uint32_t> targets,
                   const semantics::Module& module, const BindingLayout& layout, syntax::Diagnostics& diagnostics) {
    if (targets.size() > semantics::most_targets)
        diagnostics.stop(pass.location, "a pass has at most {} targets", semantics::most_targets);
    for (const uint32_t n : targets) {
        if (std::ranges::count(targets, n) > 1)
            diagnostics.stop(pass.location, "the pass has the target '{}' twice", module.textures[n].name);
        if (targets.size() > 1 &&
            (layout.textures[n].reduce || traits_of(layout.textures[n].format).subsampling != Traits::None))
            diagnostics.stop(pass.location, "'{}' is reduced or subsampled, so it needs a pass of its own",
                             module.textures[n].name);
    }
}

}  // namespace

void merge_outputs(std::vector<Program>& passes, semantics::Module& module, BindingLayout& layout, uint32_t input,
                   syntax::Diagnostics& diagnostics) {
    for (size_t n = 0; n < passes.size(); ++n)
        check_targets(module.passes[n], layout.passes[n].targets, module, layout, diagnostics);
    OutputMerger(passes, module, layout, input, diagnostics).run();
}

}  // namespace shd
