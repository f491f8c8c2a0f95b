#include "plan/read_boot.hpp"

namespace bootsift {
namespace {

void read_method(const Section& section, BootSettings& boot) {
  if (const auto method = section.find("method")) {
    boot.method = method->choice({"auto", "grub", "command"});
  }
  if (boot.method == "command") {
    boot.arm = section.require("arm", "\"a command that makes the next boot the trial\"").text();
    boot.disarm = section.require("disarm", "\"a command that takes that back\"").text();
    section.read("armed", boot.armed);
    return;
  }
  for (const char* const key : {"arm", "disarm", "armed"}) {
    if (const auto value = section.find(key)) {
      throw value->error(fmt::format("'{}' is only used with method = \"command\". Add that line.", key));
    }
  }
}

}  // namespace

BootSettings read_boot(const Value& table) {
  const Section section(table, "[boot]", "method arm disarm armed reboot service grace panic safety_flags");
  BootSettings boot;
  read_method(section, boot);
  section.read("reboot", boot.reboot);
  if (const auto service = section.find("service")) {
    boot.service = service->choice({"auto", "systemd", "init", "none"});
  }
  section.read("grace", boot.grace);
  section.read("panic", boot.panic, 1, 3600);
  if (const auto flags = section.find("safety_flags")) {
    boot.safety_flags = flags->words();
  }
  return boot;
}

}  // namespace bootsift
