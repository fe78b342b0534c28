#include "compile/signatures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/fault.h"

namespace shd {
namespace {

using Values = std::vector<semantics::Signature::Value>;

/// In the order of `Base`, whose later ones are all floats.
constexpr std::string_view letters = "biuf";
static_assert(syntax::Base{1} == syntax::Base::Int && syntax::Base{3} == syntax::Base::Half);

/// Each has a plane, and a buffer in every thread.
constexpr size_t most_numbers = 1024;

std::string full_name(const semantics::Signature& function) {
    return fmt::format("{}({})", function.name, function.parameter_types);
}

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

std::vector<Signature::Value> publish(const Values& values) {
    std::vector<Signature::Value> published;
    for (const auto& [name, type, bases] : values) {
        std::string kinds;
        for (const syntax::Base base : bases) kinds += letters[std::min(static_cast<size_t>(base), letters.size() - 1)];
        published.push_back({name, type, kinds});
    }
    return published;
}

void check_callable(const semantics::Signature& function) {
    if (function.outputs.empty()) reject("'{}' gives nothing: it is void and has no out parameter", function.name);
    size_t numbers = 0;
    for (const Values* values : {&function.inputs, &function.outputs})
        for (const semantics::Signature::Value& value : *values) {
            if (value.bases.empty()) reject("'{}' takes or gives an empty struct", function.name);
            numbers += value.bases.size();
        }
    if (numbers > most_numbers)
        reject("'{}' takes and gives {} numbers, which passes the limit of {}", function.name, numbers, most_numbers);
}

}  // namespace

syntax::Base base_of(char kind) { return static_cast<syntax::Base>(letters.find(kind)); }

std::vector<Signature> publish(std::span<const semantics::Signature> all) {
    std::map<std::string_view, size_t> namesakes;
    for (const semantics::Signature& function : all) ++namesakes[function.name];
    std::vector<Signature> published;
    for (const semantics::Signature& function : all)
        published.push_back({namesakes[function.name] > 1 ? full_name(function) : function.name,
                             publish(function.inputs), publish(function.outputs)});
    return published;
}

const semantics::Signature& find_signature(std::string_view name, std::span<const semantics::Signature> all) {
    const std::string wanted = without_spaces(std::string(name));
    const semantics::Signature* found = nullptr;
    std::vector<std::string> namesakes;
    std::set<std::string_view> known;
    for (const semantics::Signature& function : all) {
        known.insert(function.name);
        if (function.name != wanted.substr(0, wanted.find('('))) continue;
        namesakes.push_back(full_name(function));
        if (function.name == wanted || without_spaces(namesakes.back()) == wanted) found = &function;
    }
    if (namesakes.empty()) reject_name("the script has no function", name, {known.begin(), known.end()});
    if (found == nullptr || (found->name == wanted && namesakes.size() > 1))
        fail(Error::Cause::UnknownName, "'{}' must be one of {}", name, fmt::join(namesakes, ", "));
    check_callable(*found);
    return *found;
}

}  // namespace shd
