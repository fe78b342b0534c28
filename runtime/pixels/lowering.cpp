#include "pixels/lowering.h"

#include <map>

#include "base/fault.h"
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
            switch (inst.op) {
            case Op::Sample:
            case Op::SampleVolume:
            case Op::Fetch: texels_[v] = read(inst); break;
            case Op::Channel: out_.replace(v, texels_[inst.args[0]][inst.imm].value()); break;
            case Op::Store:
                if (variant_.target) results_[inst.imm] = term(inst.args[0]);
                else out_.copy(v);
                break;
            default: out_.copy(v);
            }
            if (out_.program().size() > limits::instructions)
                fail(Error::Cause::Shader, "with its reads spelt out, the shader passes the limit of {} instructions",
                     limits::instructions);
        }
        if (results_[0]) write(final_colour());
        return std::move(out_).finish();
    }

private:
    Term term(Value old) { return {out_, out_.renamed(old)}; }

    Rgba read(const Inst& inst) {
        const Read read = inst.read();
        TextureReader texture(out_, variant_.textures[read.texture]);
        if (inst.op == Op::Fetch) return texture.fetch(term(inst.args[0]), term(inst.args[1]), read.codes, is_zero_);
        SamplerState sampler = variant_.samplers[read.sampler];
        if (inst.op == Op::SampleVolume)
            return texture.sample_volume({term(inst.args[0]), term(inst.args[1]), term(inst.args[2])},
                                         term(inst.args[3]), sampler, is_zero_);
        if (read.point) sampler.filter = semantics::Filter::Point;
        return texture.sample(term(inst.args[0]), term(inst.args[1]), sampler, read.codes, is_zero_);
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

    Rgba final_colour() {
        const TargetKey& target = *variant_.target;
        Rgba colour{*results_[0], *results_[1], *results_[2], *results_[3]};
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
        write_pixel(colour, *variant_.target);
    }

    const Program& in_;
    const Variant& variant_;
    const ZeroOracle& is_zero_;
    Rewriter out_;
    std::map<Value, Rgba> texels_;
    std::array<std::optional<Term>, semantics::discard_plane + 1> results_;
};

}  // namespace

Program lower_pixels(const Program& pass, const Variant& variant, Rules rules, const ZeroOracle& is_zero) {
    return PixelLowering(pass, variant, rules, is_zero).run();
}

}  // namespace shd
