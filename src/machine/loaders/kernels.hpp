#pragma once

#include "core/model/config.hpp"
#include "machine/loaders/image_file.hpp"
#include "machine/loaders/loader.hpp"

namespace bootsift {

/// The images in /boot and in the boot menu, in version order, with the initrds that their entries use.
std::vector<Kernel> installed_kernels(const Machine& machine, const std::vector<MenuEntry>& entries);

/// The entries of the loader that boots this machine; none if this user may not read its files.
std::vector<MenuEntry> readable_entries(const Machine& machine, Method method = Method::automatic);

/// The initrds of a kernel that has no entry, after the microcode that the default entry loads.
Strings with_microcode(const Strings& initrds, const std::vector<MenuEntry>& entries);

/// That of the kernel's own entry, or else of the default one. Empty where the firmware provides it.
std::string devicetree_for(const Kernel& kernel, const std::vector<MenuEntry>& entries);

/// Resolves a plan's patterns. "running" means `home_release`, and paths start from `directory`.
KernelFinder kernel_finder(const Machine& machine, std::vector<MenuEntry> entries, std::string home_release,
                           fs::path directory);

/// Where a file that a plan names is: on the machine if it is there, and otherwise as named.
std::string locate(const Machine& machine, const fs::path& file);

/// Why the kernel's files could not boot, if they are missing or cut short.
std::optional<std::string> broken_file(const Kernel& kernel);
/// A slower look, inside the initrds: for once a run.
std::optional<std::string> cut_initrd(const Kernel& kernel);

Strings installed_releases(const Machine& machine);

}  // namespace bootsift
