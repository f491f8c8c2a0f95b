#include "machine/loaders/efi.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace bootsift {
namespace {

/// efivarfs puts these before the value: non-volatile, and visible both at boot and afterwards.
constexpr std::string_view efi_attributes{"\7\0\0\0", 4};

fs::path loader_variable_file(const Machine& machine, const std::string& name) {
  return machine.path(fs::path(efi_variables) / (name + "-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"));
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

}  // namespace

bool has_secure_boot(const Machine& machine) {
  const auto variable =
      machine.fact(fs::path(efi_variables) / "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c");
  return variable && variable->ends_with('\1');
}

std::string loader_variable(const Machine& machine, const std::string& name) {
  const std::string bytes = read_if_present(loader_variable_file(machine, name)).value_or("");
  std::u16string units;
  for (std::size_t at = efi_attributes.size(); at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>((bytes[at] & 0xff) | (bytes[at + 1] & 0xff) << 8);
  }
  return boost::locale::conv::utf_to_utf<char>(units.substr(0, units.find(u'\0')));
}

void set_loader_variable(const Machine& machine, const std::string& name, std::string_view text) {
  const fs::path file = loader_variable_file(machine, name);
  if (is_present(file)) {
    make_mutable(file);
    remove_file(file);
  }
  if (text.empty()) {
    return;
  }
  std::string bytes(efi_attributes);
  for (const char letter : std::string(text) + '\0') {
    bytes += {letter, '\0'};
  }
  // efivarfs takes a variable in one write, and cannot rename.
  make_directory(file.parent_path());
  write_all(open_file(file, O_WRONLY | O_CREAT), bytes, file);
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

}  // namespace bootsift
