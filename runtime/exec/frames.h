#pragma once

#include "graph/oracle.h"

namespace shd {

/// The pictures of a graph that are not temporary, and what a stream carries from one frame to the next.
class Frames {
public:
    explicit Frames(graph::StreamState& state) : state_(state) {}

    /// By picture, without pixels where we would have to find memory for them.
    std::span<const ImageView> describe(const graph::Graph& graph);
    /// The same with pixels, as they must be at the start of a frame.
    std::span<const ImageView> provide(const graph::Graph& graph, const MutableImageView& output, jit::Memory& memory);

    /// After the frame has been drawn.
    void carry(const graph::Graph& graph, jit::Memory& memory);
    Image copy_of(uint32_t picture) const;
    uint32_t first_word_of(uint32_t picture);
    void read_totals(const graph::Graph& graph, std::vector<Reduction>& reductions);

private:
    graph::StreamState& state_;
    std::vector<ImageView> views_;
    std::vector<Frame> own_;  ///< by picture
    Frame on_host_;
    Frame total_on_host_;  ///< of another shape, so sharing would allocate
};

}  // namespace shd
