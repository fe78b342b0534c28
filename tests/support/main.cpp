#define CATCH_CONFIG_RUNNER
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "shd/shd.hpp"
#include "support/settings.h"

shd::test::Settings& shd::test::settings() {
    static Settings all;
    return all;
}

CATCH_TRANSLATE_EXCEPTION(const shd::Error& error) { return error.message; }

int main(int argc, char** argv) {
    using Catch::clara::Opt;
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
