#pragma once

#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Holds the plan's governor and turbo setting for as long as it lives, and then puts back what it found.
class Tuned {
 public:
  /// Throws an Error, with nothing left changed, if a setting cannot be made.
  Tuned(const Machine& machine, const Tuning& tuning);
  Tuned(const Tuned&) = delete;
  Tuned& operator=(const Tuned&) = delete;
  ~Tuned() { restore(); }

 private:
  void restore() noexcept;
  std::vector<std::pair<fs::path, std::string>> originals_;
};

/// Why this machine cannot be tuned so, and the way out.
Strings tuning_faults(const Machine& machine, const Tuning& tuning);

/// For the rest of this boot. Returns why one could not be set.
std::optional<std::string> set_sysctls(const Machine& machine, const Sysctls& sysctls);

/// Does nothing unless the tuning asks for it.
void drop_caches(const Machine& machine, const Tuning& tuning);

/// Turns every parameter that reads "cpus" or "one per CPU" into the number of CPUs that are online now. It
/// is done once, at `start`, so that a config with `nosmt` gets the same load as the others.
void count_cpus_into(Plan& plan, const Machine& machine);

}  // namespace bootsift
