#include "media/output_file.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "media/failure.h"

namespace shd::media {
namespace {

namespace fs = std::filesystem;

bool is_descriptor(const fs::path& path) {
    struct statfs system {};
    return statfs(fs::absolute(path).parent_path().c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/// A link stays, even if its file is yet to be made. Links that lead in a circle have no known status.
fs::path through_links(fs::path path) {
    std::error_code unknown;
    while (fs::status_known(fs::status(path, unknown)) && fs::is_symlink(path, unknown) && !is_descriptor(path))
        path = path.parent_path() / fs::read_symlink(path);
    return path;
}

}  // namespace

bool is_stream(const std::string& path) {
    std::error_code unknown;
    return path == "-" || fs::is_other(path, unknown) ||
           (fs::is_regular_file(path, unknown) && is_descriptor(through_links(path)));
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
    std::error_code unknown;
    if (path == "-") {
        file_.reset(fdopen(dup(STDOUT_FILENO), "wb"));
    } else if (is_stream(path) || fs::is_directory(path, unknown)) {
        file_.reset(std::fopen(path.c_str(), fs::is_regular_file(path, unknown) ? "ab" : "wb"));  // for `>>`
    } else if (access(path.c_str(), W_OK) == 0 || errno == ENOENT) {
        file_.reset(std::fopen(draft_.emplace(through_links(path), name_).path().c_str(), "wb"));
    }
    if (!file_) fail();
}

void OutputFile::fail() const { throw Failure("cannot write {}: {}", name_, std::strerror(errno)); }

void OutputFile::write(std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

std::vector<Draft> OutputFile::close() {
    if (std::fclose(file_.release()) != 0) fail();
    std::vector<Draft> drafts;
    if (draft_) drafts.push_back(*std::move(draft_));
    return drafts;
}

}  // namespace shd::media
