#include "system/facts.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>

#include "system/clock.hpp"
#include "system/machine.hpp"
#include "system/mounts.hpp"

namespace bootsift {
namespace {

std::string field_of(const std::string& text, const std::string& name, char separator) {
  for (const auto& line : split(text, "\n")) {
    const auto at = line.find(separator);
    if (at != std::string::npos && trim(line.substr(0, at)) == name) {
      return trim(line.substr(at + 1));
    }
  }
  return "";
}

/// The choice in "none [mq-deadline] kyber".
std::string selected(const std::string& choices) {
  const auto open = choices.find('[');
  return open == std::string::npos ? choices : choices.substr(open + 1, choices.find(']') - open - 1);
}

/// /proc/version reads "Linux version RELEASE (USER@HOST) (COMPILER) #BUILD".
std::string compiler_of(const std::string& version) {
  const auto open = version.find(") (");
  const auto close = version.rfind(") #");
  return open < close && close != std::string::npos ? version.substr(open + 3, close - open - 3) : "";
}

std::string disk_scheduler(const Machine& machine, const std::string& device) {
  const Strings stack = device_stack(machine, device);
  if (stack.empty()) {
    return "";
  }
  const std::string block = "/sys/class/block/" + stack.back();
  const std::string disk = machine.has(block + "/partition") ? block + "/.." : block;
  return selected(machine.fact(disk + "/queue/scheduler").value_or(""));
}

std::string power_source(const Machine& machine) {
  std::string source;
  for (const auto& name : machine.list("/sys/class/power_supply")) {
    const std::string supply = "/sys/class/power_supply/" + name;
    if (machine.fact(supply + "/type") == "Mains" && source != "mains") {
      source = machine.fact(supply + "/online") == "1" ? "mains" : "battery";
    }
  }
  return source;
}

std::string turbo_state(const Machine& machine) {
  const auto disabled = machine.fact("/sys/devices/system/cpu/intel_pstate/no_turbo");
  const auto boost = machine.fact("/sys/devices/system/cpu/cpufreq/boost");
  return !disabled && !boost ? "" : (disabled ? disabled == "0" : boost == "1") ? "on" : "off";
}

std::string memory_size(const std::string& meminfo) {
  const Strings total = split(field_of(meminfo, "MemTotal", ':'));
  const auto kibibytes = total.empty() ? std::nullopt : to_double(total[0]);
  return kibibytes ? fmt::format("{:.1f} GiB", *kibibytes / static_cast<double>(mebibyte)) : "";
}

}  // namespace

std::string cpu_field(const std::string& cpuinfo, const std::string& name) {
  return field_of(cpuinfo.substr(0, cpuinfo.find("\n\n")), name, ':');
}

std::string read_architecture(const Machine& machine) {
  utsname names{};
  if (machine.is_real() && ::uname(&names) == 0) {
    return names.machine;
  }
  return machine.fact("/proc/sys/kernel/arch").value_or("unknown");
}

std::string package_state(const Machine& machine) {
  for (const char* const database :
       {"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages",
        "/var/lib/rpm/Packages.db", "/var/lib/pacman/local", "/lib/apk/db/installed"}) {
    if (struct stat status{}; ::stat(machine.path(database).c_str(), &status) == 0) {
      return fmt::format("as of {}:{:02} ({} bytes)",
                         format_time(Timestamp(std::chrono::seconds(status.st_mtime))), status.st_mtime % 60,
                         status.st_size);
    }
  }
  return "";
}

Facts read_facts(const Machine& machine, const std::string& work_directory) {
  const auto text = [&](const std::string& path) { return machine.fact(path).value_or(""); };
  const std::string cpu = "/sys/devices/system/cpu/";
  const std::string cpuinfo = text("/proc/cpuinfo");
  Mount mount = mount_of(machine, work_directory).value_or(Mount{});
  if (mount.device == "/dev/root") {
    // Without an initrd, that is all that the kernel calls it.
    mount.device = field_of(replace_all(machine.command_line(), " ", "\n"), "root", '=');
  }
  const std::string os = machine.fact("/etc/os-release").value_or(text("/usr/lib/os-release"));

  const auto cpus = parse_cpu_list(text(cpu + "online"));

  Facts facts;
  facts.system = {
      {"architecture", read_architecture(machine)},
      {"board", trim(text("/sys/class/dmi/id/board_vendor") + " " + text("/sys/class/dmi/id/board_name"))},
      {"cmdline", machine.command_line()},
      {"compiler", compiler_of(text("/proc/version"))},
      {"cpu", cpu_field(cpuinfo, "model name")},
      {"cpus_online", cpus ? std::to_string(cpus->size()) : ""},
      {"disk_scheduler", disk_scheduler(machine, mount.device)},
      {"file_system", mount.type},
      {"firmware", text("/sys/class/dmi/id/bios_version")},
      {"governor", text(cpu + "cpu0/cpufreq/scaling_governor")},
      {"hugepages", selected(text("/sys/kernel/mm/transparent_hugepage/enabled"))},
      {"kernel_build", text("/proc/version")},
      {"memory", memory_size(text("/proc/meminfo"))},
      {"microcode", cpu_field(cpuinfo, "microcode")},
      {"mount_options", join(mount.options, ",")},
      {"os", replace_all(field_of(os, "PRETTY_NAME", '='), "\"", "")},
      {"packages", package_state(machine)},
      {"power", power_source(machine)},
      {"turbo", turbo_state(machine)},
      {"product", trim(text("/sys/class/dmi/id/sys_vendor") + " " + text("/sys/class/dmi/id/product_name"))},
      {"smt", text(cpu + "smt/control")},
  };
  for (auto& [name, value] : facts.system) {
    value = value.empty() ? "unknown" : printable(value);
  }
  for (const auto& name : machine.list(cpu + "vulnerabilities")) {
    facts.vulnerabilities[name] = printable(text(cpu + "vulnerabilities/" + name));
  }
  return facts;
}

}  // namespace bootsift
