#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// The `key value` lines of an entry of the Boot Loader Specification, or of loader.conf.
class BlsEntry {
 public:
  /// The two read the same files differently.
  enum class Reader { grub, systemd_boot };

  BlsEntry(std::string_view text, Reader reader);

  [[nodiscard]] Strings all(std::string_view key) const;
  /// The one that counts: the first for GRUB, the last for systemd-boot. Empty if there is none.
  [[nodiscard]] std::string value(std::string_view key) const;

 private:
  std::vector<std::pair<std::string, std::string>> lines_;
  Reader reader_;
};

/// Whether one line of such a file has this key.
bool has_bls_key(std::string_view line, std::string_view key);

/// The menu entry that GRUB's `blscfg` makes of a file, as script. `id` is the file's name less `.conf`.
/// Fedora's adds the files that GRUB's variables `early_initrd` and `devicetree` name.
std::string bls_as_grub_script(const std::string& id, std::string_view text, Variables variables = {});

}  // namespace bootsift
