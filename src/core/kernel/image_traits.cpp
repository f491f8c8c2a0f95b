#include "core/kernel/image_traits.hpp"

#include "core/base/text.hpp"
#include "core/kernel/bytes.hpp"
#include "core/kernel/image.hpp"

namespace bootsift {
namespace {

/// From "PE" on, in an EFI program. Empty in any other file.
std::string_view pe_header_of(std::string_view image) {
  const auto start = static_cast<std::size_t>(little_endian(image, 0x3c, 4));
  const std::string_view header = bytes_at(image, start, 256);
  return image.starts_with("MZ") && header.starts_with(std::string_view("PE\0\0", 4)) ? header : "";
}

}  // namespace

std::string architecture_of_image(std::string_view image) {
  if (bytes_at(image, 0x202, 4) == "HdrS") {
    // XLF_KERNEL_64 came with version 2.12 of x86's boot protocol.
    if (little_endian(image, 0x206, 2) < 0x20c) {
      return "";
    }
    return (little_endian(image, 0x236, 2) & 1U) != 0 ? "x86_64" : "i386";
  }
  const bool is_gzipped_arm64 = image.starts_with("\x1f\x8b") && parse_image_header(image).line_limit;
  if (is_gzipped_arm64 || bytes_at(image, 0x38, 4) == "ARM\x64") {
    return "aarch64";
  }
  const std::map<std::uint64_t, std::string> machine_types{{0x14c, "i386"},   {0x8664, "x86_64"},
                                                           {0x1c2, "arm"},    {0xaa64, "aarch64"},
                                                           {0x5064, "riscv"}, {0x6264, "loongarch"}};
  const auto found = machine_types.find(little_endian(pe_header_of(image), 4, 2));
  return found == machine_types.end() ? "" : found->second;
}

std::string architecture_of_kconfig(std::string_view kconfig) {
  const std::string text = "\n" + std::string(kconfig);
  for (const auto& [option, architecture] : {std::pair{"X86_64", "x86_64"},
                                             {"X86_32", "i386"},
                                             {"ARM64", "aarch64"},
                                             {"ARM", "arm"},
                                             {"RISCV", "riscv"},
                                             {"PPC", "ppc"},
                                             {"S390", "s390"},
                                             {"MIPS", "mips"},
                                             {"LOONGARCH", "loongarch"}}) {
    if (contains(text, "\nCONFIG_" + std::string(option) + "=y")) {
      return architecture;
    }
  }
  return "";
}

bool fits_architecture(const std::string& kernel, const std::string& machine) {
  return machine == "unknown" || machine.starts_with(kernel) || (kernel == "i386" && machine.ends_with("86"));
}

std::optional<bool> has_efi_signature(std::string_view image) {
  if (image.starts_with("\x1f\x8b")) {
    return std::nullopt;
  }
  // The certificate table is the fifth data directory. Each is an address and a size, of four bytes each.
  constexpr std::size_t optional_header = 24;
  constexpr std::size_t certificates = 4;
  const std::string_view header = pe_header_of(image);
  const std::size_t directories =
      optional_header + (little_endian(header, optional_header, 2) == 0x20b ? 112 : 96);
  return little_endian(header, directories - 4, 4) > certificates &&
         little_endian(header, directories + certificates * 8 + 4, 4) != 0;
}

}  // namespace bootsift
