#include "machine/loaders/grub/grub_env_place.hpp"

#include <unistd.h>

#include "machine/loaders/grub/grub_env.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

constexpr std::size_t sector_size = 512;

std::optional<std::string> read_block(const Machine& machine, const GrubEnvPlace& place) {
  const fs::path file = machine.path(place.file);
  return place.offset ? read_part(file, *place.offset, sector_size) : read_if_present(file);
}

}  // namespace

Variables GrubEnvPlace::variables(const Machine& machine) const {
  return grub_env_variables(read_block(machine, *this));
}

void GrubEnvPlace::change(const Machine& machine, const std::string& name,
                          const std::optional<std::string>& value) const {
  const auto block = read_block(machine, *this);
  if (value || grub_env_variables(block).contains(name)) {
    write_in_place(machine.path(file), with_grub_variable(block.value_or(""), name, value),
                   offset.value_or(0));
  }
}

std::optional<GrubEnvPlace> find_env_block(const Machine& machine, const fs::path& grubenv) {
  // btrfs leaves its first megabyte to boot loaders. No other place is trusted, whatever grubenv says.
  constexpr std::uint64_t sector = 512;
  const auto mount = mount_of(machine, machine.path(grubenv));
  if (!mount || mount->type != "btrfs" ||
      grub_env_variables(machine.fact(grubenv))["env_block"] != std::to_string(sector) + "+1" ||
      device_stack(machine, mount->device).size() > 1 || mount->device.starts_with("/dev/md") ||
      ::access(machine.path(mount->device).c_str(), R_OK) != 0) {
    return std::nullopt;
  }
  const GrubEnvPlace place{mount->device, sector * sector_size};
  return parse_grub_env(read_block(machine, place).value()) ? std::optional(place) : std::nullopt;
}

}  // namespace bootsift
