#include "exec/frames.h"

#include "image/formats.h"

namespace shd {

using graph::Picture;

std::span<const ImageView> Frames::describe(const graph::Graph& graph) {
    views_.clear();
    for (const Picture& picture : graph.pictures)
        views_.push_back(picture.kind == Picture::Given
                             ? *state_.links[picture.slot.link].pictures[picture.slot.texture]
                             : layout_of(picture.shape));
    return views_;
}

/// What is remembered follows the stream from one back end to another.
std::span<const ImageView> Frames::provide(const graph::Graph& graph, const MutableImageView& output,
                                           jit::Memory& memory) {
    describe(graph);
    own_.resize(views_.size());
    for (size_t n = 0; n < views_.size(); ++n) {
        const Picture& picture = graph.pictures[n];
        if (picture.kind == Picture::Output) views_[n] = output;
        if (picture.kind != Picture::Whole && picture.kind != Picture::Counters && picture.kind != Picture::Remembered)
            continue;
        Frame& frame = picture.kind == Picture::Remembered ? state_.history[picture.slot] : own_[n];
        reshape(frame, picture.shape, memory);
        if (picture.kind == Picture::Counters) memory.clear(frame.view().planes[0].data, picture.shape.bytes());
        views_[n] = frame.view();
    }
    return views_;
}

void Frames::carry(const graph::Graph& graph, jit::Memory& memory) {
    const auto is_due = [&](const graph::Carry& carry) {
        return !carry.awaits_second_field || !state_.has_field_to_come;
    };
    // The first frame's input stands for all that would have come before it.
    for (const graph::Carry& carry : graph.carries) {
        if (carry.hands_over || !is_due(carry)) continue;
        const auto of_age = [&](uint32_t age) -> Frame& {
            return state_.history[{.link = carry.to.link, .texture = carry.to.texture, .age = age}];
        };
        for (uint32_t age = carry.to.age; age > 0; --age) std::swap(of_age(age), of_age(age - 1));
        for (uint32_t age = 0; age <= carry.to.age; ++age)
            if (age == 0 || of_age(age).shape().width == 0) assign(of_age(age), views_[carry.picture], memory);
    }
    for (const graph::Carry& carry : graph.carries)
        if (carry.hands_over && is_due(carry)) std::swap(state_.history[carry.to], own_[carry.picture]);
}

void Frames::read_totals(const graph::Graph& graph, std::vector<Reduction>& reductions) {
    reductions.resize(graph.totals.size());
    for (size_t n = 0; n < reductions.size(); ++n) {
        const graph::Total& total = graph.totals[n];
        reductions[n].name = total.name;
        std::vector<double>& values = reductions[n].values;
        values.assign(total.channels, 0);
        for (const uint32_t picture : total.pictures) {
            assign(total_on_host_, views_[picture], jit::host_memory());
            for (size_t channel = 0; channel < values.size(); ++channel) {
                const int plane = info(Format::GbrapF32).components[channel].plane;
                values[channel] += std::bit_cast<float>(plane_of(total_on_host_.view(), plane).word(0, 0));
            }
        }
        for (double& value : values) value /= total.divisor;
    }
}

Image Frames::copy_of(uint32_t picture) const {
    Image copy(views_[picture].shape);
    transfer(views_[picture], copy.view(), 1);
    return copy;
}

uint32_t Frames::first_word_of(uint32_t picture) {
    assign(on_host_, views_[picture], jit::host_memory());
    return plane_of(on_host_.view(), 0).word(0, 0);
}

}  // namespace shd
