#pragma once

#include "machine/loaders/grub/grub_setup.hpp"
#include "machine/loaders/staging.hpp"

namespace bootsift {

/// What every GRUB method writes: the trial's entry in bootsift.cfg, and a block in custom.cfg that reads it.
class GrubTrial {
 public:
  /// Throws an Error if the machine has no grub.cfg.
  explicit GrubTrial(const Machine& machine);

  /// As the machine names it.
  [[nodiscard]] const fs::path& directory() const { return directory_; }
  [[nodiscard]] fs::path file(const char* name) const { return machine_.path(directory_ / name); }
  [[nodiscard]] const GrubSetup& setup() const;
  /// grub.cfg may have been made anew since it was read.
  void read_again() { setup_.reset(); }

  void inspect(Findings& findings) const;
  void inspect(const BootRequest& request, Findings& findings) const;

  struct Script {
    /// For custom.cfg.
    std::string block;
    /// Run before the kernel is loaded.
    std::vector<Strings> prelude;
    /// Run if it does not load.
    std::string on_failure;
  };
  void write(const BootRequest& request, const Script& script) const;
  void remove() const;

  /// Whether custom.cfg holds bootsift's block.
  [[nodiscard]] bool has_block() const;
  /// Throws an Error if the trial was written elsewhere, as when /boot has been unmounted since.
  void require_same_place() const;

 private:
  [[nodiscard]] bool is_entry_file_owners() const;
  [[nodiscard]] std::string place() const;
  void flush() const;

  Machine machine_;
  fs::path directory_;
  Staging staging_;
  mutable std::optional<GrubSetup> setup_;
};

}  // namespace bootsift
