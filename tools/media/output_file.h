#pragma once

#include "media/drafts.h"
#include "media/files.h"

namespace shd::media {

/// Whether it can only be written to, and not replaced: "-", a pipe, a device, or a descriptor such as /dev/stdout.
bool is_stream(const std::string& path);

/// A stream, or else the draft of a regular file, so that no failure or signal harms what was there.
class OutputFile {
public:
    explicit OutputFile(const std::string& path);

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    /// Gives what is left to publish, which for a stream is nothing.
    [[nodiscard]] std::vector<Draft> close();
    void commit() { publish(close()); }

    /// For a library that opens the file itself.
    const std::string& path_to_write() const { return draft_ ? draft_->path() : name_; }

private:
    [[noreturn]] void fail() const;

    std::string name_;
    std::optional<Draft> draft_;
    FileHandle file_{nullptr, &std::fclose};
};

}  // namespace shd::media
