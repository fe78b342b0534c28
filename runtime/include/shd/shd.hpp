#pragma once

#include <functional>
#include <memory>

#include "shd/image.hpp"
#include "shd/result.hpp"

/// Compiles HLSL pixel shaders and runs them on pictures in memory. Nothing here prints or opens a file.
namespace shd {

std::string_view version();

/// Whose conventions a source follows.
enum class Host : uint8_t { Auto, Native, Mpc, Wpf, VirtualDub, Obs };

std::string_view name_of(Host host);

/// What a shader sees: red, green and blue; Y, Cb and Cr as stored; or each plane in a run of its own.
enum class Space : uint8_t { Rgb, Yuv, Planes };

struct Source {
    std::string name;  ///< for messages; the same for every way of spelling one file
    std::string text;
};

struct CompileOptions {
    std::string name = "<shader>";
    /// These win over the source's own `#define`.
    std::vector<std::pair<std::string, std::string>> defines{};
    /// Finds what `includer` asks for. Without it, only the library's own headers can be included.
    std::function<std::optional<Source>(std::string_view name, std::string_view includer)> include{};
    std::string entry{};
    std::string technique{};
    Host host = Host::Auto;
    /// Wins over what the source asks for.
    std::optional<Space> space{};
    /// The text is statements or one expression over `pixel`, `uv`, `xy` and `src`.
    bool is_snippet = false;
    /// Rounds every operation as written, so that all back ends give the same bits.
    bool precise = false;
};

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
};

struct Texture {
    enum class Role : uint8_t { Input, Extra, Target, Counters, PreviousInput, PreviousOutput };

    std::string name;
    Role role = Role::Extra;
    bool is_optional = false;    ///< an extra one that reads as transparent black until it is set
    std::string default_file{};  ///< the picture that the source suggests; the library never opens it
};

struct Pass {
    std::string name;
    std::string target;  ///< a texture's name; empty for the output, and for a pass that only counts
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
};

enum class Backend : uint8_t { Auto, Interpreter, Sse2, Avx2, Avx512 };
enum class Filter : uint8_t { Point, Linear };
enum class Address : uint8_t { Clamp, Wrap, Mirror, Border };
enum class Alpha : uint8_t { Auto, Shader, Source, Opaque };

std::string_view name_of(Backend backend);
bool is_available(Backend backend);
/// What `Backend::Auto` stands for on this machine.
Backend best_backend();

struct RunOptions {
    Backend backend = Backend::Auto;
    int threads = 0;  ///< 0 for one on each core
    /// These override every sampler.
    std::optional<Filter> filter{};
    std::optional<Address> address{};
    /// Of subsampled chroma: `Point` repeats and averages it, and `Linear` filters it at its siting. The
    /// default is `Point` if the output is laid out as the input and the shader is pointwise.
    std::optional<Filter> chroma{};
    Alpha alpha = Alpha::Auto;
    uint32_t max_iterations = 1'000'000;
};

enum class Stage : uint8_t { Vector, VectorOptimised, Scalar, ScalarOptimised, Assembly };

class Bindings;
class Effect;
class Instance;

/// A compiled shader. It never changes, copies are cheap, and any number of threads may use it at once.
class Shader {
public:
    const Reflection& reflection() const;

    /// The shape that the shader gives its output: the input's, unless it says otherwise.
    Result<Shape> output_shape(Bindings& bindings) const;

    /// Whether each pixel of a target of this size depends on no other pixel of the input.
    Result<bool> is_pointwise(Bindings& bindings, const Shape& target) const;

    /// Makes one frame. The target may have any size and format, and must not overlap a texture.
    Result<> run(Bindings& bindings, const MutableImageView& target, const RunOptions& options = {}) const;

    /// Generates the machine code that `run` would otherwise generate when first called.
    Result<> prepare(Bindings& bindings, const Shape& target, const RunOptions& options = {}) const;

    /// The code at a stage of compilation. Only the assembly depends on the later arguments.
    Result<std::string> dump(Stage stage, Bindings& bindings, const Shape& target,
                             const RunOptions& options = {}) const;

private:
    friend class Bindings;
    friend Result<Shader> compile(std::string_view source, const CompileOptions& options);
    explicit Shader(std::shared_ptr<const Effect> effect) : effect_(std::move(effect)) {}
    Instance& instance_of(Bindings& bindings) const;

    std::shared_ptr<const Effect> effect_;
};

Result<Shader> compile(std::string_view source, const CompileOptions& options = {});

/// The arguments of one stream of frames, and what the shader remembers from frame to frame.
/// One thread at a time may use it.
class Bindings {
public:
    explicit Bindings(const Shader& shader);
    Bindings(Bindings&& other) noexcept;
    Bindings& operator=(Bindings&& other) noexcept;
    ~Bindings();

    /// One number fills a vector.
    Result<> set(std::string_view parameter, std::span<const double> values);
    Result<> set(std::string_view parameter, double value) { return set(parameter, {&value, 1}); }
    /// Numbers with commas between them, true or false, #RRGGBB or #RRGGBBAA, or the name of a choice.
    Result<> set(std::string_view parameter, std::string_view text);

    /// The pixels are not copied, and must last until `run` returns.
    Result<> set_input(const ImageView& picture);
    Result<> set_texture(std::string_view name, const ImageView& picture);

    void set_time(int64_t frame, double seconds);

private:
    friend class Shader;
    std::unique_ptr<Instance> instance_;
};

struct LibraryShader {
    std::string_view name;
    std::string_view summary;
    std::string_view source;
};

/// The standard library, in order of name.
std::span<const LibraryShader> library();

}  // namespace shd
