// Reads the input as a Y4M file, and touches every pixel of its frames.
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/target.h"
#include "media/failure.h"
#include "media/frames.h"

namespace shd::test {

void fuzz_y4m(std::string_view input) {
    static const int file = memfd_create("y4m", 0);
    require(ftruncate(file, 0) == 0 && pwrite(file, input.data(), input.size(), 0) == std::ssize(input), "no memory");
    try {
        const auto source = media::open_y4m(media::InputFile(fmt::format("/proc/self/fd/{}", file)));
        source->seek(std::ssize(input) % 3);
        Image copy;
        for (media::Frame frame; source->read(frame);) {
            require(frame.view.shape.is_within_limits(), "a frame has an impossible size");
            copy.assign(frame.view);
        }
    } catch (const media::Failure& failure) {
        require(*failure.what() != '\0', "a failure has no message");
    }
}

}  // namespace shd::test
