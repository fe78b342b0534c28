#include "shdc/batch.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>

#include "media/failure.h"
#include "media/pictures.h"

namespace shd::command {
namespace {

namespace fs = std::filesystem;

std::string escaped(const std::string& text, const char* signs) {
    return std::regex_replace(text, std::regex(signs), R"(\$&)");
}

/// In order, and without hidden files.
std::vector<std::string> files_like(const std::string& pattern) {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> freeing(&found, globfree);
    glob(pattern.c_str(), 0, nullptr, &found);
    std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    std::erase_if(files, [](const std::string& path) { return fs::is_directory(path); });
    return files;
}

/// One that is damaged counts, so that it is reported.
bool is_picture_in_folder(const std::string& path) try {
    const std::string extension = media::extension_of(path);
    return media::is_picture_extension(extension) ||
           (fs::is_regular_file(path) && media::is_picture(media::InputFile(path).bytes_at(0, 64), extension));
} catch (const media::Failure&) {
    return false;
}

/// Only `*` is special, since folders often have brackets in their names.
std::vector<std::string> inputs_of(const std::string& input) {
    if (!fs::is_directory(input)) return files_like(escaped(input, R"([\\?[])"));
    std::vector<std::string> files = files_like(fs::path(escaped(input, R"([\\?[*])")) / "*");
    const std::span others(std::stable_partition(files.begin(), files.end(), is_picture_in_folder), files.end());
    if (others.size() == 1) media::tell("note", "{} is no picture, and is left out", others[0]);
    if (others.size() > 1)
        media::tell("note", "{} and {} more are no pictures, and are left out", others[0], others.size() - 1);
    files.resize(files.size() - others.size());
    return files;
}

std::string output_for(const fs::path& input, std::string output) {
    if (const size_t star = output.rfind('*'); star != std::string::npos && !fs::is_directory(output))
        return output.replace(star, 1, input.stem());
    if (output.ends_with('/') || fs::is_directory(output)) return output / input.filename();
    throw media::Misuse("with many inputs, -o is a folder such as out/ or a pattern such as 'out/*.png', not '{}'",
                        output);
}

}  // namespace

bool is_batch(const std::string& input, const std::string& output) {
    std::error_code unknown;
    if (fs::is_regular_file(input, unknown)) return output.find('*') != std::string::npos || output.ends_with('/');
    return input != "-" &&
           (fs::is_directory(input, unknown) || (input.find('*') != std::string::npos && !fs::exists(input, unknown)));
}

std::vector<FileJob> plan_batch(const std::string& input, const std::string& output,
                                const std::vector<std::string>& also_read) {
    const auto identity = [](const std::string& path) { return fs::weakly_canonical(fs::absolute(path)); };
    std::vector<FileJob> jobs;
    std::multimap<fs::path, std::string> readers;
    for (const std::string& path : also_read) readers.emplace(identity(path), "");
    for (const std::string& path : inputs_of(input)) {
        jobs.push_back({path, output.empty() ? "" : output_for(path, output)});
        readers.emplace(identity(path), path);
    }
    if (jobs.empty()) throw media::Failure("{} has no pictures to filter", input);

    if (output.empty()) return jobs;

    std::map<fs::path, std::string> writers;
    for (const auto& [from, to] : jobs)
        if (const auto [earlier, is_new] = writers.emplace(identity(to), from); !is_new)
            throw media::Misuse("{} and {} would both become {}", earlier->second, from, to);
    for (const auto& [from, to] : jobs)
        for (auto [reader, end] = readers.equal_range(identity(to)); reader != end; ++reader)
            if (reader->second != from) throw media::Misuse("{} would become {}, which this run also reads", from, to);
    return jobs;
}

}  // namespace shd::command
