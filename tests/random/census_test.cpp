// What gcov cannot show, since it is in tables: which instructions and accesses the random shaders reach.
#include <algorithm>

#include "random/trial.h"
#include "support/catch.h"
#include "syntax/source.h"
#include "x86/isa.h"

namespace shd::test {
namespace {

using jit::x86::Isa;

std::vector<std::string> signs_for(Isa isa) {
    constexpr std::array<std::string_view, 3> mnemonics[] = {
#define VECTOR(id, sse2, avx2, avx512) {#sse2, #avx2, #avx512},
#define GENERAL(id) VECTOR(id, id, id, id)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
    };
    std::vector<std::string> signs;
    for (const auto& row : mnemonics) {
        const std::string name = syntax::to_lower(row[static_cast<size_t>(isa)]);
        const bool permutes_bytes =
            name == "vpermt2b" || name == "vpermi2b" || name == "vpmovb2m" || name == "vpblendmb";
        const bool stands_in_for_them = name == "vpsubsb";
        if (name != "none" && !(has_byte_permutes(isa) ? stands_in_for_them : permutes_bytes))
            signs.push_back(" " + name + (name == "ret" || name == "vzeroupper" ? "\n" : " "));
    }
    for (const char* access : {"transposed in tiles", "plain\n", "permuted from one", "permuted from two",
                               "permuted from four", "broadcast", "plain where consecutive", "lane by lane"})
        signs.push_back(std::string(": ") + access);
    signs.emplace_back("rows are drawn together");
    if (isa != Isa::Sse2) signs.insert(signs.end(), {": gathered", ": shuffled from", ": picked from", "= load_pair"});
    if (isa == Isa::Avx512) signs.emplace_back(": plain, shifted");
    return signs;
}

}  // namespace

TEST_CASE("random shaders reach every machine instruction and class of access", "[.census]") {
    constexpr uint32_t most_seeds = 5000;
    const std::vector<Way> ways = every_backend(passes::Level::Fast);
    for (size_t n = 1; n < ways.size(); ++n) {
        const Way way = ways[n];
        std::vector<std::string> unseen = signs_for(static_cast<Isa>(n - 1));
        for (uint32_t seed = 1; seed <= most_seeds && !unseen.empty(); ++seed) {
            const std::string listing = Trial(seed).listing(way);
            std::erase_if(unseen, [&](const std::string& sign) { return listing.find(sign) != std::string::npos; });
        }
        CAPTURE(way.name(), unseen);
        CHECK(unseen.empty());
    }
}

}  // namespace shd::test
