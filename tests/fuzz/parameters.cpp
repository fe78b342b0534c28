// Gives the input to a parameter of each kind.
#include "fuzz/target.h"

namespace shd::test {

void fuzz_parameters(std::string_view input) {
    static const Shader shader = *compile(R"(
        float gain; int count; uint mask; bool flag; half2 pair; int3 steps; float2x2 turn; float weights[5];
        float3 tint < string widget = "color"; >; float4 key; int mode < string choices = "soft, hard"; >;
        float4 main() : COLOR { return 0; })");
    Bindings bindings(shader);
    survives(bindings.set(input, 1));
    for (const Parameter& parameter : shader.reflection().parameters) {
        const std::vector<double> before = *bindings.get(parameter.name);
        const bool is_taken = survives(bindings.set(parameter.name, input));
        const std::vector<double> after = *bindings.get(parameter.name);
        require(is_taken || after == before, "a value that was refused changed the parameter");
        require(survives(bindings.set(parameter.name, after)), "a parameter refuses its own value");
    }
}

}  // namespace shd::test
