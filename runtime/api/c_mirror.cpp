#include "api/c_mirror.h"

#include <cmath>

namespace shd::c {

static_assert(SHD_SPACE_LINEAR == static_cast<int>(Space::Linear) + 1 &&
              SHD_ROLE_NEXT_INPUT == static_cast<int>(Texture::Role::NextInput) &&
              SHD_ARRAY_RECORD == static_cast<int>(ArrayType::Record));

shd_diagnostic Mirror::of(const Diagnostic& diagnostic) {
    return {static_cast<int>(diagnostic.severity == Diagnostic::Severity::Error),
            diagnostic.file.c_str(),
            diagnostic.line,
            diagnostic.column,
            diagnostic.message.c_str(),
            diagnostic.text.c_str()};
}

shd_reflection Mirror::of(const Reflection& reflection) {
    return {static_cast<int>(reflection.host),
            reflection.host_evidence.c_str(),
            static_cast<int>(reflection.space) + 1,
            static_cast<int>(reflection.computes_alpha),
            list(reflection.parameters),
            list(reflection.textures),
            list(reflection.passes),
            list(reflection.warnings),
            static_cast<int>(reflection.scales)};
}

shd_signature Mirror::of(const Signature& signature) {
    return {signature.name.c_str(), list(signature.inputs), list(signature.outputs)};
}

shd_library_shader Mirror::of(const LibraryShader& shader) {
    const auto ended = [&](std::string_view text) { return keep<std::string>().assign(text).c_str(); };
    return {ended(shader.name), ended(shader.summary), ended(shader.source)};
}

shd_choice Mirror::of(const Parameter::Choice& choice) { return {choice.name.c_str(), choice.value}; }

shd_parameter Mirror::of(const Parameter& parameter) {
    return {parameter.name.c_str(),
            parameter.type.c_str(),
            parameter.label.c_str(),
            parameter.default_value.size(),
            parameter.default_value.data(),
            parameter.minimum.value_or(NAN),
            parameter.maximum.value_or(NAN),
            parameter.step.value_or(NAN),
            list(parameter.choices),
            static_cast<int>(parameter.is_colour),
            parameter_count_++,
            static_cast<int>(parameter.is_progress)};
}

shd_texture Mirror::of(const Texture& texture) {
    return {texture.name.c_str(), static_cast<int>(texture.role), static_cast<int>(texture.is_optional),
            texture.default_file.c_str()};
}

shd_pass Mirror::of(const Pass& pass) {
    return {pass.name.c_str(), pass.target.c_str(), static_cast<int>(pass.only_counts)};
}

shd_value Mirror::of(const Signature::Value& value) {
    return {value.name.c_str(), value.type.c_str(), value.kinds.c_str()};
}

}  // namespace shd::c
