#include "machine/loaders/efi.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include <fmt/format.h>
#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "core/kernel/bytes.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

/// efivarfs puts these before the value: non-volatile, and visible both at boot and afterwards.
constexpr std::string_view efi_attributes{"\7\0\0\0", 4};

fs::path loader_variable_file(const Machine& machine, const std::string& name) {
  return machine.path(fs::path(efi_variables) / (name + "-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"));
}

fs::path firmware_variable_file(const Machine& machine, const std::string& name) {
  return machine.path(fs::path(efi_variables) / (name + "-8be4df61-93ca-11d2-aa0d-00e098032b8c"));
}

/// The kernel makes most variables immutable, to guard them from a stray `rm`.
void make_mutable(const fs::path& file) {
  const Descriptor variable = open_file(file, O_RDONLY);
  int flags = 0;
  if (::ioctl(variable.get(), FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_IMMUTABLE_FL) != 0) {
    flags &= ~FS_IMMUTABLE_FL;
    ::ioctl(variable.get(), FS_IOC_SETFLAGS, &flags);
  }
}

std::string read_variable(const fs::path& file) {
  return std::string(bytes_at(read_if_present(file).value_or(""), efi_attributes.size(), std::string::npos));
}

void write_variable(const fs::path& file, std::string_view value) {
  if (is_present(file)) {
    make_mutable(file);
  }
  if (value.empty()) {
    remove_file(file);
    return;
  }
  // efivarfs takes a variable in one write, and cannot rename.
  make_directory(file.parent_path());
  write_all(open_file(file, O_WRONLY | O_CREAT | O_TRUNC), std::string(efi_attributes).append(value), file);
}

}  // namespace

bool has_secure_boot(const Machine& machine) {
  return read_fact(firmware_variable_file(machine, "SecureBoot")).value_or("").ends_with('\1');
}

bool is_booted_by_shim(const Machine& machine) {
  return std::ranges::any_of(machine.list(efi_variables), [](const std::string& name) {
    return name.starts_with("MokListRT-") || name.starts_with("SbatLevelRT-");
  });
}

bool reaches_efi_variables(const Machine& machine) {
  return machine.is_real() ? !machine.list(efi_variables).empty() : machine.has(efi_variables);
}

bool can_write_efi_variables(const Machine& machine) {
  return reaches_efi_variables(machine) &&
         !is_one_of("ro", mount_of(machine, machine.path(efi_variables)).value_or(Mount{}).options);
}

std::string efi_variables_out_of_reach() {
  return fmt::format(
      "the EFI variables cannot be reached. Boot through UEFI, and run `mount -t efivarfs efivarfs {}`. A "
      "real-time kernel also needs efi=runtime.",
      efi_variables);
}

std::string firmware_variable(const Machine& machine, const std::string& name) {
  return read_variable(firmware_variable_file(machine, name));
}

void set_firmware_variable(const Machine& machine, const std::string& name, std::string_view value) {
  if (firmware_variable(machine, name) != value) {
    write_variable(firmware_variable_file(machine, name), value);
  }
}

std::string to_efi_text(std::string_view text) {
  std::string bytes;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(std::string(text)) + u'\0') {
    bytes += as_little_endian(unit, 2);
  }
  return bytes;
}

std::string loader_variable(const Machine& machine, const std::string& name) {
  const std::string bytes = read_variable(loader_variable_file(machine, name));
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(little_endian(bytes, at, 2));
  }
  return boost::locale::conv::utf_to_utf<char>(units.substr(0, units.find(u'\0')));
}

void set_loader_variable(const Machine& machine, const std::string& name, std::string_view text) {
  write_variable(loader_variable_file(machine, name), text.empty() ? "" : to_efi_text(text));
}

std::vector<fs::path> boot_partitions(const Machine& machine) {
  std::vector<fs::path> found;
  for (const char* const directory : {"/efi", "/boot/efi", "/boot"}) {
    const fs::path name = machine.name_of(machine.path(directory));
    if (machine.has(name) && std::ranges::count(found, name) == 0) {
      found.push_back(name);
    }
  }
  return found;
}

std::vector<fs::path> mounted_esps(const Machine& machine) {
  std::vector<fs::path> found = boot_partitions(machine);
  std::erase_if(found, [&](const fs::path& directory) {
    const auto mount = mount_of(machine, machine.path(directory));
    return mount ? mount->directory != directory || mount->type != "vfat" : !machine.has(directory / "EFI");
  });
  return found;
}

}  // namespace bootsift
