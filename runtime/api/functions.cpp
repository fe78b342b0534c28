// The public functions of scripts.
#include "api/backends.h"
#include "base/guard.h"
#include "base/parameters.h"
#include "compile/signatures.h"
#include "exec/stream.h"

namespace shd {
namespace {

/// The words of one value of each input or output.
struct Words {
    std::vector<syntax::Base> bases;
    std::vector<uint32_t> words;
    std::span<const Signature::Value> values;

    explicit Words(std::span<const Signature::Value> own) : values(own) {
        for (const Signature::Value& value : values)
            for (const char kind : value.kinds) bases.push_back(base_of(kind));
        words.resize(bases.size());
    }

    template <class View> std::vector<View> views() {
        std::vector<View> all;
        uint32_t* next = words.data();
        for (const Signature::Value& value : values) {
            all.emplace_back(next, value.kinds.size()).type = ArrayType::Record;
            next += value.kinds.size();
        }
        return all;
    }
};

}  // namespace

/// Each function is compiled from the start, with the includes that the first compilation found.
struct Script::Text {
    KeptSource source;
    std::vector<semantics::Signature> declared{};
    std::vector<Signature> functions{};
};

Result<Script> compile_script(std::string_view source, const CompileOptions& options) {
    return guarded<Script>([&] {
        const auto text = std::make_shared<Script::Text>(Script::Text{{source, options}});
        const semantics::Signature none;
        text->declared = Effect(source, text->source.options, level_for(options), &none).module.functions;
        text->source.seal();
        text->functions = publish(text->declared);
        return Script(text);
    });
}

std::span<const Signature> Script::functions() const { return text_->functions; }

Result<Function> Script::find(std::string_view name) const {
    return guarded<Function>([&] {
        return Function(std::make_shared<Compiled>(std::vector{
            std::make_shared<const Effect>(text_->source.text, text_->source.options, level_for(text_->source.options),
                                           &find_signature(name, text_->declared))}));
    });
}

const Signature& Function::signature() const { return compiled_->chain.links[0]->signature; }
const Reflection& Function::reflection() const { return compiled_->chain.reflection; }

Result<std::vector<double>> Function::call(Bindings& bindings, std::span<const double> arguments,
                                           const RunOptions& options) const {
    return guarded<std::vector<double>>([&] {
        Words in(signature().inputs);
        Words out(signature().outputs);
        if (arguments.size() != in.words.size())
            reject("'{}' takes {} number{}, not {}", signature().name, in.words.size(), in.words.size() == 1 ? "" : "s",
                   arguments.size());
        for (size_t n = 0; n < arguments.size(); ++n) {
            if (!can_hold(in.bases[n], arguments[n]))
                reject("number {} of '{}' is an integer, which cannot hold {}", n + 1, signature().name, arguments[n]);
            in.words[n] = to_word(arguments[n], in.bases[n]);
        }
        *map(bindings, in.views<ArrayView>(), out.views<MutableArrayView>(), options);
        std::vector<double> results(out.words.size());
        std::transform(out.words.begin(), out.words.end(), out.bases.begin(), results.begin(), to_number);
        return results;
    });
}

Result<> Function::map(Bindings& bindings, std::span<const ArrayView> inputs, std::span<const MutableArrayView> outputs,
                       const RunOptions& options) const {
    return guarded([&] {
        Stream& stream = bindings.stream_of(*compiled_);
        with_backend(options, stream,
                     [&](const jit::Backend& backend) { stream.map(inputs, outputs, options, backend); });
    });
}

}  // namespace shd
