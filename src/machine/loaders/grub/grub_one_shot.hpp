#pragma once

#include "machine/loaders/grub/grub_env_place.hpp"
#include "machine/loaders/grub/grub_setup.hpp"

namespace bootsift {

/// The request for a trial: a variable that GRUB clears on disk before it obeys. It is in grubenv or, where
/// GRUB cannot write that, in a file of the same form on the ESP, or else in GRUB's env_block.
class GrubOneShot {
 public:
  /// `directory` holds grub.cfg.
  GrubOneShot(const Machine& machine, const fs::path& directory);

  void inspect(const GrubSetup& setup, Findings& findings) const;

  /// Makes the file that will hold the request, and returns the block for custom.cfg that reads it.
  [[nodiscard]] std::string prepare(const GrubSetup& setup) const;
  void set(const GrubSetup& setup) const;
  void clear() const;
  /// Clears the request, and removes what prepare() made.
  void remove() const;
  [[nodiscard]] bool is_set() const;

 private:
  /// Nothing if GRUB could write it nowhere.
  [[nodiscard]] std::optional<GrubEnvPlace> place(const GrubSetup& setup) const;
  /// Every file that may hold a request, whatever is mounted now.
  [[nodiscard]] std::vector<fs::path> all_files() const;
  [[nodiscard]] std::vector<GrubEnvPlace> all_places() const;
  /// Why GRUB's save_env would fail on grubenv, if it would.
  [[nodiscard]] std::optional<std::string> obstacle(const GrubSetup& setup) const;
  void inspect_grubenv(Findings& findings) const;

  Machine machine_;
  fs::path grubenv_;
  /// From the top of the ESP. GRUB finds the ESP by this name, so no other installation may have it.
  std::string on_esp_;
};

}  // namespace bootsift
