#pragma once

#include "core/model/results.hpp"

namespace bootsift {

/// Which machine results are from. What is not known is empty.
struct MachineLabel {
  std::string host;
  /// Its CPU and its model. Machines that share these are alike.
  std::string hardware;
};

MachineLabel machine_of(const Results& results);

/// One of the facts, or empty if it is not known.
std::string known_fact(const ConfigResult& config, const std::string& name);

}  // namespace bootsift
