#include "media/files.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "media/failure.h"

namespace shd::media {

std::string extension_of(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return extension;
}

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"), &std::fclose) {
    if (!file_) throw Failure("cannot read {}: {}", name_, std::strerror(errno));
}

size_t InputFile::read(std::span<std::byte> bytes) {
    const size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw Failure("cannot read {}: {}", name_, std::strerror(errno));
    return count;
}

std::string InputFile::read_all(size_t most) {
    std::string all;
    std::array<char, 65536> chunk;
    for (size_t count = 1; count > 0 && all.size() <= most; all.append(chunk.data(), count))
        count = read(std::as_writable_bytes(std::span(chunk)));
    return all;
}

std::string InputFile::read_line(size_t longest) {
    std::string line;
    for (char c = 0; line.size() < longest && read(std::as_writable_bytes(std::span(&c, 1))) == 1 && c != '\n';)
        line += c;
    return line;
}

int InputFile::peek() { return std::ungetc(std::fgetc(file_.get()), file_.get()); }

std::string InputFile::bytes_at(int64_t offset, size_t count) const {
    std::string bytes(count, '\0');
    const ssize_t got = pread(fileno(file_.get()), bytes.data(), count, offset);
    if (got < 0) throw Failure("cannot read {}: {}", name_, std::strerror(errno));
    bytes.resize(got);
    return bytes;
}

std::optional<int64_t> InputFile::bytes_left() const {
    struct stat status {};
    if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return status.st_size - std::ftell(file_.get());
}

void InputFile::skip(int64_t count) {
    if (const auto left = bytes_left()) std::fseek(file_.get(), std::min(count, *left), SEEK_CUR);
}

MemoryFile::MemoryFile(std::string_view bytes) : file_(fdopen(memfd_create("shdc", MFD_CLOEXEC), "wb"), &std::fclose) {
    if (!file_ || (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) ||
        std::fflush(file_.get()) != 0)
        throw Failure("cannot keep a picture in memory: {}", std::strerror(errno));
}

std::string MemoryFile::path() const { return fmt::format("/proc/self/fd/{}", fileno(file_.get())); }

}  // namespace shd::media
