// What gcov cannot show, since it is in tables: which instructions and accesses the random shaders reach.
#include <algorithm>

#include "api/backends.h"
#include "random/trial.h"
#include "support/catch.h"
#include "syntax/source.h"
#include "x86/isa.h"

namespace shd::test {
namespace {

using jit::x86::Isa;

std::vector<std::string> signs_of_accesses(bool shuffles_bytes) {
    std::vector<std::string> signs{"rows are drawn together"};
    for (const char* access : {"transposed in tiles", "plain\n", "permuted from one", "permuted from two",
                               "permuted from four", "broadcast", "plain where consecutive", "lane by lane"})
        signs.push_back(std::string(": ") + access);
    if (shuffles_bytes) signs.insert(signs.end(), {": gathered", ": shuffled from", ": picked from", "= load_pair"});
    return signs;
}

std::vector<std::string> signs_for_neon() {
    std::vector<std::string> signs = signs_of_accesses(true);
#define VECTOR(id, name, ...) signs.push_back(" " + syntax::to_lower(#name) + " ");
#include "arm64/opcodes.def"
#undef VECTOR
    // These need a plain difference of bytes, or one of rgb24, which command/test_formats.py has instead.
    for (const char* rare : {" ld3 ", " usubl ", " usubl2 "}) std::erase(signs, rare);
    return signs;
}

std::vector<std::string> signs_for(Isa isa) {
    constexpr std::array<std::string_view, 3> mnemonics[] = {
#define VECTOR(id, sse2, avx2, avx512) {#sse2, #avx2, #avx512},
#define GENERAL(id, name) VECTOR(id, name, name, name)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
    };
    std::vector<std::string> signs = signs_of_accesses(isa != Isa::Sse2);
    for (const auto& row : mnemonics) {
        const std::string name = syntax::to_lower(row[static_cast<size_t>(isa)]);
        const bool permutes_bytes =
            name == "vpermt2b" || name == "vpermi2b" || name == "vpmovb2m" || name == "vpblendmb";
        const bool stands_in_for_them = name == "vpsubsb";
        if (name != "none" && !(has_byte_permutes(isa) ? stands_in_for_them : permutes_bytes))
            signs.push_back(" " + name + (name == "ret" || name == "vzeroupper" ? "\n" : " "));
    }
    if (isa == Isa::Avx512) signs.emplace_back(": plain, shifted");
    return signs;
}

}  // namespace

TEST_CASE("random shaders reach every machine instruction and class of access", "[.census]") {
    constexpr uint32_t most_seeds = 5000;
    // Any machine can list the code of any other.
    const std::array all{std::pair(Backend::Sse2, signs_for(Isa::Sse2)), std::pair(Backend::Avx2, signs_for(Isa::Avx2)),
                         std::pair(Backend::Avx512, signs_for(Isa::Avx512)),
                         std::pair(Backend::Neon, signs_for_neon())};
    for (auto [backend, unseen] : all) {
        const Way way{passes::Level::Fast, &backend_of(backend), name_of(backend)};
        for (uint32_t seed = 1; seed <= most_seeds && !unseen.empty(); ++seed) {
            const std::string listing = Trial(seed).listing(way);
            std::erase_if(unseen, [&](const std::string& sign) { return listing.find(sign) != std::string::npos; });
        }
        CAPTURE(way.name(), unseen);
        CHECK(unseen.empty());
    }
}

}  // namespace shd::test
