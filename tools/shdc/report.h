#pragma once

#include "media/output_file.h"
#include "shd/shd.hpp"

namespace shd::command {

/// The file that `--report` writes, as CSV or JSON.
class Report {
public:
    struct Row {
        std::string file;  ///< only in a run of many
        int64_t frame = 0;
        double seconds = 0;
        std::vector<Reduction> reductions;
    };

    explicit Report(const std::string& path);

    void add(const Row& row);
    void finish();

private:
    void add_csv(const Row& row);
    void add_json(const Row& row);

    bool is_json_;
    media::OutputFile file_;
    std::string header_;
    int64_t rows_ = 0;
};

}  // namespace shd::command
