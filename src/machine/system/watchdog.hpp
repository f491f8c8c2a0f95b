#pragma once

#include <thread>

#include "core/base/clock.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Keeps the machine's watchdog fed for as long as it lives, and then stops it.
class Watchdog {
 public:
  /// Whether there is one that can be stopped again: one that cannot would reset a paused machine.
  static bool is_usable(const Machine& machine);

  /// Whether it is softdog: a timer in the kernel, which a freeze stops too.
  static bool is_software(const Machine& machine);

  /// Whether the machine has no other, which might be running and which nothing here would feed.
  static bool is_the_only_one(const Machine& machine);

  /// Does nothing if the watchdog is not usable or is already in use, as by systemd.
  Watchdog(const Machine& machine, Duration timeout);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  Descriptor device_;
  Pipe stop_;
  std::thread feeder_;
};

}  // namespace bootsift
