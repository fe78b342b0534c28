#include "opencl/source.h"

#include "opencl/spelling.h"
#include "opencl/statements.h"

namespace shd::jit::opencl {
namespace {

using namespace ir;

/// A short program waits mostly for memory, so its rows are unrolled and their loads go first.
constexpr uint32_t longest_unrolled = 160;
/// Each takes a register for each row.
constexpr size_t most_loads_ahead = 4;

std::string type_of_unit(uint32_t element, size_t parts) {
    return fmt::format("{}{}",
                       element == 1   ? "uchar"
                       : element == 2 ? "ushort"
                                      : "uint",
                       parts == 1 ? "" : fmt::to_string(parts));
}

class KernelWriter {
public:
    KernelWriter(const Work& work, const Plan& plan)
        : work_(work), plan_(plan), pass_(*work.pass.program), statements_(pass_, plan, false, out_) {
        for (const Value v : pass_.values()) {
            const Inst& inst = pass_[v];
            if (inst.op != Op::Load || inst.imm == uniform_plane) continue;
            if (plan.turns_in_tile && is_turned_load(pass_, inst) && turned_.size() < most_loads_ahead)
                turned_.insert(v);
            else if (pass_[inst.args[0]].has(Leaf) && pass_[inst.args[1]].op == Op::Row) straight_.insert(v);
        }
        if (!is_unrolled() || straight_.size() + turned_.size() > most_loads_ahead) straight_.clear();
    }

    std::string run() && {
        open_kernel();
        declare_local_memory();
        open_stage("pass", pass_);
        load_straight();
        for (const Value load : turned_) load_turned(load);
        draw();
        out_.close();
        if (plan_.packing || !plan_.local_counters.empty()) barrier();
        if (plan_.packing) pack(*plan_.packing);
        for (const auto& [number, length] : plan_.local_counters) {
            out_.line("for (uint n = item; n < {}; n += {})", length, plan_.group_size);
            out_.line("    if (local_counters{0}[n] != 0) atomic_add(&counters{0}[n], local_counters{0}[n]);", number);
        }
        out_.close();
        return std::move(out_).finish();
    }

private:
    bool is_unrolled() const { return !plan_.has_loops && pass_.size() <= longest_unrolled; }
    void barrier() { out_.line("barrier(CLK_LOCAL_MEM_FENCE);"); }

    void open_rows(bool unrolls) {
        out_.line("#pragma unroll{}", unrolls ? "" : " 1");
        out_.open("for (uint n = 0; n < {}; ++n)", plan_.item_rows);
    }

    void open_kernel() {
        out_.line("kernel __attribute__((reqd_work_group_size({}, 1, 1))) void draw(", plan_.group_size);
        out_.line("        global const uint* restrict pass_words, uint pass_width, uint pass_height,");
        if (plan_.packing)
            out_.line("        global const uint* restrict packer_words, uint packer_width, uint packer_height,");
        const auto constness = [](const Plan::Buffer& buffer) { return buffer.use == buffer.Source ? "const " : ""; };
        for (const Plan::Buffer& buffer : plan_.buffers)
            out_.line("        global {1}uchar* restrict {0}_buffer, ulong {0}_offset, uint {0}_stride,",
                      name_of(buffer), constness(buffer));
        out_.open("        uint first_row{})",
                  plan_.has_loops ? ", uint max_iterations, volatile global uint* has_failed" : "");
        for (const Plan::Buffer& buffer : plan_.buffers) {
            const uint32_t element = std::min(Plan::plane_of(buffer, *work_.pass.job).element, buffer.unit);
            out_.line("typedef {} {}_unit;", type_of_unit(element, buffer.unit / element), name_of(buffer));
            out_.line("global {1}{0}_unit* {0} = (global {1}{0}_unit*)({0}_buffer + {0}_offset);", name_of(buffer),
                      constness(buffer));
        }
        out_.line("const uint item = get_local_id(0);");
        out_.line("const uint left = get_group_id(0) * {} - {}, top = first_row + get_group_id(1) * {};",
                  plan_.own_width(), reach(), plan_.tile_height());
    }

    uint32_t reach() const { return plan_.packing ? plan_.packing->reach : 0; }

    void declare_local_memory() {
        if (plan_.tile_words() > 0) out_.line("local uint tile[{}];", plan_.tile_words());
        for (const auto& [number, length] : plan_.local_counters) {
            out_.line("local uint local_counters{}[{}];", number, length);
            out_.line("for (uint n = item; n < {}; n += {}) local_counters{}[n] = 0;", length, plan_.group_size,
                      number);
        }
        if (!plan_.local_counters.empty()) barrier();
    }

    void open_stage(std::string_view stage, const Program& program) {
        if (plan_.group_size == plan_.tile_items()) out_.open("");
        else
            out_.open("for (uint item = get_local_id(0); item < {}; item += {})", plan_.tile_items(), plan_.group_size);
        out_.line("const uint width = {0}_width, height = {0}_height;", stage);
        out_.line(
            "global const uint *columns = {}_words, *rows = columns + {} * width, *uniforms = rows + {} * height;",
            stage, program.count_of(Op::Column), program.count_of(Op::Row));
        if (&program == &pass_)
            out_.line("const uint column = item % {0}, row = item / {0} * {1};", tile_width, plan_.item_rows);
    }

    /// Past the edge of the picture an item reads what the last does.
    void declare_clamped(std::string_view column, std::string_view row) {
        out_.line("const uint x = min(left + {}, width - 1), y = min(top + {}, height - 1);", column, row);
    }

