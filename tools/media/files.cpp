#include "media/files.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>

#include "media/failure.h"

namespace shd::media {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished_draft;

extern "C" void remove_draft_and_die(int signal) {
    if (const char* draft = unfinished_draft.load()) unlink(draft);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void remove_on_signal(const char* draft) {
    unfinished_draft = draft;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(signal, remove_draft_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
}

}  // namespace

std::string extension_of(const std::string& path) {
    std::string extension = fs::path(path).extension();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return extension;
}

fs::path module_path(const std::string& name) {
    return fs::read_symlink("/proc/self/exe").parent_path() / SHD_MODULES / (name + ".so");
}

void* load_module(const std::string& name, const std::string& need) {
    if (!fs::exists(module_path(name))) throw Failure("{}, and this shdc was built without them", need);
    void* const module = dlopen(module_path(name).c_str(), RTLD_LAZY);
    void* const entry = module != nullptr ? dlsym(module, fmt::format("shd_{}_module", name).c_str()) : nullptr;
    if (entry == nullptr) throw Failure("{}: {}", need, dlerror());
    return entry;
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

std::optional<int64_t> InputFile::bytes_left() const {
    struct stat status {};
    if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return status.st_size - std::ftell(file_.get());
}

void InputFile::skip(int64_t count) {
    if (const auto left = bytes_left()) std::fseek(file_.get(), std::min(count, *left), SEEK_CUR);
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
    std::error_code unknown;
    const fs::file_status status = fs::status(path, unknown);
    if (path == "-") {
        file_.reset(fdopen(dup(STDOUT_FILENO), "wb"));
    } else if (fs::exists(status) && !fs::is_regular_file(status)) {
        file_.reset(std::fopen(path.c_str(), "wb"));
    } else if (fs::exists(status) ? access(path.c_str(), W_OK) == 0 : fs::status_known(status)) {
        // A link stays, even if its file is yet to be made. One that leads in a circle has no known status.
        for (destination_ = path; fs::is_symlink(destination_);)
            destination_ = destination_.parent_path() / fs::read_symlink(destination_);
        // A process number would meet what a killed run left, where each run gets the same one, as in a container.
        draft_ = destination_.parent_path() / fmt::format(".shdc-{:08x}.part", std::random_device{}());
        remove_on_signal(draft_.c_str());
        file_.reset(std::fopen(draft_.c_str(), "wbx"));
        if (file_ && fs::exists(status)) fs::permissions(draft_, status.permissions(), unknown);
    }
    if (file_) return;
    unfinished_draft = nullptr;
    fail();
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) unlink(draft_.c_str());
    unfinished_draft = nullptr;
}

void OutputFile::fail() const { throw Failure("cannot write {}: {}", name_, std::strerror(errno)); }

void OutputFile::write(std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::commit() {
    if (std::fclose(file_.release()) != 0) fail();
    if (!draft_.empty() && std::rename(draft_.c_str(), destination_.c_str()) != 0) fail();
}

}  // namespace shd::media
