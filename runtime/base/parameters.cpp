#include "base/parameters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/fault.h"
#include "ir/ops.h"
#include "syntax/source.h"

namespace shd {

using syntax::Base;

double to_number(uint32_t word, Base base) {
    switch (base) {
    case Base::Bool: return word != 0 ? 1 : 0;
    case Base::Int: return static_cast<int32_t>(word);
    case Base::Uint: return word;
    default: return std::bit_cast<float>(word);
    }
}

uint32_t to_word(double number, Base base) {
    if (base == Base::Bool) return number != 0 ? ir::true_bits : 0;
    if (base >= Base::Half) return std::bit_cast<uint32_t>(static_cast<float>(number));
    return std::fabs(number) < 0x1p63 ? static_cast<uint32_t>(static_cast<int64_t>(number)) : 0;
}

bool can_hold(Base base, double number) {
    return (base != Base::Int && base != Base::Uint) || to_number(to_word(number, base), base) == number;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::vector<std::string_view> split_at_commas(std::string_view text) {
    std::vector<std::string_view> parts = syntax::split(text, ',');
    for (std::string_view& part : parts) part = trimmed(part);
    return parts;
}

std::optional<std::vector<double>> parse_numbers(std::string_view text) {
    std::vector<double> numbers;
    for (std::string_view part : split_at_commas(text)) {
        double& number = numbers.emplace_back(syntax::equal_ignoring_case(part, "true") ? 1 : 0);
        if (number == 1 || syntax::equal_ignoring_case(part, "false")) continue;
        if (part.starts_with('+')) part.remove_prefix(1);
        const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
        const std::string_view rest = part.substr(end - part.data());
        if (error != std::errc{} || !(rest.empty() || rest == "f")) return std::nullopt;
    }
    return numbers;
}

std::optional<std::vector<double>> parse_colour(std::string_view text) {
    if (!text.starts_with('#') || (text.size() != 7 && text.size() != 9)) return std::nullopt;
    std::vector<double> channels;
    for (const char* digits = &text[1]; digits != text.data() + text.size(); digits += 2) {
        uint8_t code = 0;
        if (std::from_chars(digits, digits + 2, code, 16).ptr != digits + 2) return std::nullopt;
        channels.push_back(code / 255.0);
    }
    return channels;
}

std::vector<double> parse_value(const Parameter& parameter, std::string_view text) {
    text = trimmed(text);
    const size_t size = parameter.default_value.size();
    std::vector<std::string_view> names;
    for (const Parameter::Choice& choice : parameter.choices) {
        if (syntax::equal_ignoring_case(choice.name, text)) return {choice.value};
        names.push_back(choice.name);
    }
    if (auto colour = parse_colour(text)) {
        if (size != 3 && size != 4) reject("'{}' is a {}, which cannot hold a colour", parameter.name, parameter.type);
        if (size == 4) colour->resize(4, 1);
        return *colour;
    }
    const auto numbers = parse_numbers(text);
    const auto is_chosen = [&](const Parameter::Choice& choice) { return *numbers == std::vector{choice.value}; };
    if (!names.empty() && numbers != parameter.default_value &&
        (!numbers || std::none_of(parameter.choices.begin(), parameter.choices.end(), is_chosen)))
        reject("'{}' is one of {}, not '{}'", parameter.name, fmt::join(names, ", "), text);
    if (!numbers || numbers->empty())
        reject("'{}' takes {}, not '{}'{}", parameter.name,
               parameter.type == "bool" ? "true or false"
               : parameter.is_colour    ? "#RRGGBB or numbers"
               : size == 1              ? "a number"
                                        : "numbers with commas between them",
               text,
               text.find_first_of("(*/") != text.npos ? "; an expression must use shd_time, shd_frame or shd_duration"
                                                      : "");
    if (size == 1 && numbers->size() == 2)
        reject("'{}' takes one number, and a comma separates numbers; write decimals with a point, not '{}'",
               parameter.name, text);
    return *numbers;
}

void check_value(const Parameter& parameter, Base base, std::span<const double> values) {
    const size_t size = parameter.default_value.size();
    if (values.size() != size && values.size() != 1)
        reject("'{}' is a {} and takes {} number{}, not {}", parameter.name, parameter.type, size, size == 1 ? "" : "s",
               values.size());
    for (const double value : values)
        if (!can_hold(base, value))
            reject("'{}' is of type {}, which cannot hold {}", parameter.name, parameter.type, value);
}

}  // namespace shd
