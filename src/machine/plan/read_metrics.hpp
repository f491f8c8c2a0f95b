#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

/// Reads a benchmark's `metric`.
std::vector<MetricRule> read_metrics(const Value& tables);

/// The text of a regular expression that is valid.
std::string read_regex(const Value& regex);

}  // namespace bootsift
