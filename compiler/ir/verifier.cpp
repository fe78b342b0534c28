#include "ir/verifier.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "ir/printer.h"

namespace shd::ir {
namespace {

class Verifier {
public:
    Verifier(const Program& program, Form form) : program_(program), form_(form), scope_of_(program) {}

    std::string verify() {
        for (const Value v : program_.values()) {
            const char* fault = operand_fault(v);
            if (fault == nullptr) fault = region_fault(v);
            if (fault != nullptr) return std::string(fault) + ": " + to_text(program_, v);
        }
        return open_.empty() ? "" : "a region is never closed";
    }

private:
    struct Scope {
        Value opener;
        Value first_arm;  ///< the `if`, while in its `else`
        Value test;
        int awaited_nexts = 0;
    };

    const char* operand_fault(Value v) const {
        const Inst& inst = program_[v];
        const std::string_view signature = info(inst.op).signature;
        if (signature[0] != '*' && inst.kind != kind_of_letter(signature[0])) return "wrong kind of result";
        if (inst.width < 1 || inst.width > (inst.has(Scalar) || inst.has(Leaf) ? 1 : max_width)) return "wrong width";
        if ((inst.op == Op::ArrayLoad || inst.op == Op::ArrayStore) && inst.imm >= program_.array_sizes.size())
            return "no such array";
        for (unsigned n = 0; n < inst.arity(); ++n) {
            const Value arg = inst.args[n];
            if (arg >= v) return "operand is used before it is defined";
            if (form_ == Form::Structured && !may_use(inst, n)) return "operand is not visible";
            const Inst& operand = program_[arg];
            const char letter = signature[n + 1];
            if (letter != '?' && operand.kind != (letter == '*' ? inst.kind : kind_of_letter(letter)))
                return "wrong kind of operand";
            const bool fits = inst.op == Op::Compose ? inst.composed(n).index < operand.width
                                                     : operand.width == 1 || operand.width == inst.width;
            if (!fits) return "wrong width of operand";
        }
        return nullptr;
    }

    bool may_use(const Inst& inst, unsigned n) const {
        const Value arg = inst.args[n];
        const Value scope = scope_of_[arg];
        if (inst.op == Op::Exit) return closed_.test && scope == closed_.opener && arg < closed_.test;
        if (!scope || program_[arg].has(Leaf)) return true;
        if (inst.op == Op::Phi && n == 1 && scope == (closed_.first_arm ? closed_.first_arm : closed_.opener))
            return true;
        if (inst.op == Op::Phi && n == 2 && closed_.first_arm && scope == closed_.opener) return true;
        return std::any_of(open_.rbegin(), open_.rend(), [&](const Scope& open) { return open.opener == scope; });
    }

    bool inside(Op op) const { return !open_.empty() && program_[open_.back().opener].op == op; }

    const char* region_fault(Value v) {
        const Inst& inst = program_[v];
        if (form_ == Form::Predicated && (inst.op == Op::Else || inst.op == Op::Phi || inst.op == Op::Exit))
            return "not predicated";
        if (!open_.empty()) scope_of_[v] = open_.back().opener;
        switch (inst.op) {
        case Op::If:
        case Op::Loop: open_.emplace_back().opener = v; return nullptr;
        case Op::Else:
            if (!inside(Op::If)) return "no `if` is open";
            open_.back().first_arm = std::exchange(open_.back().opener, v);
            return nullptr;
        case Op::EndIf: return inside(Op::If) || inside(Op::Else) ? close() : "no `if` is open";
        case Op::Carried: {
            const Op before = program_[Value{v.index - 1}].op;
            if (before != Op::Loop && before != Op::Carried) return "not at the start of a loop";
            ++open_.back().awaited_nexts;
            return nullptr;
        }
        case Op::While:
            if (!inside(Op::Loop) || open_.back().test) return "no loop awaits its test";
            open_.back().test = v;
            return nullptr;
        case Op::Next: {
            const Inst& carried = program_[inst.args[0]];
            if (carried.op != Op::Carried || scope_of_[inst.args[0]] != scope_of_[v]) return "not carried by this loop";
            --open_.back().awaited_nexts;
            return carried.kind == program_[inst.args[1]].kind ? nullptr : "wrong kind of operand";
        }
        case Op::EndLoop:
            return inside(Op::Loop) && open_.back().test && open_.back().awaited_nexts == 0 ? close()
                                                                                            : "incomplete loop";
        case Op::Store:
        case Op::Store2:
        case Op::Store4: return open_.empty() ? nullptr : "a store is inside a region";
        default: return nullptr;
        }
    }

    const char* close() {
        closed_ = open_.back();
        open_.pop_back();
        return nullptr;
    }

    const Program& program_;
    Form form_;
    ValueMap<Value> scope_of_;
    std::vector<Scope> open_;
    Scope closed_;
};

}  // namespace

#ifdef SHD_VERIFY_IR
std::atomic<bool> verifies_passes = true;
#else
std::atomic<bool> verifies_passes = false;
#endif

std::string verify(const Program& program, Form form) { return Verifier(program, form).verify(); }

void check_pass(const Program& result, Form form) {
    if (!verifies_passes) return;
    if (const std::string fault = verify(result, form); !fault.empty()) throw std::logic_error(fault);
}

}  // namespace shd::ir
