#pragma once

#include <span>

#include "core/model/results.hpp"

namespace bootsift {

/// Among fewer values, leaving out a stall would leave too little of their spread.
constexpr std::size_t least_to_leave_one_out = 5;

/// The index of the one value that is far worse than all the others, if there is one. The values are logs.
std::optional<std::size_t> find_stall(const std::vector<double>& logs, Better better);

/// The same for boots, where the stalled one has too few samples for its median to hide the stall.
std::optional<std::size_t> find_stalled_boot(std::span<const BootSamples> boots,
                                             const std::vector<double>& logs, Better better);

/// Whether more samples would steady a boot's value by enough to matter.
bool wants_more_samples(const std::vector<double>& values);

/// What is odd about one metric's noise.
struct NoiseSigns {
  struct Stall {
    std::size_t config = 0;
    int boot = 0;
    double value = 0;
    double usual = 0;
    /// It was a whole boot's value, or one of the runs that a lone boot is judged from.
    bool left_out = false;
  };
  std::vector<Stall> stalls;
  /// The change from the first boot to the last that all configs share, in percent.
  std::optional<double> drift_percent;
  /// Configs whose boots fall into two groups, with the distance between the groups in percent.
  std::vector<std::pair<std::size_t, double>> two_modes;
};

NoiseSigns find_noise_signs(const Results& results, std::size_t metric);

}  // namespace bootsift
