#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

#include "shd/array.hpp"
#include "shd/device.hpp"
#include "shd/image.hpp"
#include "shd/result.hpp"

/// Compiles HLSL and GLSL pixel shaders and runs them on pictures and arrays in memory. Nothing here prints or opens a
/// file.
namespace shd {

SHD_API std::string_view version();

/// Whose conventions a source follows.
enum class Host : uint8_t {
    Auto,
#define SHD_HOST(Name, NAME, name) Name,
#include "shd/hosts.def"
#undef SHD_HOST
};

/// Empty for the number after the last.
SHD_API std::string_view name_of(Host host);

/// What a shader sees: red, green and blue; Y, Cb and Cr as stored; each plane in a run of its own; or linear light.
enum class Space : uint8_t { Rgb, Yuv, Planes, Linear };

struct Source {
    std::string name;  ///< for messages; the same for every way of spelling one file
    std::string text;
};

struct CompileOptions {
    std::string name = "<shader>";
    /// These win over the source's own `#define`.
    std::vector<std::pair<std::string, std::string>> defines{};
    /// Finds what `includer` asks for. Without it, only the library's own headers can be included.
    /// To refuse, it throws an `Error` with the cause `Shader`, whose message is reported at the `#include`.
    std::function<std::optional<Source>(std::string_view name, std::string_view includer)> include{};
    std::string entry{};
    std::string technique{};  ///< or several, with commas between them
    Host host = Host::Auto;
    /// Wins over what the source asks for.
    std::optional<Space> space{};
    /// The text is statements or one expression over `pixel`, `uv`, `xy` and `src`.
    bool is_snippet = false;
    /// Rounds every operation as written, so that all back ends give the same bits.
    bool precise = false;
    /// HLSL that declares further uniforms and samplers for a snippet.
    std::string snippet_globals{};
};

/// One in a `Reflection` is also a handle, with which `Bindings::set` need not search.
struct Parameter {
    struct Choice {
        std::string name;
        double value = 0;
    };

    std::string name;
    std::string type;
    std::string label{};
    /// Matrices row by row, arrays element by element.
    std::vector<double> default_value{};
    /// For sliders: values outside the range are allowed.
    std::optional<double> minimum{};
    std::optional<double> maximum{};
    std::optional<double> step{};
    std::vector<Choice> choices{};
    bool is_colour = false;
    /// It is meant to run from 0 at the first frame to 1 at the last, which only the caller knows.
    bool is_progress = false;
};

struct Texture {
    enum class Role : uint8_t { Input, Extra, Target, Counters, PreviousInput, PreviousOutput, NextInput };

    std::string name;
    Role role = Role::Extra;
    bool is_optional = false;    ///< an extra one that reads as transparent black until it is set
    std::string default_file{};  ///< the picture that the source suggests; the library never opens it
    bool is_3d = false;
};

struct Pass {
    std::string name;
    std::string target;  ///< the names of textures, with commas; empty for the output, and for a pass that only counts
    bool only_counts = false;
};

struct Reflection {
    Host host = Host::Native;
    /// What `Host::Auto` went by; empty if it found no sign of another host.
    std::string host_evidence;
    Space space = Space::Rgb;
    std::vector<Parameter> parameters;
    /// Those that some pass uses.
    std::vector<Texture> textures;
    std::vector<Pass> passes;
    /// Otherwise the input's alpha is kept.
    bool computes_alpha = false;
    std::vector<Diagnostic> warnings;
    /// The shader only rescales: its output shows the whole of its input, at any size.
    bool scales = false;
    /// In a chain: for each link, what stands before the dot in its names. A single shader has none.
    std::vector<std::string> links;
    bool reads_duration = false;
    /// It reads the time or the frame's number, under whatever name its host has for them.
    bool reads_time = false;
    /// It reads what it drew for an earlier frame, so a frame depends on all that came before.
    bool feeds_back = false;
    /// It looks at the field order, says its own, or only shifts pixels. Otherwise a change of height mixes fields.
    bool heeds_fields = false;
    /// It is written for a game, and builds on earlier frames. So its first ones may be far off, as while it adapts to
    /// the light.
    bool needs_to_settle = false;

