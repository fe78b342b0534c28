#pragma once

#include "editor/pictures.h"
#include "editor/server.h"

namespace shd::editor {

/// Where the page's own files and the sample picture are installed.
std::filesystem::path page_folder();

/// Serves the page and its libraries, from memory.
void add_page(Server& server);

/// Serves what the page asks; page/api.js is the other end.
void add_routes(Server& server, const command::Request& request, Document& document, Pictures& pictures);

}  // namespace shd::editor
