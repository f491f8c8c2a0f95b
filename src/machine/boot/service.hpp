#pragma once

#include "core/model/findings.hpp"
#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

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

  /// Removes whatever enable() wrote, of any kind. In a trial it does nothing, since the next boot may
  /// still need the service; that boot's `resume` removes it.
  static void disable(const Machine& machine);

  /// For a run of format 1 that is under way, whose service has no seals.
  void seal_existing_files() const;

  /// Leaves the sign, for this boot, that the service has reached bootsift.
  static void note_arrival(const Machine& machine);

 private:
  enum class Kind { systemd, init, openrc, none, missing };

  struct File {
    fs::path path;
    std::string text;
    /// What makes the machine run it.
    std::vector<fs::path> links;
  };
  void install(const File& file) const;
  static void uninstall(const Machine& machine, const File& file);
  static std::vector<File> files(const Machine& machine, Kind kind, std::optional<Duration> boot_limit);

  Machine machine_;
  Kind kind_ = Kind::missing;
  std::optional<Duration> boot_limit_;
};

}  // namespace bootsift
