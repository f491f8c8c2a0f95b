#include "report/analysis/regzbot.hpp"

#include <algorithm>

#include "core/kernel/kernel.hpp"
#include "core/kernel/release.hpp"

namespace bootsift {

std::optional<std::string> introduced(const BisectSummary& summary) {
  const Over over = summary.settings.over;
  if (over == Over::commits && summary.outcome == BisectOutcome::found) {
    return summary.culprits.at(0).label;
  }
  const auto first_bad = std::ranges::find(summary.points, std::optional(true), &TestedPoint::on_bad_side);
  const auto last_good = std::find_if(std::make_reverse_iterator(first_bad), summary.points.rend(),
                                      [](const TestedPoint& point) { return point.on_bad_side == false; });
  if (first_bad == summary.points.end() || last_good == summary.points.rend()) {
    return std::nullopt;
  }
  if (over == Over::commits) {
    constexpr std::size_t digits = 12;
    return last_good->name.label.substr(0, digits) + ".." + first_bad->name.label.substr(0, digits);
  }
  const auto from = upstream_tag(last_good->name.label);
  const auto to = upstream_tag(first_bad->name.label);
  if (over != Over::kernels || !from || !to || !is_older(*from, *to)) {
    return std::nullopt;
  }
  return *from + ".." + *to;
}

}  // namespace bootsift