    /// Null if there is none of that name.
    SHD_API const Parameter* parameter(std::string_view name) const;
};

enum class Backend : uint8_t { Auto, Interpreter, Sse2, Avx2, Avx512, OpenCl, Neon };
enum class Filter : uint8_t { Point, Linear };
enum class Address : uint8_t { Clamp, Wrap, Mirror, Border };
enum class Alpha : uint8_t { Auto, Shader, Source, Opaque };

SHD_API std::string_view name_of(Backend backend);
SHD_API bool is_available(Backend backend);
/// What `Backend::Auto` stands for here and now: the interpreter if the system refuses executable memory.
SHD_API Backend best_backend();

/// Called once for each group of stages. It must call `draw(first, end)` for ranges that hold each row once, in any
/// order and on any threads, and return when they all have.
using Scheduler = std::function<void(int rows, const std::function<void(int first, int end)>& draw)>;

struct StageTime {
    std::string name;
    double milliseconds = 0;  ///< of all threads together
};

/// A look at a picture that is drawn on the way to the output.
struct Capture {
    std::string target;  ///< a texture's name, or `2.output` for what a link hands to the next
    Image picture{};     ///< in `RgbaF32`. It is empty if the run did not draw that target
};

struct RunOptions {
    Backend backend = Backend::Auto;
    int threads = 0;  ///< how many work at once; 0 for one on each core
    /// These override every sampler.
    std::optional<Filter> filter{};
    std::optional<Address> address{};
    /// Of subsampled chroma: `Point` repeats and averages it, and `Linear` filters it at its siting. The
    /// default is `Point` if the output is laid out as the input and the shader is pointwise.
    std::optional<Filter> chroma{};
    Alpha alpha = Alpha::Auto;
    uint32_t max_iterations = 1'000'000;
    /// With one, the work runs on the host's threads and not on ours.
    Scheduler scheduler{};
    /// Either ends the run with an error, and leaves the target partly written.
    std::stop_token stop{};
    std::optional<std::chrono::steady_clock::time_point> deadline{};
    int device = 0;  ///< for `Backend::OpenCl`: which of `devices()`
    /// Set to true if a pixel that is not opaque goes to a target without alpha. Looking for those takes time.
    bool* lost_transparency = nullptr;
    /// Gets the time that each stage of the run took.
    std::vector<StageTime>* profile = nullptr;
    /// Adds an ordered pattern before it rounds the output's colours. A value that fits exactly stays as it is.
    bool dithers = false;
    /// Gets its picture, at the cost of keeping that whole.
    Capture* capture = nullptr;
};

/// What the pass of a target with `reduce` came to.
struct Reduction {
    std::string name;
    std::vector<double> values;  ///< one for each component of the texture's type
};

enum class Stage : uint8_t { Vector, VectorOptimised, Scalar, ScalarOptimised, Assembly, OpenCl, Graph, Lowered };

class Bindings;
class Stream;
struct Compiled;

/// A compiled shader, or a chain of them. It never changes, copies are cheap, and any number of threads may use it at
/// once.
class Shader {
public:
    Shader(const Shader&) = default;  // and no move, so none is ever empty
    Shader& operator=(const Shader&) = default;

    SHD_API const Reflection& reflection() const;

    /// The shape that the shader gives its output: the input's, unless it says otherwise. With a size, it has that, and
    /// the pixel aspect that goes with it.
    SHD_API Result<Shape> output_shape(Bindings& bindings, std::optional<std::pair<int, int>> size = {}) const;

    /// Whether each pixel of a target of this size depends on no other pixel of the input.
    SHD_API Result<bool> is_pointwise(Bindings& bindings, const Shape& target) const;

