#include "media/records/profiles.h"

#include <lcms2.h>

#include <array>
#include <memory>

namespace shd::media {

std::string profile_for_model(const std::string& profile, bool is_gray) {
    constexpr size_t model_field = 16;
    if (profile.size() < model_field + 4) return "";
    if (profile.substr(model_field, 4) == (is_gray ? "GRAY" : "RGB ")) return profile;

    using Profile = std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)>;
    const Profile old(cmsOpenProfileFromMem(profile.data(), static_cast<cmsUInt32Number>(profile.size())),
                      &cmsCloseProfile);
    auto* const curve = static_cast<cmsToneCurve*>(
        old ? cmsReadTag(old.get(), is_gray ? cmsSigGreenTRCTag : cmsSigGrayTRCTag) : nullptr);
    if (curve == nullptr) return "";
    constexpr cmsCIExyY white{0.3127, 0.3290, 1};
    constexpr cmsCIExyYTRIPLE srgb{{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    const std::array curves{curve, curve, curve};
    const Profile made(
        is_gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve) : cmsCreateRGBProfile(&white, &srgb, curves.data()),
        &cmsCloseProfile);
    cmsUInt32Number size = 0;
    if (!made || cmsSaveProfileToMem(made.get(), nullptr, &size) == 0) return "";
    std::string bytes(size, '\0');
    cmsSaveProfileToMem(made.get(), bytes.data(), &size);
    return bytes;
}

}  // namespace shd::media
