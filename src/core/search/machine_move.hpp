#pragma once

#include <vector>

#include "core/search/ledger.hpp"

namespace bootsift::engine {

struct TimedValue {
  Moment moment = 0;
  std::size_t kernel = 0;
  double value = 0;
};

/// Whether there is a moment across which the kernels that were booted both before and after it moved
/// together, by more than `least` and beyond chance.
bool shows_a_move(std::vector<TimedValue> boots, std::size_t kernels, double least);

}  // namespace bootsift::engine
