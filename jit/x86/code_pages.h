#pragma once

#include <cstddef>
#include <span>
#include <system_error>

namespace shd::jit::x86 {

struct ExecutionRefused : std::system_error {
    using system_error::system_error;
};

/// Asks the system, whose answer may change as a process enters a sandbox.
bool can_execute();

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

}  // namespace shd::jit::x86
