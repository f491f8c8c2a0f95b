#pragma once

#include <map>
#include <string>

namespace bootsift {

class Machine;

/// What a reader needs to know of one boot in order to trust its numbers.
struct Facts {
  /// By their names in the JSON report: cpu, microcode, governor and so on. What cannot be read is "unknown".
  std::map<std::string, std::string> system;
  /// The kernel's own line for each CPU vulnerability.
  std::map<std::string, std::string> vulnerabilities;
};

/// The file system and disk described are those that hold `work_directory`.
Facts read_facts(const Machine& machine, const std::string& work_directory);

/// The first value of a /proc/cpuinfo field, if the machine has it.
std::string cpu_field(const std::string& cpuinfo, const std::string& name);

std::string read_architecture(const Machine& machine);

/// What is left of this boot's kernel messages; empty if they cannot be read. Under `--root`, a plain file
/// at /dev/kmsg stands in for them.
std::string read_kernel_log(const Machine& machine);

/// Changes whenever a package is installed, upgraded or removed. Empty if that cannot be told.
std::string package_state(const Machine& machine);

}  // namespace bootsift
