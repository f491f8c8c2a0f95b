#pragma once

#include <map>
#include <string>

#include "core/model/boot_facts.hpp"

namespace bootsift {

class Machine;

/// The file system and disk described are those that hold `work_directory`.
Facts read_facts(const Machine& machine, const std::string& work_directory);

/// The kernel's line for each, by name.
std::map<std::string, std::string> read_vulnerabilities(const Machine& machine);

/// The first value of a /proc/cpuinfo field, if the machine has it.
std::string cpu_field(const std::string& cpuinfo, const std::string& name);

std::string read_architecture(const Machine& machine);

/// What is left of this boot's kernel messages; empty if they cannot be read. Under `--root`, a plain file
/// at /dev/kmsg stands in for them.
std::string read_kernel_log(const Machine& machine);

/// Changes whenever a package is installed, upgraded or removed. Empty if that cannot be told.
std::string package_state(const Machine& machine);

}  // namespace bootsift
