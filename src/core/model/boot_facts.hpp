#pragma once

#include <map>
#include <string>

namespace bootsift {

/// What a reader needs to know of one boot in order to trust its numbers.
struct Facts {
  /// By their names in the JSON report: cpu, microcode, governor and so on. What cannot be read is "unknown".
  std::map<std::string, std::string> system;
  /// The kernel's own line for each CPU vulnerability.
  std::map<std::string, std::string> vulnerabilities;
};

}  // namespace bootsift
