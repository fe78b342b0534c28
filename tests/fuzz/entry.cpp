// libFuzzer's entry. The environment's FUZZ_TARGET says which parser gets the input.
#include <map>

#include "fuzz/target.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    using namespace shd::test;
    static const auto target = [] {
        const std::map<std::string_view, void (*)(std::string_view)> targets{
            {"compiler", fuzz_compiler}, {"parameters", fuzz_parameters}, {"y4m", fuzz_y4m}};
        const char* const name = std::getenv("FUZZ_TARGET");
        require(name != nullptr && targets.contains(name), "set FUZZ_TARGET to compiler, parameters or y4m");
        return targets.at(name);
    }();
    target({data, size});
    return 0;
}
