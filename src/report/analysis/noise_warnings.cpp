#include "report/analysis/noise_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/stats/noise.hpp"
#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

std::string stall_text(const Results& results, const Strings& labels, std::size_t metric,
                       const NoiseSigns::Stall& stall) {
  return fmt::format("{} stalled in boot {}, under {}: {} where {} is usual", labels[metric], stall.boot,
                     results.configs[stall.config].name,
                     trim(fmt::format("{} {}", value_cell(stall.value), results.metrics[metric].unit)),
                     value_cell(stall.usual));
}

/// Trouble with the machine shows in many metrics at once, so each kind is told once, by its first few cases.
void tell_of(const Strings& cases, std::string_view advice, Strings& warnings) {
  constexpr std::size_t shown = 3;
  if (!cases.empty()) {
    warnings.push_back(fmt::format("{}. {}", join(first_few(cases, shown), "; "), advice));
  }
}

}  // namespace

Strings noise_warnings(const Results& results, const Strings& labels) {
  Strings warnings;
  Strings stalls;
  Strings drifts;
  Strings splits;
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    if (!results.metrics[metric].judged) {
      continue;
    }
    const NoiseSigns signs = find_noise_signs(results, metric);
    for (const auto& stall : signs.stalls) {
      if (stall.left_out) {
        warnings.push_back(stall_text(results, labels, metric, stall) +
                           ". It is left out of the test; look for what else ran then.");
      } else {
        stalls.push_back(stall_text(results, labels, metric, stall));
      }
    }
    if (signs.drift_percent) {
      drifts.push_back(
          fmt::format("{} drifted by {:+.1f}% over the run", labels[metric], *signs.drift_percent));
    }
    for (const auto& [config, distance] : signs.two_modes) {
      splits.push_back(fmt::format("{} has two modes, {:.1f}% apart, under {}", labels[metric], distance,
                                   results.configs[config].name));
    }
  }
  tell_of(stalls, "A boot's median ignores one stall. If they are frequent, look for background jobs.",
          warnings);
  tell_of(drifts,
          "Interleaving cancels steady drift, but it widens the intervals. Check the temperature, and for "
          "data that piles up.",
          warnings);
  tell_of(splits,
          "Such noise makes false alarms likelier with a small, fixed `boots`. Try [measure] cpus, governor "
          "and turbo.",
          warnings);
  return warnings;
}

}  // namespace bootsift
