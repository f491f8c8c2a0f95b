#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

/// Paths that the plan gives, as absolute ones.
Strings read_paths(const Value& list, const Origin& origin);

void read_build(const Value& table, Plan& plan);

/// Comes after [build] and the benchmarks, of which it keeps only the one that decides.
void read_bisect(const Value& table, const Benchmark& defaults, Plan& plan);

}  // namespace bootsift
