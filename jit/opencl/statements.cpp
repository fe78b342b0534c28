#include "opencl/statements.h"

#include <fmt/ranges.h>

#include "opencl/spelling.h"

namespace shd::jit::opencl {

using namespace ir;

namespace {

/// A pixel that loops looks this often at whether another has met the limit.
constexpr uint32_t iterations_between_looks = 1024;
/// Drivers limit the nesting of braces, and each arm of an else-if chain lies one deeper. So deeper branches jump.
constexpr uint32_t deepest_braces = 24;

}  // namespace

std::string name_of(uint32_t job, const Config::Argument& plane) {
    constexpr std::array uses{"source", "target", "counters"};
    return fmt::format("{}{}_{}", uses[plane.use], job, plane.number);
}

Statements::Statements(const Program& program, const Config& config, uint32_t job, Text& out)
    : program_(program),
      config_(config),
      job_(job),
      phase_(config.phases[job]),
      out_(out),
      regions_(program),
      is_variable_(program) {
    const ValueMap<Value> last_uses = find_last_uses(program, regions_);
    for (const Value v : program.values()) {
        const Value region = regions_.parent[v];
        if (!region || program[v].kind == Kind::None) continue;
        is_variable_[v] = program[v].op == Op::Carried || last_uses[v] > regions_.end[region];
        if (is_variable_[v]) variables_.emplace(region, v);
    }
}

/// A leaf is spelt out at each use, so the device's compiler may keep it or load it again.
std::string Statements::name(Value v) const {
    const Inst& inst = program_[v];
    switch (inst.op) {
    case Op::Const: return literal(inst.kind, inst.imm);
    case Op::Uniform: return from_word(inst.kind, fmt::format("uniforms[{}]", inst.imm));
    case Op::Column:
    case Op::Row: {
        const bool is_row = inst.op == Op::Row;
        const char position = is_row ? 'y' : 'x';
        const std::string table = fmt::format("{}({})", is_row ? "ROWS" : "COLUMNS", inst.imm);
        const int slope = phase_.slopes[is_row ? 1 : 0][inst.imm];
        return from_word(inst.kind, slope == 0 ? fmt::format("{}[{}]", table, position)
                                               : fmt::format("({}[0] {} {})", table, slope > 0 ? '+' : '-', position));
    }
    default: return fmt::format("v{}", v.index);
    }
}

std::string Statements::word(Value v) const { return to_word(program_[v].kind, name(v)); }

std::string Statements::loop_word(const Inst& value) const {
    const auto [table, loop] = value.loop_table();
    return fmt::format("words{0}[loops[{1}].{2} + ({3} * loops[{1}].iterations + trip{1}){4}]", job_, loop,
                       value.is_column() ? "columns"
                       : value.is_row()  ? "rows"
                                         : "uniforms",
                       table,
                       value.is_column() ? " * width + x"
                       : value.is_row()  ? " * height + y"
                                         : "");
}

std::string Statements::cell(uint32_t job, uint32_t target, std::string_view x, std::string_view y) const {
    return fmt::format("window{0}_{1}[({3} - down{0}.x) * {4} + ({2} - across{0}.x)]", job, target, x, y,
                       config_.phases[job].lanes);
}

std::string Statements::load(const Inst& inst) const {
    const auto [x, y] = std::pair(name(inst.args[0]), name(inst.args[1]));
    const MemoryOperand operand = inst.memory();
    if (operand.plane == uniform_plane) return fmt::format("uniforms[{}]", x);
    if (const auto local = phase_.local_sources.find(operand.plane); local != phase_.local_sources.end())
        return cell(local->second.first, local->second.second, x, y);
    const Config::Argument& source = phase_.find(Config::Argument::Source, operand.plane);
    const std::string plane = name_of(job_, source);
    if (source.unit == operand.bytes()) return fmt::format("{0}[{1} * {0}_stride + {2}]", plane, y, x);
    return fmt::format("load_bytes({0} + ({1} * {0}_stride + {2} * {3}), {3})", plane, y, x, operand.bytes());
}

void Statements::print(const std::set<Value>& ahead) {
    for (size_t n = 0; n < program_.array_sizes.size(); ++n)
        if (program_.array_sizes[n] > 0) out_.line("uint array{}[{}];", n, program_.array_sizes[n]);
    if (may_fail_) out_.line("uint iterations = 0;");
    for (uint32_t n = 0; n < program_.count_of(Op::Repeats); ++n) out_.line("uint tests{0} = 0, trip{0} = -1;", n);
    for (Value v{0}; v.index < program_.size(); ++v) {
        const Inst& inst = program_[v];
        if (inst.has(Leaf)) continue;
        std::array<std::string, 4> in;
        for (size_t n = 0; n < inst.arity(); ++n) in[n] = name(inst.args[n]);
        switch (inst.op) {
        case Op::If:
        case Op::Else:
        case Op::EndIf: branch(v); break;
        case Op::Loop: open_loop(v); break;
        case Op::Carried: break;
        case Op::While: out_.line("if (!{}) break;", in[0]); break;
        case Op::Next: out_.line("const {} next_{} = {};", type_of(program_[inst.args[0]].kind), in[0], in[1]); break;
        case Op::EndLoop: close_loop(regions_.parent[v]); break;
        case Op::Repeats: test_counted_loop(v); break;
        case Op::LoopUniform:
        case Op::LoopColumn:
        case Op::LoopRow: define(v, from_word(inst.kind, loop_word(inst))); break;
        case Op::Load:
            define(v, from_word(inst.kind, ahead.contains(v) ? fmt::format("ahead{}[n]", v.index) : load(inst)));
            break;
        case Op::Store:
        case Op::Store2:
        case Op::Store4: store(inst); break;
        case Op::Count: count(inst); break;
        case Op::ArrayLoad: define(v, fmt::format("array{}[{}]", inst.imm, in[0])); break;
        case Op::ArrayStore: v = fill_array(v); break;
        case Op::Saturate:
        case Op::PackBytes:
            for (size_t n = 0; n < inst.arity(); ++n) in[n] = saturated(inst.args[n]);
            [[fallthrough]];
        default: define(v, spell(inst.op, in));
        }
    }
}

/// An integer that saturates to the same byte. A device caps, rounds and clamps in one instruction.
std::string Statements::saturated(Value v) const {
    const Inst& capped = program_[program_[v].op == Op::RoundToInt ? program_[v].args[0] : v];
    const bool is_code = capped.op == Op::FMin && program_.constant_float(capped.args[0]) == 255.0F;
    return is_code && !regions_.parent[v] && !regions_.parent[capped.args[1]]
               ? fmt::format("convert_uchar_sat_rte({})", name(capped.args[1]))
               : name(v);
}

void Statements::define(Value v, std::string_view expression) {
    if (is_variable_[v]) out_.line("{} = {};", name(v), expression);
    else out_.line("const {} {} = {};", type_of(program_[v].kind), name(v), expression);
}

/// An array starts as zeros, one store for each, and a driver would take minutes over thousands. So stores of one value
/// to consecutive places become a loop. Returns the last.
Value Statements::fill_array(Value first) {
    const Inst& store = program_[first];
    const std::optional<uint32_t> start = program_.constant_bits(store.args[0]);
    Value last = first;
    uint32_t count = 1;
    for (Value v{first.index + 1}; start && v.index < program_.size(); ++v) {
        const Inst& next = program_[v];
        if (next.has(Leaf)) continue;
        if (next.op != store.op || next.imm != store.imm || next.args[1] != store.args[1] ||
            program_.constant_bits(next.args[0]) != *start + count)
            break;
        last = v;
        ++count;
    }
    if (count == 1) out_.line("array{}[{}] = {};", store.imm, name(store.args[0]), name(store.args[1]));
    else
        out_.line("for (uint i = {}; i < {}; ++i) array{}[i] = {};", *start, *start + count, store.imm,
                  name(store.args[1]));
    return last;
}

void Statements::declare_what_leaves(Value region) {
    const auto [first, end] = variables_.equal_range(region);
    for (auto entry = first; entry != end; ++entry) {
        const Inst& inst = program_[entry->second];
        out_.line("{} {} = {};", type_of(inst.kind), name(entry->second),
                  inst.op == Op::Carried ? name(inst.args[0]) : literal(inst.kind, 0));
    }
}

void Statements::branch(Value marker) {
    const Op op = program_[marker].op;
    const Value region = op == Op::If ? marker : regions_.parent[marker];
    if (op == Op::If) declare_what_leaves(region);
    if (op == Op::If && ++depth_ <= deepest_braces) out_.open("if ({})", name(program_[region].args[0]));
    else if (op == Op::If) out_.line("if (!{}) goto else{};", name(program_[region].args[0]), region.index);
    else if (op == Op::Else && depth_ <= deepest_braces) out_.reopen("else");
    else if (op == Op::Else) out_.line("goto end{0}; else{0}:;", region.index);
    else if (depth_-- <= deepest_braces) out_.close();
    else out_.line("{}{}:;", regions_.middle[region] ? "end" : "else", region.index);
}

void Statements::open_loop(Value loop) {
    declare_what_leaves(loop);
    if (!is_plain(loop)) return out_.open("for (;;)");
    out_.line("#pragma unroll 8");
    out_.open("for (trip{0} = 0; trip{0} < loops[{0}].iterations; ++trip{0})", test_of(loop).imm);
}

/// Whether it is a counted loop that runs once and computes nothing for its test. A driver can then overlap its loads.
bool Statements::is_plain(Value loop) const {
    const auto computes = [](const Inst& inst) {
        return inst.op != Op::Carried && inst.op != Op::Repeats && !inst.has(Leaf);
    };
    return test_of(loop).op == Op::Repeats && !regions_.parent[loop] &&
           std::none_of(&program_[loop] + 1, &program_[regions_.middle[loop]], computes);
}

void Statements::test_counted_loop(Value test) {
    if (is_plain(regions_.parent[test])) return define(test, "true");
    const uint32_t number = program_[test].imm;
    define(test, fmt::format("tests{0} < loops[{0}].test_count && words{1}[loops[{0}].tests + tests{0}++] != 0", number,
                             job_));
    out_.line("trip{} += {};", number, name(test));
}

void Statements::close_loop(Value loop) {
    const auto [first, end] = variables_.equal_range(loop);
    for (auto entry = first; entry != end; ++entry)
        if (program_[entry->second].op == Op::Carried && regions_.end[entry->second])
            out_.line("{0} = next_{0};", name(entry->second));
    if (is_plain(loop)) {
        out_.close();
        if (may_fail_)
            out_.line("if ((iterations += trip{}) > max_iterations) goto failed{};", test_of(loop).imm, job_);
        return;
    }
    if (may_fail_)
        out_.line("if (iterations++ == max_iterations || (iterations % {} == 0 && *has_failed)) goto failed{};",
                  iterations_between_looks, job_);
    out_.close();
}

void Statements::store(const Inst& inst) {
    const MemoryOperand operand = inst.memory();
    if (phase_.local_targets.contains(operand.plane))
        return out_.line("{} = {};", cell(job_, operand.plane, "x", "y"), word(inst.args[0]));

    const Config::Argument& target = phase_.find(Config::Argument::Target, operand.plane);
    const std::string plane = name_of(job_, target);
    const size_t units = operand.bytes() * inst.arity() / target.unit;
    const std::string at = fmt::format("y * {}_stride + {}", plane, units == 1 ? "x" : fmt::format("x * {}", units));
    std::vector<std::string> words;
    for (const Value part : inst.operands()) words.push_back(word(part));
    if (units == 1) return out_.line("{0}[{1}] = ({0}_unit)({2});", plane, at, fmt::join(words, ", "));
    for (size_t n = 0; n < words.size(); ++n)
        out_.line("store_bytes({} + ({} + {}), {}, {});", plane, at, n * operand.bytes(), operand.bytes(), words[n]);
}

/// A pixel may be drawn twice, and then stores the same value twice, but must count once.
void Statements::count(const Inst& inst) {
    out_.line("if (is_own) atomic_add(&{}counters{}_{}[{}], {});",
              phase_.local_counters.contains(inst.imm) ? "local_" : "", job_, inst.imm, name(inst.args[0]),
              name(inst.args[1]));
}

}  // namespace shd::jit::opencl
