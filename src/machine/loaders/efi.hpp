#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

constexpr const char* efi_variables = "/sys/firmware/efi/efivars";

bool has_secure_boot(const Machine& machine);
/// Whether this boot came through shim, whose keys the firmware itself does not know.
bool is_booted_by_shim(const Machine& machine);

/// Not under a BIOS, or a kernel that has the firmware's runtime services off, as real-time ones do.
bool reaches_efi_variables(const Machine& machine);
bool can_write_efi_variables(const Machine& machine);
/// The refusal for a machine that does not reach them.
std::string efi_variables_out_of_reach();

/// One of the variables that UEFI itself defines, such as BootNext. Empty if it is not set.
std::string firmware_variable(const Machine& machine, const std::string& name);
/// An empty value removes it. Each call is at most one write to NVRAM.
void set_firmware_variable(const Machine& machine, const std::string& name, std::string_view value);

/// UEFI's text: UTF-16, with the low byte first and a final zero.
std::string to_efi_text(std::string_view text);

/// A variable of the Boot Loader Interface, such as LoaderInfo, as text. Empty if it is not set.
std::string loader_variable(const Machine& machine, const std::string& name);

/// Empty text removes the variable.
void set_loader_variable(const Machine& machine, const std::string& name, std::string_view text);

/// Those of the usual mount points of the ESP and the extended boot partition that exist, the ESP's first.
std::vector<fs::path> boot_partitions(const Machine& machine);
/// Those of them at which a FAT file system is mounted.
std::vector<fs::path> mounted_esps(const Machine& machine);

}  // namespace bootsift
