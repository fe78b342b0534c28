#define CATCH_CONFIG_RUNNER
#include <fmt/format.h>

#include <fstream>

#include "shd/shd.hpp"
#include "support/catch.h"
#include "support/settings.h"

shd::test::Settings& shd::test::settings() {
    static Settings all;
    return all;
}

void shd::test::add_digest(std::string_view kind, uint32_t seed, std::string_view text,
                           std::span<const std::byte> result) {
    if (settings().digest_file.empty()) return;
    static std::ofstream file(settings().digest_file);
    const std::hash<std::string_view> hash;
    file << fmt::format("{} {}: {:016x} gives {:016x}\n", kind, seed, hash(text),
                        hash({reinterpret_cast<const char*>(result.data()), result.size()}));
}

#if SHD_CATCH_VERSION >= 3
using Catch::Clara::Opt;
#else
using Catch::clara::Opt;
#endif

CATCH_TRANSLATE_EXCEPTION(const shd::Error& error) { return error.message; }

int main(int argc, char** argv) {
    shd::test::Settings& settings = shd::test::settings();
    Catch::Session session;
    session.cli(session.cli() | Opt(settings.updates_goldens)["--update"]("rewrite the golden files") |
                Opt(settings.first_seed, "N")["--seed"]("the first random program") |
                Opt(settings.programs, "N")["--programs"]("how many random programs") |
                Opt(settings.shader_file, "FILE")["--shader"]("run this on the seed's pictures") |
                Opt(settings.digest_file, "FILE")["--digests"]("write a hash of each random program's precise result"));
    for (const shd::Backend backend :
         {shd::Backend::Sse2, shd::Backend::Avx2, shd::Backend::Avx512, shd::Backend::Neon})
        if (!is_available(backend)) fmt::print("skipped: {}, which this processor cannot run\n", name_of(backend));
    return session.run(argc, argv);
}
