#pragma once

#include <memory>

#include "boot/findings.hpp"
#include "kernel/kernel.hpp"
#include "plan/plan.hpp"
#include "system/machine.hpp"

namespace bootsift {

struct BootRequest {
  Kernel kernel;
  Words line;
};

/// One of this installation's entries in the boot menu. Its paths are ones that this process can open.
struct MenuEntry {
  std::string title;
  std::string image;
  Strings initrds;
  Words options;
  bool is_default = false;
};

/// A way to make the next boot, and only that one, a trial.
class Loader {
 public:
  virtual ~Loader() = default;

  /// The value of `[boot] method` that selects it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::vector<MenuEntry> entries() const = 0;

  /// These two change nothing. They look at the machine, and at whether one trial could boot intact.
  virtual void inspect(Findings& findings) const = 0;
  virtual void inspect(const BootRequest& request, Findings& findings) const = 0;

  /// Replaces any earlier request. Cut off at any point, it leaves the next boot either home or this trial.
  virtual void arm(const BootRequest& request) = 0;
  /// Leaves the boot set-up as it was before the first arm(). Safe at any time, and to repeat.
  virtual void disarm() = 0;
  /// Whether a request is still waiting for a boot.
  [[nodiscard]] virtual bool is_armed() const = 0;
};

/// The loader that the settings name or, for "auto", the one that boots this machine.
std::unique_ptr<Loader> make_loader(const Machine& machine, const BootSettings& settings,
                                    const Origin& origin);

/// Refuses a line that the kernel would cut short. `added` counts the bytes that the loader puts in front.
void inspect_length(const BootRequest& request, std::size_t added, Findings& findings);

}  // namespace bootsift
