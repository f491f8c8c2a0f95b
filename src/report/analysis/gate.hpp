#pragma once

#include <string>

namespace bootsift {

/// What `--fail-on worse` makes of a report.
struct Gate {
  enum class Result { passed, regression, undecided };
  Result result = Result::passed;
  /// Why it did not pass.
  std::string reason;
};

}  // namespace bootsift
