#pragma once

#include <string>
#include <vector>

namespace shd::bench {

struct Timing {
    std::string name;
    std::vector<double> milliseconds{};  ///< in rising order

    double best() const { return milliseconds.front(); }
    double median() const { return milliseconds[milliseconds.size() / 2]; }
};

struct Row {
    std::string work;
    Timing compile;
    Timing ours;
    Timing copy;
    std::vector<Timing> peers;  ///< the fastest first
};

std::string as_table(const std::vector<Row>& rows);
std::string as_chart(const std::vector<Row>& rows);

}  // namespace shd::bench
