#include "editor/routes.h"
#include "media/modules.h"

namespace shd::editor {
namespace {

constexpr auto codemirror_scripts = std::to_array({
    "lib/codemirror.js",
    "mode/clike/clike.js",
    "addon/comment/comment.js",
    "addon/edit/closebrackets.js",
    "addon/edit/matchbrackets.js",
    "addon/hint/show-hint.js",
    "addon/search/searchcursor.js",
    "addon/selection/active-line.js",
});
constexpr auto codemirror_styles = std::to_array({"lib/codemirror.css", "addon/hint/show-hint.css"});

std::string joined(std::span<const char* const> files) {
    std::string all;
    for (const char* file : files)
        all += media::InputFile(std::filesystem::path(SHD_CODEMIRROR) / file).read_all() + "\n";
    return all;
}

}  // namespace

std::filesystem::path page_folder() { return media::module_path("editor").replace_extension().lexically_normal(); }

void add_page(Server& server) {
    const std::map<std::string, std::string> types{
        {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
    const auto add = [&](const std::string& name, std::string text) {
        const Reply reply{types.at(media::extension_of(name)) + "; charset=utf-8", std::move(text)};
        server.get(name == "index.html" ? "" : name, [reply](const Message&) { return Reply(reply); });
    };
    add("codemirror.js", joined(codemirror_scripts));
    add("codemirror.css", joined(codemirror_styles));
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(page_folder()))
        if (types.contains(path.extension())) add(path.filename(), media::InputFile(path).read_all());
}

}  // namespace shd::editor
