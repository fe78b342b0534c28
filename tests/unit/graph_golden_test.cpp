// A case is a line such as `64x48 yuv420p to 32x24 rgba: lower fuse`, and then a line for each link: a name from the
// library, or code as for `-e`. With no rewrites named, it gets them all, and a schedule.
#include <sstream>

#include "exec/stream.h"
#include "graph/printer.h"
#include "graph/rewrites.h"
#include "support/cases.h"
#include "support/catch.h"

namespace shd::test {
namespace {

Shape read_shape(std::istream& words) {
    Shape shape;
    char cross = 0;
    std::string format;
    words >> shape.width >> cross >> shape.height >> format;
    shape.format = format_named(format.substr(0, format.find(':'))).value();
    return shape;
}

std::vector<std::shared_ptr<const Effect>> read_links(std::istream& lines) {
    std::vector<std::shared_ptr<const Effect>> links;
    for (std::string line; std::getline(lines, line) && !line.empty();) {
        const auto known = std::ranges::find(library(), line, &LibraryShader::name);
        const bool is_code = known == library().end();
        links.push_back(std::make_shared<Effect>(is_code ? line : known->source,
                                                 CompileOptions{.name = is_code ? "-e" : line, .is_snippet = is_code},
                                                 passes::Level::Fast));
    }
    return links;
}

graph::Graph rewritten(graph::Graph graph, const std::string& name, graph::Oracle& oracle) {
    if (name == "none") return graph;
    if (name == "decode-once") return decode_once(std::move(graph));
    if (name == "lower") return lower(std::move(graph), oracle);
    if (name == "known") return propagate_known_channels(std::move(graph), oracle);
    if (name == "unused") return remove_unused(std::move(graph));
    if (name == "fuse") return fuse(std::move(graph));
    REQUIRE(name == "cancel");
    return cancel_resampling(std::move(graph));
}

std::string graph_of(const std::string& text) {
    std::istringstream head(text.substr(0, text.find('\n')));
    std::istringstream lines(text.substr(text.find('\n') + 1));
    const Image input(read_shape(head));
    std::string word;
    head >> word;
    const Shape output = read_shape(head);
    const auto compiled = std::make_shared<Compiled>(read_links(lines));

    if (!(head >> word)) {
        Stream stream(compiled);
        stream.arguments().set_input(input.view());
        return stream.plan(output, {}, jit::interpreter()).list_graph();
    }
    graph::StreamState state;
    Arguments(compiled->chain, state).set_input(input.view());
    graph::Oracle oracle(state);
    graph::Graph graph = rewritten(build(compiled->chain, {output}, oracle), word, oracle);
    while (head >> word) graph = rewritten(std::move(graph), word, oracle);
    return to_text(graph);
}

}  // namespace

TEST_CASE("each chain gives its golden graph") { check_goldens("golden/graphs", ".chain", graph_of); }

}  // namespace shd::test
