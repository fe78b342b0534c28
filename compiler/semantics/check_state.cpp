// The states of samplers, textures and passes. What a value means depends on the state's name, so it is parsed here.
#include <charconv>
#include <cmath>

#include "semantics/checker.h"
#include "semantics/emitter.h"
#include "syntax/parser.h"

namespace shd::semantics {
namespace {

/// The name in `name`, `<name>` or `(name)`.
const syntax::Token& unwrapped(const syntax::Tokens& value) { return value[value.size() == 3 ? 1 : 0]; }

/// The filter that MIN_POINT_MAG_LINEAR_MIP_POINT and its kin give to a part, such as "mip_".
std::optional<Filter> filter_for(std::string_view part, std::string_view word) {
    const size_t at = word.find(part);
    if (at == std::string_view::npos) return std::nullopt;
    return word.find("point", at) < word.find("linear", at) ? Filter::Point : Filter::Linear;
}

std::optional<Filter> parse_filter(std::string_view word) {
    if (word == "point" || word == "none" || word == "0" || word == "1") return Filter::Point;
    if (word == "linear" || word == "bilinear" || word == "anisotropic" || word.ends_with("quad") || word == "2" ||
        word == "3")
        return Filter::Linear;
    return filter_for("mag_", word);
}

std::optional<Address> parse_address(std::string_view word) {
    if (word == "wrap" || word == "repeat" || word == "1") return Address::Wrap;
    if (word == "mirror" || word == "2") return Address::Mirror;
    if (word == "clamp" || word == "none" || word == "3") return Address::Clamp;
    if (word == "border" || word == "4") return Address::Border;
    if (word == "mirroronce" || word == "mirror_once" || word == "5") return Address::MirrorOnce;
    return std::nullopt;
}

/// AARRGGBB in hexadecimal, or four numbers in braces or a constructor.
std::optional<std::array<float, 4>> parse_colour(const syntax::Tokens& value) {
    std::array<float, 4> rgba{};
    if (value.size() == 1) {
        const std::string_view digits = value[0].text.substr(value[0].text.starts_with("0x") ? 2 : 0);
        uint32_t argb = 0;
        if (std::from_chars(digits.begin(), digits.end(), argb, 16).ptr != digits.end()) return std::nullopt;
        for (uint32_t n = 0; n < 4; ++n) rgba[n] = static_cast<float>(argb >> (n == 3 ? 24 : 16 - 8 * n) & 255) / 255;
        return rgba;
    }
    size_t count = 0;
    for (size_t at = 1; at < value.size(); ++at) {
        const auto number =
            value[at].kind == syntax::Token::Number ? syntax::parse_number(value[at].text) : std::nullopt;
        if (!number) continue;
        const float magnitude =
            number->kind <= syntax::Number::Uint ? static_cast<float>(number->integer) : number->real;
        rgba[count++ % 4] = value[at - 1].is("-") ? -magnitude : magnitude;
    }
    return count == 4 ? std::optional(rgba) : std::nullopt;
}

/// From the likes of RGBA8, R16F and RGB10A2.
bool parse_format(std::string_view word, Texture::Storage& storage) {
    if (word == "rgb10a2" || word == "r11g11b10f") {
        storage = {storage.size, word == "rgb10a2" ? 4U : 3U, 16, word.ends_with('f')};
        return true;
    }
    const size_t digits = std::min(word.find_first_of("0123456789"), word.size());
    const std::string_view channels = word.substr(0, digits);
    const std::string_view kind = word.substr(digits);
    storage.channels = static_cast<uint32_t>(digits);
    storage.bits = kind == "8" ? 8 : kind == "32f" ? 32 : 16;
    storage.is_float = kind.ends_with('f');
    return (channels == "r" || channels == "rg" || channels == "rgba") &&
           (kind == "8" || kind == "16" || kind == "16f" || kind == "32f");
}

/// The name of a pass's state in lower case, and the targets that it is for: all, unless it ends in a number.
struct TargetState {
    std::string name;
    uint32_t first = 0;
    uint32_t end = most_targets;

