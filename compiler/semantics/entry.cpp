#include "semantics/entry.h"

#include <charconv>

#include "semantics/emitter.h"
#include "semantics/quad.h"
#include "semantics/triangle.h"

namespace shd::semantics {
namespace {

using namespace ir;

/// In lower case, with the synonyms of Direct3D 9, Direct3D 11 and OBS brought together.
struct Semantic {
    std::string name;
    unsigned index = 0;

    explicit Semantic(std::string_view text) {
        const size_t digits = text.find_last_not_of("0123456789") + 1;
        name = syntax::to_lower(text.substr(0, digits));
        std::from_chars(text.data() + digits, text.data() + text.size(), index);
        if (name == "sv_position") name = "position";
        if (name == "sv_target" || name == "target") name = "color";
    }

    bool operator<(const Semantic& other) const { return std::tie(name, index) < std::tie(other.name, other.index); }
};

/// A scalar or vector within a parameter or a result, and the semantic that it goes by.
struct Slot {
    Semantic semantic;
    const Type* type;
    uint32_t offset;
    Location location;
    bool is_flat;
};

using Register = std::array<Term, 4>;

/// What an entry gives under one semantic.
struct Output {
    Register values;
    uint32_t size = 4;
    bool is_flat = false;
    Base base = Base::Float;  ///< of the first `size` values; the others are floats

    Term as(Base wanted, size_t n, Builder& out) const {
        return convert({out, values[n].in(out)}, n < size ? base : Base::Float, wanted);
    }
};

class PassEmitter {
public:
    PassEmitter(const Dialect& dialect, Module& module, syntax::Diagnostics& diagnostics, Emitter::InMemory in_memory)
        : dialect_(dialect),
          diagnostics_(diagnostics),
          emitter_(module, diagnostics, Emitter::Outside::Uniforms, std::move(in_memory)) {}

    const Emitter& emitter() const { return emitter_; }

    void emit(const Tree& tree, const PassEntries& entries, PassProgram& pass) {
        if (dialect_.is_function) return emit_function(tree, entries.pixel, pass);
        const std::optional<Term> is_covered = entries.vertex ? rasterise(tree, *entries.vertex) : std::nullopt;
        const Function& pixel = *entries.pixel.function;
        const Outputs outputs = run(tree, entries.pixel, std::nullopt);
        const Term discarded = is_covered ? emitter_.discarded() | !*is_covered : emitter_.discarded();
        bool gives_colour = false;
        for (const auto& [semantic, colour] : outputs) {
            if (semantic.name != "color" || semantic.index >= most_targets) continue;
            if (semantic.index == 0)
                pass.computes_alpha = colour.size == 4 && (pixel.returns_alpha || pixel.semantic.empty());
            for (uint32_t n = 0; n < 4; ++n) {
                const Term value = colour.as(Base::Float, colour.size == 1 && n < 3 ? 0 : n, emitter_.out());
                apply(Op::Store, {select(discarded, 0.0F, value)}, first_plane_of_colour(semantic.index) + n);
            }
            gives_colour = true;
        }
        if (gives_colour) {
            if (discarded.constant() != 0U) apply(Op::Store, {discarded}, discard_plane);
        } else if (&entries == &tree.passes.back() && emitter_.out().program().count_of(Op::Count) == 0) {
            diagnostics_.stop(pixel.location, "'{}' gives no colour; mark its result ': COLOR' or ': SV_Target'",
                              pixel.name);
        }
        pass.program = std::move(emitter_.out()).finish();
    }

private:
    using Outputs = std::map<Semantic, Output>;

