#pragma once

#include <string>

#include "passes/pipeline.h"
#include "pixels/keys.h"

/// All that is done for one frame, as stages and the buffers between them. Each buffer has one writer, which comes
/// before its readers; only counters may have several.
namespace shd::graph {

/// Names a picture that outlasts a frame: one of the caller's, or one that is remembered.
struct Slot {
    static constexpr uint32_t output = UINT32_MAX;

    uint32_t link = 0;
    uint32_t texture = 0;  ///< or `output`
    int plane = -1;        ///< if the link works on each plane by itself
    uint32_t age = 0;      ///< in frames, less one

    auto operator<=>(const Slot&) const = default;
};

struct Picture {
    enum Kind : uint8_t {
        Temporary,   ///< rewrites may drop any of its planes, and the schedule says how much of each exists at once
        Whole,       ///< drawn in this frame, and kept as it is
        Counters,    ///< zero when the frame starts
        Given,       ///< the caller's, in `slot`
        Remembered,  ///< from an earlier frame, in `slot`
        Output,
        Array,  ///< number `slot.texture` of a function's inputs and outputs
    };

    std::string name;
    Shape shape;
    Kind kind = Temporary;
    Slot slot{};
    std::array<int32_t, 2> column_strides{};

    bool operator==(const Picture&) const = default;
};

/// One plane of a picture.
struct Buffer {
    static constexpr uint32_t none = UINT32_MAX;

    uint32_t picture = none;
    uint8_t plane = 0;
    bool as_words = false;  ///< whatever its elements are

    explicit operator bool() const { return picture != none; }
    bool operator==(const Buffer&) const = default;
    /// For tables with `Graph::buffer_count` entries.
    size_t index() const { return size_t{picture} * ir::planes_per_texture + plane; }
};

/// A program that runs once for each pixel of its domain.
struct Stage {
    /// Several if they were fused, in the order of their work.
    std::vector<std::string> names;
    std::array<uint32_t, 2> domain{};
    passes::Level level = passes::Level::None;
    ir::Program program{};
    /// Its uniforms are those of these scopes of the `Oracle`, one after another.
    std::vector<uint32_t> scopes{};
    uint32_t uniform_count = 0;

    /// By the numbers that the program has for them. The first source stands for the uniforms.
    std::vector<Buffer> sources{};
    std::vector<Buffer> targets{};
    std::vector<Buffer> counters{};

    /// Until it is lowered, its program has reads and a colour, and this says what they mean.
    std::optional<Variant> variant{};
    /// It packs one sample of chroma for each of its pixels, as the plain mean of a block of the pass's.
    bool averages_chroma = false;

    bool operator==(const Stage&) const = default;
    std::string name() const;
};

/// What a later frame gets of this one.
struct Carry {
    uint32_t picture = 0;
    Slot to;                  ///< with the greatest age that is read
    bool hands_over = false;  ///< the picture's memory, rather than a copy
    bool awaits_second_field = false;

    bool operator==(const Carry&) const = default;
};

/// The result of a reduction, as the sum of two pictures of one pixel.
struct Total {
    std::string name;
    std::array<uint32_t, 2> pictures{};
    uint32_t channels = 4;
    double divisor = 1;

    bool operator==(const Total&) const = default;
};

struct Graph {
    std::vector<Picture> pictures;
    std::vector<Stage> stages;
    std::vector<Carry> carries;
    std::vector<Total> totals;
    /// Counts the pixels that are not opaque, and go to an output without alpha.
    std::optional<uint32_t> transparency_counter;
    std::optional<uint32_t> capture;  ///< a copy of the target that the settings name

    bool operator==(const Graph&) const = default;

    uint32_t add(Picture picture);
    size_t buffer_count() const { return pictures.size() * ir::planes_per_texture; }
    bool is_temporary(Buffer buffer) const { return buffer && pictures[buffer.picture].kind == Picture::Temporary; }
};

inline std::array<uint32_t, 2> domain_of(const Shape& shape) {
    return {static_cast<uint32_t>(shape.width), static_cast<uint32_t>(shape.height)};
}

/// Whether it loads the element at the position of the pixel being drawn.
inline bool is_pointwise_load(const ir::Program& program, const ir::Inst& inst) {
    return inst.loads_pixels() && program[inst.args[0]].op == ir::Op::X && program[inst.args[1]].op == ir::Op::Y;
}

/// Drops dead code and the buffers that only it used, and numbers the others in the order of their first use.
Stage compacted(Stage stage);

}  // namespace shd::graph
