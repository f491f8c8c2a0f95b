#include "machine/system/watchdog.hpp"

#include <fcntl.h>
#include <linux/watchdog.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <csignal>

namespace bootsift {

bool Watchdog::is_usable(const Machine& machine) {
  return machine.has("/dev/watchdog") && machine.fact("/sys/class/watchdog/watchdog0/nowayout") != "1";
}

bool Watchdog::is_software(const Machine& machine) {
  if (const auto identity = machine.fact("/sys/class/watchdog/watchdog0/identity")) {
    return identity == "Software Watchdog";
  }
  // A kernel can be built without those files.
  return machine.has("/sys/module/softdog") ||
         contains("\n" + machine.fact("/proc/modules").value_or(""), "\nsoftdog ");
}

bool Watchdog::is_the_only_one(const Machine& machine) {
  const auto is_another = [](const std::string& name) { return matches_glob("watchdog[1-9]*", name); };
  return std::ranges::none_of(machine.list("/sys/class/watchdog"), is_another) &&
         std::ranges::none_of(machine.list("/dev"), is_another);
}

Watchdog::Watchdog(const Machine& machine, Duration timeout)
    : device_(is_usable(machine) ? ::open(machine.path("/dev/watchdog").c_str(), O_WRONLY | O_CLOEXEC) : -1) {
  if (!device_) {
    return;
  }
  // A device may round the timeout or refuse it, so the one in force is read back.
  int seconds = static_cast<int>(to_seconds(timeout));
  ::ioctl(device_.get(), WDIOC_SETTIMEOUT, &seconds);
  ::ioctl(device_.get(), WDIOC_GETTIMEOUT, &seconds);
  constexpr int feeds_per_timeout = 3;
  const int period_ms = std::max(seconds, 1) * 1000 / feeds_per_timeout;
  feeder_ = std::thread([this, period_ms] {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
    // A benchmark with thousands of runnable tasks must not starve this thread.
    const sched_param priority{.sched_priority = 1};
    ::pthread_setschedparam(::pthread_self(), SCHED_FIFO, &priority);
    pollfd stop{stop_.reader.get(), POLLIN, 0};
    do {
      [[maybe_unused]] const auto written = ::write(device_.get(), ".", 1);
    } while (::poll(&stop, 1, period_ms) <= 0);
  });
}

Watchdog::~Watchdog() {
  if (device_) {
    stop_.writer.close();
    feeder_.join();
    // "V" before closing tells the driver that the stop is meant.
    [[maybe_unused]] const auto written = ::write(device_.get(), "V", 1);
  }
}

}  // namespace bootsift