    void emit_function(const Tree& tree, const Entry& entry, PassProgram& pass) {
        initialise_globals(tree, entry);
        const Function& function = *entry.function;
        Builder& out = emitter_.out();
        std::vector<Lanes> arguments;
        uint32_t count = 0;
        for (const Parameter& parameter : function.parameters) {
            Lanes& lanes = arguments.emplace_back(argument(entry, arguments.size()));
            for (uint32_t n = 0; n < lanes.size() && parameter.is_in && !parameter.is_uniform; ++n)
                lanes[n] = {out.leaf(Op::Argument, kind_of(parameter.type->components[n].type->base), count++)};
        }
        Lanes outputs = emitter_.call(function, arguments, function.location);
        for (size_t n = 0; n < arguments.size(); ++n)
            if (function.parameters[n].is_out && !function.parameters[n].is_uniform)
                for (const Lane lane : arguments[n]) outputs.push_back(lane);
        if (emitter_.discarded().constant() != 0U)
            diagnostics_.stop(function.location, "'{}' can discard, so it runs only as part of a shader",
                              function.name);
        for (uint32_t n = 0; n < outputs.size(); ++n) apply(Op::Store, {emitter_.term(outputs[n])}, n);
        pass.program = std::move(out).finish();
    }

    void initialise_globals(const Tree& tree, const Entry& entry) {
        for (const Variable* global : tree.globals) {
            diagnostics_.use_budget(entry.function->location, entry.interface.size() / 8);
            if (!global->is_used || std::ranges::count(entry.interface, global, &Parameter::variable) > 0) continue;
            if (global->name == dialect_.projection && global->type == matrix_type(Base::Float, 4, 4))
                emitter_.bind(*global, projection());
            else emitter_.initialise(*global);
        }
    }

    /// What the pass gives for a uniform parameter, and zeros for any other.
    Lanes argument(const Entry& entry, size_t n) {
        const Node* given = entry.arguments[n];
        return given != nullptr ? emitter_.evaluate(*given) : emitter_.zeros(*entry.function->parameters[n].type);
    }

    void find_slots(std::vector<Slot>& slots, const Type& type, std::optional<Semantic> semantic, uint32_t offset,
                    std::string_view name, Location at, bool is_flat) {
        const syntax::RecursionGuard recursion(diagnostics_, at);
        diagnostics_.use_budget(at, 16);
        const size_t before = slots.size();
        const auto part = [&](const Type& part_type, std::string_view own, uint32_t part_offset,
                              std::string_view part_name, bool part_is_flat) {
            std::optional<Semantic> inner = semantic;
            if (inner) inner->index += static_cast<unsigned>(slots.size() - before);
            else if (!own.empty()) inner.emplace(own);
            find_slots(slots, part_type, inner, offset + part_offset, part_name, at, is_flat || part_is_flat);
        };
        if (type.kind == Type::Struct) {
            for (const Field& field : type.fields)
                part(*field.type, field.semantic, field.offset, field.name, field.is_flat);
        } else if (type.kind == Type::Array || type.kind == Type::Matrix) {
            const Type& element = type.kind == Type::Array ? *type.element : *vector_type(type.base, type.columns);
            for (uint32_t first = 0; first < type.size(); first += element.size())
                part(element, "", first, name, false);
        } else if (type.kind != Type::Void) {
            if (!semantic)
                diagnostics_.stop(at, "'{}' needs a semantic, such as TEXCOORD0 for an input or COLOR for the result",
                                  name);
            slots.push_back({*semantic, &type, offset, at, is_flat || !is_real(type.base)});
        }
    }

    std::vector<Slot> slots_of(const Type& type, std::string_view semantic, std::string_view name, Location at,
                               bool is_flat = false) {
        std::vector<Slot> slots;
        find_slots(slots, type, semantic.empty() ? std::nullopt : std::optional(Semantic(semantic)), 0, name, at,
                   is_flat);
        return slots;
    }

    std::vector<Slot> slots_of(const Parameter& p) {
        return slots_of(*p.type, p.semantic, p.name, p.location, p.is_flat);
    }

    Term target_size(uint32_t axis) {
        return {emitter_.out(), emitter_.out().leaf(Op::Uniform, Kind::Float, target_size_offset + axis)};
    }

