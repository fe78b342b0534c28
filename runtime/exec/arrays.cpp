#include "exec/arrays.h"

#include "base/fault.h"
#include "image/formats.h"

namespace shd {
namespace {

constexpr ptrdiff_t word = sizeof(uint32_t);
constexpr uint32_t row_values = 512;
constexpr uint32_t block_rows = 8;
constexpr uint32_t block_values = row_values * block_rows;
/// A cache line more than a block keeps the buffers from sharing a set of the cache.
constexpr size_t buffer_bytes = block_values * word + 64;

/// Where the values of an array lie.
struct Placement {
    const void* data;
    ptrdiff_t bytes;  ///< of one value
    ptrdiff_t stride;
    size_t count;

    AddressRange memory() const { return AddressRange::of(data, stride, count, bytes); }

    /// Whether each value can meet only the one of the same number.
    bool is_in_step_with(const Placement& other) const {
        const ptrdiff_t offset = reinterpret_cast<intptr_t>(other.data) - reinterpret_cast<intptr_t>(data);
        const ptrdiff_t record = std::max(bytes, offset + other.bytes) - std::min<ptrdiff_t>(0, offset);
        return count == other.count && (count == 1 || (stride == other.stride && record <= std::abs(stride)));
    }
};

std::string_view label_of(const Signature::Value& value) {
    return value.name.empty() ? std::string_view("the result") : value.name;
}

template <class Void> Placement placement_of(const BasicArrayView<Void>& array, const Signature::Value& value) {
    constexpr size_t largest_span = size_t{1} << 42;
    check_choice(array.type, ArrayType::Record, "type of array");
    const size_t size = value.kinds.size();
    const auto floats = static_cast<size_t>(std::count(value.kinds.begin(), value.kinds.end(), 'f'));
    if (array.type != ArrayType::Record && floats != (array.type == ArrayType::Float ? size : 0))
        reject("{} is of type {}, but its array holds {}", label_of(value), value.type,
               array.type == ArrayType::Float ? "floats" : "integers");
    if (array.stride == 0 && array.count % size != 0)
        reject("{} is of type {}, but its array has {} numbers, which is no multiple of {}", label_of(value),
               value.type, array.count, size);
    if (array.data == nullptr && array.count > 0) reject("the array for {} has no data", label_of(value));
    const ptrdiff_t bytes = word * static_cast<ptrdiff_t>(size);
    const Placement own = array.stride == 0 ? Placement{array.data, bytes, bytes, array.count / size}
                                            : Placement{array.data, bytes, array.stride, array.count};
    const size_t distance = own.stride < 0 ? -static_cast<size_t>(own.stride) : static_cast<size_t>(own.stride);
    if (distance < static_cast<size_t>(bytes))
        reject("the stride for {} is {}, but a value has {} bytes", label_of(value), own.stride, bytes);
    if (std::max<size_t>(own.count, 1) > largest_span / distance)
        reject("the array for {} is too large", label_of(value));
    return own;
}

void copy_words(std::byte* to, ptrdiff_t to_stride, const std::byte* from, ptrdiff_t from_stride, ptrdiff_t count) {
    if (to_stride == word && from_stride == word) return static_cast<void>(std::memcpy(to, from, count * word));
#pragma GCC unroll 4
    for (ptrdiff_t n = 0; n < count; ++n) std::memcpy(to + n * to_stride, from + n * from_stride, word);
}

}  // namespace

Shape ArrayRunner::block_shape() { return {row_values, block_rows, words}; }

void ArrayRunner::take(const Signature& signature, std::span<const ArrayView> inputs,
                       std::span<const MutableArrayView> outputs) {
    if (inputs.size() != signature.inputs.size() || outputs.size() != signature.outputs.size())
        reject("'{}' needs {} and {} arrays for its inputs and outputs, not {} and {}", signature.name,
               signature.inputs.size(), signature.outputs.size(), inputs.size(), outputs.size());
    count_ = placement_of(outputs[0], signature.outputs[0]).count;
    columns_.clear();
    written_.clear();
    const auto add = [&](const auto& array, const Signature::Value& value, bool is_input, size_t outputs_to_check) {
        const Placement own = placement_of(array, value);
        if (own.count != count_ && !(is_input && own.count == 1))
            reject("{} has {} values, but {} has {}", label_of(value), own.count, label_of(signature.outputs[0]),
                   count_);
        bool is_overwritten = false;
        for (size_t n = 0; n < outputs_to_check; ++n) {
            const Placement written = placement_of(outputs[n], signature.outputs[n]);
            if (!own.memory().meets(written.memory())) continue;
            if (!own.is_in_step_with(written))
                reject("the arrays for {} and {} overlap, but not value for value", label_of(value),
                       label_of(signature.outputs[n]));
            is_overwritten = true;
        }
        if (!is_input) written_.push_back(own.memory());
        auto* const data = static_cast<std::byte*>(const_cast<void*>(array.data));
        for (size_t n = 0; n < value.kinds.size(); ++n)
            columns_.push_back(
                {count_ > 0 ? data + n * word : nullptr, own.count == count_ ? own.stride : 0, is_overwritten});
    };
    for (size_t n = 0; n < inputs.size(); ++n) add(inputs[n], signature.inputs[n], true, outputs.size());
    for (size_t n = 0; n < outputs.size(); ++n) add(outputs[n], signature.outputs[n], false, n);
}

/// Null for the uniforms and for pictures.
const ArrayRunner::Column* ArrayRunner::column_of(graph::Buffer buffer) const {
    const graph::Picture* const picture = buffer ? &plan_->graph.pictures[buffer.picture] : nullptr;
    return picture != nullptr && picture->kind == graph::Picture::Array ? &columns_[picture->slot.texture] : nullptr;
}

bool ArrayRunner::run(const graph::Plan& plan, const jit::Job& job, const jit::Kernel& kernel, Workers& workers) {
    std::tie(plan_, job_, kernel_) = std::tuple(&plan, &job, &kernel);
    const auto blocks = static_cast<uint32_t>((count_ + block_values - 1) / block_values);
    const size_t count = workers.count_for(blocks, 1);
    threads_.resize(std::max(threads_.size(), count));
    for (Thread& thread : std::span(threads_).first(count)) {
        kernel.reserve({{&job, 1}}, thread.workspace);
        thread.planes.assign(job.sources.begin(), job.sources.end());
        thread.planes.insert(thread.planes.end(), job.targets.begin(), job.targets.end());
        thread.buffers.reserve(thread.planes.size() * buffer_bytes);
    }
    const auto work = [this](jit::Span some, size_t worker) {
        const ir::FloatMode mode(underflow_of(plan_->graph.stages[0], *plan_->backend));
        for (size_t n = some.first; n < some.end; ++n)
            if (!run_block(n * block_values, threads_[worker])) return false;
        return true;
    };
    return workers.share({.row_pixels = block_values, .rows = blocks, .band = 1, .work = work});
}

bool ArrayRunner::run_block(size_t first, Thread& thread) const {
    const graph::Stage& stage = plan_->graph.stages[0];
    const auto count = static_cast<uint32_t>(std::min<size_t>(block_values, count_ - first));
    const uint32_t rows = (count + row_values - 1) / row_values;
    jit::Job job = *job_;
    job.width = std::min(row_values, (count + jit::widest_step - 1) / jit::widest_step * jit::widest_step);
    job.sources = std::span(thread.planes).first(stage.sources.size());
    job.targets = std::span(thread.planes).last(stage.targets.size());
    const uint32_t padded = rows * job.width;

    const auto is_direct = [&](const Column& column) {
        return column.stride == word && padded == count && !column.is_overwritten;
    };
    const auto place = [&](size_t n, const Column& column) -> jit::Plane& {
        thread.planes[n].data = is_direct(column) ? column.at(first) : thread.buffers.data() + n * buffer_bytes;
        thread.planes[n].ring = rows;  // a kernel that draws several rows at once may read those after them
        return thread.planes[n];
    };
    for (size_t n = 0; n < stage.sources.size(); ++n) {
        const Column* const column = column_of(stage.sources[n]);
        if (column == nullptr) continue;
        jit::Plane& plane = place(n, *column);
        if (is_direct(*column)) continue;
        // Lanes past the end repeat the last value, so that their loops end when its do.
        const uint32_t given = column->stride == 0 ? 1 : count;
        if (column->stride == 0) plane.stride = 0;
        copy_words(plane.data, word, column->at(first), column->stride, given);
        copy_words(plane.data + given * word, word, column->at(first + given - 1), 0,
                   (column->stride == 0 ? job.width : padded) - given);
    }
    for (size_t n = 0; n < stage.targets.size(); ++n) place(stage.sources.size() + n, *column_of(stage.targets[n]));
    if (!kernel_->run({{&job, 1}}, {0, rows}, thread.workspace)) return false;
    for (size_t n = 0; n < stage.targets.size(); ++n)
        if (const Column& column = *column_of(stage.targets[n]); !is_direct(column))
            copy_words(column.at(first), column.stride, job.targets[n].data, word, count);
    return true;
}

}  // namespace shd
