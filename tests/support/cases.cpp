#include "support/cases.h"

#include <fstream>

#include "support/catch.h"
#include "support/settings.h"

namespace shd::test {

namespace fs = std::filesystem;

constexpr std::string_view title_mark = "=== ";

std::vector<fs::path> files_in(const std::string& folder, const std::string& extension) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& file : fs::directory_iterator(fs::path(SHD_TESTS_FOLDER) / folder))
        if (file.path().extension() == extension) files.push_back(file);
    REQUIRE(!files.empty());
    std::sort(files.begin(), files.end());
    return files;
}

std::vector<Case> read_cases(const fs::path& file) {
    std::vector<Case> cases;
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(title_mark)) cases.push_back({line.substr(title_mark.size()), ""});
        else if (!cases.empty()) cases.back().text += line + '\n';
    }
    return cases;
}

void check_goldens(const std::string& folder, const std::string& extension,
                   const std::function<std::string(const std::string&)>& produce) {
    for (const fs::path& file : files_in(folder, extension)) {
        const fs::path golden = fs::path(file).replace_extension(".expected");
        std::vector<Case> results = read_cases(file);
        for (Case& result : results) {
            INFO(file.filename() << ": " << result.title);
            REQUIRE_NOTHROW(result.text = produce(result.text));
        }
        if (settings().updates_goldens) {
            std::ofstream stream(golden);
            for (const Case& result : results) stream << title_mark << result.title << '\n' << result.text;
        }
        const std::vector<Case> expected = read_cases(golden);
        INFO(golden << "; shd_tests --update rewrites it");
        REQUIRE(results.size() == expected.size());
        for (size_t n = 0; n < results.size(); ++n) {
            INFO(results[n].title);
            CHECK(results[n].text == expected[n].text);
        }
    }
}

}  // namespace shd::test
