#pragma once

#include <atomic>
#include <map>

#include "editor/clip.h"
#include "editor/document.h"

namespace shd::editor {

/// The input and the textures, which all pages share. Only `revision` is for any thread.
class Pictures {
public:
    Pictures(Document& document, Clip input);

    Clip& input() { return input_; }
    /// The one that was given for a texture, or else the one that the shader suggests, if any.
    Clip* find(size_t link, const Texture& texture);
    /// The table of a link after those of the command line, which is there as long as that is set.
    std::string added_lut() const;
    bool adds_lut() const { return textures_.contains(added_lut()); }

    /// An empty name stands for the input.
    void set(const std::string& texture, Clip picture);
    void remove(const std::string& texture);
    /// Reads the files again that have changed.
    void refresh();
    int revision() const { return revision_; }

private:
    Document& document_;
    Clip input_;
    std::map<std::string, Clip> textures_;   ///< by `name_in_link`
    std::map<std::string, Clip> suggested_;  ///< by path
    std::atomic<int> revision_ = 0;
};

/// Throws if it is too large to show.
void check_fits(const Shape& shape, std::string_view what);

}  // namespace shd::editor
