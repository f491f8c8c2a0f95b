#include "boot/staging.hpp"

#include "system/error.hpp"
#include "system/mounts.hpp"

namespace bootsift {

Staging::Staging(const Machine& machine, const fs::path& top) : machine_(machine), top_(machine.path(top)) {}

std::vector<Staging::Placement> Staging::placements(const Kernel& kernel) const {
  std::vector<Placement> all;
  const auto place = [&](const std::string& file, const std::string& copy_name) {
    const bool in_reach = is_within(file, top_) && on_same_mount(machine_, file, top_);
    all.push_back({file, in_reach ? file.substr(top_.size()) : "/bootsift/" + copy_name, !in_reach});
  };
  place(kernel.image, "kernel");
  for (const auto& initrd : kernel.initrds) {
    place(initrd, fmt::format("initrd{}", all.size()));
  }
  return all;
}

Staging::Paths Staging::paths(const Kernel& kernel) const {
  Paths found;
  for (const auto& placement : placements(kernel)) {
    (found.image.empty() ? found.image : found.initrds.emplace_back()) = placement.path;
  }
  return found;
}

void Staging::inspect(const Kernel& kernel, Findings& findings) const {
  std::uint64_t needed = 0;
  for (const auto& placement : placements(kernel)) {
    if (placement.is_copy && is_present(placement.source)) {
      needed += size_of(placement.source);
      add_once(findings.files, machine_.name_of(top_).string() + placement.path);
    }
  }
  if (needed > 0 && needed > free_space(top_)) {
    add_once(findings.refusals,
             fmt::format(
                 "{} has {} MiB free, and a copy of {} with its initrd needs {} MiB. Remove an old kernel.",
                 machine_.name_of(top_).string(), free_space(top_) / mebibyte, kernel.image,
                 needed / mebibyte + 1));
  }
}

Staging::Paths Staging::stage(const Kernel& kernel) const {
  clear();
  for (const auto& placement : placements(kernel)) {
    if (placement.is_copy) {
      // An initrd can hold keys.
      write_file(top_.string() + placement.path, read_file(placement.source, largest_boot_file), 0600);
    }
  }
  return paths(kernel);
}

void Staging::clear() const { remove_path(top_ / "bootsift"); }

}  // namespace bootsift
