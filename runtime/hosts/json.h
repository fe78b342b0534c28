#pragma once

#include <nlohmann/json.hpp>

#include "hosts/package.h"

/// The JSON of a host's file, which people also write by hand. What is missing, or of another type, is empty.
namespace shd {

using Json = nlohmann::json;

/// Parses the part of the file from `begin` to `end`, and stops the compilation if it cannot.
inline Json parse_json(const Unpacker& source, size_t begin, size_t end) try {
    const std::string_view text = std::string_view(source.text()).substr(begin, end - begin);
    source.diagnostics.use_budget({source.file}, text.size() / 4);
    // Only words for people are outside ASCII, and an editor may have saved them in any encoding.
    std::string ascii(text);
    std::ranges::replace_if(
        ascii, [](char c) { return (c & 0x80) != 0; }, '?');
    return Json::parse(Json::accept(text, true) ? text : ascii, nullptr, true, true);
} catch (const Json::parse_error& error) {
    const std::string_view what = error.what();
    source.diagnostics.stop(
        {source.file, static_cast<uint32_t>(std::min(begin + error.byte - 1, source.text().size()))},
        "this is no valid JSON:{}", what.substr(what.find(':') + 1, 200));
} catch (const Json::exception&) {
    source.diagnostics.stop({source.file, static_cast<uint32_t>(begin)}, "a number in this JSON is too large");
}

inline const Json& member(const Json& object, const char* key) {
    static const Json nothing;
    return object.is_object() && object.contains(key) ? object[key] : nothing;
}

inline std::span<const Json> items(const Json& array) {
    return array.is_array() ? std::span<const Json>(array.get_ref<const Json::array_t&>()) : std::span<const Json>();
}

/// A number counts as its digits.
inline std::string text_in(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.is_primitive() && !value.is_null() ? value.dump() : "";
}

inline bool is_true(const Json& value) {
    const std::string text = syntax::to_lower(text_in(value));
    return text == "true" || text == "yes" || (value.is_number() ? value != 0 : text == "1");
}

}  // namespace shd
