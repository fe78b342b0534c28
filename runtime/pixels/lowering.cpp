#include "pixels/lowering.h"

#include <map>

#include "base/fault.h"
#include "ir/integer_math.h"
#include "ir/limits.h"
#include "pixels/reading.h"
#include "pixels/writing.h"

namespace shd {
namespace {

using namespace ir;

class PixelLowering {
public:
    PixelLowering(const Program& pass, const Variant& variant, Rules rules, const ZeroOracle& is_zero)
        : in_(pass), variant_(variant), is_zero_(is_zero), out_(pass, rules) {}

    Program run() && {
        for (const Value v : in_.values()) {
            const Inst& inst = in_[v];
            if (inst.kind == Kind::Texel) texels_[v] = read(inst);
            else if (inst.op == Op::Channel) out_.replace(v, texels_[inst.args[0]][inst.imm].value());
            else if (inst.op == Op::Store && variant_.target) results_[inst.imm] = term(inst.args[0]);
            else out_.copy(v);
            if (out_.program().size() > limits::instructions)
                fail(Error::Cause::Shader, "with its reads spelt out, the shader passes the limit of {} instructions",
                     limits::instructions);
        }
        if (results_[0]) write(final_colour(*variant_.target, 0));
        for (uint32_t n = 0; n < variant_.more_targets.size(); ++n) {
            const uint32_t first_plane = semantics::first_plane_of_colour(n + 1);
            write_pixel(final_colour(variant_.more_targets[n], first_plane), variant_.more_targets[n], first_plane);
        }
        return std::move(out_).finish();
    }

private:
    Term term(Value old) { return {out_, out_.renamed(old)}; }

    Rgba read(const Inst& inst) {
        const Read read = inst.read();
        const TextureBinding& binding = variant_.textures[read.texture];
        SamplerState sampler = read.filtering != Read::Unsampled ? variant_.samplers[read.sampler] : SamplerState{};
        if (read.filtering == Read::Minify) sampler.filter = sampler.min_filter.value_or(sampler.filter);
        if (read.filtering == Read::Point) sampler.filter = semantics::Filter::Point;
        Term x = term(inst.args[0]);
        const Term y = term(inst.args[1]);
        TextureReader first_level(out_, binding);
        if (inst.op == Op::SampleCube) return first_level.sample_cube({x, y, term(inst.args[2])}, sampler);
        if (inst.op == Op::SampleVolume)
            return first_level.sample_volume({x, y, term(inst.args[2])}, term(inst.args[3]), sampler, is_zero_);

        // Even a lane that does not take this branch must read within the atlas.
        TextureReader texture = inst.reads_mipmap() && binding.last_level > 0
                                    ? first_level.level(clamp(term(inst.args[2]), 1, binding.last_level))
                                    : first_level;
        if (inst.op == Op::FetchMip) x = select(less_unsigned(term(inst.args[2]) - 1, binding.last_level), x, -1);
        return x.kind() == Kind::Int ? texture.fetch(x, y, read.codes, sampler.decodes_srgb.is_on, is_zero_)
                                     : texture.sample(x, y, sampler, read.codes, is_zero_);
    }

    Term kept_alpha() {
        const auto centre = [&](Op axis, uint32_t size) {
            const Term position(out_, out_.emit(axis));
            return centre_of(position,
                             {out_, out_.leaf(Op::Uniform, Kind::Float, semantics::target_size_offset + size)});
        };
        const Term u = centre(Op::X, 0);
        const Term v = centre(Op::Y, 1);
        return TextureReader(out_, variant_.target->kept_alpha).sample(u, v, {}, false, is_zero_)[3];
    }

    Rgba final_colour(const TargetKey& target, uint32_t first) {
        Rgba colour{*results_[first], *results_[first + 1], *results_[first + 2], *results_[first + 3]};
        if (target.encodes_srgb) colour = linear_to_srgb(colour);
        if (target.alpha == TargetKey::Opaque) colour[3] = {out_, out_.constant(1.0F)};
        if (target.alpha == TargetKey::Kept) {
            const std::optional<Term>& discarded = results_[semantics::discard_plane];
            colour[3] = discarded ? select(*discarded, 0.0F, kept_alpha()) : kept_alpha();
        }
        if (target.is_premultiplied) {
            const Term coverage = select(colour[3] > 0.0F, min(colour[3], 1.0F), 1.0F);
            for (size_t n = 0; n < 3; ++n) colour[n] = colour[n] / coverage;
        }
        return colour;
    }

    void write(const Rgba& colour) {
        if (const std::optional<uint32_t> counter = variant_.target->transparency_counter) {
            apply(Op::If, {!(colour[3] >= least_opaque_alpha)});
            apply(Op::Count, {Term(out_, out_.constant(0)), 1}, *counter);
            out_.emit(Op::EndIf);
        }
        write_pixel(colour, *variant_.target, 0);
    }

    const Program& in_;
    const Variant& variant_;
    const ZeroOracle& is_zero_;
    Rewriter out_;
    std::map<Value, Rgba> texels_;
    std::array<std::optional<Term>, semantics::first_plane_of_colour(semantics::most_targets)> results_;
};

}  // namespace

Program lower_pixels(const Program& pass, const Variant& variant, Rules rules, const ZeroOracle& is_zero) {
    return PixelLowering(pass, variant, rules, is_zero).run();
}

}  // namespace shd
