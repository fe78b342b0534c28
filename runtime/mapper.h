#pragma once

#include "engine/workers.h"
#include "pass_code.h"
#include "views.h"

namespace shd {

/// Runs a function over the caller's arrays.
///
/// To its kernel, each number of an input or output is a plane, and a block of values is a small picture. So one
/// kernel serves every length and stride. Numbers that already lie side by side are used where they are, and the
/// others go through a buffer.
class Mapper {
public:
    /// Makes a function's scalar code load its inputs, from `first_plane` on, and store only words.
    static ir::Program read_arrays(const ir::Program& function, uint32_t first_plane);

    /// Throws unless the arrays suit the function and each other.
    void take_arrays(const Signature& signature, std::span<const ArrayView> inputs,
                     std::span<const MutableArrayView> outputs);
    std::span<const Memory> written() const { return written_; }
    /// `arguments` lacks the arrays and their size.
    void bind(const PassCode& code, const Variant& variant, Engine engine, Arguments arguments);

    /// Returns false if it met a limit.
    bool map(Workers& workers) const;

private:
    /// One number of each value of an array.
    struct Column {
        std::byte* data;
        ptrdiff_t stride;  ///< 0 if there is only one value
        bool is_overwritten = false;

        std::byte* at(size_t n) const { return data + static_cast<ptrdiff_t>(n) * stride; }
    };

    std::byte* make_buffers(jit::Workspace& workspace) const;
    bool map_block(size_t first, jit::Workspace& workspace) const;

    size_t count_ = 0;
    size_t input_columns_ = 0;
    std::vector<Column> columns_;     ///< the inputs', and then the outputs'
    std::vector<jit::Plane> planes_;  ///< the textures', and then the columns'
    std::vector<Memory> written_;
    PassRunner runner_;
};

}  // namespace shd
