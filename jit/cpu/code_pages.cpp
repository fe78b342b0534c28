#include "cpu/code_pages.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "backend.h"

bool shd::jit::can_execute() try {
    const std::byte code{};
    const cpu::CodePages pages({&code, 1});
    return true;
} catch (const std::exception&) {
    return false;
}

namespace shd::jit::cpu {

CodePages::CodePages(std::span<const std::byte> code)
    : start_(mmap(nullptr, code.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      size_(code.size()) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
    std::memcpy(start_, code.data(), size_);
    __builtin___clear_cache(static_cast<char*>(start_), static_cast<char*>(start_) + size_);
    if (mprotect(start_, size_, PROT_READ | PROT_EXEC) != 0) {
        const int reason = errno;
        munmap(start_, size_);
        throw ExecutionRefused(reason, std::generic_category(), "the system refuses executable memory");
    }
}

CodePages::~CodePages() { munmap(start_, size_); }

}  // namespace shd::jit::cpu
