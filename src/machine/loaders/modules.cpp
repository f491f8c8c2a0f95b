#include "machine/loaders/modules.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bootsift {

bool uses_modules(const Machine& machine) { return !machine.fact("/proc/modules").value_or("").empty(); }

std::optional<std::string> kconfig_of(const Machine& machine, const std::string& release) {
  for (const auto& file : {"/boot/config-" + release, "/lib/modules/" + release + "/config"}) {
    if (const auto text = machine.fact(file)) {
      return *text + "\n";
    }
  }
  if (release != machine.release() || !machine.has("/proc/config.gz")) {
    return std::nullopt;
  }
  return read_gzip_file(machine.path("/proc/config.gz"));
}

std::optional<std::string> missing_modules(const Machine& machine, const Home& home,
                                           const std::string& release) {
  if (!home.uses_modules || release.empty() || release == home.release) {
    return std::nullopt;
  }
  const fs::path directory = "/lib/modules/" + release;
  // A package of headers makes the directory too, with only a link in it.
  const auto is_sign = [](const std::string& name) {
    return name == "kernel" || name.starts_with("modules.dep") || contains(name, ".ko");
  };
  if (std::ranges::any_of(machine.list(directory), is_sign)) {
    return std::nullopt;
  }
  const auto kconfig = kconfig_of(machine, release);
  const bool is_modular =
      kconfig ? contains(*kconfig, "=m\n") : release == machine.release() && machine.has("/proc/modules");
  if (!is_modular) {
    return std::nullopt;
  }
  return fmt::format(
      "kernel {} has none of its modules in {}, and this machine uses modules. Install them there, as with "
      "`make modules_install`",
      release, directory.string());
}

}  // namespace bootsift
