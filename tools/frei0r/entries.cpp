// The functions that hosts call. frei0r has no way to report a fault, so it goes to standard error.
#include "frei0r/plugin.h"

namespace shd::frei0r {
namespace {

/// A fault that comes with every frame is told once.
template <class Action> bool attempt(Action action, std::string* last_complaint = nullptr) noexcept {
    const auto complain = [&](const char* message) {
        if (last_complaint == nullptr || std::exchange(*last_complaint, message) != message)
            std::fprintf(stderr, "shd: error: %s\n", message);
        return false;
    };
    try {
        action();
        return true;
    } catch (const Error& error) {
        return complain(error.message.c_str());
    } catch (const std::exception& failure) {
        return complain(failure.what());
    }
}

template <class Action> void with(f0r_instance_t instance, Action action) {
    if (instance == nullptr) return;
    Use& use = *static_cast<Use*>(instance);
    const std::lock_guard lock(use.mutex);
    attempt([&] { action(use); }, &use.last_complaint);
}

}  // namespace
}  // namespace shd::frei0r

using namespace shd::frei0r;

int f0r_init() { return attempt(Plugin::get) ? 1 : -1; }

void f0r_deinit() {}

void f0r_get_plugin_info(f0r_plugin_info_t* info) {
    *info = {"shd", "shd", F0R_PLUGIN_TYPE_FILTER, F0R_COLOR_MODEL_RGBA8888, FREI0R_MAJOR_VERSION, 1,
             0,     0,     "An HLSL shader"};
    attempt([&] {
        const Plugin& plugin = Plugin::get();
        info->name = plugin.recipe.name.c_str();
        if (!plugin.recipe.second_input.empty()) info->plugin_type = F0R_PLUGIN_TYPE_MIXER2;
        info->num_params = static_cast<int>(plugin.controls.size());
    });
}

void f0r_get_param_info(f0r_param_info_t* info, int param_index) {
    attempt([&] {
        const Control& control = Plugin::get().controls.at(param_index);
        *info = {control.name.c_str(), control.kind, Plugin::get().explanations[param_index].c_str()};
    });
}

f0r_instance_t f0r_construct(unsigned width, unsigned height) {
    std::unique_ptr<Use> use;
    attempt([&] {
        use = std::make_unique<Use>(Plugin::get(), shd::Shape{static_cast<int>(width), static_cast<int>(height)});
    });
    return use.release();
}

void f0r_destruct(f0r_instance_t instance) { delete static_cast<Use*>(instance); }

void f0r_set_param_value(f0r_instance_t instance, f0r_param_t param, int param_index) {
    with(instance, [&](Use& use) { use.set(Plugin::get().controls.at(param_index), param); });
}

void f0r_get_param_value(f0r_instance_t instance, f0r_param_t param, int param_index) {
    with(instance, [&](Use& use) { use.get(Plugin::get().controls.at(param_index), param); });
}

void f0r_update2(f0r_instance_t instance, double time, const uint32_t* inframe1, const uint32_t* inframe2,
                 const uint32_t* /*inframe3*/, uint32_t* outframe) {
    with(instance, [&](Use& use) { use.update(time, inframe1, inframe2, outframe); });
}

void f0r_update(f0r_instance_t instance, double time, const uint32_t* inframe, uint32_t* outframe) {
    f0r_update2(instance, time, inframe, nullptr, nullptr, outframe);
}
