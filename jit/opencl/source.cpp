// Prints the kernel of a group: one phase for each job, with a barrier between them and the windows in local memory.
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

void barrier(Text& out) { out.line("barrier(CLK_LOCAL_MEM_FENCE);"); }

class PhaseWriter {
public:
    PhaseWriter(const Program& program, const Config& config, uint32_t job, Text& out)
        : program_(program),
          config_(config),
          job_(job),
          phase_(config.phases[job]),
          out_(out),
          statements_(program, config, job, out) {
        for (const Value v : program.values()) {
            const Inst& inst = program[v];
            if (!inst.loads_pixels() || phase_.local_sources.contains(inst.memory().plane)) continue;
            if (job == 0 && config.transposes_in_tile && is_transposed_load(program, inst) &&
                transposed_.size() < most_loads_ahead)
                transposed_.insert(v);
            else if (program[inst.args[0]].has(Leaf) && program[inst.args[1]].op == Op::Row) straight_.insert(v);
        }
        if (!is_unrolled() || straight_.size() + transposed_.size() > most_loads_ahead) straight_.clear();
    }

    void run() {
        open();
        load_straight();
        for (const Value load : transposed_) load_transposed(load);
        draw();
        out_.close();
    }

private:
    bool is_unrolled() const { return !program_.has(Op::Loop) && program_.size() <= longest_unrolled; }

    void open_rows(bool unrolls) {
        out_.line("#pragma unroll{}", unrolls ? "" : " 1");
        out_.open("for (uint n = 0; n < {}; ++n)", phase_.item_rows);
    }

    void open() {
        if (config_.group_size == config_.tile_items()) out_.open("");
        else
            out_.open("for (uint item = get_local_id(0); item < {}; item += {})", config_.tile_items(),
                      config_.group_size);
        out_.line("const uint width = width{0}, height = height{0};", job_);
        out_.line("const uint left = across{0}.x, right = across{0}.y, top = down{0}.x, bottom = down{0}.y;", job_);
        out_.line("global const Loop* loops = (global const Loop*)words{};", job_);
        out_.line("global const uint* columns = (global const uint*)(loops + {});", program_.count_of(Op::Repeats));
        out_.line("global const uint *rows = columns + {} * width, *uniforms = rows + {} * height;",
                  program_.count_of(Op::Column), program_.count_of(Op::Row));
        out_.line("const uint column = item % {0}, row = item / {0} * {1};", phase_.lanes, phase_.item_rows);
    }

    /// Past the edge of its part an item reads what the last does. In an empty part, the bounds wrap.
    void declare_clamped(std::string_view column, std::string_view row) {
        out_.line("const uint x = min(left + {}, width - 1), y = min(top + {}, min(bottom - 1, height - 1));", column,
                  row);
    }

    void load_straight() {
        if (straight_.empty()) return;
        for (const Value load : straight_) out_.line("uint ahead{}[{}];", load.index, phase_.item_rows);
        open_rows(true);
        declare_clamped("column", "row + n");
        for (const Value load : straight_) out_.line("ahead{}[n] = {};", load.index, statements_.load(program_[load]));
        out_.close();
    }

    /// Items take `run` neighbours of the source's row at a time, from the one at `x` and `y`.
    void open_transposed(uint32_t run) {
        const uint32_t items_down = config_.tile_height() / run;
        out_.line("#pragma unroll");
        out_.open("for (uint n = 0; n < {}; ++n)", phase_.item_rows / run);
        out_.line("const uint across = (item + n * {1}) / {0}, down = (item + n * {1}) % {0} * {2};", items_down,
                  config_.group_size, run);
        declare_clamped("across", "down");
    }

    void load_transposed(Value load) {
        const Inst& inst = program_[load];
        const Config::Argument& source = phase_.find(Config::Argument::Source, inst.memory().plane);
        const uint32_t bytes = std::bit_ceil(inst.memory().bytes());
        const uint32_t run = sizeof(uint32_t) / bytes;
        // With one word more than a column, the pixels of a row lie in different banks of local memory.
        const auto cell = [&](std::string_view across, std::string_view down) {
            return fmt::format("((local {}*)tile)[{} * {} + {}]", type_of_unit(bytes, 1), across,
                               config_.tile_height() + run, down);
        };
        const uint32_t table = program_[inst.args[0]].imm;
        const int slope = phase_.slopes[1][table];
        const bool has_runs = run > 1 && slope != 0 && source.unit == bytes;

        out_.line("// The row read follows x, so items read down the tile, and then take their own pixels from it.");
        if (has_runs) {  // narrow pixels come faster as whole words, where those are aligned
            out_.open(
                "if (top + {0} <= bottom && ({1}_offset | ({1}_stride | (ROWS({2})[0] + top + {3})) * {4}) % 4 == 0)",
                config_.tile_height(), name_of(job_, source), table, slope > 0 ? "0" : "1 - 2 * top", bytes);
            open_transposed(run);
            out_.line("*(local {0}*)&{1} = (*(global const {0}*)(&{2} - {3})).s{4};", type_of_unit(bytes, run),
                      cell("across", "down"), statements_.load(inst), slope > 0 ? 0 : run - 1,
                      slope > 0 ? std::string_view("0123", run) : std::string_view("3210").substr(4 - run));
            out_.close();
            out_.reopen("else");
        }
        open_transposed(1);
        out_.line("{} = {};", cell("across", "down"), statements_.load(inst));
        out_.close();
        if (has_runs) out_.close();
        barrier(out_);
        out_.line("uint ahead{}[{}];", load.index, phase_.item_rows);
        open_rows(true);
        out_.line("ahead{}[n] = {};", load.index, cell("column", "row + n"));
        out_.close();
        if (load != *transposed_.rbegin()) barrier(out_);
    }