    /// Whether each colour of the output depends on the input's colour there and on nothing else, as with a LUT.
    SHD_API Result<bool> maps_colours(Bindings& bindings, const Shape& target) const;

    /// Its warnings with this input and this target, for which some hosts compile it again.
    SHD_API Result<std::vector<Diagnostic>> warnings(Bindings& bindings, const Shape& target) const;

    /// Whether it is to run twice for each input: after `Bindings::set_field(0)`, and after `set_field(1)`.
    SHD_API Result<bool> draws_fields(Bindings& bindings) const;

    /// Whether every frame is sure to be opaque, with these parameters and with any pictures of these formats.
    /// That leaves aside pixels where the arithmetic meets a NaN.
    SHD_API Result<bool> is_opaque(Bindings& bindings, const Shape& target, const RunOptions& options = {}) const;

    /// Makes one frame. The target may have any size and format. A picture that it overlaps is copied first.
    SHD_API Result<> run(Bindings& bindings, const MutableImageView& target, const RunOptions& options = {}) const;

    /// Generates the machine code that `run` would otherwise generate when first called.
    SHD_API Result<> prepare(Bindings& bindings, const Shape& target, const RunOptions& options = {}) const;

    /// The code at a stage of compilation. Those up to the optimised scalar code need none of the later arguments.
    SHD_API Result<std::string> dump(Stage stage, Bindings& bindings, const Shape& target,
                                     const RunOptions& options = {}) const;

private:
    friend class Bindings;
    friend Result<Shader> compile(std::string_view source, const CompileOptions& options);
    friend Result<Shader> chain(std::span<const Shader> shaders);
    explicit Shader(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

    std::shared_ptr<const Compiled> compiled_;
};

SHD_API Result<Shader> compile(std::string_view source, const CompileOptions& options = {});

/// Compiles the shader of this name in `library()`.
SHD_API Result<Shader> compile_library(std::string_view name, const CompileOptions& options = {});

/// A shader in which each of these reads the result of the one before. A parameter or a texture of one link is named
/// `sharpen.amount`, by the name that it was compiled under, or `2.amount`, by its place. `amount` alone sets them all.
SHD_API Result<Shader> chain(std::span<const Shader> shaders);
inline Result<Shader> chain(std::initializer_list<Shader> shaders) { return chain(std::span(shaders)); }

/// A name that may stand at some place in a source.
struct Completion {
    enum class Kind : uint8_t { Variable, Member, Function, Intrinsic, Type, Macro };

    std::string name;
    Kind kind = Kind::Variable;
    std::string detail{};  ///< a value's type, or a function's parameters in brackets
};

/// What may stand for the word that ends at byte `offset`, whatever has been typed of it: the members after a dot, or
/// else all that is in scope. The text need not compile. Keywords and the language's own types are left out.
SHD_API Result<std::vector<Completion>> complete(std::string_view source, size_t offset,
                                                 const CompileOptions& options = {});

struct Signature {
    struct Value {
        std::string name;  ///< empty for the result
        std::string type;
        /// A letter for each number: `f`loat, `i`nt, `u`int or `b`ool. Matrices go row by row.
        std::string kinds;
    };

    /// What `Script::find` takes: `tone`, or `tone(float3, int)` if there are several.
    std::string name;
    std::vector<Value> inputs;   ///< the `in` and `inout` parameters
    std::vector<Value> outputs;  ///< the result, and then the `out` and `inout` parameters
};

/// A compiled function of a script. It is shared as a `Shader` is.
class Function {
public:
    Function(const Function&) = default;
    Function& operator=(const Function&) = default;

    SHD_API const Signature& signature() const;
    /// Its parameters are the script's uniforms.
    SHD_API const Reflection& reflection() const;

