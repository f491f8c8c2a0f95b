#include "boot/safety.hpp"

#include <fmt/core.h>

namespace bootsift {

Words safety_flags(const BootSettings& settings) {
  if (settings.safety_flags) {
    return *settings.safety_flags;
  }
  return parse_words(
      fmt::format("panic={} oops=panic softlockup_panic=1 nmi_watchdog=panic hung_task_panic=1 rd.shell=0 "
                  "rd.emergency=reboot "
                  "systemd.crash_reboot",
                  settings.panic));
}

}  // namespace bootsift
