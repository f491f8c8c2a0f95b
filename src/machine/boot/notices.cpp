#include "machine/boot/notices.hpp"

#include "core/base/error.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

void tell_everyone(const Machine& machine, const std::string& message) {
  Command command = tool({"/bin/sh", "-c", R"(printf '%s\n' "$1" | wall)", "sh", printable(message)});
  command.timeout = 10s;
  try {
    if (machine.is_real()) {
      run(command);
    }
  } catch (const Error&) {
    return;
  }
}

void set_login_notice(const Machine& machine, const std::string& message) {
  try {
    write_file(machine.path("/run/motd.d/bootsift"), printable(message));
  } catch (const Error&) {
    return;
  }
}

}  // namespace bootsift
