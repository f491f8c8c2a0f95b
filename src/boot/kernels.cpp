#include "boot/kernels.hpp"

#include <algorithm>

#include "system/error.hpp"

namespace bootsift {
namespace {

std::string release_in_name(const std::string& name) {
  for (const std::string_view prefix : {"vmlinuz-", "vmlinux-", "kernel-", "Image-"}) {
    if (name.starts_with(prefix) && !name.ends_with(".sig") && !name.ends_with(".hmac")) {
      return name.substr(prefix.size());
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

Kernel kernel_at(const fs::path& image, const Strings& initrds = {}) {
  const std::string stated = read_image_header(image).release;
  return {.release = stated.empty() ? release_in_name(image.filename().string()) : stated,
          .image = image.string(),
          .initrds = initrds.empty() ? initrd_beside(image) : initrds,
          .fingerprint = fingerprint_of(image)};
}

/// Copies that are kept for emergencies have the release of a real kernel, and must not pass for it.
bool is_spare(const std::string& image) {
  return contains(image, "-0-rescue") || contains(image, "0_rescue") || image.ends_with(".old");
}

}  // namespace

std::vector<Kernel> installed_kernels(const Machine& machine, const std::vector<MenuEntry>& entries) {
  std::vector<Kernel> kernels;
  const auto add = [&](const std::string& image, const Strings& initrds) {
    if (is_present(image) && !is_spare(image) && std::ranges::count(kernels, image, &Kernel::image) == 0) {
      kernels.push_back(kernel_at(image, initrds));
    }
  };
  for (const auto& entry : entries) {
    add(entry.image, entry.initrds);
  }
  for (const auto& name : machine.list("/boot")) {
    if (!release_in_name(name).empty()) {
      add(machine.path("/boot/" + name).string(), {});
    }
  }
  std::ranges::sort(kernels, [](const Kernel& a, const Kernel& b) {
    return a.release == b.release ? a.image < b.image : is_older(a.release, b.release);
  });
  return kernels;
}

std::vector<MenuEntry> readable_entries(const Machine& machine) {
  try {
    return make_loader(machine, {}, {})->entries();
  } catch (const Error&) {
    return {};
  }
}

std::string locate(const Machine& machine, const fs::path& file) {
  return (machine.has(file) ? machine.path(file) : Machine().path(file)).string();
}

KernelFinder kernel_finder(const Machine& machine, std::vector<Kernel> installed, std::string home_release,
                           fs::path directory) {
  return [machine, installed = std::move(installed), home_release = std::move(home_release),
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
    if (const fs::path image = locate(machine, fs::absolute(wanted, directory));
        found.empty() && is_present(image) && fs::is_regular_file(image)) {
      const auto known = std::ranges::find(installed, image.string(), &Kernel::image);
      found.push_back(known != installed.end() ? *known : kernel_at(image));
    }
    if (found.empty()) {
      throw InputError(
          "{}: no kernel matches '{}'. Write a release, a glob such as \"6.1.*\", or the path of an "
          "image. Installed: {}.",
          pattern.where, wanted, releases.empty() ? "none" : join(releases, ", "));
    }
    return found;
  };
}

std::optional<std::string> broken_file(const Kernel& kernel) {
  Strings files = kernel.initrds;
  files.insert(files.begin(), kernel.image);
  for (const auto& file : files) {
    if (!is_present(file)) {
      return fmt::format("{} is missing", file);
    }
  }
  if (fs::file_size(kernel.image) < read_image_header(kernel.image).least_size) {
    return fmt::format("{} is cut short", kernel.image);
  }
  return std::nullopt;
}

}  // namespace bootsift
