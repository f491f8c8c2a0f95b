#pragma once

#include "machine/adopt/adoption.hpp"

namespace bootsift {

/// Carries out adoptions, and keeps a copy of every file that they change, so that each can be taken back,
/// the newest first. Under `--root` it does not make grub.cfg anew, since that would look at the real
/// machine.
class AdoptionLog {
 public:
  explicit AdoptionLog(const Machine& machine);

  /// The copies are durable before the first file changes.
  void carry_out(const Adoption& adoption) const;
  [[nodiscard]] int count() const;

  /// The changes that would take back the newest adoption; nothing if there is none. Throws an Error if
  /// someone has since edited one of its files.
  [[nodiscard]] std::optional<Adoption> reversal() const;
  void take_back(const Adoption& reversal) const;

 private:
  [[nodiscard]] fs::path directory_of(int number) const;
  void apply(const Adoption& adoption) const;

  Machine machine_;
};

}  // namespace bootsift
