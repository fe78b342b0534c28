#pragma once

#include <map>

#include "compile/effect.h"
#include "graph/graph.h"
#include "image/frame.h"
#include "kernel/probe.h"

namespace shd::graph {

/// All that one stream has been given, or remembers.
struct StreamState {
    struct Link {
        std::vector<uint32_t> words;
        std::vector<bool> is_set;                        ///< by uniform: the caller's value wins over the host's
        std::vector<std::optional<ImageView>> pictures;  ///< by texture
        std::vector<bool> is_animated;                   ///< by word: the caller has given an expression of time
    };

    std::vector<Link> links;
    StreamTime clock;
    bool is_from_subsampled = false;
    bool has_field_to_come = false;  ///< the caller draws both, and this is the first
    std::map<Slot, Frame> history;
    jit::Limits limits;
};

/// What a pass's uniforms depend on, besides the parameters and the time.
struct Scope {
    const Effect* effect = nullptr;
    std::optional<uint32_t> link;  ///< none if it has only its defaults
    Size input;
    Size output;
    Size target;
    std::vector<Size> textures;
    std::array<double, 3> levels{};
    PlaneGeometry plane{};
    Scan scan = Scan::Progressive;
    Traits::Subsampling subsampling = Traits::None;
    ColourSpace input_colours{};
    ColourSpace output_colours{};

    bool operator==(const Scope&) const = default;
};

/// Which of some values of a stage are zero at every pixel, and what that came to.
struct Question {
    std::shared_ptr<const Probe> probe;
    std::vector<uint32_t> scopes;
    std::array<uint32_t, 2> domain{};
    std::vector<bool> answers{};
};

/// The only way in which building and rewriting a graph learn anything of a stream. It keeps a guard for each answer
/// that it gives, so the graph is right for as long as `holds`.
class Oracle {
public:
    explicit Oracle(const StreamState& state) : state_(state) {}
    Oracle(const Oracle&) = delete;
    Oracle& operator=(const Oracle&) = delete;

    const jit::Limits& limits() const { return state_.limits; }
    uint32_t add_scope(Scope scope);
    /// The uniforms of some scopes, one after another.
    void gather(std::span<const uint32_t> scopes, std::vector<uint32_t>& uniforms) const;

    /// None if the caller has set no picture there, or if no frame has been remembered yet.
    std::optional<Picture> given(Slot slot);
    std::optional<Shape> remembered(Slot slot);

    Formula::Numbers evaluate(const Formula& formula, uint32_t scope);
    /// Throws if an expression of time has a say in it. Messages call it `what`.
    Formula::Numbers evaluate_fixed(const Formula& formula, uint32_t scope, std::string_view what);
    bool is_animated(uint32_t link) const { return std::ranges::count(state_.links[link].is_animated, true) > 0; }
    /// The uniforms of a scope, without those that the caller has made follow the time.
    std::vector<std::optional<uint32_t>> fixed_words(uint32_t scope) const;
    bool is_on(semantics::Switch state, uint32_t scope);
    bool is_at_least(uint32_t word, float limit, uint32_t scope);
    /// What the clock decides is left to the kernel, or a shader might be compiled again for every frame.
    std::shared_ptr<const ir::Program> specialise(const PassCode& code, uint32_t scope);
    /// Whether the tables of a pass's counted loops would be no more than so many, before it is lowered.
    bool has_short_loops(const ir::Program& marked, uint32_t scope, uint32_t most_tables);

    /// `values` are among those of `program`, which has the stage's uniforms and domain.
    std::vector<bool> are_zero(const ir::Program& program, std::span<const ir::Value> values, const Stage& stage);
    /// Those that have been asked so far.
    const std::vector<Question>& questions() const { return questions_; }
    /// Whether earlier questions get the same answers here. If so, they count as asked.
    bool confirms(std::span<const Question> earlier);

    /// Brings the uniforms up to date, and tests the guards. It allocates nothing if they all hold.
    bool holds();

private:
    template <class Ask> auto guard(Ask ask);
    void fill(size_t number);
    std::vector<bool> ask(Question question);

    const StreamState& state_;
    std::vector<Scope> scopes_;
    std::vector<std::vector<uint32_t>> words_;  ///< by scope
    std::vector<std::function<bool()>> guards_;
    std::vector<Question> questions_;
};

}  // namespace shd::graph
