// Media Player Classic (MPC-HC, MPC-BE) and MPC Video Renderer. They bind by place, never by name.
#include <algorithm>

#include "hosts/host.h"

namespace shd::mpc {
namespace {

Evidence recognise(const DetectionInput& source) {
    if (source.text.find("$MinimumShaderProfile") != std::string_view::npos)
        return {Evidence::Strong, "it has a $MinimumShaderProfile comment"};
    if (source.has({"cbuffer", "PS_CONSTANTS"})) return {Evidence::Strong, "it has the cbuffer PS_CONSTANTS"};
    if (source.has({"p0", ":", "register", "(", "c0"})) return {Evidence::Likely, "it has p0 in register c0"};
    if (source.has({"s0", ":", "register", "(", "s0"})) return {Evidence::Likely, "its sampler is s0 in register s0"};
    if (source.has({"register", "(", "c0"}) && !source.has({"register", "(", "c2"}))
        return {Evidence::Doubtful,
                "it reads register c0, taken as the frame size; if that is a parameter, give --host wpf"};
    return {};
}

/// Direct3D 9's c0 and c1, and then Direct3D 11's b0, as words.
constexpr uint32_t first_buffer_word = 8;

Numbers constants(const FrameInfo& now) {
    const auto [w, h] = now.input;
    const auto frame = static_cast<double>(now.clock.frame);
    return {w, h, frame, now.clock.seconds, 1 / w, 1 / h, 0, 0, 1 / w, 1 / h, w, h, frame, now.clock.seconds};
}

Supplier constants_from(uint32_t first, uint32_t end) {
    return [=](const FrameInfo& now) {
        const Numbers all = constants(now);
        Numbers part{};
        std::copy(all.begin() + first, all.begin() + end, part.begin());
        return part;
    };
}

void bind(LayoutBuilder& builder) {
    uint32_t word = 0;
    for (size_t n = 0; n < builder.module.uniforms.size(); ++n) {
        const semantics::Uniform& uniform = builder.module.uniforms[n];
        Supplier& supplier = builder.layout.uniforms[n].supplier;
        if (uniform.binding == "c0") supplier = constants_from(0, first_buffer_word);
        if (uniform.binding == "c1") supplier = constants_from(4, first_buffer_word);
        if (uniform.buffer != 0) continue;
        if (word % 4 + uniform.size > 4) word = (word + 3) / 4 * 4;  // nothing straddles 16 bytes
        if (word < 6) supplier = constants_from(first_buffer_word + word, std::tuple_size_v<Numbers>);
        word += uniform.size;
    }
    // The player sets the sampler, whatever the file says.
    for (SamplerState& sampler : builder.layout.samplers) sampler = {semantics::Filter::Point};
    builder.layout.ignores_alpha = true;
    builder.layout.hands_on_alpha = true;
}

}  // namespace
}  // namespace shd::mpc

const shd::HostRules shd::mpc_host{mpc::recognise, declares_nothing, mpc::bind};
