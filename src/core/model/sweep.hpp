#pragma once

#include <map>
#include <string>

namespace bootsift {

/// The place of one benchmark among those that a list in `params` or `copies` gave.
struct SweepPoint {
  /// What all of them are called together.
  std::string family;
  std::string param;
  std::string value;
  /// In its list, from 0.
  std::size_t place = 0;
};

/// By benchmark.
using Sweeps = std::map<std::string, SweepPoint>;

}  // namespace bootsift
