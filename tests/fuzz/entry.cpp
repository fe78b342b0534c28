// What libFuzzer calls. The environment's FUZZ_TARGET says which parser gets the input.
#include <map>

#include "fuzz/target.h"

namespace {

using namespace shd::test;

auto chosen_target() {
    static const std::map<std::string_view, void (*)(std::string_view)> targets{
        {"compiler", fuzz_compiler},     {"glsl", fuzz_glsl}, {"hosts", fuzz_glsl}, {"cube", fuzz_cube},
        {"parameters", fuzz_parameters}, {"y4m", fuzz_y4m}};
    const char* const name = std::getenv("FUZZ_TARGET");
    require(name != nullptr && targets.contains(name),
            "set FUZZ_TARGET to compiler, glsl, hosts, cube, parameters or y4m");
    return targets.at(name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" {

size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    chosen_target()({data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
    // GLSL comes with headers that are not made of statements.
    const unsigned fifths_by_bytes = chosen_target() == fuzz_compiler ? 1 : chosen_target() == fuzz_glsl ? 2 : 5;
    if (seed % 5 < fifths_by_bytes) return LLVMFuzzerMutate(data, size, room);
    static std::string earlier;
    const std::string other = std::exchange(earlier, std::string(data, size));
    return mutate_shader(earlier, other, seed).copy(data, room);
}
}
// NOLINTEND(readability-identifier-naming)
