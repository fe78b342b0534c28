#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "cache.h"
#include "ir/machine_model.h"
#include "job.h"

/// What a back end is: lowered IR in and a kernel out, and the memory that its kernels reach.
namespace shd::jit {

/// The system's fault, not the shader's or the caller's.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The shader passes a limit that only this back end has.
struct LimitPassed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct ExecutionRefused : std::system_error {
    using system_error::system_error;
};

/// A program that has been finished for one back end. Any number of threads and streams share it.
struct Code {
    explicit Code(ir::Program finished) : program(std::move(finished)) {}

    ir::Program program;
    /// What the back end has made of it, by whatever else that depends on.
    Cache<std::string, void> binaries{};
};

/// Runs one group on a stream of frames. The jobs keep their code; all else about them may change.
class Kernel {
public:
    virtual ~Kernel() = default;

    /// Looks at the tables and the planes, and generates code if it has none that suits them. It reads no pixel, and
    /// allocates nothing if they are as before.
    virtual void prepare(const Group& group) = 0;
    virtual void reserve(const Group& /*group*/, Workspace& /*workspace*/) const {}

    /// Returns false if it met one of the limits. On the host, any number of threads may call this at once, each with
    /// a copy of the job whose planes lie elsewhere, or which is narrower by a multiple of `widest_step`.
    virtual bool run(const Group& group, Span rows, Workspace& workspace) const = 0;
};

/// The most pixels that a kernel draws together.
constexpr uint32_t widest_step = 64;
/// And the most rows. It draws others best in multiples of this.
constexpr uint32_t most_jammed_rows = 4;

/// One plane of each of two pictures.
struct PlaneCopy {
    const std::byte* from = nullptr;
    ptrdiff_t from_stride = 0;
    std::byte* to = nullptr;
    ptrdiff_t to_stride = 0;
    size_t row_bytes = 0;
    size_t bytes_read = 0;  ///< of each row: a source in host memory may lack its padding, which becomes zeros
    uint32_t rows = 0;
};

/// Calls `work` for spans that hold each row once, perhaps on several threads.
using ShareRows = std::function<void(uint32_t rows, size_t row_bytes, const std::function<void(Span)>& work)>;

/// The host's memory, or that of a device. The latter has a range of our addresses, at which nothing can be read, so a
/// picture there is described, cut into planes and tested for overlap like any other.
class Memory {
public:
    virtual ~Memory() = default;

    /// It starts as zeros. Pinned memory is the host's, but this device reaches it without a copy.
    virtual std::shared_ptr<std::byte> allocate(size_t bytes, bool is_pinned) = 0;
    virtual void clear(std::byte* start, size_t bytes) = 0;
    /// One side lies here, and the other here or on the host. Only a copy within a device is not waited for.
    virtual void copy(std::span<const PlaneCopy> planes, const ShareRows& share) = 0;
    /// Waits for the kernels and copies that have been started.
    virtual void finish() = 0;
};

Memory& host_memory();

struct Location {
    Memory* memory = nullptr;
    size_t bytes_left = SIZE_MAX;
};

/// This loads no driver.
Location locate(const void* address);

struct DeviceDescription {
    std::string name;
    std::string platform;
    bool is_cpu = false;
    uint64_t memory = 0;
};

/// The ones that `find_backend` and `on_device` give last as long as the process.
class Backend {
public:
    virtual ~Backend() = default;

    virtual bool is_available() const { return true; }
    /// None if it runs on the host. Throws if it needs one and there are none.
    virtual std::vector<DeviceDescription> devices() const { return {}; }
    /// Until it is given a device, a back end that needs one can only list code.
    virtual const Backend& on_device(size_t /*number*/) const { return *this; }
    virtual Memory& memory() const { return host_memory(); }

    /// With `draws_tiles`: whether one kernel can hold all the group's windows.
    virtual bool can_tile(const Group& /*group*/) const { return false; }
    virtual std::unique_ptr<Kernel> make_kernel() const = 0;
    /// The code that a kernel would generate, with `sources` as the names of the first job's. Empty if it has none.
    virtual std::string list(const Group& group, std::span<const std::string> sources) const = 0;

    ir::MachineModel machine;
    /// Its kernels take whole groups, and bring their own threads. Otherwise they take one job, and some rows of it.
    bool draws_tiles = false;
    /// Its kernels heed `Job::part`.
    bool draws_parts = true;
    /// It heeds the calling thread's `FloatMode`.
    bool can_flush_denormals = true;
    std::string_view comment_mark = ";";
};

/// Null if there is none of that name. It need not be one that this machine can run.
const Backend* find_backend(std::string_view name);

/// The fastest that this processor has, and the one that needs no executable memory.
std::string_view fastest_backend();
const Backend& interpreter();

/// Asks the system, whose answer may change as a process enters a sandbox.
bool can_execute();

}  // namespace shd::jit
