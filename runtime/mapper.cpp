#include "mapper.h"

#include "fault.h"
#include "ir/term.h"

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

    Memory memory() const { return Memory::of(data, stride, count, bytes); }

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

ir::Program Mapper::read_arrays(const ir::Program& function, uint32_t first_plane) {
    using namespace ir;
    Rewriter out(function, {.number_values = true});
    // Leaves may stand in any region, so the loads cannot take their places.
    for (const Value v : function.values()) {
        const Inst& leaf = function[v];
        if (leaf.op != Op::Column) continue;
        const Term number = load(leaf.kind == Kind::Float ? Kind::Float : Kind::Int, first_plane + leaf.imm,
                                 {out, out.emit(Op::X)}, {out, out.emit(Op::Y)});
        out.replace(v, (leaf.kind == Kind::Bool ? not_equal(number, 0) : number).value());
    }
    for (const Value v : function.values()) {
        const Inst& inst = function[v];
        if (inst.op == Op::Store && function[inst.args[0]].kind == Kind::Bool)
            apply(Op::Store, {select({out, out.renamed(inst.args[0])}, 1, 0)}, inst.imm);
        else if (inst.op != Op::Column) out.copy(v);
    }
    return std::move(out).finish();
}

void Mapper::take_arrays(const Signature& signature, std::span<const ArrayView> inputs,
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
    input_columns_ = columns_.size();
    for (size_t n = 0; n < outputs.size(); ++n) add(outputs[n], signature.outputs[n], false, n);
}

void Mapper::bind(const PassCode& code, const Variant& variant, Engine engine, Arguments arguments) {
    planes_.assign(arguments.sources.begin(), arguments.sources.end());
    planes_.insert(planes_.end(), columns_.size(), {nullptr, row_values * word, row_values, block_rows});
    arguments.sources = std::span(planes_).first(arguments.sources.size() + input_columns_);
    arguments.width = row_values;
    arguments.height = block_rows;
    runner_.bind(code, variant, engine, arguments);
    runner_.invocation().generate_code();
    planes_[ir::uniform_plane] = runner_.invocation().job().sources[ir::uniform_plane];
}

std::byte* Mapper::make_buffers(jit::Workspace& workspace) const {
    return workspace.strip.reserve(columns_.size() * buffer_bytes);
}

bool Mapper::map(Workers& workers) const {
    for (jit::Workspace& workspace : workers.workspaces()) {
        runner_.invocation().make_room(workspace);
        make_buffers(workspace);
        workspace.planes = planes_;
    }
    const auto work = [this](jit::Rows blocks, jit::Workspace& workspace) {
        for (size_t n = blocks.first; n < blocks.end; ++n)
            if (!map_block(n * block_values, workspace)) return false;
        return true;
    };
    return workers.share({block_values, static_cast<uint32_t>((count_ + block_values - 1) / block_values), 1, work});
}

bool Mapper::map_block(size_t first, jit::Workspace& workspace) const {
    const auto count = static_cast<uint32_t>(std::min<size_t>(block_values, count_ - first));
    const uint32_t rows = (count + row_values - 1) / row_values;
    jit::Job job = runner_.invocation().job();
    job.width = std::min(row_values, (count + jit::x86::most_lanes - 1) / jit::x86::most_lanes * jit::x86::most_lanes);
    const uint32_t padded = rows * job.width;

    const auto planes = std::span(workspace.planes).last(columns_.size());
    std::byte* const buffers = make_buffers(workspace);
    const auto is_direct = [&](const Column& column) {
        return column.stride == word && padded == count && !column.is_overwritten;
    };
    for (size_t n = 0; n < columns_.size(); ++n) {
        const Column& column = columns_[n];
        planes[n].data = is_direct(column) ? column.at(first) : buffers + n * buffer_bytes;
        if (n >= input_columns_ || is_direct(column)) continue;
        // Lanes past the end repeat the last value, so that their loops end when its do.
        const uint32_t given = column.stride == 0 ? 1 : count;
        if (column.stride == 0) planes[n].stride = 0;
        copy_words(planes[n].data, word, column.at(first), column.stride, given);
        copy_words(planes[n].data + given * word, word, column.at(first + given - 1), 0,
                   (column.stride == 0 ? job.width : padded) - given);
    }
    job.sources = workspace.planes;
    job.targets = planes.subspan(input_columns_);
    if (!runner_.invocation().run(job, {0, rows}, workspace)) return false;
    for (size_t n = input_columns_; n < columns_.size(); ++n)
        if (!is_direct(columns_[n])) copy_words(columns_[n].at(first), columns_[n].stride, planes[n].data, word, count);
    return true;
}

}  // namespace shd
