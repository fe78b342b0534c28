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

/// Of a shared object that is installed with the command.
std::filesystem::path module_path(const std::string& name);

/// Loads one, and gives its function `shd_NAME_module`. A failure's message starts with `need`.
void* load_module(const std::string& name, const std::string& need);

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
    /// Of a regular file.
    std::optional<int64_t> bytes_left() const;
    /// Passes over up to `count` bytes of a regular file, and none of any other.
    void skip(int64_t count);

private:
    std::string name_;
    FileHandle file_;
};

/// A file, or standard output for "-". A regular file is written beside its place and takes that
/// place only on `commit`, so no failure or signal harms what was there.
class OutputFile {
public:
    explicit OutputFile(const std::string& path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    void commit();

    const std::string& name() const { return name_; }
    /// For a library that opens the file itself.
    const std::string& path_to_write() const { return draft_.empty() ? name_ : draft_; }

private:
    [[noreturn]] void fail() const;

    std::string name_;
    std::filesystem::path destination_;
    std::string draft_;
    FileHandle file_{nullptr, &std::fclose};
};

}  // namespace shd::media
