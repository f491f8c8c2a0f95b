#include "machine/plan/read_boot.hpp"

namespace bootsift {
namespace {

void read_method(const Section& section, BootSettings& boot) {
  if (const auto method = section.find("method")) {
    boot.method = method->choice<Method>();
  }
  if (boot.method == Method::command) {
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

void read_watchdog(const Section& section, BootSettings& boot) {
  section.read("watchdog", boot.watchdog);
  section.read("watchdog_timeout", boot.watchdog_timeout, 1s);
  section.read("watchdog_stop", boot.watchdog_stop);
  const auto start = section.find("watchdog_start");
  if (!start) {
    return;
  }
  if (boot.attended || !is_among(boot.method, {Method::automatic, Method::grub, Method::bls})) {
    throw start->error(
        "'watchdog_start' needs GRUB's one-shot, and cannot go with attended = true. Remove it.");
  }
  const Strings allowed = split("outb outw outl setpci write_byte write_word write_dword insmod");
  for (const auto& line : split(join(start->texts(), "\n"), "\n;")) {
    if (const Strings words = split(line); !words.empty()) {
      if (!is_one_of(words[0], allowed)) {
        throw start->error(
            fmt::format("'watchdog_start' cannot use '{}'. It takes: {}.", words[0], join(allowed, ", ")));
      }
      boot.watchdog_start.push_back(words);
    }
  }
}

}  // namespace

BootSettings read_boot(const Value& table) {
  const Section section(table, "[boot]",
                        "method arm disarm armed reboot service grace panic safety_flags unchecked_flags "
                        "attended timeout watchdog watchdog_timeout watchdog_start watchdog_stop");
  BootSettings boot;
  read_method(section, boot);
  section.read("reboot", boot.reboot);
  if (const auto service = section.find("service")) {
    boot.service = service->choice<ServiceChoice>();
  }
  section.read("grace", boot.grace);
  section.read("panic", boot.panic, 1, 3600);
  if (const auto flags = section.find("safety_flags")) {
    boot.safety_flags = flags->words();
  }
  section.read("unchecked_flags", boot.unchecked_flags);
  section.read("attended", boot.attended);
  section.read("timeout", boot.timeout, 10s);
  read_watchdog(section, boot);
  return boot;
}

}  // namespace bootsift
