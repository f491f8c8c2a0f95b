#pragma once

#include "boot/findings.hpp"
#include "plan/plan.hpp"
#include "system/machine.hpp"

namespace bootsift {

/// What calls `bootsift resume` after each boot: a systemd unit or an init script.
class Service {
 public:
  Service(const Machine& machine, const BootSettings& settings);

  void inspect(Findings& findings) const;
  void enable() const;

  /// Has the service itself run bootsift, and throws an Error if that does not arrive.
  /// The caller holds the lock, so the service does nothing else.
  void prove() const;

  /// Whether work can be left to it, with launch(), so that the owner may log out.
  [[nodiscard]] bool can_launch() const;
  void launch() const;

  /// Removes whatever enable() wrote, of either kind.
  static void disable(const Machine& machine);

  /// Leaves the sign, for this boot, that the service has reached bootsift.
  static void note_arrival(const Machine& machine);

 private:
  enum class Kind { systemd, init, none, missing };

  struct File {
    fs::path path;
    /// The text or, for a link, its target.
    std::string content;
    bool is_link = false;
  };
  static std::vector<File> files(const Machine& machine, Kind kind, std::optional<Duration> boot_limit);

  Machine machine_;
  Kind kind_ = Kind::missing;
  std::optional<Duration> boot_limit_;
};

}  // namespace bootsift
