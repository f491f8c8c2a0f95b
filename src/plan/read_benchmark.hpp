#pragma once

#include "plan/section.hpp"
#include "system/files.hpp"

namespace bootsift {

/// Reads `samples` and `warmup`, which [measure] sets for all benchmarks and each may set for itself.
void read_sampling(const Section& section, Benchmark& benchmark);

/// Reads [[benchmark]] tables. Each starts from `defaults`, then takes its preset's keys, then its own.
std::vector<Benchmark> read_benchmarks(const Value& tables, const Benchmark& defaults,
                                       const fs::path& directory);

/// A built-in or preset as it stands. `origin` is the value to blame if there is none.
Benchmark preset_benchmark(const Value& origin, const std::string& name, Benchmark defaults,
                           const fs::path& directory);

}  // namespace bootsift
