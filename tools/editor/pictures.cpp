#include "editor/pictures.h"

#include "shdc/chain.h"

namespace shd::editor {

void check_fits(const Shape& shape, std::string_view what) {
    constexpr int64_t largest_preview = int64_t{1} << 26;
    if (int64_t{shape.width} * shape.height > largest_preview)
        throw media::Failure("{} is {}x{}, but the editor shows at most {} pixels", what, shape.width, shape.height,
                             largest_preview);
}

Pictures::Pictures(Document& document, Clip input) : document_(document), input_(std::move(input)) {
    check_fits(input_.stream().shape, input_.name());
    for (const auto& [name, path] : document.textures()) textures_.insert_or_assign(name, Clip::from_file(path));
}

Clip* Pictures::find(size_t link, const Texture& texture) {
    if (const auto given = textures_.find(command::name_in_link(link, texture.name)); given != textures_.end())
        return &given->second;
    const std::optional<std::string> path = document_.find_picture(link, texture);
    if (!path) return nullptr;
    if (!suggested_.contains(*path)) suggested_.emplace(*path, Clip::from_file(*path));
    return &suggested_.at(*path);
}

std::string Pictures::added_lut() const { return command::name_in_link(document_.scripts().size(), "table"); }

void Pictures::set(const std::string& texture, Clip picture) {
    check_fits(picture.stream().shape, picture.name());
    if (texture.empty()) input_ = std::move(picture);
    else textures_.insert_or_assign(texture, std::move(picture));
    ++revision_;
}

void Pictures::refresh() {
    suggested_.clear();
    const auto renew = [&](Clip& clip) {
        if (!clip.has_changed()) return;
        Clip fresh = clip.reopened();
        check_fits(fresh.stream().shape, fresh.name());
        clip = std::move(fresh);
        ++revision_;
    };
    renew(input_);
    for (auto& [name, clip] : textures_) renew(clip);
}

void Pictures::remove(const std::string& texture) {
    textures_.erase(texture);
    ++revision_;
}

}  // namespace shd::editor
