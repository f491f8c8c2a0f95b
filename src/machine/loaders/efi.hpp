#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

constexpr const char* efi_variables = "/sys/firmware/efi/efivars";

bool has_secure_boot(const Machine& machine);

/// A variable of the Boot Loader Interface, such as LoaderInfo, as text. Empty if it is not set.
std::string loader_variable(const Machine& machine, const std::string& name);

/// The text must be ASCII. Empty text removes the variable.
void set_loader_variable(const Machine& machine, const std::string& name, std::string_view text);

/// Those of the usual mount points of the ESP and the extended boot partition that exist, the ESP's first.
std::vector<fs::path> boot_partitions(const Machine& machine);

}  // namespace bootsift
