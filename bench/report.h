#pragma once

#include "timing.h"

namespace shd::bench {

struct Row {
    std::string work;
    Timing compile;
    Timing copy;
    Timing ours;
    std::vector<Timing> peers;  ///< the fastest first
};

struct Ratio {
    std::string name;
    double value;
};

std::string as_table(const std::vector<Ratio>& ratios);
std::string as_table(const std::vector<Row>& rows);
std::string as_chart(std::vector<Row> rows);

}  // namespace shd::bench
