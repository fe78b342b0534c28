#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace shd::media {

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// A file, or standard input for "-".
class InputFile {
public:
    explicit InputFile(const std::string& path);

    const std::string& name() const { return name_; }
    /// Reads fewer bytes than asked only at the end.
    size_t read(std::span<std::byte> bytes);
    /// Stops soon after `most` bytes, since a device may have no end.
    std::string read_all(size_t most = INT32_MAX);
    /// Without the newline. Stops after `longest` characters.
    std::string read_line(size_t longest);
    /// The next byte, which stays to be read, or EOF.
    int peek();
    /// Up to `count` bytes of a regular file, wherever the reading has got to.
    std::string bytes_at(int64_t offset, size_t count) const;
    /// Of a regular file.
    std::optional<int64_t> bytes_left() const;
    /// Passes over up to `count` bytes of a regular file, and none of any other.
    void skip(int64_t count);

private:
    std::string name_;
    FileHandle file_;
};

/// Bytes in memory, for a library that takes only a path.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view bytes = {});

    std::string path() const;
    std::string bytes() const { return InputFile(path()).read_all(SIZE_MAX); }

private:
    FileHandle file_;
};

}  // namespace shd::media
