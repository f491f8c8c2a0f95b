#pragma once

#include "core/model/results.hpp"

namespace bootsift {

/// A number as `perf stat` and hyperfine print it, with either decimal mark and no thousands separator.
struct PrintedDecimal {
  double value = 0;
  /// What one in its last digit is worth.
  double resolution = 0;
};

/// In multiples of `unit`. An InputError if it is no such number.
PrintedDecimal printed_decimal(std::string_view text, double unit = 1);

/// A number of runs. An InputError if it is out of range.
int run_count(double number);

/// No number of runs makes a mean more exact than it is printed.
RunSummary printed_mean(PrintedDecimal mean, double standard_error, int runs);

}  // namespace bootsift
