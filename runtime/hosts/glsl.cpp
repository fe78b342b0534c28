// A plain fragment shader, with the uniforms that most sandboxes and viewers give one.
#include "hosts/host.h"

namespace shd::fragment {
namespace {

Evidence recognise(const DetectionInput& source) {
    if (source.has({"float4"}) ||
        (!source.has({"void", "main", "(", ")"}) && !source.has({"void", "main", "(", "void"})))
        return {};
    return {Evidence::Certain, "it has 'void main()'"};
}

void bind(LayoutBuilder& builder) {
    for (const std::string_view name : {"resolution", "u_resolution", "uResolution", "iResolution"})
        builder.supply(name, [](const FrameInfo& now) { return Numbers{now.target.width, now.target.height, 1}; });
    builder.supply("u_tex0Resolution", [](const FrameInfo& now) { return Numbers{now.input.width, now.input.height}; });
    for (const std::string_view name : {"time", "u_time", "uTime", "iTime"})
        builder.supply(name, [](const FrameInfo& now) { return Numbers{now.clock.seconds}; });
    for (const std::string_view name : {"u_frame", "iFrame"})
        builder.supply(name, [](const FrameInfo& now) { return Numbers{static_cast<double>(now.clock.frame)}; });
}

Package unpack(const Unpacker& source) { return {{.units = {{.texts = {{source.file}}, .entry = "main"}}}, bind}; }

}  // namespace
}  // namespace shd::fragment

const shd::HostRules shd::glsl_host{fragment::recognise, nullptr, nullptr, nullptr, fragment::unpack};
