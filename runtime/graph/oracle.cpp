// Guards, as in a tracing JIT: whatever a graph was specialised on is tested again before each frame, and only a failed
// test builds a new one. So nobody has to list which parameters matter, and one that changes no answer costs nothing.
#include "graph/oracle.h"

#include "base/fault.h"
#include "base/parameters.h"
#include "image/formats.h"

namespace shd::graph {

/// `ask` may keep a cache of its own.
template <class Ask> auto Oracle::guard(Ask ask) {
    auto answer = ask();
    guards_.emplace_back([ask = std::move(ask), answer]() mutable { return ask() == answer; });
    return answer;
}

uint32_t Oracle::add_scope(Scope scope) {
    for (size_t n = scopes_.size(); n-- > 0 && scopes_[n].link == scope.link;)
        if (scopes_[n] == scope) return static_cast<uint32_t>(n);
    scopes_.push_back(std::move(scope));
    words_.resize(scopes_.size());
    fill(scopes_.size() - 1);
    return static_cast<uint32_t>(scopes_.size() - 1);
}

void Oracle::fill(size_t number) {
    const Scope& scope = scopes_[number];
    const Effect& effect = *scope.effect;
    const StreamState::Link* const link = scope.link ? &state_.links[*scope.link] : nullptr;
    std::vector<uint32_t>& uniforms = words_[number] = link != nullptr ? link->words : effect.default_words;

    for (size_t n = 0; n < scope.textures.size(); ++n) {
        const auto [width, height] = scope.textures[n];
        uint32_t* word = &uniforms[effect.module.textures[n].size_offset];
        for (const double value : {width, height, 1 / width, 1 / height})
            *word++ = to_word(width > 0 ? value : 0, syntax::Base::Float);
    }
    const FrameInfo now{.input = scope.input,
                        .output = scope.output,
                        .target = scope.target,
                        .textures = scope.textures,
                        .levels = scope.levels,
                        .plane = scope.plane,
                        .clock = state_.clock,
                        .scan = scope.scan,
                        .subsampling = scope.subsampling,
                        .is_from_subsampled = state_.is_from_subsampled,
                        .input_colours = scope.input_colours,
                        .output_colours = scope.output_colours};
    for (size_t n = 0; n < effect.module.uniforms.size(); ++n) {
        const Supplier& supplier = effect.layout.uniforms[n].supplier;
        if (!supplier || (link != nullptr && link->is_set[n])) continue;
        const semantics::Uniform& uniform = effect.module.uniforms[n];
        const Numbers values = supplier(now);
        for (uint32_t i = 0; i < std::min<size_t>(uniform.size, values.size()); ++i)
            uniforms[uniform.offset + i] = to_word(values[i], uniform.base);
    }
}

void Oracle::gather(std::span<const uint32_t> scopes, std::vector<uint32_t>& uniforms) const {
    uniforms.clear();
    for (const uint32_t scope : scopes) uniforms.insert(uniforms.end(), words_[scope].begin(), words_[scope].end());
}

std::optional<Picture> Oracle::given(Slot slot) {
    return guard([this, slot]() -> std::optional<Picture> {
        const std::optional<ImageView>& view = state_.links[slot.link].pictures[slot.texture];
        if (!view) return std::nullopt;
        return Picture{"", view->shape, Picture::Given, slot, column_strides_of(*view)};
    });
}

std::optional<Shape> Oracle::remembered(Slot slot) {
    return guard([this, slot] {
        const auto found = state_.history.find(slot);
        return found != state_.history.end() && found->second.shape().width > 0 ? std::optional(found->second.shape())
                                                                                : std::nullopt;
    });
}

Formula::Numbers Oracle::evaluate(const Formula& formula, uint32_t scope) {
    if (!formula.constants.empty()) return formula.numbers({});
    return guard([this, &formula, scope, program = TableProgram(formula.program), cache = TableCache()]() mutable {
        cache.update(program, words_[scope], 1);
        return formula.numbers(cache.tables().words);
    });
}

std::vector<std::optional<uint32_t>> Oracle::fixed_words(uint32_t scope) const {
    std::vector<std::optional<uint32_t>> known(words_[scope].begin(), words_[scope].end());
    const std::optional<uint32_t>& link = scopes_[scope].link;
    for (size_t n = 0; link && n < known.size(); ++n)
        if (state_.links[*link].is_animated[n]) known[n].reset();
    return known;
}

Formula::Numbers Oracle::evaluate_fixed(const Formula& formula, uint32_t scope, std::string_view what) {
    const std::optional<uint32_t>& link = scopes_[scope].link;
    if (!link || !formula.constants.empty() || !is_animated(*link)) return evaluate(formula, scope);
    const std::vector<std::optional<uint32_t>> known = fixed_words(scope);
    ir::Program rest = formula.program;
    for (ir::Inst& inst : rest.insts)
        if (inst.op == ir::Op::Uniform && known[inst.imm]) inst = {ir::Op::Const, inst.kind, 1, *known[inst.imm]};
    rest = optimise_scalar(rest, passes::Level::Precise);
    for (const ir::Inst& inst : rest.insts)
        for (const semantics::Uniform& uniform : scopes_[scope].effect->module.uniforms)
            if (inst.op == ir::Op::Uniform && inst.imm - uniform.offset < uniform.size)
                reject("'{}' decides {}, so it cannot change with time", uniform.name, what);
    return evaluate(formula, scope);
}

bool Oracle::is_on(semantics::Switch state, uint32_t scope) {
    return state.word ? guard([this, state, scope] { return state.is_on_with(words_[scope]); }) : state.is_on;
}

bool Oracle::is_at_least(uint32_t word, float limit, uint32_t scope) {
    return guard([=, this] { return std::bit_cast<float>(words_[scope][word]) >= limit; });
}

std::shared_ptr<const ir::Program> Oracle::specialise(const PassCode& code, uint32_t scope) {
    std::vector<std::optional<uint32_t>> known(words_[scope].size());
    return guard([this, &code, scope, known, program = std::shared_ptr<const ir::Program>()]() mutable {
        for (const uint32_t n : code.deciding_words())
            if (const uint32_t word = words_[scope][n];
                !scopes_[scope].effect->follows_clock[n] && std::exchange(known[n], word) != word)
                program.reset();
        if (!program) program = code.specialise(known);
        return program;
    });
}

bool Oracle::has_short_loops(const ir::Program& marked, uint32_t scope, uint32_t most_tables) {
    constexpr uint32_t most_iterations = 1 << 16;
    return guard([=, this, census = TableProgram(passes::census_of(marked)), cache = TableCache()]() mutable {
        try {
            cache.update(census, words_[scope], 1, {most_iterations, limits().stop, limits().deadline});
        } catch (const Error& error) {
            if (error.cause != Error::Cause::Shader) throw;
            return false;
        }
        return cache.counts()[0] <= limits().max_iterations && cache.counts()[1] <= most_tables;
    });
}

std::vector<bool> Oracle::ask(Question question) {
    return guard([this, question = std::move(question), state = Probe::State(),
                  uniforms = std::vector<uint32_t>()]() mutable -> const std::vector<bool>& {
        gather(question.scopes, uniforms);
        question.probe->ask(state, uniforms, question.domain, state_.limits);
        return state.answers;
    });
}

std::vector<bool> Oracle::are_zero(const ir::Program& program, std::span<const ir::Value> values, const Stage& stage) {
    if (values.empty()) return {};
    Question question{std::make_shared<Probe>(program, values), stage.scopes, stage.domain};
    question.answers = ask(question);
    return questions_.emplace_back(std::move(question)).answers;
}

bool Oracle::confirms(std::span<const Question> earlier) {
    const size_t guards_before = guards_.size();
    if (std::all_of(earlier.begin(), earlier.end(), [&](const Question& each) { return ask(each) == each.answers; }))
        return true;
    guards_.resize(guards_before);
    return false;
}

bool Oracle::holds() {
    for (size_t n = 0; n < scopes_.size(); ++n) fill(n);
    return std::all_of(guards_.begin(), guards_.end(), [](const auto& holds) { return holds(); });
}

}  // namespace shd::graph