    void draw() {
        out_.line("const uint x = left + column;");
        out_.open("if (x < right{})", config_.phases.size() > 1 ? " && top < bottom" : "");
        open_rows(is_unrolled());
        // With a branch here, a compiler would move the loads back behind it. So the last row is drawn again instead.
        if (!is_unrolled()) out_.line("if (top + row + n >= bottom) break;");
        out_.line("const uint y = min(top + row + n, bottom - 1);");
        if (program_.has(Op::Count)) out_.line("const bool is_own = y == top + row + n;");
        std::set<Value> ahead = straight_;
        ahead.insert(transposed_.begin(), transposed_.end());
        statements_.print(ahead);
        if (has_uncounted_loop(program_)) {
            out_.line("continue;");
            out_.line("failed{}: *has_failed = 1;", job_);
            out_.line("break;");
        }
        out_.close();
        out_.close();
    }

    const Program& program_;
    const Config& config_;
    uint32_t job_;
    const Config::Phase& phase_;
    Text& out_;
    Statements statements_;
    std::set<Value> straight_;
    std::set<Value> transposed_;
};

void open_kernel(const Group& group, const Config& config, Text& out) {
    const auto constness = [](const Config::Argument& plane) {
        return plane.use == Config::Argument::Source ? "const " : "";
    };
    out.line("kernel __attribute__((reqd_work_group_size({}, 1, 1))) void draw(", config.group_size);
    for (uint32_t n = 0; n < config.phases.size(); ++n) {
        out.line("        global const uint* restrict words{0}, uint width{0}, uint height{0},", n);
        for (const Config::Argument& plane : config.phases[n].arguments)
            out.line("        global {1}uchar* restrict {0}_buffer, ulong {0}_offset, uint {0}_stride,",
                     name_of(n, plane), constness(plane));
    }
    out.open("        {}uint first_tile, uint end_tile{})",
             config.phases.size() > 1 ? "global const uint2* restrict bounds, " : "",
             config.may_fail ? ", uint max_iterations, volatile global uint* has_failed" : "");
    for (uint32_t n = 0; n < config.phases.size(); ++n)
        for (const Config::Argument& plane : config.phases[n].arguments) {
            const uint32_t element = std::min(plane.plane_in(group.jobs[n]).element, plane.unit);
            out.line("typedef {} {}_unit;", type_of_unit(element, plane.unit / element), name_of(n, plane));
            out.line("global {1}{0}_unit* {0} = (global {1}{0}_unit*)({0}_buffer + {0}_offset);", name_of(n, plane),
                     constness(plane));
        }
    out.line("const uint item = get_local_id(0), tile_x = get_group_id(0);");
}

void declare_bounds(const Config& config, Text& out) {
    const size_t jobs = config.phases.size();
    if (jobs == 1) {
        out.line("const uint2 across0 = (uint2)(tile_x * {}, width0), down0 = (uint2)(tile_y * {}, height0);",
                 tile_width, config.tile_height());
        return;
    }
    for (size_t n = 0; n < jobs; ++n)
        out.line("const uint2 across{0} = bounds[tile_x * {1} + {0}], down{0} = bounds[(get_num_groups(0) + tile_y) * "
                 "{1} + {0}];",
                 n, jobs);
}

void declare_local_memory(const Config& config, Text& out) {
    if (config.transposes_in_tile) out.line("local uint tile[{}];", config.transposing_words());
    for (size_t n = 0; n < config.phases.size(); ++n)
        for (const auto& [target, words] : config.phases[n].local_targets)
            out.line("local uint window{}_{}[{}];", n, target, words);
    for (const auto& [number, length] : config.phases[0].local_counters) {
        out.line("local uint local_counters0_{}[{}];", number, length);
        out.line("for (uint n = item; n < {}; n += {}) local_counters0_{}[n] = 0;", length, config.group_size, number);
    }
    if (!config.phases[0].local_counters.empty()) barrier(out);
}

}  // namespace

std::string kernel_source(const Group& group, const Config& config) {
    Text out;
    open_kernel(group, config, out);
    declare_local_memory(config, out);
    out.line("uint tile_y = first_tile + get_group_id(1);");
    if (config.draws_many_tiles()) out.open("for (; tile_y < end_tile; tile_y += get_num_groups(1))");
    declare_bounds(config, out);
    for (uint32_t n = 0; n < config.phases.size(); ++n) {
        if (n > 0) barrier(out);
        PhaseWriter(group.jobs[n].code->program, config, n, out).run();
    }
    if (config.draws_many_tiles()) {
        barrier(out);
        out.close();
    }
    for (const auto& [number, length] : config.phases[0].local_counters) {
        out.line("for (uint n = item; n < {}; n += {})", length, config.group_size);
        out.line("    if (local_counters0_{0}[n] != 0) atomic_add(&counters0_{0}[n], local_counters0_{0}[n]);", number);
    }
    out.close();
    const std::string kernel = std::move(out).finish();
    return fmt::format(
        "#pragma OPENCL FP_CONTRACT OFF\n"
        "#define COLUMNS(table) (columns + table * width)\n"
        "#define ROWS(table) (rows + table * height)\n"
        "typedef struct {{ uint iterations, test_count, tests, uniforms, columns, rows; }} Loop;\n\n{}{}",
        helpers_for(kernel), kernel);
}

}  // namespace shd::jit::opencl
