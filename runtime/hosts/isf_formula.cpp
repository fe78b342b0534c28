#include "hosts/isf_formula.h"

#include "ir/float_math.h"
#include "semantics/intrinsics.h"
#include "syntax/lexer.h"

namespace shd {
namespace {

using namespace ir;

class FormulaReader {
public:
    FormulaReader(std::string_view text, Builder& out, LayoutBuilder& builder, syntax::Location at)
        : text_(text), out_(out), builder_(builder), at_(at) {
        // The lexer would report these at a place in another text.
        if (text.find("/*") != std::string_view::npos || text.find('\0') != std::string_view::npos) refuse();
        tokens_ = syntax::tokenise(text, at, builder.diagnostics);
        tokens_.emplace_back();
    }

    Term read() {
        const Term value = sum();
        if (tokens_[next_]) refuse();
        return value;
    }

private:
    [[noreturn]] void refuse() const {
        builder_.diagnostics.stop(at_, "the size '{}' is not understood", text_.substr(0, 200));
    }

    bool accept(std::string_view spelling) { return tokens_[next_].is(spelling) && ++next_ > 0; }

    Term sum() {
        Term value = product();
        for (bool adds = false; (adds = accept("+")) || accept("-");)
            value = adds ? value + product() : value - product();
        return value;
    }

    Term product() {
        Term value = factor();
        for (bool multiplies = false; (multiplies = accept("*")) || accept("/");)
            value = multiplies ? value * factor() : value / factor();
        return value;
    }

    Term factor() {
        const syntax::NestingGuard guard(depth_, builder_.diagnostics, at_, "brackets");
        builder_.diagnostics.use_budget(at_, 16 + builder_.module.uniforms.size());
        if (accept("-")) return -factor();
        const bool is_variable = accept("$");
        const syntax::Token token = tokens_[next_];
        if (!token.is("(") && token) ++next_;
        if (is_variable) return variable(token.text);
        if (const auto number = token.kind == syntax::Token::Number ? syntax::parse_number(token.text) : std::nullopt)
            return {out_, out_.constant(number->kind <= syntax::Number::Uint ? static_cast<float>(number->integer)
                                                                             : number->real)};

        if (!accept("(")) refuse();
        semantics::Operands arguments;
        size_t count = 0;
        do arguments[count++] = sum();
        while (count < arguments.terms.size() && accept(","));
        if (!accept(")")) refuse();
        if (token.is("(") && count == 1) return arguments[0];
        const semantics::Intrinsic* function =
            token.kind == syntax::Token::Name ? semantics::find_intrinsic(token.text, count) : nullptr;
        if (function == nullptr || function->signature != std::string(count + 1, 'T') ||
            function->domain > semantics::Intrinsic::Numeric || token.text.starts_with("dd") || token.is("fwidth"))
            refuse();
        return function->by_vector(arguments);
    }

    Term variable(std::string_view name) {
        const bool is_side = name == "WIDTH" || name == "HEIGHT";
        const semantics::Uniform* uniform = builder_.find_uniform(is_side ? "shd_output_size" : name);
        if (uniform == nullptr) builder_.diagnostics.stop(at_, "a size names '${}', which is no input", name);
        const Term word(out_, out_.leaf(Op::Uniform, semantics::kind_of(uniform->base),
                                        uniform->offset + (name == "HEIGHT" ? 1 : 0)));
        return semantics::convert(word, uniform->base, syntax::Base::Float);
    }

    std::string_view text_;
    Builder& out_;
    LayoutBuilder& builder_;
    syntax::Location at_;
    syntax::Tokens tokens_;
    size_t next_ = 0;
    size_t depth_ = 0;
};

}  // namespace

semantics::Annotation isf_size(const std::array<std::string, 2>& formulas, LayoutBuilder& builder,
                               syntax::Location at) {
    Builder out;
    for (uint32_t axis = 0; axis < formulas.size(); ++axis) {
        const std::string_view usual = axis == 0 ? "$WIDTH" : "$HEIGHT";
        const Term side = FormulaReader(formulas[axis].empty() ? usual : formulas[axis], out, builder, at).read();
        apply(Op::Store, {max(floor(side), 1.0F)}, axis);
    }
    return {"size", "", {}, std::move(out).finish()};
}

}  // namespace shd
