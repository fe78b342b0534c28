#pragma once

#include <fmt/format.h>

#include <string>

namespace shd::jit::opencl {

/// Lines of C, indented by their braces.
class Text {
public:
    template <class... Args> void line(fmt::format_string<Args...> format, Args&&... args) {
        text_.append(4 * depth_, ' ');
        fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
        text_ += '\n';
    }

    template <class... Args> void open(fmt::format_string<Args...> format, Args&&... args) {
        const std::string head = fmt::format(format, std::forward<Args>(args)...);
        line("{}{}{{", head, head.empty() ? "" : " ");
        ++depth_;
    }

    void close() {
        --depth_;
        line("}}");
    }

    /// Closes one block and opens the next.
    void reopen(std::string_view head) {
        --depth_;
        open("}} {}", head);
    }

    std::string finish() && { return std::move(text_); }

private:
    std::string text_;
    size_t depth_ = 0;
};

}  // namespace shd::jit::opencl
