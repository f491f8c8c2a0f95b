#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

struct Param {
  std::string name;
  Strings values;
  /// Written as a list, even if of one value.
  bool is_swept = false;
};

/// What a benchmark's table gives in `params` and `copies`, in the order written.
std::vector<Param> read_params(const Section& section);

/// A benchmark for each combination of the lists in its table, named as in "redis[clients=8]". The first list
/// is the one that its curves are drawn along. Without lists, it is the benchmark as it is.
std::vector<Benchmark> swept(const Benchmark& benchmark, const Section& section, const Value& table);

/// The name that its table gave it.
std::string unswept_name(const Benchmark& benchmark);

}  // namespace bootsift
