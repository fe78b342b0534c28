#include "pixels/built_ins.h"

#include <map>
#include <mutex>

#include "base/library.h"
#include "front_end.h"
#include "passes/passes.h"

namespace shd {
namespace {

using namespace ir;

const Program& program_of(std::string_view header, std::string_view function) {
    static std::mutex mutex;
    static std::map<std::string, Program, std::less<>> programs;
    const std::lock_guard lock(mutex);
    if (const auto found = programs.find(function); found != programs.end()) return found->second;
    const Source source = library_header(header).value();
    FrontEnd front_end({});
    front_end.preprocess(source.name, source.text, {});
    const semantics::Module module = front_end.translate(
        {.entry = std::string(function), .technique = "", .checks_only_called_functions = true, .is_function = true},
        "");
    return programs[std::string(function)] =
               passes::remove_dead_code(passes::scalarise(module.passes[0].program, Rules::exact()));
}

}  // namespace

std::vector<Term> call_built_in(Builder& out, std::string_view header, std::string_view function,
                                std::initializer_list<Term> arguments) {
    const Program& program = program_of(header, function);
    ValueMap<Value> renamed(program);
    std::vector<Term> results;
    for (const Value v : program.values()) {
        Inst inst = program[v];
        for (Value& arg : inst.operands()) arg = renamed[arg];
        if (inst.op == Op::Store) results.emplace_back(out, inst.args[0]);
        else renamed[v] = inst.op == Op::Argument ? std::data(arguments)[inst.imm].in(out) : out.emit(inst);
    }
    return results;
}

}  // namespace shd