    /// Its zeros are constants, which shows the optimiser that the quad is upright.
    Lanes projection() {
        const std::array<Term, 16> matrix{2.0F / target_size(0),
                                          0.0F,
                                          0.0F,
                                          0.0F,
                                          0.0F,
                                          -2.0F / target_size(1),
                                          0.0F,
                                          0.0F,
                                          0.0F,
                                          0.0F,
                                          1.0F,
                                          0.0F,
                                          -1.0F,
                                          1.0F,
                                          0.0F,
                                          1.0F};
        Lanes lanes;
        for (const Term element : matrix) lanes.push_back({element.in(emitter_.out())});
        return lanes;
    }

    /// Runs the vertex shader at each vertex, and gives whether what it draws covers the pixel, if that is in doubt.
    std::optional<Term> rasterise(const Tree& tree, const Entry& vertex) {
        const auto numbers_vertices = [&](const Parameter& parameter) {
            return parameter.is_in && !parameter.is_uniform &&
                   std::ranges::any_of(slots_of(parameter),
                                       [](const Slot& slot) { return slot.semantic.name == "sv_vertexid"; });
        };
        return std::ranges::any_of(vertex.function->parameters, numbers_vertices) ? rasterise<3>(tree, vertex)
                                                                                  : rasterise<4>(tree, vertex);
    }

    template <size_t Count> std::optional<Term> rasterise(const Tree& tree, const Entry& vertex) {
        std::array<Outputs, Count> at;
        for (unsigned corner = 0; corner < Count; ++corner) at[corner] = run(tree, vertex, corner);
        const auto corners = [&](const Semantic& semantic, size_t component) {
            std::array<Term, Count> values;
            for (size_t n = 0; n < Count; ++n)
                values[n] = at[n].at(semantic).as(Base::Float, component, emitter_.out());
            return values;
        };
        const Semantic position("position");
        if (!at[0].contains(position))
            diagnostics_.stop(vertex.function->location, "the vertex shader '{}' gives no POSITION",
                              vertex.function->name);
        const std::array x = corners(position, 0);
        const std::array y = corners(position, 1);
        const std::array size{target_size(0), target_size(1)};
        const std::array w = corners(position, 3);
        const auto shape = [&] {
            const auto is_one = [](Term value) { return value.constant() == std::bit_cast<uint32_t>(1.0F); };
            // HLSL's quad has no perspective.
            if constexpr (Count == 3) return Triangle(x, y, w, size[0], size[1]);
            else if (vertex.interface.empty() || std::ranges::all_of(w, is_one)) return Quad(x, y, size[0], size[1]);
            else return Quad(x, y, w, size[0], size[1]);
        }();
        varyings_ = at[0];
        for (auto& [semantic, varying] : varyings_) {
            if (varying.is_flat && Count == 3) continue;
            for (size_t n = 0; n < varying.size; ++n) varying.values[n] = shape.interpolate(corners(semantic, n));
            varying.base = Base::Float;
        }
        return shape.covers_pixel();
    }

    Register vertex_input(const Slot& slot, unsigned corner) {
        if (slot.semantic.name == "sv_vertexid") return {static_cast<float>(corner), 0.0F, 0.0F, 1.0F};
        const float u = corner % 2 == 0 ? 0.0F : 1.0F;
        const float v = corner < 2 ? 0 : 1;
        if (slot.semantic.name == "texcoord") return {u, v, 0.0F, 1.0F};
        if (slot.semantic.name != "position") return constant_input(slot);
        if (dialect_.projection.empty()) return {2 * u - 1, 1 - 2 * v, 0.0F, 1.0F};
        return {target_size(0) * u, target_size(1) * v, 0.0F, 1.0F};
    }

