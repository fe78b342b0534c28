// Each case of tests/language is the body of a shader, with declarations above a line `--` if it has any.
// `is(value, expected)` counts a check, and `z` is a zero that differs from pixel to pixel as far as
// the compiler knows.
#include "support/cases.h"
#include "support/catch.h"
#include "support/render.h"

namespace shd::test {
namespace {

constexpr std::string_view frame = R"(sampler zeros;
static float z;
static int checks = 0, first_failed_line = 0;
void check(bool holds, int line) {{ ++checks; if (!holds && first_failed_line == 0) first_failed_line = line; }}
#define is(value, expected) check(all((value) == (expected)), __LINE__)
#define near(value, expected) check(all(abs((value) - (expected)) < 1e-5), __LINE__)
{}
float4 main(float2 uv : TEXCOORD0, float4 position : SV_Position) : COLOR {{ z = tex2D(zeros, uv).r;
{}
return float4(first_failed_line, checks, 0, 1);
}})";

std::string line_of(const std::string& text, int number) {
    std::istringstream lines(text);
    std::string line;
    while (number-- > 0) std::getline(lines, line);
    return line;
}

void check_language(const std::vector<Way>& ways) {
    const Picture zeros(19, 2);
    for (const auto& file : files_in("language", ".hlsl")) {
        for (const Case& each : read_cases(file)) {
            const size_t divider = each.text.find("--\n");
            const bool has_globals = divider != std::string::npos;
            const std::string source = fmt::format(frame, each.text.substr(0, has_globals ? divider : 0),
                                                   each.text.substr(has_globals ? divider + 3 : 0));
            for (const Way way : ways) {
                INFO(file.filename() << ": " << each.title << ", " << way.name());
                Picture result = zeros;
                CHECK_NOTHROW(render(source, way, zeros.view(), result.view()));
                const auto worst = *std::max_element(result.pixels.begin(), result.pixels.end());
                INFO(line_of(source, static_cast<int>(worst[0])));
                CHECK((worst[0] == 0 && worst[1] > 0));
            }
        }
    }
}

}  // namespace

TEST_CASE("the language means what HLSL says", "[language]") { check_language(every_way()); }

TEST_CASE("the language means the same on OpenCL", "[.][opencl]") {
    if (const std::optional<Way> way = opencl_way(passes::Level::Fast)) check_language({*way});
}

}  // namespace shd::test
