#include "report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace shd::bench {

std::string as_table(const std::vector<Ratio>& ratios) {
    std::string text = "| Times compared | Ratio |\n|---|---|\n";
    for (const Ratio& ratio : ratios) text += fmt::format("| {} | {:.2f} |\n", ratio.name, ratio.value);
    return text;
}

std::string as_table(const std::vector<Row>& rows) {
    const auto times = [](const Timing& timing) {
        return fmt::format("{:.2f} ({:.2f})", timing.best(), timing.median());
    };
    std::string text = "| Work | shd, ms | Best peer, ms | shd / best peer | shd / memcpy | Compile, ms | shd / other "
                       "peers |\n|---|---|---|---|---|---|---|\n";
    for (const Row& row : rows) {
        const Timing& best = row.peers.front();
        std::vector<std::string> others;
        for (auto peer = row.peers.begin() + 1; peer != row.peers.end(); ++peer)
            others.push_back(fmt::format("{} {:.2g}", peer->name, row.ours.best() / peer->best()));
        text += fmt::format("| {} | {} | {} {} | {:.2f} | {:.2f} | {:.2f} | {} |\n", row.work, times(row.ours),
                            best.name, times(best), row.ours.best() / best.best(), row.ours.best() / row.copy.best(),
                            row.compile.median(), fmt::join(others, ", "));
    }
    return text;
}

std::string as_chart(std::vector<Row> rows) {
    // One or two of each kind of work, with those where a peer wins by most.
    const std::set<std::string> shown{"resize to 720p",
                                      "resize to 2160p",
                                      "gaussian_blur, sigma 2",
                                      "sharpen",
                                      "overlay of a logo",
                                      "a 3x3 filter on planes",
                                      "lut",
                                      "tonemap",
                                      "deinterlace",
                                      "gray",
                                      "yuv420p to rgba",
                                      "transpose rgba"};
    std::erase_if(rows, [&](const Row& row) { return !shown.contains(row.work); });
    constexpr int left = 170;
    constexpr int unit = 120;
    constexpr int line = 24;
    const size_t bottom = line * (rows.size() + 2);
    std::string svg = fmt::format(
        R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="560" height="{}" font-family="sans-serif" font-size="13">)svg"
        R"(<rect width="100%" height="100%" fill="white"/>)"
        R"(<text x="{}" y="20">shd's time, divided by the best peer's; shorter is better</text>)",
        bottom, left);
    for (size_t n = 0; n < rows.size(); ++n) {
        const double ratio = rows[n].ours.best() / rows[n].peers.front().best();
        const double length = unit * std::min(ratio, 2.2);
        const size_t y = line * (n + 2);
        svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", left - 8, y, rows[n].work);
        svg += fmt::format(R"(<rect x="{}" y="{}" width="{:.0f}" height="16" fill="{}"/>)", left, y - 13, length,
                           ratio <= 1 ? "#2a7ab0" : "#c8702a");
        svg += fmt::format("<text x=\"{:.0f}\" y=\"{}\">{:.2f} of {}</text>\n",
                           left + std::max<double>(length, unit) + 8, y, ratio, rows[n].peers.front().name);
    }
    return svg + fmt::format("<path d=\"M{} 30V{}\" stroke=\"#444\"/></svg>\n", left + unit, bottom - 14);
}

}  // namespace shd::bench
