#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

/// Also sets the `samples` and `warmup` that every benchmark starts from.
MeasureSettings read_measure(const Value& table, Benchmark& defaults);

/// Once the benchmarks are known: those that `decide` names. The name of a sweep stands for all its values.
Strings read_deciders(const Value& table, const std::vector<Benchmark>& benchmarks);

}  // namespace bootsift
