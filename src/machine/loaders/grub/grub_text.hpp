#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// bootsift's marked block, around the script that decides whether to read bootsift.cfg.
std::string grub_block(std::string_view choice);

/// custom.cfg with bootsift's block at its end. Nothing stands for a file that does not exist.
std::string with_bootsift_block(const std::optional<std::string>& custom, std::string_view block);

/// The exact reverse, keeping whatever the owner has changed outside the block since.
std::optional<std::string> without_bootsift_block(const std::optional<std::string>& custom);

/// How this machine's own entries load a kernel.
struct GrubStyle {
  /// The commands that find the file system.
  std::vector<Strings> prelude;
  std::string linux_command = "linux";
  std::string initrd_command = "initrd";
  /// What GRUB calls /boot on that file system.
  std::string boot_path;
};

/// The text of bootsift.cfg. The paths are GRUB's.
std::string grub_trial_entry(const GrubStyle& style, const std::string& image, const Strings& initrds,
                             const Words& line, const std::string& on_failure);

/// GRUB adds a backslash before a quote or a backslash, whatever the script says.
bool passes_through_grub(std::string_view word);

}  // namespace bootsift
