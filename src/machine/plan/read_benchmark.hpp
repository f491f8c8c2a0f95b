#pragma once

#include "machine/plan/section.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// Reads `samples` and `warmup`, which [measure] sets for all benchmarks and each may set for itself.
void read_sampling(const Section& section, Benchmark& benchmark);

/// Reads [[benchmark]] tables. Each starts from `defaults`, then takes its preset's keys, then its own.
/// A suite stands for its members, less those that the plan lists by themselves.
std::vector<Benchmark> read_benchmarks(const Value& tables, const Benchmark& defaults, const Origin& origin);

/// A built-in or preset as it stands. `use` is the value to blame if there is none.
Benchmark preset_benchmark(const Value& use, const std::string& name, Benchmark defaults,
                           const Origin& origin);

}  // namespace bootsift
