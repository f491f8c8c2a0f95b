#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

/// As `uname -m` begins on such a machine, and "i386" for all of 32-bit x86. Empty where it does not show.
std::string architecture_of_image(std::string_view image);
std::string architecture_of_kconfig(std::string_view kconfig);

/// `machine` is as `uname -m` gives it, or "unknown". What is not known fits.
bool fits_architecture(const std::string& kernel, const std::string& machine);

/// Whether an image carries a signature for Secure Boot, whoever made it. A gzipped one does not show that.
std::optional<bool> has_efi_signature(std::string_view image);

}  // namespace bootsift
