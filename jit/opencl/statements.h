#pragma once

#include <set>

#include "ir/analysis.h"
#include "opencl/config.h"
#include "opencl/text.h"

namespace shd::jit::opencl {

/// The name in a kernel of one of its planes.
std::string name_of(uint32_t job, const Config::Argument& plane);

/// Prints the work of one pixel, in the names that `source.cpp` declares around it.
class Statements {
public:
    Statements(const ir::Program& program, const Config& config, uint32_t job, Text& out);

    /// The word that a load reads.
    std::string load(const ir::Inst& inst) const;
    /// The loads of `ahead` have been done, into an array each.
    void print(const std::set<ir::Value>& ahead = {});

private:
    std::string name(ir::Value v) const;
    std::string word(ir::Value v) const;
    std::string loop_word(const ir::Inst& value) const;
    std::string cell(uint32_t job, uint32_t target, std::string_view x, std::string_view y) const;
    std::string saturated(ir::Value v) const;
    void define(ir::Value v, std::string_view expression);
    ir::Value fill_array(ir::Value first);
    void declare_what_leaves(ir::Value region);
    void branch(ir::Value marker);
    void open_loop(ir::Value loop);
    const ir::Inst& test_of(ir::Value loop) const { return program_[program_[regions_.middle[loop]].args[0]]; }
    bool is_plain(ir::Value loop) const;
    void test_counted_loop(ir::Value test);
    void close_loop(ir::Value loop);
    void store(const ir::Inst& inst);
    void count(const ir::Inst& inst);

    const ir::Program& program_;
    const Config& config_;
    uint32_t job_;
    const Config::Phase& phase_;
    Text& out_;
    ir::Regions regions_;
    bool may_fail_ = has_uncounted_loop(program_);
    ir::ValueMap<bool> is_variable_;                 ///< declared before its region, which it outlives
    std::multimap<ir::Value, ir::Value> variables_;  ///< by region
    uint32_t depth_ = 0;                             ///< of branches
};

}  // namespace shd::jit::opencl
