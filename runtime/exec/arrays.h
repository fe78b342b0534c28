#pragma once

#include "base/workers.h"
#include "graph/plan.h"
#include "image/views.h"

namespace shd {

/// Runs a function's stage over the caller's arrays.
///
/// To its kernel, each number of an input or output is a plane, and a block of values is a small picture. So one
/// kernel serves every length and stride. Numbers that already lie side by side are used where they are, and the
/// others go through a buffer.
class ArrayRunner {
public:
    static Shape block_shape();

    /// Throws unless the arrays suit the function and each other.
    void take(const Signature& signature, std::span<const ArrayView> inputs, std::span<const MutableArrayView> outputs);
    std::span<const AddressRange> written() const { return written_; }

    /// Returns false if it met a limit.
    bool run(const graph::Plan& plan, const jit::Job& job, const jit::Kernel& kernel, Workers& workers);

private:
    /// One number of each value of an array.
    struct Column {
        std::byte* data;
        ptrdiff_t stride;  ///< 0 if there is only one value
        bool is_overwritten = false;

        std::byte* at(size_t n) const { return data + static_cast<ptrdiff_t>(n) * stride; }
    };

    struct Thread {
        jit::Workspace workspace;
        jit::AlignedBytes buffers;
        std::vector<jit::Plane> planes;  ///< the sources, and then the targets
    };

    const Column* column_of(graph::Buffer buffer) const;
    bool run_block(size_t first, Thread& thread) const;

    size_t count_ = 0;
    std::vector<Column> columns_;  ///< the inputs', and then the outputs'
    std::vector<AddressRange> written_;
    const graph::Plan* plan_ = nullptr;
    const jit::Job* job_ = nullptr;
    const jit::Kernel* kernel_ = nullptr;
    std::vector<Thread> threads_;
};

}  // namespace shd
