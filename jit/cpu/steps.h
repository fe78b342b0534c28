#pragma once

#include "cpu/abi.h"
#include "cpu/segments.h"

namespace shd::jit::cpu {

/// What is the same for every row of a job: the records of the steps, how they group into calls, and where the caller
/// points the kernel for each.
class Steps {
public:
    /// One of the rows that are read for each that is drawn.
    struct SourceRow {
        uint32_t plane;
        ir::Inst row;
        uint32_t iteration;
        bool is_read_backwards = false;
    };
    /// A strip of one row, which the caller copies to the scratch memory.
    struct Bounce {
        uint32_t source_row;
        uint32_t strip;
        uint32_t offset;
    };
    /// A pointer to store in the scratch memory, so many bytes from the start of a source row or of that memory.
    struct Pointer {
        static constexpr uint32_t scratch = 0;

        uint32_t offset;
        uint32_t base;  ///< `scratch`, or one more than a source row's number
        int64_t bytes;
    };
    /// Of each of the above, those that a segment has.
    struct Call {
        Span bounces;
        Span pointers;
    };
    struct Loop {
        uint32_t first_entry = 0;       ///< in the scratch memory
        uint32_t first_stretch = 0;     ///< in a record
        std::vector<uint32_t> entries;  ///< by iteration, in the scratch memory
    };

    Steps() = default;
    Steps(Steps&&) = default;  // a copy would point into this one
    Steps& operator=(Steps&&) = default;

    /// Allocates nothing if all is as before.
    void plan(const Abi& abi, const Job& job);

    const std::byte* data() const { return steps_.data(); }

    Segments segments;
    std::vector<Call> calls;  ///< by segment
    std::vector<SourceRow> source_rows;
    std::vector<Bounce> bounces;
    std::vector<Pointer> pointers;
    std::vector<Loop> loops;
    /// The scratch memory has the context, the loops' entries, the bases of the pointers, and then the bounce buffers.
    uint32_t bases = 0;
    uint32_t scratch_size = 0;

private:
    uint32_t place_loops(const Abi& abi, const Job& job);
    void find_source_rows(const Abi& abi, const Job& job);
    void plan_call(const Abi& abi, const Job& job, uint32_t segment, uint32_t first_buffer);
    void write_windows(const Abi& abi, const Job& job, uint32_t segment, uint32_t first, std::byte* step,
                       std::byte* record) const;
    void write_records(const Abi& abi, const Job& job, uint32_t record_size);
    std::byte* place_of(const Abi& abi, const ir::Inst& column, uint32_t iteration, std::byte* record) const;
    const std::byte* first_like(const std::byte* record, size_t size);

    AlignedBytes steps_;
    AlignedBytes records_;
    std::vector<const std::byte*> distinct_;  ///< a hash table of records
    std::vector<uint32_t> row_of_pointer_;    ///< by pointer and iteration: a source row
    std::vector<uint32_t> distinct_rows_;     ///< a hash table of source rows
    std::vector<uint32_t> last_bounce_;       ///< by source row
};

}  // namespace shd::jit::cpu
