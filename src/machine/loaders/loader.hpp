#pragma once

#include <memory>

#include "core/kernel/kernel.hpp"
#include "core/model/boot_request.hpp"
#include "core/model/plan.hpp"
#include "machine/loaders/menu_entry.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

constexpr std::size_t largest_boot_file = 2047 * mebibyte;

/// A way to make the next boot, and only that one, a trial.
class Loader {
 public:
  virtual ~Loader() = default;

  [[nodiscard]] virtual std::vector<MenuEntry> entries() const = 0;

  /// These two change nothing. They look at the machine, and at whether one trial could boot intact.
  virtual void inspect(Findings& findings) const = 0;
  virtual void inspect(const BootRequest& request, Findings& findings) const = 0;

  /// Replaces any earlier request. Cut off at any point, it leaves the next boot either home or this trial.
  virtual void arm(const BootRequest& request) = 0;
  /// Leaves the boot set-up as it was before the first arm(). Safe at any time, and to repeat.
  virtual void disarm() = 0;
  /// Whether a request is still waiting for a boot. Throws an Error if that cannot be read now.
  [[nodiscard]] virtual bool is_armed() const = 0;
  /// False if the loader never can tell, and is_armed() says no for want of knowing.
  [[nodiscard]] virtual bool can_read_back() const { return true; }
  /// Called first thing in each new boot, for a request that a boot does not use up.
  virtual void arrive() {}
};

/// Disarms, and reads back that nothing is armed. Throws an Error if something is, or may be.
Disarmed disarm_and_confirm(Loader& loader);

/// The loader that the settings name or, for "auto", the one that boots this machine.
std::unique_ptr<Loader> make_loader(const Machine& machine, BootSettings settings, const Origin& origin);

}  // namespace bootsift
