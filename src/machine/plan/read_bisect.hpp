#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

/// Comes after [build] and the benchmarks, of which it keeps only the one that decides.
void read_bisect(const Value& table, const Benchmark& defaults, Plan& plan);

}  // namespace bootsift
