// Files are replaced by renaming a whole draft over them. A signal handler must find the drafts without a lock, so
// they are in a list that only grows.
#include "media/drafts.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>
#include <random>

#include "media/failure.h"
#include "media/files.h"

namespace shd::media {

struct Draft::Entry {
    std::string path;
    Entry* next = nullptr;
    std::atomic<bool> exists = true;
};

namespace {

std::atomic<Draft::Entry*> newest_draft;
std::atomic<bool> is_dying;
std::atomic<int> publishers;
std::atomic<int> deferred_signal;

void remove_draft(Draft::Entry* entry) {
    if (entry->exists) unlink(entry->path.c_str());
    entry->exists = false;
}

extern "C" void remove_drafts_and_die(int signal) {
    is_dying = true;
    for (Draft::Entry* entry = newest_draft; entry != nullptr; entry = entry->next) remove_draft(entry);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

extern "C" void die_unless_publishing(int signal) {
    deferred_signal = signal;
    if (publishers == 0) remove_drafts_and_die(signal);
}

void handle_fatal_signals() {
    const auto handle = [](int signal, void (*handler)(int)) {
        struct sigaction old {};
        if (sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL) std::signal(signal, handler);
    };
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGVTALRM, SIGUSR1, SIGUSR2, SIGXCPU})
        handle(signal, die_unless_publishing);
    for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) handle(signal, remove_drafts_and_die);
}

Draft::Entry* register_draft(const std::filesystem::path& folder) {
    static std::once_flag once;
    std::call_once(once, handle_fatal_signals);
    // A process number would meet what a killed run left, where each run gets the same one, as in a container.
    std::random_device random;
    auto* const entry = new Draft::Entry{folder / fmt::format(".shdc-{:08x}{:08x}.part", random(), random())};
    while (!newest_draft.compare_exchange_weak(entry->next, entry)) {
    }
    return entry;
}

/// Access control lists are among them. One that cannot be set is the system's own business, such as a security label.
void copy_attributes(const char* from, int to) {
    constexpr size_t most_bytes = 65536;  // of a list, and of a value
    std::vector<char> names(most_bytes);
    std::vector<char> value(most_bytes);
    const char* const end = names.data() + std::max<ssize_t>(listxattr(from, names.data(), names.size()), 0);
    for (const char* name = names.data(); name < end; name += std::strlen(name) + 1)
        if (const ssize_t size = getxattr(from, name, value.data(), value.size()); size >= 0)
            fsetxattr(to, name, value.data(), size, 0);
}

}  // namespace

Draft::Draft(std::filesystem::path destination, std::string name)
    : entry_(register_draft(destination.parent_path()), remove_draft),
      destination_(std::move(destination)),
      name_(std::move(name)) {
    const FileHandle file(std::fopen(path().c_str(), "wbx"), &std::fclose);
    if (is_dying) unlink(path().c_str());  // the handler, on another thread, may have passed it already
    if (!file) throw Failure("cannot write {}: {}", name_, std::strerror(errno));
    struct stat old {};
    replaces_file_ = stat(destination_.c_str(), &old) == 0;
    if (!replaces_file_) return;
    const int descriptor = fileno(file.get());
    has_right_owner_ = fchown(descriptor, old.st_uid, old.st_gid) == 0;
    fchmod(descriptor, has_right_owner_ ? old.st_mode : S_IRUSR | S_IWUSR);
    if (has_right_owner_) copy_attributes(destination_.c_str(), descriptor);
}

const std::string& Draft::path() const { return entry_->path; }

/// A rename may reach the disk before the bytes do, and then a power cut would leave neither the old file nor the new.
void Draft::flush() const {
    if (!replaces_file_) return;
    const FileHandle file(std::fopen(path().c_str(), "ab"), &std::fclose);
    if (!file || (fsync(fileno(file.get())) != 0 && errno != EINVAL))
        throw Failure("cannot write {}: {}", name_, std::strerror(errno));
}

void Draft::take_place() {
    if (!has_right_owner_) return overwrite();
    if (std::rename(path().c_str(), destination_.c_str()) != 0)
        throw Failure("cannot write {}: {}", name_, std::strerror(errno));
    entry_->exists = false;
}

/// Only root may give a file away, so another user's file stays theirs only if its bytes are replaced.
void Draft::overwrite() {
    const FileHandle from(std::fopen(path().c_str(), "rb"), &std::fclose);
    const FileHandle to(fdopen(open(destination_.c_str(), O_WRONLY), "wb"), &std::fclose);
    const auto size = static_cast<off_t>(std::filesystem::file_size(path()));
    if (const int error = from && to ? posix_fallocate(fileno(to.get()), 0, std::max<off_t>(size, 1)) : errno;
        error != 0)
        throw Failure("cannot write {}: {}", name_, std::strerror(error));
    off_t done = 0;
    while (done < size && sendfile(fileno(to.get()), fileno(from.get()), &done, size - done) > 0) {
    }
    if (done == size && ftruncate(fileno(to.get()), size) == 0 && (fsync(fileno(to.get())) == 0 || errno == EINVAL))
        return;
    entry_->exists = false;
    throw Failure("cannot write {}: {}; the whole result is in {}", name_, std::strerror(errno), path());
}

void publish(std::vector<Draft> drafts) {
    for (const Draft& draft : drafts) draft.flush();
    struct Deferral {
        Deferral() { ++publishers; }
        ~Deferral() {
            if (--publishers == 0 && deferred_signal != 0) remove_drafts_and_die(deferred_signal);
        }
    } const deferral;
    for (Draft& draft : drafts) draft.take_place();
}

}  // namespace shd::media
