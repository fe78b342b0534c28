#include "support/ir_text.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <sstream>

namespace shd::test {
namespace {

using namespace ir;

Inst constant(const std::string& word) {
    if (word == "true" || word == "false") return {Op::Const, Kind::Bool, 1, word == "true" ? true_bits : 0};
    if (word.find_first_of(".n") != std::string::npos)
        return {Op::Const, Kind::Float, 1, std::bit_cast<uint32_t>(std::stof(word))};
    return {Op::Const, Kind::Int, 1, static_cast<uint32_t>(std::stoll(word, nullptr, 0))};
}

/// `fadd`, `uniform.f32` or `compose.f32x3`.
Inst operation(const std::string& word) {
    const size_t dot = std::min(word.find('.'), word.size());
    const auto found = std::find_if(op_table.begin(), op_table.end(),
                                    [&](const OpInfo& op) { return op.name == word.substr(0, dot); });
    if (found == op_table.end()) throw std::invalid_argument("no such op: " + word);
    Inst inst{static_cast<Op>(found - op_table.begin()), kind_of_letter(found->signature[0])};
    if (dot < word.size()) inst.kind = kind_of_letter(word[dot + 1]);
    if (word.find('x', dot) != std::string::npos) inst.width = static_cast<uint8_t>(word.back() - '0');
    return inst;
}

}  // namespace

Program parse_ir(const std::string& text) {
    Program program;
    std::map<std::string, Value> names;
    const auto add = [&](const std::string& name, const Inst& inst) {
        names[name] = {program.size()};
        program.insts.push_back(inst);
    };
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::replace(line.begin(), line.end(), ',', ' ');
        std::istringstream stream(line.substr(0, line.find(';')));
        const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
        if (words.empty()) continue;
        if (words[0] == "array") {
            program.array_sizes.push_back(static_cast<uint32_t>(std::stoul(words[1])));
            continue;
        }
        auto word = words.begin() + (words[0][0] == '%' ? 2 : 0);
        Inst inst = operation(*word++);
        if (inst.op == Op::Const) inst = constant(*word++);
        if (inst.op == Op::Fetch) inst.imm = std::bit_cast<uint32_t>(Read{.filtering = Read::Unsampled});
        if (inst.has(Indexed)) inst.imm = MemoryOperand::of(std::stoi(*word), word->ends_with(":u8") ? 1 : 4);
        if (inst.has(Indexed)) ++word;
        for (size_t n = 0; word != words.end(); ++n, ++word) {
            const bool is_name = word->starts_with('%');
            const size_t dot = is_name ? word->find('.') : std::string::npos;
            if (!is_name && !names.contains(*word)) add(*word, constant(*word));
            inst.args[n] = names.at(word->substr(0, dot));
            if (dot != std::string::npos)
                inst.imm |= static_cast<uint32_t>(std::string("xyzw").find(word->back()) << 2 * n);
        }
        add(words[0], inst);
    }
    return program;
}

}  // namespace shd::test
