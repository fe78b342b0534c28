#include "exec/arguments.h"

#include "base/fault.h"
#include "base/parameters.h"
#include "graph/shapes.h"

namespace shd {
namespace {

std::optional<size_t> find_uniform(const Chain& chain, size_t link, std::string_view name) {
    const auto& uniforms = chain.links[link]->module.uniforms;
    for (size_t n = uniforms.size(); n-- > 0;)
        if (uniforms[n].name == name && name != "shd_size") return n;
    return std::nullopt;
}

/// Calls `visit(name, texture)` for each name under which a picture can be given. A sampler stands for its texture.
template <class Visit> void for_each_texture_name(const Chain& chain, size_t link, Visit visit) {
    const Effect& effect = *chain.links[link];
    const auto offer = [&](std::string_view name, size_t texture) {
        const BindingLayout::Texture& use = effect.layout.textures[texture];
        if ((use.role == Texture::Role::Extra || (use.role == Texture::Role::Input && link == 0)) && !use.cut &&
            !use.picture && !name.starts_with("shd_") && !name.empty())
            visit(name, texture);
    };
    for (size_t n = effect.module.textures.size(); n-- > 0;) offer(effect.module.textures[n].name, n);
    for (const semantics::Sampler& sampler : effect.module.samplers) offer(sampler.name, sampler.texture);
}

std::optional<size_t> find_texture(const Chain& chain, size_t link, std::string_view name) {
    std::optional<size_t> found;
    for_each_texture_name(chain, link, [&](std::string_view own, size_t texture) {
        if (!found && own == name) found = texture;
    });
    return found;
}

/// Mostly it has the same number in both lists.
template <class Global>
std::optional<size_t> namesake(const std::vector<Global>& from, size_t n, const std::vector<Global>& to) {
    if (n < to.size() && to[n].name == from[n].name) return n;
    const auto found = std::ranges::find(to.rbegin(), to.rend(), from[n].name, &Global::name);
    return found != to.rend() ? std::optional<size_t>(to.rend() - found - 1) : std::nullopt;
}

/// `names_of(link, add)` lists those that a link has.
template <class List>
[[noreturn]] void reject_unknown(const Chain& chain, std::string_view kind, std::string_view name, List names_of) {
    std::vector<std::string_view> known;
    const auto add = [&](std::string_view own) {
        if (std::find(known.begin(), known.end(), own) == known.end()) known.push_back(own);
    };
    for (size_t link = 0; link < chain.links.size(); ++link)
        if (const auto rest = chain.name_within(link, name)) {
            names_of(link, add);
            reject_name(fmt::format("{} has no {}", chain.title_of(link), kind), *rest, known);
        }
    if (const size_t dot = name.find('.'); dot > 0 && dot != name.npos && name.find_first_not_of("0123456789") == dot)
        fail(Error::Cause::UnknownName, "'{}' names link {}, but the links are 1 to {}", name, name.substr(0, dot),
             chain.links.size());
    for (size_t link = 0; link < chain.links.size(); ++link) names_of(link, add);
    reject_name(fmt::format("the {} has no {}", chain.links.size() > 1 ? "chain" : "shader", kind), name, known);
}

}  // namespace

Arguments::Arguments(const Chain& chain, graph::StreamState& state) : chain_(chain), state_(state) {
    for (const auto& effect : chain.links) {
        const size_t textures = given_.empty() ? chain.next_input() + 1 : effect->module.textures.size();
        state.links.push_back({.words = effect->default_words,
                               .is_set = std::vector<bool>(effect->module.uniforms.size()),
                               .pictures = std::vector<std::optional<ImageView>>(textures),
                               .is_animated = std::vector<bool>(effect->default_words.size())});
        given_.emplace_back(textures);
        for (size_t n = 0; n < effect->layout.textures.size(); ++n)
            if (const auto& picture = effect->layout.textures[n].picture) give(given_.size() - 1, n, picture->view());
    }
}

/// The whole name is tried first, since a field of a struct has a dot too. Returns whether any link had it.
template <class Find, class Take> bool Arguments::for_each_named(std::string_view name, Find find, Take take) const {
    bool is_found = false;
    for (const bool has_link : {false, true}) {
        for (size_t link = 0; link < chain_.links.size(); ++link) {
            const std::optional<std::string_view> own = has_link ? chain_.name_within(link, name) : name;
            const std::optional<size_t> number = own ? find(chain_, link, *own) : std::nullopt;
            if (number) graph::within_link(chain_, link, [&] { take(link, *number); });
            is_found |= number.has_value();
        }
        if (is_found) break;
    }
    return is_found;
}

template <class Take> void Arguments::for_each_uniform(std::string_view name, Take take) const {
    if (for_each_named(name, find_uniform, [&](size_t link, size_t number) { take(Chain::Uniform{link, number}); }))
        return;
    reject_unknown(chain_, "parameter", name, [&](size_t link, auto add) {
        for (const Parameter& parameter : chain_.links[link]->reflection.parameters) add(parameter.name);
    });
}

void Arguments::set_uniform(Chain::Uniform at, std::span<const double> values) {
    const Effect& effect = *chain_.links[at.link];
    check_value(effect.layout.uniforms[at.number].description, effect.module.uniforms[at.number].base, values);
    set_expression(at, std::nullopt);
    store(at, values);
}

void Arguments::set_expression(Chain::Uniform at, std::optional<Expression> expression) {
    const semantics::Uniform& uniform = chain_.links[at.link]->module.uniforms[at.number];
    std::fill_n(state_.links[at.link].is_animated.begin() + uniform.offset, uniform.size, expression.has_value());
    expressions_.erase(at);
    if (expression) store(at, expressions_.emplace(at, std::move(*expression)).first->second.at(state_.clock));
}

void Arguments::adopt(size_t link, const Arguments& other, size_t origin) {
    const semantics::Module& theirs = other.chain_.links[origin]->module;
    const semantics::Module& ours = chain_.links[link]->module;
    const graph::StreamState::Link& from = other.state_.links[origin];
    graph::StreamState::Link& to = state_.links[link];
    for (size_t n = 0; n < theirs.uniforms.size(); ++n) {
        const std::optional<size_t> own = from.is_set[n] ? namesake(theirs.uniforms, n, ours.uniforms) : std::nullopt;
        if (!own) continue;
        const semantics::Uniform& source = theirs.uniforms[n];
        const semantics::Uniform& target = ours.uniforms[*own];
        if (source.type != target.type) reject("'{}' has another type at this size, so it cannot be set", source.name);
        std::copy_n(from.words.begin() + source.offset, source.size, to.words.begin() + target.offset);
        std::copy_n(from.is_animated.begin() + source.offset, source.size, to.is_animated.begin() + target.offset);
        to.is_set[*own] = true;
    }
    for (size_t n = 0; n < other.given_[origin].size(); ++n)
        if (const auto own =
                n < theirs.textures.size() ? namesake(theirs.textures, n, ours.textures) : chain_.next_input())
            to.pictures[*own] = given_[link][*own].picture = other.given_[origin][n].picture;
    state_.clock = other.state_.clock;
    state_.is_from_subsampled = other.state_.is_from_subsampled;
    state_.has_field_to_come = other.state_.has_field_to_come;
}

void Arguments::animate() {
    for (auto& [at, expression] : expressions_) store(at, expression.at(state_.clock));
}

void Arguments::store(Chain::Uniform at, std::span<const double> values) {
    const semantics::Uniform& uniform = chain_.links[at.link]->module.uniforms[at.number];
    graph::StreamState::Link& link = state_.links[at.link];
    for (uint32_t i = 0; i < uniform.size; ++i)
        link.words[uniform.offset + i] = to_word(values[i % values.size()], uniform.base);
    link.is_set[at.number] = true;
}

void Arguments::set(std::string_view name, std::span<const double> values) {
    for_each_uniform(name, [&](Chain::Uniform at) { set_uniform(at, values); });
}

/// A copy, or that of another shader, goes by its name.
void Arguments::set(const Parameter& parameter, std::span<const double> values) {
    const std::vector<Parameter>& own = chain_.reflection.parameters;
    const bool is_own = !std::less{}(&parameter, own.data()) && std::less{}(&parameter, own.data() + own.size());
    if (is_own) set_uniform(chain_.uniform_of_parameter[&parameter - own.data()], values);
    else set(parameter.name, values);
}

void Arguments::set(std::string_view name, std::string_view text) {
    for_each_uniform(name, [&](Chain::Uniform at) {
        const Parameter& parameter = chain_.links[at.link]->layout.uniforms[at.number].description;
        if (Expression::is_one(text)) set_expression(at, Expression(parameter, text));
        else set_uniform(at, parse_value(parameter, text));
    });
}

/// Of the first link that has it.
std::vector<double> Arguments::get(std::string_view name) const {
    std::vector<double> values;
    for_each_uniform(name, [&](Chain::Uniform at) {
        const semantics::Uniform& uniform = chain_.links[at.link]->module.uniforms[at.number];
        if (!values.empty()) return;
        for (uint32_t i = 0; i < uniform.size; ++i)
            values.push_back(to_number(state_.links[at.link].words[uniform.offset + i], uniform.base));
    });
    return values;
}

void Arguments::give(size_t link, size_t texture, const ImageView& picture) {
    const auto& declared = chain_.links[link]->module.textures;
    const bool is_volume = texture < declared.size() && declared[texture].is_volume;
    if (const Shape& shape = picture.shape;
        is_volume && declared[texture].is_cube_map && shape.height != 6 * shape.width)
        reject("'{}' is a cube map, so it takes six square faces, one below the other, and no picture of {}x{}",
               declared[texture].name, shape.width, shape.height);
    state_.links[link].pictures[texture] = given_[link][texture].picture =
        is_volume ? as_volume(picture, static_cast<int>(declared[texture].depth), declared[texture].name,
                              given_[link][texture].without_gaps)
                  : picture;
    if (link != 0 || texture != chain_.links[0]->input) return;
    state_.is_from_subsampled = traits_of(picture.shape.format).subsampling != Traits::None;
    state_.links[0].pictures[chain_.next_input()] = given_[0][chain_.next_input()].picture = std::nullopt;
}

void Arguments::set_input(const ImageView& picture) {
    check_view(picture, "the input");
    give(0, chain_.links[0]->input, picture);
}

void Arguments::set_next_input(const ImageView& picture) {
    check_view(picture, "the next input");
    give(0, chain_.next_input(), picture);
}

void Arguments::set_texture(std::string_view name, const ImageView& picture) {
    check_view(picture, name);
    if (for_each_named(name, find_texture, [&](size_t link, size_t texture) { give(link, texture, picture); })) return;
    reject_unknown(chain_, "texture", name, [&](size_t link, auto add) {
        for_each_texture_name(chain_, link, [&](std::string_view own, size_t) { add(own); });
    });
}

void Arguments::gather(jit::Memory& memory, std::span<const AddressRange> written, int threads) {
    for (size_t link = 0; link < given_.size(); ++link)
        for (size_t n = 0; n < given_[link].size(); ++n) {
            auto& [picture, copy, without_gaps] = given_[link][n];
            if (!picture) continue;
            std::optional<ImageView>& seen = state_.links[link].pictures[n] = picture;
            if (&memory_of(*picture) == &memory && !overlaps(*picture, written)) continue;
            assign(copy, *picture, memory, threads);
            seen = copy.view();
        }
}

}  // namespace shd
