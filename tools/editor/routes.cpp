#include "editor/routes.h"

#include "editor/studio.h"

namespace shd::editor {
namespace {

/// Lets a page's newest preview stop whatever that page asked for earlier.
class Turns {
public:
    std::stop_token current(const std::string& page) {
        const std::scoped_lock lock(mutex_);
        return pages_[page].second.get_token();
    }

    /// Requests travel on several connections, so they may arrive out of order.
    std::stop_token next(const std::string& page, int64_t serial) {
        const std::scoped_lock lock(mutex_);
        auto& [newest, source] = pages_[page];
        std::stop_source fresh;
        (serial < newest ? fresh : source).request_stop();
        if (serial >= newest) pages_[page] = {serial, fresh};
        return fresh.get_token();
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::pair<int64_t, std::stop_source>> pages_;
};

/// The studio, for one request at a time.
class Booking {
public:
    explicit Booking(Studio studio) : studio_(std::move(studio)) {}

    template <class Action> Reply with(const std::stop_token& stop, Action action) {
        const std::scoped_lock lock(mutex_);
        if (stop.stop_requested()) throw Error{Error::Cause::Cancelled, "there is a newer preview"};
        return action(studio_);
    }

    Turns turns;

private:
    Studio studio_;
    std::mutex mutex_;
};

Scene scene_of(const Json& ask) {
    const Json& json = ask.at("scene");
    Scene scene{json.at("text"), json.at("values"), json.at("frame"), json.at("target")};
    if (scene.frame < 0 || scene.frame > INT32_MAX) throw media::Misuse("there is no frame {}", scene.frame);
    return scene;
}

/// Those of the language in which a function starts so.
Json intrinsics_after(std::string_view start) {
    Json names;
    for (const Completion& each : media::take(complete(start, start.size())))
        if (each.kind == Completion::Kind::Intrinsic) names.push_back(each.name);
    return names;
}

Json describe_start(const command::Request& request, const Document& document, const Pictures& pictures) {
    const command::Script& script = document.script();
    Json start{{"name", script.name},
               {"path", document.path()},
               {"is_snippet", script.options.is_snippet},
               {"options", Json::array()},
               {"values", Json::array()},
               {"edited", document.edited()},
               {"added_lut", pictures.added_lut()},
               {"largest_upload", largest_upload}};
    start["intrinsics"]["hlsl"] = intrinsics_after("float4 main() : COLOR { ");
    start["intrinsics"]["glsl"] = intrinsics_after("void mainImage(out vec4 c, vec2 xy) { ");
    for (const auto& [name, value] : request.fixed_options) start["options"].push_back(Json::array({name, value}));
    if (request.compile.precise) start["options"].push_back(Json::array({"--precise"}));
    for (const auto& [name, value] : document.values()) start["values"].push_back(Json::array({name, value}));
    for (const command::Script& link : document.scripts()) {
        const std::string& technique = link.options.technique;
        start["links"].push_back({{"is_snippet", link.options.is_snippet},
                                  {"text", link.options.is_snippet ? link.text : link.options.name},
                                  {"technique", technique == request.compile.technique ? "" : technique}});
    }
    for (const LibraryShader& shader : library())
        start["library"].push_back({{"name", shader.name}, {"summary", shader.summary}, {"text", shader.source}});
    return start;
}

Reply completions(Document& document, const Json& ask) {
    const std::string before = ask.at("before");
    Json all = Json::array();
    for (const Completion& each : document.complete(before + ask.at("after").get<std::string>(), before.size()))
        all.push_back({{"name", each.name}, {"detail", each.detail}});
    return Reply::of(all);
}

void add_file_routes(Server& server, Document& document, const Pictures& pictures) {
    server.get("revisions", [&](const Message&) {
        return Reply::of({{"file", document.read().revision},
                          {"others", fmt::format("{} {}", document.includes_revision(), pictures.revision())}});
    });
    // A line of JSON, and then the bytes, which need not be text.
    server.get("file", [&](const Message&) {
        const Document::Contents file = document.read();
        return Reply{"application/octet-stream", Reply::of({{"revision", file.revision}}).text + "\n" + file.bytes};
    });
    server.post("file", [&](const Message& message) {
        const std::optional<std::string> revision = document.save(message.body, message.query.at("revision"));
        return Reply::of({{"revision", revision ? Json(*revision) : Json()}});
    });
}

/// A line of JSON, the output if there is one, and the input unless the page has it.
Reply preview(Studio& studio, const Json& ask, const std::stop_token& stop) {
    const Scene scene = scene_of(ask);
    const Studio::Preview preview = studio.preview(scene, stop);
    Reply reply{"application/octet-stream", Reply::of(preview.facts).text + "\n"};
    if (preview.output) reply.pictures.push_back(preview.output);
    if (preview.facts["input"]["key"] != ask.at("input_key"))
        reply.pictures.push_back(std::make_shared<Image>(studio.input(scene.frame)));
    return reply;
}

Reply listing(Studio& studio, const Json& ask, const std::stop_token& stop) {
    const std::map<std::string, Stage> stages{{"graph", Stage::Graph},
                                              {"vector", Stage::VectorOptimised},
                                              {"scalar", Stage::ScalarOptimised},
                                              {"asm", Stage::Assembly}};
    const Scene scene = scene_of(ask);
    const Stage stage = stages.at(ask.at("stage"));
    return Reply::of({{"text", studio.listing(scene, stage)},
                      {"times", stage == Stage::Graph ? studio.profile(scene, stop) : Json::array()}});
}

Reply probe(Studio& studio, const Json& ask, const std::stop_token& stop) {
    const Scene scene = scene_of(ask);
    Json values = Json::object();
    if (ask.contains("input")) values["input"] = studio.probe_input(scene.frame, ask["input"]);
    if (ask.contains("output")) values["output"] = studio.probe_output(scene, ask["output"], stop);
    return Reply::of(values);
}

}  // namespace

void add_routes(Server& server, const command::Request& request, Document& document, Pictures& pictures) {
    server.get("start", [&](const Message&) { return Reply::of(describe_start(request, document, pictures)); });
    server.post("complete", [&](const Message& message) { return completions(document, Json::parse(message.body)); });
    add_file_routes(server, document, pictures);

    const auto booking = std::make_shared<Booking>(Studio(request, document, pictures));
    for (const auto& route : {std::pair("preview", &preview), {"listing", &listing}, {"probe", &probe}})
        server.post(route.first, [booking, answer = route.second](const Message& message) {
            const Json ask = Json::parse(message.body);
            const std::stop_token stop = answer == &preview ? booking->turns.next(ask.at("page"), ask.at("serial"))
                                                            : booking->turns.current(ask.at("page"));
            return booking->with(stop, [&](Studio& own) { return answer(own, ask, stop); });
        });
    server.post("export", [booking](const Message& message) {
        const Scene scene = scene_of(Json::parse(message.body));
        return booking->with({}, [&](Studio& own) { return Reply{"image/png", own.png(scene)}; });
    });
    server.post("picture", [booking, &pictures](const Message& message) {
        Clip picture = Clip::from_upload(message.query.at("name"), std::string(message.body));
        return booking->with({}, [&](Studio&) {
            pictures.set(message.query.at("texture"), std::move(picture));
            return Reply::of({});
        });
    });
    server.post("remove", [booking, &pictures](const Message& message) {
        return booking->with({}, [&](Studio&) {
            pictures.remove(Json::parse(message.body).at("texture"));
            return Reply::of({});
        });
    });
}

}  // namespace shd::editor