    explicit TargetState(const ast::State& state) : name(syntax::to_lower(state.name.text)) {
        if (const auto number = static_cast<uint32_t>(name.back() - '0'); number < most_targets) {
            end = (first = number) + 1;
            name.pop_back();
        }
    }
};

/// Direct3D has a hundred states that mean nothing here, so only what looks like one of ours is named.
void warn_if_misspelt(const syntax::Token& state, std::string_view name, syntax::Diagnostics& diagnostics) {
    static const std::vector<std::string_view> known{
        "srgbwriteenable",    "colorwriteenable", "rendertargetwritemask", "colorwritemask",           "rendertarget",
        "clearrendertargets", "alphablendenable", "blendenable",           "separatealphablendenable", "srcblend",
        "destblend",          "blendop",          "srcblendalpha",         "destblendalpha",           "blendopalpha"};
    if (std::ranges::count(known, name) > 0 || name == "alphatestenable" || name == "zwriteenable") return;
    if (const std::string hint = syntax::suggestion(name, known); !hint.empty())
        diagnostics.warn(state.location, "the pass state '{}' is ignored{}", state.text, hint);
}

/// By name, or by its number in Direct3D 9.
template <class Enum>
Enum choice_in(const ast::State& state, std::initializer_list<std::string_view> words,
               syntax::Diagnostics& diagnostics) {
    const syntax::Token& value = unwrapped(state.value);
    const std::string word = syntax::to_lower(value.text);
    for (size_t n = 0; n < words.size(); ++n)
        if (word == std::data(words)[n] || word == fmt::to_string(n + 1)) return static_cast<Enum>(n);
    diagnostics.fail(value.location, "{} = {} is not supported{}", state.name.text, value.text,
                     syntax::suggestion(word, words));
}

}  // namespace

/// Gives nothing for a value that names what is no constant, or nothing known.
std::optional<float> Checker::constant_in(const ast::State& state) {
    static const std::unordered_map<std::string, std::string_view> words{
        {"true", "1"}, {"false", "0"}, {"red", "1"}, {"green", "2"}, {"blue", "4"}, {"alpha", "8"}};
    syntax::Tokens tokens = state.value;
    if (tokens.size() == 3 && tokens[0].is("<")) tokens = {tokens[1]};
    for (size_t n = 0; n < tokens.size(); ++n) {
        Token& token = tokens[n];
        const bool stands_alone = n + 1 == tokens.size() || (!tokens[n + 1].is("(") && !tokens[n + 1].is("::"));
        if (token.kind != Token::Name || !stands_alone ||
            (n > 0 && (tokens[n - 1].is(".") || tokens[n - 1].is("::"))) || find(token) != nullptr ||
            syntax::numeric_type_name(token.text))
            continue;
        const auto word = words.find(syntax::to_lower(token.text));
        if (word == words.end()) return std::nullopt;
        token = {word->second, token.location, Token::Number};
    }
    const Node* value = check(*syntax::Parser(state_values_, diagnostics_).parse_value(std::move(tokens)));
    const Base base = kind_of(value->type->base) == ir::Kind::Int ? Base::Int : Base::Float;
    const auto bits = value->type->is_single()
                          ? constant_value(*convert(value, scalar_type(base)), module_, diagnostics_)
                          : std::nullopt;
    if (!bits) return std::nullopt;
    return base == Base::Int ? static_cast<float>(static_cast<int32_t>(bits->front()))
                             : std::bit_cast<float>(bits->front());
}

uint32_t Checker::whole_number_in(const ast::State& state, int32_t least, int32_t most) {
    const std::optional<float> number = constant_in(state);
    if (!number)
        diagnostics_.fail(state.value[0].location, "a value of {} that is no constant is not supported",
                          state.name.text);
    if (*number >= static_cast<float>(least) && *number < static_cast<float>(most) + 1)
        return static_cast<int32_t>(*number);
    diagnostics_.fail(state.value[0].location, "{} must be from {} to {}", state.name.text, least, most);
}

uint32_t Checker::texture_in(const ast::State& state) {
    const Node* texture = state.value.size() == 3 && state.value[0].is("<")
                              ? check_name(state.value[1])
                              : check(*syntax::Parser(state_values_, diagnostics_).parse_value(state.value));
    if (texture->kind != Node::Name || texture->type->kind != Type::Texture ||
        texture->variable->storage != Variable::Uniform)
        diagnostics_.fail(unwrapped(state.value).location, "'{}' is not a texture", unwrapped(state.value).text);
    return texture->variable->words[0] - first_object;
}

Switch Checker::check_switch(const ast::State& state) {
    const Token& value = unwrapped(state.value);
    const bool is_one_word =
        state.value.size() == 1 || (state.value.size() == 3 && (state.value[0].is("<") || state.value[0].is("(")));
    if (const std::optional<float> constant = constant_in(state)) return {*constant != 0};
    if (const Node* node = is_one_word && value.kind == Token::Name ? check_name(value) : nullptr;
        node != nullptr && node->type->is_single() && node->variable->storage == Variable::Uniform)
        return {.word = node->variable->words[0]};
    diagnostics_.fail(state.value[0].location, "{} is true, false, or the name of a constant or a uniform",
                      state.name.text);
}

void Checker::apply_state(Sampler& sampler, const ast::State& state) {
    const std::string name = syntax::to_lower(state.name.text);
    const Token& value = unwrapped(state.value);
    const std::string word = syntax::to_lower(value.text);
    const auto required = [&](auto parsed, std::string_view choices) {
        if (!parsed) diagnostics_.fail(value.location, "{} is {}, not '{}'", state.name.text, choices, value.text);
        return *parsed;
    };
    const auto set_lod = [&](float& lod) {
        if (const std::optional<float> number = constant_in(state)) lod = *number;
        else if (name != "maxlod")
            diagnostics_.warn(value.location, "{} is no constant, so it is ignored", state.name.text);
    };

    if (name == "texture") {
        sampler.texture = texture_in(state);
        sampler.owns_texture = false;
        module_.textures[sampler.texture].is_named = true;
    } else if (name == "filter" || name == "magfilter" || name == "minfilter") {
        const Filter filter = required(parse_filter(word), "Point, Linear or Anisotropic");
        if (name != "minfilter") sampler.mag_filter = filter;
        if (name != "magfilter") sampler.min_filter = filter_for("min_", word).value_or(filter);
        if (const std::optional<Filter> between_levels = filter_for("mip_", word)) sampler.mip_filter = between_levels;
    } else if (name == "mipfilter") {
        if (word == "none" || word == "0") sampler.lod_range = {0, 0};
        else sampler.mip_filter = parse_filter(word);
    } else if (name == "miplodbias" || name == "mipmaplodbias") {
        set_lod(sampler.lod_bias);
    } else if (name == "minlod" || name == "maxmiplevel" || name == "maxlod") {
        set_lod(sampler.lod_range[name == "maxlod" ? 1 : 0]);
    } else if (name == "addressu" || name == "addressv") {
        sampler.address[name.back() == 'u' ? 0 : 1] =
            required(parse_address(word), "Clamp, Wrap, Mirror, MirrorOnce or Border");
    } else if (name == "addressw") {
        sampler.address[2] = parse_address(word);
    } else if (name == "bordercolor") {
        sampler.border = required(parse_colour(state.value), "0xAARRGGBB or four numbers");
    } else if (name == "srgbtexture") {
        sampler.decodes_srgb = check_switch(state);
    } else if (name != "maxanisotropy") {
        diagnostics_.warn(state.name.location, "the sampler state '{}' is ignored", state.name.text);
    }
}

void Checker::apply_state(Texture& texture, const ast::State& state) {
    constexpr int32_t largest_side = 32767;
    const Token& name = state.name;
    if (name.is("Width") || name.is("Height")) {
        texture.storage->size[name.is("Width") ? 0 : 1] = std::max(whole_number_in(state, 0, largest_side), 1U);
    } else if (name.is("Depth")) {
        texture.depth = whole_number_in(state, 1, largest_side);
    } else if (name.is("MipLevels")) {
        texture.levels = std::max(whole_number_in(state, 0, largest_side), 1U);
    } else if (!name.is("Format")) {
        diagnostics_.warn(name.location, "the texture state '{}' is ignored", name.text);
    } else if (!parse_format(syntax::to_lower(state.value[0].text), *texture.storage)) {
        diagnostics_.fail(state.value[0].location, "the format '{}' is not supported", state.value[0].text);
    }
}

void Checker::apply_states(PassProgram& pass, std::span<const ast::State> states) {
    std::array<std::optional<uint32_t>, most_targets> targets;
    for (const ast::State& state : states) {
        const Location at = state.name.location;
        const auto [name, first, end] = TargetState(state);
        warn_if_misspelt(state.name, name, diagnostics_);
        if (name == "srgbwriteenable") pass.encodes_srgb = check_switch(state);
        if (name == "srgbtexture" && check_switch(state) != Switch{})
            diagnostics_.fail(at, "setting {} in a pass is not supported; put it in the sampler's state",
                              state.name.text);
        if (name == "texture" || name == "sampler")
            diagnostics_.fail(at, "setting a {} in a pass is not supported; name the texture in the sampler's state",
                              name);
        for (uint32_t n = first;
             n < end && (name == "colorwriteenable" || name == "rendertargetwritemask" || name == "colorwritemask");
             ++n)
            pass.merging[n].write_mask = whole_number_in(state, INT16_MIN, UINT16_MAX) & 15;
        if (!dialect_.is_reshade) continue;

        if (name == "rendertarget") targets[first] = texture_in(state);
        if (name == "clearrendertargets") pass.clears_targets = whole_number_in(state, 0, 1) != 0;
        if (name == "stencilenable" && check_switch(state) != Switch{})
            diagnostics_.fail(at, "the stencil test is not supported");
        if (name == "computeshader") diagnostics_.fail(at, "compute shaders are not supported");
        if ((name == "vertexcount" && constant_in(state) != 3.0F) ||
            (name.starts_with("primitivet") && !syntax::to_lower(state.value[0].text).starts_with("triangle")))
            diagnostics_.fail(at, "geometry other than one triangle is not supported");
    }
    for (uint32_t n = 0; n < most_targets; ++n) {
        if (!targets[n]) continue;
        if (n != pass.targets.size()) diagnostics_.fail(pass.location, "RenderTarget{} needs RenderTarget{}", n, n - 1);
        pass.targets.push_back(*targets[n]);
    }
    apply_blending(pass, states);
}

void Checker::apply_blending(PassProgram& pass, std::span<const ast::State> states) {
    std::array<bool, most_targets> blends{};
    bool alpha_is_separate = dialect_.is_reshade;
    for (const ast::State& state : states) {
        const auto [name, first, end] = TargetState(state);
        if (name == "alphablendenable" || name == "blendenable")
            std::fill(blends.begin() + first, blends.begin() + end, whole_number_in(state, 0, 1) != 0);
        if (name == "separatealphablendenable") alpha_is_separate = whole_number_in(state, 0, 1) != 0;
    }
    const auto factor_in = [&](const ast::State& state) {
        // ReShade's numbers are not Direct3D's.
        if (dialect_.is_reshade && state.value[0].kind == Token::Number)
            return static_cast<Blend::Factor>(whole_number_in(state, Blend::Zero, Blend::One));
        return choice_in<Blend::Factor>(state,
                                        {"zero", "one", "srccolor", "invsrccolor", "srcalpha", "invsrcalpha",
                                         "destalpha", "invdestalpha", "destcolor", "invdestcolor", "srcalphasat"},
                                        diagnostics_);
    };
    for (const ast::State& state : states) {
        const auto [name, first, end] = TargetState(state);
        for (uint32_t n = first; n < end; ++n) {
            if (!blends[n]) continue;
            Merging& merging = pass.merging[n];
            Blend& blend = name.ends_with("alpha") ? merging.alpha : merging.colour;
            if (name.starts_with("srcblend")) blend.source = factor_in(state);
            if (name.starts_with("destblend")) blend.destination = factor_in(state);
            if (name.starts_with("blendop"))
                blend.operation =
                    choice_in<Blend::Operation>(state, {"add", "subtract", "revsubtract", "min", "max"}, diagnostics_);
            if (!alpha_is_separate) merging.alpha = merging.colour;
        }
    }
}

}  // namespace shd::semantics