    Output pixel_input(const Slot& slot) {
        Builder& out = emitter_.out();
        const Term x(out, out.emit(Op::X));
        const Term y(out, out.emit(Op::Y));
        const std::string& name = slot.semantic.name;
        if (name == "position" || (name == "vpos" && dialect_.is_reshade))
            return {{to_float(x) + 0.5F, to_float(y) + 0.5F, 0.0F, 1.0F}};
        if (name == "vpos") return {{to_float(x), to_float(y), 0.0F, 1.0F}};
        if (const auto varying = varyings_.find(slot.semantic); varying != varyings_.end()) return varying->second;
        if (name == "texcoord") return {{centre_of(x, target_size(0)), centre_of(y, target_size(1)), 0.0F, 1.0F}};
        if (!name.starts_with(varying_prefix)) return {constant_input(slot)};
        if (name.ends_with("color.") || name.ends_with("colour.")) return {Register{1.0F, 1.0F, 1.0F, 1.0F}};
        const Term row = dialect_.y_is_up ? round_to_int(target_size(1)) - 1 - y : y;
        if (name == fragment_position) return {{to_float(x) + 0.5F, to_float(row) + 0.5F, 0.5F, 1.0F}};
        return {{centre_of(x, target_size(0)), centre_of(row, target_size(1)), 0.0F, 1.0F}};
    }

    Register constant_input(const Slot& slot) {
        const std::string& name = slot.semantic.name;
        if (name == "color" || name == "vface" || name == "sv_isfrontface") return {1.0F, 1.0F, 1.0F, 1.0F};
        diagnostics_.warn(slot.location, "nothing supplies this input, so it is 0");
        return {0.0F, 0.0F, 0.0F, 0.0F};
    }

    /// With a corner, the entry is a vertex shader.
    Outputs run(const Tree& tree, const Entry& entry, std::optional<unsigned> corner) {
        const Function& function = *entry.function;
        const auto with_input = [&](const Parameter& parameter, Lanes lanes) {
            for (const Slot& slot :
                 parameter.is_in && !parameter.is_uniform ? slots_of(parameter) : std::vector<Slot>()) {
                const Output input = corner ? Output{vertex_input(slot, *corner)} : pixel_input(slot);
                for (uint32_t n = 0; n < slot.type->size(); ++n)
                    lanes[slot.offset + n] = {input.as(slot.type->base, n, emitter_.out()).value()};
            }
            return lanes;
        };
        for (const Parameter& global : entry.interface)
            emitter_.bind(*global.variable, with_input(global, emitter_.zeros(*global.type)));
        initialise_globals(tree, entry);
        std::vector<Lanes> arguments;
        arguments.reserve(function.parameters.size());
        for (const Parameter& parameter : function.parameters)
            arguments.push_back(with_input(parameter, argument(entry, arguments.size())));
        const Lanes result = emitter_.call(function, arguments, function.location);

        Outputs outputs;
        const auto collect = [&](const std::vector<Slot>& slots, const Lanes& lanes) {
            for (const Slot& slot : slots) {
                Output output{{0.0F, 0.0F, 0.0F, 1.0F}, slot.type->size(), slot.is_flat, slot.type->base};
                for (uint32_t n = 0; n < output.size; ++n) output.values[n] = emitter_.term(lanes[slot.offset + n]);
                if (!outputs.try_emplace(slot.semantic, output).second)
                    diagnostics_.stop(slot.location, "two outputs have the same semantic");
            }
        };
        collect(slots_of(*function.result, function.semantic, function.name, function.location), result);
        for (size_t n = 0; n < arguments.size(); ++n)
            if (function.parameters[n].is_out) collect(slots_of(function.parameters[n]), arguments[n]);
        for (const Parameter& global : entry.interface)
            if (global.is_out) collect(slots_of(global), emitter_.value_of(*global.variable));
        return outputs;
    }

    const Dialect& dialect_;
    syntax::Diagnostics& diagnostics_;
    Emitter emitter_;
    Outputs varyings_;
};

}  // namespace

void emit_passes(const Tree& tree, const Dialect& dialect, Module& module, syntax::Diagnostics& diagnostics) {
    for (size_t n = 0; n < tree.passes.size(); ++n) {
        for (Emitter::InMemory in_memory;;) {
            PassEmitter attempt(dialect, module, diagnostics, in_memory);
            attempt.emit(tree, tree.passes[n], module.passes[n]);
            if (!attempt.emitter().is_provisional()) break;
            in_memory = attempt.emitter().wanted_in_memory();
        }
    }
}

}  // namespace shd::semantics
