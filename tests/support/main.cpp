#define CATCH_CONFIG_RUNNER
#include <fmt/format.h>

#include "shd/shd.hpp"
#include "support/catch.h"
#include "support/settings.h"

shd::test::Settings& shd::test::settings() {
    static Settings all;
    return all;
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
                Opt(settings.shader_file, "FILE")["--shader"]("run this on the seed's pictures"));
    for (const shd::Backend backend : {shd::Backend::Avx2, shd::Backend::Avx512})
        if (!is_available(backend)) fmt::print("skipped: {}, which this processor cannot run\n", name_of(backend));
    return session.run(argc, argv);
}
