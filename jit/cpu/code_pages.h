#pragma once

#include <cstddef>
#include <span>

namespace shd::jit::cpu {

/// Machine code in pages of its own, which are never writable and executable at once.
class CodePages {
public:
    /// Throws `ExecutionRefused` or `std::bad_alloc`.
    explicit CodePages(std::span<const std::byte> code);
    ~CodePages();
    CodePages(const CodePages&) = delete;
    CodePages& operator=(const CodePages&) = delete;

    template <class Signature> Signature* entry() const { return reinterpret_cast<Signature*>(start_); }

private:
    void* start_;
    size_t size_;
};

}  // namespace shd::jit::cpu