    /// Takes the numbers of all inputs, one after another, and gives those of the outputs.
    SHD_API Result<std::vector<double>> call(Bindings& bindings, std::span<const double> arguments,
                                             const RunOptions& options = {}) const;
    Result<std::vector<double>> call(Bindings& bindings, std::initializer_list<double> arguments,
                                     const RunOptions& options = {}) const {
        return call(bindings, std::span(arguments), options);
    }

    /// Calls it for each value of the arrays. An input with one value serves every call. An output may be an input.
    SHD_API Result<> map(Bindings& bindings, std::span<const ArrayView> inputs,
                         std::span<const MutableArrayView> outputs, const RunOptions& options = {}) const;
    Result<> map(Bindings& bindings, std::initializer_list<ArrayView> inputs,
                 std::initializer_list<MutableArrayView> outputs, const RunOptions& options = {}) const {
        return map(bindings, std::span(inputs), std::span(outputs), options);
    }

private:
    friend class Bindings;
    friend class Script;
    explicit Function(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

    std::shared_ptr<const Compiled> compiled_;
};

/// A checked source, which needs no entry, and is native unless the options name a host.
/// It is shared as a `Shader` is.
class Script {
public:
    Script(const Script&) = default;
    Script& operator=(const Script&) = default;

    SHD_API std::span<const Signature> functions() const;

    /// Compiles one.
    SHD_API Result<Function> find(std::string_view name) const;

private:
    struct Text;
    friend Result<Script> compile_script(std::string_view source, const CompileOptions& options);
    explicit Script(std::shared_ptr<const Text> text) : text_(std::move(text)) {}

    std::shared_ptr<const Text> text_;
};

SHD_API Result<Script> compile_script(std::string_view source, const CompileOptions& options = {});

/// The arguments of one stream of frames or calls, and what is remembered from one to the next.
/// One thread at a time may use it.
class Bindings {
public:
    SHD_API explicit Bindings(const Shader& shader);
    SHD_API explicit Bindings(const Function& function);
    SHD_API Bindings(Bindings&& other) noexcept;
    SHD_API Bindings& operator=(Bindings&& other) noexcept;
    SHD_API ~Bindings();

    /// One number fills a vector.
    SHD_API Result<> set(std::string_view parameter, std::span<const double> values);
    SHD_API Result<> set(const Parameter& parameter, std::span<const double> values);
    template <class Key> Result<> set(const Key& parameter, std::initializer_list<double> values) {
        return set(parameter, std::span(values));
    }
    template <class Key> Result<> set(const Key& parameter, double value) { return set(parameter, {value}); }
    /// Numbers with commas between them, true or false, #RRGGBB or #RRGGBBAA, the name of a choice, or an HLSL
    /// expression of `shd_time`, `shd_frame` and `shd_duration`.
    SHD_API Result<> set(std::string_view parameter, std::string_view text);

    SHD_API Result<std::vector<double>> get(std::string_view parameter) const;

    /// The pixels are not copied, and must last as long as runs read them.
    SHD_API Result<> set_input(const ImageView& picture);
    SHD_API Result<> set_texture(std::string_view name, const ImageView& picture);

    /// The frame after the one that `set_input` has just given. Without it, that one stands for it.
    SHD_API Result<> set_next_input(const ImageView& picture);

    SHD_API void set_time(int64_t frame, double seconds);
    /// When the stream ends. Until it is set, that is never.
    SHD_API void set_duration(double seconds);
    SHD_API void set_field(int field);

    /// Those of the latest run, until the next.
    SHD_API std::span<const Reduction> reductions() const;

private:
    friend class Function;
    friend class Shader;
    /// Both throw if there is none.
    Stream& stream() const;
    Stream& stream_of(const Compiled& compiled) const;

    std::unique_ptr<Stream> stream_;
};

struct LibraryShader {
    std::string_view name;
    std::string_view summary;
    std::string_view source;
};

/// The standard library, in order of name.
SHD_API std::span<const LibraryShader> library();

}  // namespace shd
