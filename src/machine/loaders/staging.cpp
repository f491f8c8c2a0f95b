#include "machine/loaders/staging.hpp"

#include "core/base/error.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

constexpr const char* copies_directory = "/bootsift";

}  // namespace

Staging::Staging(const Machine& machine, const fs::path& top, std::string kernel_name)
    : machine_(machine), top_(machine.path(top)), kernel_name_(std::move(kernel_name)) {}

Strings Staging::listed() const { return split(read_if_present(list_file()).value_or("")); }

std::string Staging::free_path_for(const std::string& name) const {
  std::string path = fmt::format("{}/{}", copies_directory, name);
  while (has_entry(top_.string() + path) && !is_one_of(path, listed())) {
    path += "-copy";
  }
  return path;
}

std::vector<Staging::Placement> Staging::placements(const Kernel& kernel) const {
  std::vector<Placement> all;
  const auto place = [&](const std::string& file, const std::string& copy_name) {
    if (is_within(file, top_) && on_same_mount(machine_, file, top_)) {
      all.push_back({file, file.substr(top_.size())});
    } else {
      all.push_back({file, free_path_for(copy_name), true});
    }
  };
  place(kernel.image, kernel_name_);
  for (const auto& initrd : kernel.initrds) {
    place(initrd, fmt::format("initrd{}", all.size()));
  }
  return all;
}

Staging::Paths Staging::paths(const Kernel& kernel) const {
  Paths found;
  for (const auto& placement : placements(kernel)) {
    if (found.image.empty()) {
      found.image = placement.path;
    } else {
      found.initrds.push_back(placement.path);
    }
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
  auto copies = placements(kernel);
  std::erase_if(copies, [](const Placement& placement) { return !placement.is_copy; });
  if (!copies.empty()) {
    std::string list;
    for (const auto& copy : copies) {
      list += copy.path + "\n";
    }
    // First, so that whatever a power cut leaves is on the list.
    write_file(list_file(),
               has_entry(top_.string() + copies_directory) ? list : list + copies_directory + "\n");
  }
  for (const auto& copy : copies) {
    // An initrd can hold keys.
    write_file(top_.string() + copy.path, read_file(copy.source, largest_boot_file), 0600);
  }
  return paths(kernel);
}

void Staging::clear() const {
  for (const auto& path : listed()) {
    if (path == copies_directory) {
      remove_if_empty(top_.string() + path);
    } else if (fs::path(path).parent_path() == copies_directory) {
      remove_file(top_.string() + path);
    }
  }
  remove_file(list_file());
}

void Staging::list_existing_copies() const {
  std::string list;
  for (const auto& file : list_directory(top_.string() + copies_directory)) {
    if (const std::string name = file.filename().string();
        name == "kernel" || matches_glob("initrd[0-9]", name)) {
      list += fmt::format("{}/{}\n", copies_directory, name);
    }
  }
  if (!list.empty()) {
    write_file(list_file(), list + copies_directory + "\n");
  }
}

}  // namespace bootsift