    void load_straight() {
        if (straight_.empty()) return;
        for (const Value load : straight_) out_.line("uint ahead{}[{}];", load.index, plan_.item_rows);
        open_rows(true);
        declare_clamped("column", "row + n");
        for (const Value load : straight_) out_.line("ahead{}[n] = {};", load.index, statements_.load(pass_[load]));
        out_.close();
    }

    /// Items take `run` neighbours of the source's row at a time, from the one at `x` and `y`.
    void open_turned(uint32_t run) {
        const uint32_t items_down = plan_.tile_height() / run;
        out_.line("#pragma unroll");
        out_.open("for (uint n = 0; n < {}; ++n)", plan_.item_rows / run);
        out_.line("const uint across = item / {0} + n * {1}, down = item % {0} * {2};", items_down,
                  plan_.group_size / items_down, run);
        declare_clamped("across", "down");
    }

    void load_turned(Value load) {
        const Inst& inst = pass_[load];
        const Plan::Buffer& source = plan_.find(Plan::Buffer::Source, inst.port().plane);
        const uint32_t bytes = std::bit_ceil(inst.port().bytes());
        const uint32_t run = sizeof(uint32_t) / bytes;
        // With one word more than a column, the pixels of a row lie in different banks of local memory.
        const auto cell = [&](std::string_view across, std::string_view down) {
            return fmt::format("((local {}*)tile)[{} * {} + {}]", type_of_unit(bytes, 1), across,
                               plan_.tile_height() + run, down);
        };
        const uint32_t table = pass_[inst.args[0]].imm;
        const int slope = plan_.slopes[0][1][table];
        const bool has_runs = run > 1 && slope != 0 && source.unit == bytes;

        out_.line("// The row read follows x, so items read down the tile, and then take their own pixels from it.");
        if (has_runs) {  // narrow pixels come faster as whole words, where those are aligned
            out_.open("if (top + {0} <= height && ({1}_offset | ({1}_stride | (ROWS({2})[0] + {3})) * {4}) % 4 == 0)",
                      plan_.tile_height(), name_of(source), table, slope > 0 ? 0 : 1, bytes);
            open_turned(run);
            out_.line("*(local {0}*)&{1} = (*(global const {0}*)(&{2} - {3})).s{4};", type_of_unit(bytes, run),
                      cell("across", "down"), statements_.load(inst), slope > 0 ? 0 : run - 1,
                      slope > 0 ? std::string_view("0123", run) : std::string_view("3210").substr(4 - run));
            out_.close();
            out_.reopen("else");
        }
        open_turned(1);
        out_.line("{} = {};", cell("across", "down"), statements_.load(inst));
        out_.close();
        if (has_runs) out_.close();
        barrier();
        out_.line("uint ahead{}[{}];", load.index, plan_.item_rows);
        open_rows(true);
        out_.line("ahead{}[n] = {};", load.index, cell("column", "row + n"));
        out_.close();
        if (plan_.packing || load != *turned_.rbegin()) barrier();
    }

    void draw() {
        out_.line("const uint x = left + column;");
        out_.open("if (x < width && column < {})", plan_.own_width() + reach());
        open_rows(is_unrolled());
        // With a branch here, a compiler would move the loads back behind it. So the last row is drawn again instead.
        if (!is_unrolled()) out_.line("if (top + row + n >= height) break;");
        out_.line("const uint y = min(top + row + n, height - 1);");
        if (pass_.count_of(Op::Count) > 0)
            out_.line("const bool is_own = y == top + row + n && column >= {};", reach());
        std::set<Value> ahead = straight_;
        ahead.insert(turned_.begin(), turned_.end());
        statements_.print(ahead);
        if (plan_.has_loops) {
            out_.line("continue;");
            out_.line("failed: *has_failed = 1;");
            out_.line("break;");
        }
        out_.close();
        out_.close();
    }

    void pack(const Packing& packing) {
        const uint32_t columns = plan_.own_width() / packing.pixels * packing.columns;
        const uint32_t lanes = std::bit_ceil(columns);
        open_stage("packer", *work_.packer.program);
        out_.line("const uint x = get_group_id(0) * {} + item % {};", columns, lanes);
        out_.open("if (x < width && item % {} < {})", lanes, columns);
        out_.line("#pragma unroll");
        out_.open("for (uint n = 0; n < {}; n += {})", plan_.tile_height() >> packing.halving,
                  plan_.tile_items() / lanes);
        out_.line("const uint y = min((top >> {}) + item / {} + n, height - 1);", packing.halving, lanes);
        Statements(*work_.packer.program, plan_, true, out_).print();
        for (int n = 0; n < 3; ++n) out_.close();
    }

    const Work& work_;
    const Plan& plan_;
    const Program& pass_;
    Text out_;
    Statements statements_;
    std::set<Value> straight_;
    std::set<Value> turned_;
};

}  // namespace

std::string kernel_source(const Work& work, const Plan& plan) {
    const std::string kernel = KernelWriter(work, plan).run();
    return fmt::format("#pragma OPENCL FP_CONTRACT OFF\n"
                       "#define COLUMNS(table) (columns + table * width)\n"
                       "#define ROWS(table) (rows + table * height)\n"
                       "#define STRIP(plane, x, y) tile[(plane * {} + (y)) * {} + (x)]\n\n{}{}",
                       plan.tile_height(), tile_width, helpers_for(kernel), kernel);
}

}  // namespace shd::jit::opencl
