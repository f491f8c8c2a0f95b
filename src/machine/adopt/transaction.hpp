#pragma once

#include "core/kernel/flag_edit.hpp"
#include "machine/adopt/adoption.hpp"

namespace bootsift {

/// A kernel and flags that a run measured, with what that run made its command lines from.
struct MeasuredConfig {
  Kernel kernel;
  Words flags;
  Words home_line;
  LineRecipe recipe;
  /// The run's loader.
  Method method = Method::automatic;
};

/// Makes a measured config the default boot entry, wholly or not at all.
class AdoptionTransaction {
 public:
  /// Only plans. Throws an Error if the config cannot be made the default.
  AdoptionTransaction(const Machine& machine, const MeasuredConfig& config);

  [[nodiscard]] const Adoption& planned() const { return adoption_; }
  [[nodiscard]] bool is_default_already() const;
  /// Whether the kernel's image is another than the one that was measured.
  [[nodiscard]] bool is_image_replaced() const;

  /// Makes the changes and reads the default entry back. If that is not the config, or a step fails, it
  /// puts the files back and throws an Error.
  void commit() const;

 private:
  /// How the default entry differs from the config, if it does.
  [[nodiscard]] std::optional<std::string> shortfall() const;

  Machine machine_;
  Method method_;
  Kernel kernel_;
  FlagEdit edit_;
  Adoption adoption_;
};

/// The changes that would take back the newest adoption. Throws an Error if there is none.
Adoption plan_undo(const Machine& machine);

/// Makes those changes. Throws an Error if the default entry has an adopted flag even so.
void commit_undo(const Machine& machine, const Adoption& reversal);

}  // namespace bootsift
