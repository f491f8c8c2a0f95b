#include "machine/loaders/kernels.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "machine/loaders/detect.hpp"
#include "machine/loaders/grub/grub_setup.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"

namespace bootsift {
namespace {

std::string release_in_name(const std::string& name) {
  for (const std::string_view prefix : {"vmlinuz-", "vmlinux-", "kernel-", "Image-"}) {
    if (name.starts_with(prefix) && !name.ends_with(".sig") && !name.ends_with(".hmac")) {
      return replace_all(name.substr(prefix.size()), ".efi.signed", "");
    }
  }
  return "";
}

Strings initrd_beside(const fs::path& image) {
  const std::string suffix = release_in_name(image.filename().string());
  for (const char* const form :
       {"initrd.img-@", "initramfs-@.img", "initrd-@", "initrd-@.img", "initramfs-@"}) {
    if (const fs::path initrd = image.parent_path() / replace_all(form, "@", suffix); is_present(initrd)) {
      return {initrd.string()};
    }
  }
  return {};
}

/// For an image whose header does not tell. Arch names its images after their packages.
std::string release_by_name(const Machine& machine, const MenuEntry& entry) {
  std::string named = release_in_name(fs::path(entry.image).filename().string());
  if (named.empty()) {
    return entry.version;
  }
  if (std::isdigit(static_cast<unsigned char>(named[0])) != 0) {
    return named;
  }
  for (const auto& release : machine.list("/usr/lib/modules")) {
    if (machine.fact("/usr/lib/modules/" + release + "/pkgbase") == named) {
      return release;
    }
  }
  const std::string booted = last_value(parse_words(machine.command_line()), "BOOT_IMAGE").value_or("");
  return booted.ends_with("-" + named) ? machine.release() : entry.version;
}

Kernel kernel_of(const Machine& machine, const MenuEntry& entry, const std::vector<MenuEntry>& entries) {
  const ImageHeader header = read_image_header(entry.image);
  const bool has_initrd = !entry.initrds.empty() || header.is_unified;
  return {.release = header.release.empty() ? release_by_name(machine, entry) : header.release,
          .image = entry.image,
          .initrds = has_initrd ? entry.initrds : with_microcode(initrd_beside(entry.image), entries),
          .fingerprint = fingerprint_of(entry.image)};
}

/// Copies that are kept for emergencies have the release of a real kernel, and must not pass for it.
bool is_spare(const std::string& image) {
  return contains(image, "-0-rescue") || contains(image, "0_rescue") || image.ends_with(".old") ||
         contains(image, "memtest") || image.ends_with("-fallback.efi");
}

}  // namespace

std::vector<Kernel> installed_kernels(const Machine& machine, const std::vector<MenuEntry>& entries) {
  std::vector<Kernel> kernels;
  const auto add = [&](const MenuEntry& entry) {
    if (!is_present(entry.image) || is_spare(machine.name_of(entry.image).string()) ||
        std::ranges::count(kernels, entry.image, &Kernel::image) > 0) {
      return;
    }
    // systemd-boot boots copies of the files in /boot, and Ubuntu once kept a signed twin of each.
    const Kernel kernel = kernel_of(machine, entry, entries);
    const auto is_twin = [&](const Kernel& listed) {
      const bool same_place = fs::path(listed.image).parent_path() == fs::path(kernel.image).parent_path();
      return !kernel.release.empty() && listed.release == kernel.release &&
             (!same_place || listed.image.starts_with(kernel.image));
    };
    if (!entry.title.empty() || std::ranges::none_of(kernels, is_twin)) {
      kernels.push_back(kernel);
    }
  };
  for (const auto& entry :
       likeliest_first(entries, parse_words(machine.fact("/proc/cmdline").value_or("")))) {
    add(entry);
  }
  for (const auto& name : machine.list("/boot")) {
    if (!release_in_name(name).empty()) {
      add({.image = machine.path("/boot/" + name).string()});
    }
  }
  std::ranges::sort(kernels, [](const Kernel& a, const Kernel& b) {
    return a.release == b.release ? a.image < b.image : is_older(a.release, b.release);
  });
  return kernels;
}

std::vector<MenuEntry> readable_entries(const Machine& machine, Method method) {
  try {
    if (!is_among(method, {Method::grub, Method::bls, Method::systemd_boot, Method::grub_default})) {
      method = Method::automatic;
    }
    if (method == Method::systemd_boot) {
      return read_systemd_boot_menu(machine).entries;
    }
    const auto grub = find_grub_directory(machine);
    if (method == Method::automatic) {
      // Without GRUB: other loaders read the same entry files as systemd-boot.
      if (!grub || !is_among(detect_loader(machine, grub).method, {Method::grub, Method::bls})) {
        return read_systemd_boot_menu(machine).entries;
      }
    }
    return grub ? read_grub_setup(machine, *grub).entries : std::vector<MenuEntry>{};
  } catch (const Error&) {
    return {};
  }
}

Strings with_microcode(const Strings& initrds, const std::vector<MenuEntry>& entries) {
  const MenuEntry* const home = default_of(entries);
  if (home == nullptr || initrds.empty()) {
    return initrds;
  }
  Strings all = home->initrds;
  std::erase_if(all, [](const fs::path& file) {
    return !contains(file.filename().string(), "ucode") && !contains(file.filename().string(), "microcode");
  });
  all.insert(all.end(), initrds.begin(), initrds.end());
  return all;
}

std::string devicetree_for(const Kernel& kernel, const std::vector<MenuEntry>& entries) {
  const auto own = std::ranges::find(entries, kernel.image, &MenuEntry::image);
  const MenuEntry* const entry = own != entries.end() ? &*own : default_of(entries);
  return entry != nullptr ? entry->devicetree : "";
}

std::string locate(const Machine& machine, const fs::path& file) {
  return (machine.has(file) ? machine.path(file) : Machine().path(file)).string();
}

KernelFinder kernel_finder(const Machine& machine, std::vector<MenuEntry> entries, std::string home_release,
                           fs::path directory) {
  auto installed = installed_kernels(machine, entries);
  return [machine, installed = std::move(installed), entries = std::move(entries),
          home_release = std::move(home_release),
          directory = std::move(directory)](const KernelPattern& pattern) {
    const std::string wanted = pattern.text == "running" ? home_release : pattern.text;
    std::vector<Kernel> found;
    Strings releases;
    for (const auto& kernel : installed) {
      releases.push_back(kernel.release);
      if (wanted == "all" || matches_glob(wanted, kernel.release)) {
        found.push_back(kernel);
      }
    }
    if (wanted == "latest" && !installed.empty()) {
      found = {installed.back()};
    }
    if (const fs::path image = locate(machine, fs::absolute(wanted, directory));
        found.empty() && is_present(image) && fs::is_regular_file(image)) {
      const auto known = std::ranges::find(installed, image.string(), &Kernel::image);
      found.push_back(known != installed.end() ? *known
                                               : kernel_of(machine, {.image = image.string()}, entries));
    }
    if (found.empty()) {
      throw InputError(
          "{}: no kernel matches '{}'. Write a release, a glob such as \"6.1.*\", or the path of an "
          "image, a package or a build tree. Installed: {}.",
          pattern.where, wanted, releases.empty() ? "none" : join(releases, ", "));
    }
    return found;
  };
}

std::optional<std::string> cut_initrd(const Kernel& kernel) {
  for (const auto& initrd : kernel.initrds) {
    if (is_initrd_cut_short(initrd)) {
      return fmt::format("{} is cut short", initrd);
    }
  }
  return std::nullopt;
}

Strings installed_releases(const Machine& machine) {
  Strings releases;
  for (const auto& kernel : installed_kernels(machine, readable_entries(machine))) {
    releases.push_back(kernel.release);
  }
  return releases;
}

std::optional<std::string> broken_file(const Kernel& kernel) {
  Strings files = kernel.initrds;
  files.insert(files.begin(), kernel.image);
  for (const auto& file : files) {
    if (!is_present(file)) {
      return fmt::format("{} is missing", file);
    }
    if (size_of(file) == 0) {
      return fmt::format("{} is empty", file);
    }
  }
  if (size_of(kernel.image) < read_image_header(kernel.image).least_size) {
    return fmt::format("{} is cut short", kernel.image);
  }
  return std::nullopt;
}

}  // namespace bootsift
