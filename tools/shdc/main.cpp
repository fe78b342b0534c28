#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <csignal>
#include <map>
#include <set>

#include "media/failure.h"
#include "media/modules.h"
#include "shdc/request.h"

namespace shd::command {
namespace {

enum Status : uint8_t { Done = 0, ShaderOrDataAtFault = 1, CommandLineAtFault = 2 };

template <class T> using Choices = std::vector<std::pair<std::string_view, T>>;

template <class T> Choices<T> named(const std::vector<T>& values) {
    Choices<T> choices;
    for (const T value : values) choices.emplace_back(name_of(value), value);
    return choices;
}

std::vector<Host> all_hosts() {
    std::vector<Host> hosts;
    while (!name_of(static_cast<Host>(hosts.size())).empty()) hosts.push_back(static_cast<Host>(hosts.size()));
    return hosts;
}

template <class T, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target, const Choices<T>& choices,
                        const std::string& help) {
    std::vector<std::string_view> words;
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto choose = [=, &target](const std::string& word) {
        const auto found = std::find(words.begin(), words.end(), word);
        if (found == words.end()) throw media::Misuse("{} is one of {}, not '{}'", name, fmt::join(words, ", "), word);
        target = choices[found - words.begin()].second;
    };
    return app.add_option_function<std::string>(name, choose, help)
        ->type_name(words.size() > 8 ? "NAME" : fmt::to_string(fmt::join(words, "|")));
}

void add_size(CLI::App& app, const std::string& name, std::optional<std::pair<int, int>>& target,
              const std::string& help) {
    const auto parse = [=, &target](const std::string& text) {
        Shape shape;
        const char* const end = text.data() + text.size();
        const char* const cross = std::from_chars(text.data(), end, shape.width).ptr;
        if ((*cross != 'x' && *cross != 'X') || std::from_chars(cross + 1, end, shape.height).ptr != end)
            throw media::Misuse("{} is WIDTHxHEIGHT, such as 1920x1080, not '{}'", name, text);
        if (!shape.is_within_limits())
            throw media::Misuse("{} is {}, but a picture has 1 to {} pixels a side and at most {} in all", name, text,
                                largest_side, most_pixels);
        target = {shape.width, shape.height};
    };
    app.add_option_function<std::string>(name, parse, help)->type_name("WxH");
}

/// An option that may be repeated, with one NAME=VALUE each time.
void add_assignments(CLI::App& app, const std::string& name, Request::Assignments& target, const std::string& form,
                     const std::string& help, const char* bare_value = nullptr) {
    const auto add = [=, &target](const std::string& text) {
        const size_t equals = text.find('=');
        if (equals == 0 || (equals == std::string::npos && bare_value == nullptr))
            throw media::Misuse("{} takes {}, not '{}'", name.substr(0, name.find(',')), form, text);
        target.emplace_back(text.substr(0, equals), equals == std::string::npos ? bare_value : text.substr(equals + 1));
    };
    app.add_option(name, help)->type_name(form)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->each(add);
}

/// Whole numbers from 0 up with `mark` between them, either of which may be left out.
std::optional<std::array<std::optional<int64_t>, 2>> parse_pair(std::string_view text, char mark) {
    const size_t at = text.find(mark);
    std::array<std::optional<int64_t>, 2> numbers;
    for (size_t n = 0; n < 2; ++n) {
        const std::string_view digits = n == 0                    ? text.substr(0, at)
                                        : at == std::string::npos ? ""
                                                                  : text.substr(at + 1);
        if (digits.empty()) continue;
        numbers[n] = -1;
        if (std::from_chars(digits.begin(), digits.end(), *numbers[n]).ptr != digits.end() || numbers[n] < 0)
            return std::nullopt;
    }
    return numbers;
}

void add_stream_options(CLI::App& app, Request& request) {
    app.add_option("-o,--output", request.out.path, "The output; - is standard output; * is the name of each input")
        ->type_name("FILE");
    app.add_option("--report", request.report,
                   "Write the shaders' reductions as CSV or JSON; - is CSV on standard output")
        ->type_name("FILE");
    const auto choose_frames = [&](const std::string& text) {
        const auto ends = text.find(':') != std::string::npos ? parse_pair(text, ':') : std::nullopt;
        if (!ends || (*ends)[0].value_or(0) >= (*ends)[1].value_or(INT64_MAX))
            throw media::Misuse("--frames is A:B, for frames A to B-1 counted from 0, not '{}'", text);
        request.first_frame = (*ends)[0].value_or(0);
        request.end_frame = (*ends)[1];
    };
    app.add_option_function<std::string>("--frames", choose_frames, "Only frames A to B-1; either may be left out")
        ->type_name("A:B");
    const auto choose_time = [&](const std::string& text) {
        const size_t colon = text.find(':');
        const auto seconds = [](std::string_view digits, double number) {
            const bool is_whole = std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end();
            return is_whole && (digits.empty() || number < 1e9) ? number : NAN;
        };
        request.time = {seconds(text.substr(0, colon), 0), seconds(text.substr(colon + 1), INFINITY)};
        if (colon == std::string::npos || !(request.time->first >= 0 && request.time->first < request.time->second))
            throw media::Misuse("--time is A:B, from A until B in seconds, such as 90:102.5, not '{}'", text);
    };
    app.add_option_function<std::string>("--time", choose_time, "As --frames, in seconds")
        ->type_name("A:B")
        ->excludes("--frames");
    const auto choose_rate = [&](const std::string& text) {
        const auto terms = parse_pair(text, '/');
        const media::Ratio rate =
            terms ? media::Ratio{(*terms)[0].value_or(0), (*terms)[1].value_or(1)} : media::Ratio{0};
        if (std::min(rate.numerator, rate.denominator) < 1 || std::max(rate.numerator, rate.denominator) > INT32_MAX)
            throw media::Misuse("--rate is a whole number or a fraction, such as 25 or 30000/1001, not '{}'", text);
        request.in.rate = rate;
    };
    app.add_option_function<std::string>("--rate", choose_rate,
                                         "Frames a second, if the input does not say; the default is 25")
        ->type_name("N[/D]");
    app.add_option("--quality", request.out.quality, "Of JPEG and WebP, from 1 to 100")
        ->type_name("N")
        ->check(CLI::Range(1, 100).description(""));
    app.add_flag("--strip", request.out.strips, "Drop metadata that does not affect the picture, such as GPS");
    const auto choose_aspect = [&](const std::string& text) {
        const auto terms = parse_pair(text, ':').value_or(std::array<std::optional<int64_t>, 2>{});
        if (std::min(terms[0], terms[1]) < 1 || std::max(terms[0], terms[1]) > UINT16_MAX)
            throw media::Misuse("--out-aspect is the shape of a pixel, such as 1:1 or 64:45, not '{}'", text);
        request.out_aspect = {static_cast<int>(*terms[0]), static_cast<int>(*terms[1])};
    };
    app.add_option_function<std::string>("--out-aspect", choose_aspect,
                                         "The shape of the output's pixels; 1:1 is square")
        ->type_name("N:D");
    app.add_option("--codec", request.out.codec, "FFmpeg's name for the video encoder")->type_name("NAME");
    add_assignments(app, "--codec-option", request.out.codec_options, "NAME=VALUE",
                    "An option of that encoder, such as crf=23");
}

const Choices<Matrix> matrices{{"601", Matrix::Bt601}, {"709", Matrix::Bt709}, {"2020", Matrix::Bt2020}};
const Choices<Range> ranges{{"limited", Range::Limited}, {"full", Range::Full}};

void add_colour_space(CLI::App& app, const std::string& prefix, ColourSpace& colours, const std::string& help) {
    const auto add = [&]<class Tag>(const std::string& word, Tag& tag, std::optional<Tag> (*named)(std::string_view),
                                    std::string_view usual) {
        const auto choose = [=, &tag](const std::string& text) {
            if (!named(text))
                throw media::Misuse("{}{} is {} or another of FFmpeg's names, not '{}'", prefix, word, usual, text);
            tag = *named(text);
        };
        app.add_option_function<std::string>(prefix + word, choose, fmt::format("{} {}: {}", help, word, usual))
            ->type_name("NAME");
    };
    add("transfer", colours.transfer, transfer_named, "srgb, 709, linear, pq, hlg");
    add("primaries", colours.primaries, primaries_named, "709, 601, p3, 2020");
}

void add_output_options(CLI::App& app, Request& request) {
    add_colour_space(app, "--out-", request.out_colours, "Convert to this");
    add_choice<std::optional<bool>>(app, "--dither", request.dithers,
                                    {{"auto", std::nullopt}, {"none", false}, {"ordered", true}},
                                    "By default, for video that gets fewer bits");
    add_choice(app, "--out-format", request.out.format, named(all_formats()), "The pixel format of the output");
    add_choice(app, "--out-matrix", request.out_matrix, matrices, "The output's YUV matrix, if not the input's");
    add_choice(app, "--out-range", request.out_range, ranges, "The output's range, if not the input's");
}

void add_colour_options(CLI::App& app, Request& request) {
    add_choice(app, "--matrix", request.in.matrix, matrices, "The input's YUV matrix");
    add_choice(app, "--range", request.in.range, ranges, "The input's range of codes");
    add_colour_space(app, "--", request.in.colours, "The input's");
    add_choice<Siting>(
        app, "--siting", request.in.siting,
        {{"left", Siting::Left}, {"center", Siting::Centre}, {"topleft", Siting::TopLeft}, {"top", Siting::Top}},
        "Where the input's chroma samples lie");
    add_choice<Scan>(
        app, "--scan", request.in.scan,
        {{"progressive", Scan::Progressive}, {"tff", Scan::TopFieldFirst}, {"bff", Scan::BottomFieldFirst}},
        "Whether the input is interlaced, and its first field");
    add_choice<Filter>(app, "--chroma", request.run.chroma, {{"nearest", Filter::Point}, {"linear", Filter::Linear}},
                       "How subsampled chroma is resampled");
}

/// Names and code make one list, in the order in which they were typed.
std::vector<Request::Link> links_of(const CLI::App& command) {
    std::vector<Request::Link> links;
    std::map<const CLI::Option*, size_t> taken;
    for (const CLI::Option* option : command.parse_order())
        if (const bool is_code = option->check_lname("eval"); is_code || option->get_positional())
            links.push_back({option->results().at(taken[option]++), is_code});
    return links;
}

/// Later ones win, and a link's place says more than its name, which says more than none.
void put_general_first(Request::Assignments& given) {
    std::ranges::stable_sort(given, {}, [](const auto& each) {
        return std::pair(std::isdigit(static_cast<unsigned char>(each.first[0])) != 0,
                         std::ranges::count(each.first, '.'));
    });
}

void add_compile_options(CLI::App& app, Request& request) {
    app.add_option("shader", "A file, or a name from 'shdc list'; NAME:A=1:B=2 sets its own parameters")
        ->type_name("SHADER")
        ->expected(1, -1)
        ->allow_extra_args();
    app.add_option("-e,--eval", "Statements or one expression over pixel, uv, xy, src and the names of -p and -t")
        ->type_name("CODE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    add_assignments(app, "-p,--param", request.parameters, "NAME=VALUE",
                    "A parameter: numbers, true, false, #RRGGBB, a choice, or HLSL of shd_time");
    add_assignments(app, "-t,--texture", request.textures, "NAME=FILE", "Another texture");
    add_assignments(app, "-D,--define", request.compile.defines, "NAME[=VALUE]",
                    "A macro; wins over the file's own #define", "1");
    app.add_option("-I,--include", request.include_folders, "A folder to look in for #include")
        ->type_name("DIR")
        ->allow_extra_args(false);
    app.add_option("--entry", request.compile.entry, "The function to start from")->type_name("NAME");
    app.add_option("--technique", request.compile.technique,
                   "The technique to use, if not the first; or several, with commas")
        ->type_name("NAME");
    add_choice(app, "--host", request.compile.host, named(all_hosts()), "Whose conventions the file follows");
    add_choice<Space>(app, "--space", request.compile.space,
                      {{"rgb", Space::Rgb}, {"yuv", Space::Yuv}, {"planes", Space::Planes}, {"linear", Space::Linear}},
                      "What the shader sees");
    app.add_flag("--precise", request.compile.precise,
                 "Round every operation as written: the same bits on every back end");
}

void add_run_options(CLI::App& app, Request& request) {
    app.add_option("-i,--input", request.input, "The main input; - is standard input")->type_name("FILE");
    add_size(app, "--in-size", request.in.size, "The size of headerless input");
    add_choice(app, "--in-format", request.in.format, named(all_formats()), "The pixel format of headerless input");
    app.add_option("--in-stride", request.in.stride,
                   "Bytes from row to row of headerless input; for sand128, rows in a column")
        ->type_name("N")
        ->check(CLI::Range(1, 1 << 20).description(""));
    app.add_option("--in-luma-rows", request.in.luma_rows, "For sand128, the rows before a column's chroma")
        ->type_name("N")
        ->check(CLI::Range(1, 1 << 20).description(""));
    add_colour_options(app, request);
    add_size(app, "--size", request.size, "The size of the output");
    add_choice<Filter>(app, "--filter", request.run.filter, {{"point", Filter::Point}, {"linear", Filter::Linear}},
                       "Overrides every sampler");
    add_choice<Address>(
        app, "--address", request.run.address,
        {{"clamp", Address::Clamp}, {"wrap", Address::Wrap}, {"mirror", Address::Mirror}, {"border", Address::Border}},
        "Overrides every sampler");
    add_choice<Alpha>(
        app, "--alpha", request.run.alpha,
        {{"auto", Alpha::Auto}, {"shader", Alpha::Shader}, {"source", Alpha::Source}, {"opaque", Alpha::Opaque}},
        "Where the output's alpha comes from");
    add_choice(app, "--backend", request.run.backend,
               named<Backend>({Backend::Auto, Backend::Interpreter, Backend::Sse2, Backend::Avx2, Backend::Avx512,
                               Backend::Neon, Backend::OpenCl}),
               "What runs the shader");
    app.add_option("--device", request.run.device, "For opencl: a number from 'shdc devices'; the default is 0")
        ->type_name("N")
        ->check(CLI::NonNegativeNumber.description(""));
    app.add_option("--threads", request.run.threads, "0, the default, is one on each core")
        ->type_name("N")
        ->check(CLI::Range(0, 4096).description(""));
    app.add_option("--max-iterations", request.run.max_iterations, "The limit on loops, for each pixel")
        ->type_name("N");
}

void add_editor_options(CLI::App& app, Request& request) {
    for (CLI::Option* option : app.get_options())
        if (option->get_items_expected_max() > 0 && !option->get_positional() &&
            !std::set<std::string>{"eval", "param", "texture", "input"}.contains(option->get_single_name()))
            option->each([option, &request](const std::string& value) {
                request.fixed_options.emplace_back(option->get_name(), value);
            });
    app.add_option("--port", request.port, "The port on 127.0.0.1; the default is any that is free")
        ->type_name("N")
        ->check(CLI::Range(0, 65535).description(""));
    app.add_flag_callback(
        "--no-browser", [&] { request.opens_browser = false; }, "Only print the page's address");
}

void edit(const Request& request) {
    void* const entry = media::load_module("editor", "the editor needs cpp-httplib and CodeMirror");
    reinterpret_cast<decltype(&shd_editor_module)>(entry)(request);
}

/// Nobody should think that a shader ran on a GPU when it did not.
void check_device(const CLI::App& command, const RunOptions& options) {
    const CLI::Option* const device = command.get_option_no_throw("--device");
    const bool is_chosen = device != nullptr && device->count() > 0;
    if (is_chosen && options.backend != Backend::OpenCl) throw media::Misuse("--device needs --backend opencl");
    if (is_chosen || options.backend != Backend::OpenCl) return;
    if (const Result<std::vector<DeviceInfo>> all = devices(); all && all->front().is_cpu)
        media::tell("note", "OpenCL has no GPU here, so the device is {}", all->front().name);
}

int parse_and_run(int argc, char** argv) {
    CLI::App app("Runs HLSL and GLSL pixel shaders as picture filters, on the CPU or a GPU.", "shdc");
    app.set_version_flag("--version", fmt::format("shdc {}", version()));
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(34);
    Request request;
    const auto command = [&](const char* name, void (*action)(const Request&), const char* help) -> CLI::App& {
        return *app.add_subcommand(name, help)->callback([action, name, &app, &request] {
            request.links = links_of(*app.get_subcommand(name));
            for (Request::Assignments* given : {&request.parameters, &request.textures}) put_general_first(*given);
            check_device(*app.get_subcommand(name), request.run);
            request.run.dithers = request.dithers.value_or(false);
            action(request);
        });
    };

    CLI::App& running = command("run", run, "Filter with one shader, or a chain of them");
    CLI::App& checking = command("check", check, "Compile only");
    CLI::App& dumping = command("dump", dump, "Print the code at a stage of compilation");
    CLI::App& timing = command("bench", bench, "Time compilation, and frames in memory");
    command("list", list, "List the library's shaders");
    command("devices", list_devices, "List the OpenCL devices");
    CLI::App& describing = command("info", info, "Show a shader's parameters, textures and passes");
    CLI::App& editing = command("edit", edit, "Write a shader in a browser, and see the picture as you type");
    CLI::App& plugging = command("frei0r", make_frei0r_plugin, "Make a shader a plug-in for video editors");

    add_choice<Stage>(dumping, "--stage", request.stage,
                      {{"vector", Stage::Vector},
                       {"vector-opt", Stage::VectorOptimised},
                       {"scalar", Stage::Scalar},
                       {"scalar-opt", Stage::ScalarOptimised},
                       {"graph", Stage::Graph},
                       {"lowered", Stage::Lowered},
                       {"asm", Stage::Assembly},
                       {"opencl", Stage::OpenCl}},
                      "The default is scalar-opt");
    for (CLI::App* sub : {&running, &checking, &timing, &dumping, &describing, &editing, &plugging})
        add_compile_options(*sub, request);
    for (CLI::App* sub : {&running, &dumping, &timing, &editing}) add_run_options(*sub, request);
    for (CLI::App* sub : {&running, &dumping, &timing}) add_output_options(*sub, request);
    add_editor_options(editing, request);
    add_stream_options(running, request);
    plugging.add_option("-o,--output", request.out.path, "The folder for shd_NAME.so")->type_name("DIR")->required();
    for (CLI::App* sub : {&timing, &describing}) sub->add_flag("--json", request.as_json, "Print one JSON object");

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& success) {
        return app.exit(success);
    } catch (const CLI::ParseError& error) {
        throw media::Misuse("{}; see 'shdc {}--help'", error.what(),
                            app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ");
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return CommandLineAtFault;
    }
    if (std::fflush(stdout) != 0) throw media::Failure("cannot write to standard output");
    return Done;
}

int report(const char* message, Status status) {
    std::fprintf(stderr, "shdc: error: %s\n", message);
    return status;
}

}  // namespace
}  // namespace shd::command

int main(int argc, char** argv) {
    using namespace shd::command;
    for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);  // the write fails, and is reported
    try {
        return parse_and_run(argc, argv);
    } catch (const shd::Error& error) {
        if (error.message.empty()) return ShaderOrDataAtFault;  // its diagnostics have been printed
        return report(error.message.c_str(),
                      error.cause == shd::Error::Cause::Argument ? CommandLineAtFault : ShaderOrDataAtFault);
    } catch (const shd::media::Misuse& misuse) {
        return report(misuse.what(), CommandLineAtFault);
    } catch (const std::bad_alloc&) {
        return report("out of memory", ShaderOrDataAtFault);
    } catch (const std::system_error& failure) {
        const bool lacks_thread = failure.code() == std::errc::resource_unavailable_try_again;
        return report(lacks_thread ? "cannot start a thread: there are too many, or memory is short" : failure.what(),
                      ShaderOrDataAtFault);
    } catch (const std::exception& failure) {
        return report(failure.what(), ShaderOrDataAtFault);
    }
}
