#pragma once

#include <string>
#include <vector>

#include "stats/results.hpp"

namespace bootsift {

struct FactGroup {
  /// The kernel or config that these facts belong to. Empty if they belong to every config.
  std::string owner;
  Facts facts;
};

/// Each fact in the widest group that it holds for: all configs, those of one kernel, or one config. Configs
/// that never booted have no say, and no group is empty.
std::vector<FactGroup> group_facts(const Results& results);

}  // namespace bootsift
