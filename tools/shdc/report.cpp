#include "shdc/report.h"

#include <cmath>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "media/failure.h"
#include "media/text.h"

namespace shd::command {
namespace {

bool is_json(const std::string& path) {
    const std::string extension = media::extension_of(path);
    if (extension != ".json" && extension != ".csv" && !media::is_stream(path))
        throw media::Misuse("--report writes a .csv or a .json file, not '{}'", path);
    return extension == ".json";
}

/// A float is printed as one, and not with the digits of its expansion.
std::string measured_text(double number) {
    const auto narrow = static_cast<float>(number);
    if (std::isnan(number)) return "nan";
    return narrow == number && number != std::floor(number) ? fmt::format("{}", narrow)
                                                            : fmt::format("{:.15g}", number);
}

std::string csv_field(const std::string& text) {
    if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
    return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

/// JSON has no infinity.
std::string json_number(double number) {
    return std::isfinite(number) ? measured_text(number) : '"' + measured_text(number) + '"';
}

}  // namespace

Report::Report(const std::string& path) : is_json_(is_json(path)), file_(path) {}

void Report::add(const Row& row) {
    if (is_json_) add_json(row);
    else add_csv(row);
    ++rows_;
}

void Report::add_csv(const Row& row) {
    std::string header = row.file.empty() ? "frame,time" : "file,frame,time";
    std::ostringstream line;
    if (!row.file.empty()) line << csv_field(row.file) << ',';
    line << row.frame << ',' << measured_text(row.seconds);
    for (const auto& [name, values] : row.reductions)
        for (size_t n = 0; n < values.size(); ++n) {
            header += ',' + csv_field(values.size() > 1 ? fmt::format("{}.{}", name, "xyzw"[n]) : name);
            line << ',' << measured_text(values[n]);
        }
    if (rows_ == 0) file_.write((header_ = header) + '\n');
    if (header != header_) throw media::Failure("the columns of the report change, which only JSON can hold");
    file_.write(line.str() + '\n');
}

void Report::add_json(const Row& row) {
    const auto string = [](const std::string& text) { return nlohmann::json(media::as_utf8(text)).dump(); };
    std::string line = rows_ == 0 ? "[\n{" : ",\n{";
    if (!row.file.empty()) line += fmt::format(R"("file": {}, )", string(row.file));
    line += fmt::format(R"("frame": {}, "time": {})", row.frame, measured_text(row.seconds));
    for (const auto& [name, values] : row.reductions) {
        std::vector<std::string> numbers(values.size());
        std::ranges::transform(values, numbers.begin(), json_number);
        line += fmt::format(", {}: {}", string(name),
                            numbers.size() == 1 ? numbers[0] : fmt::format("[{}]", fmt::join(numbers, ", ")));
    }
    file_.write(line + '}');
}

void Report::finish() {
    if (is_json_) file_.write(rows_ == 0 ? "[]\n" : "\n]\n");
    file_.commit();
}

}  // namespace shd::command
