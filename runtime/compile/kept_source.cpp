#include "compile/kept_source.h"

#include <map>

#include "base/fault.h"

namespace shd {

struct KeptSource::Includes {
    decltype(CompileOptions::include) ask;
    bool is_sealed = false;
    std::map<std::pair<std::string, std::string>, std::optional<Source>> found{};
};

KeptSource::KeptSource(std::string_view source, CompileOptions given)
    : text(source),
      options(std::move(given)),
      includes_(std::make_shared<Includes>(Includes{std::move(options.include)})) {
    options.include = [includes = includes_](std::string_view name,
                                             std::string_view includer) -> std::optional<Source> {
        const std::pair<std::string, std::string> key(name, includer);
        if (!includes->is_sealed)
            return includes->found[key] = includes->ask ? includes->ask(name, includer) : std::nullopt;
        if (const auto known = includes->found.find(key); known != includes->found.end()) return known->second;
        fail(Error::Cause::Shader, "including '{}' only for some frames is not supported; include it outside the #if",
             name);
    };
}

void KeptSource::seal() {
    includes_->ask = nullptr;
    includes_->is_sealed = true;
}

}  // namespace shd
