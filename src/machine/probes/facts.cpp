#include "machine/probes/facts.hpp"

#include <fmt/format.h>
#include <sys/klog.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>

#include "core/base/clock.hpp"
#include "machine/system/machine.hpp"
#include "machine/system/mounts.hpp"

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
  constexpr std::string_view opening = ") (";
  const auto open = version.find(opening);
  const auto close = version.rfind(") #");
  if (close == std::string::npos || open >= close) {
    return "";
  }
  const auto start = open + opening.size();
  return version.substr(start, close - start);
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
  if (const auto no_turbo = machine.fact("/sys/devices/system/cpu/intel_pstate/no_turbo")) {
    return *no_turbo == "0" ? "on" : "off";
  }
  if (const auto boost = machine.fact("/sys/devices/system/cpu/cpufreq/boost")) {
    return *boost == "1" ? "on" : "off";
  }
  return "";
}

std::string memory_size(const std::string& meminfo) {
  const Strings total = split(field_of(meminfo, "MemTotal", ':'));
  const auto kibibytes = total.empty() ? std::nullopt : to_double(total[0]);
  return kibibytes ? fmt::format("{:.1f} GiB", *kibibytes / static_cast<double>(mebibyte)) : "";
}

/// "Arm part 0xd0c r3p1", from the numbers that arm64 gives in place of a name.
std::string arm_core(const std::string& paragraph) {
  static const std::map<std::string, std::string> makers{
      {"0x41", "Arm"},      {"0x42", "Broadcom"},  {"0x43", "Cavium"},
      {"0x46", "Fujitsu"},  {"0x48", "HiSilicon"}, {"0x4e", "NVIDIA"},
      {"0x51", "Qualcomm"}, {"0x61", "Apple"},     {"0xc0", "Ampere"}};
  const auto field = [&](const std::string& name) { return field_of(paragraph, "CPU " + name, ':'); };
  const std::string maker = field("implementer");
  if (maker.empty()) {
    return "";
  }
  return fmt::format("{} part {} r{}p{}", makers.contains(maker) ? makers.at(maker) : maker, field("part"),
                     replace_all(field("variant"), "0x", ""), field("revision"));
}

std::string cpu_name(const std::string& cpuinfo) {
  if (std::string name = cpu_field(cpuinfo, "model name"); !name.empty()) {
    return name;
  }
  // Big and little cores are both named, since a benchmark may run on either.
  Strings cores;
  for (const auto& paragraph : split(replace_all(cpuinfo, "\n\n", "\f"), "\f")) {
    if (const std::string core = arm_core(paragraph); !core.empty()) {
      add_once(cores, core);
    }
  }
  return join(cores, " + ");
}

/// A board without a PC's firmware tables has a device tree, whose strings end in a zero.
std::string product_name(const Machine& machine) {
  const auto text = [&](const std::string& path) { return machine.fact(path).value_or(""); };
  const std::string name =
      trim(text("/sys/class/dmi/id/sys_vendor") + " " + text("/sys/class/dmi/id/product_name"));
  const std::string model = text("/sys/firmware/devicetree/base/model");
  return name.empty() ? model.substr(0, model.find('\0')) : name;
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

std::string read_kernel_log(const Machine& machine) {
  if (!machine.is_real()) {
    // A device there would give the host's own log.
    const fs::path file = machine.path("/dev/kmsg");
    return is_readable(file) ? read_fact(file).value_or("") : "";
  }
  // The actions of syslog(2), for which the C library has no names.
  constexpr int read_all = 3;
  constexpr int buffer_size = 10;
  // The text is longer than the buffer that holds it, and what does not fit is dropped from the start.
  const auto size = static_cast<std::size_t>(std::max(::klogctl(buffer_size, nullptr, 0), 0));
  std::string log(std::min(2 * size, 256 * mebibyte), '\0');
  log.resize(std::max(::klogctl(read_all, log.data(), static_cast<int>(log.size())), 0));
  return log;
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

std::map<std::string, std::string> read_vulnerabilities(const Machine& machine) {
  const std::string directory = "/sys/devices/system/cpu/vulnerabilities/";
  std::map<std::string, std::string> lines;
  for (const auto& name : machine.list(directory)) {
    lines[name] = printable(machine.fact(directory + name).value_or(""));
  }
  return lines;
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
      {"cpu", cpu_name(cpuinfo)},
      {"cpus_online", cpus ? std::to_string(cpus->size()) : ""},
      {"disk_scheduler", disk_scheduler(machine, mount.device)},
      {"file_system", mount.type},
      {"firmware", text("/sys/class/dmi/id/bios_version")},
      {"governor", text(cpu + "cpu0/cpufreq/scaling_governor")},
      {"host", text("/proc/sys/kernel/hostname")},
      {"hugepages", selected(text("/sys/kernel/mm/transparent_hugepage/enabled"))},
      {"kernel_build", text("/proc/version")},
      {"memory", memory_size(text("/proc/meminfo"))},
      {"microcode", cpu_field(cpuinfo, "microcode")},
      {"mount_options", join(mount.options, ",")},
      {"os", replace_all(field_of(os, "PRETTY_NAME", '='), "\"", "")},
      {"packages", package_state(machine)},
      {"power", power_source(machine)},
      {"turbo", turbo_state(machine)},
      {"product", product_name(machine)},
      {"smt", text(cpu + "smt/control")},
  };
  for (auto& [name, value] : facts.system) {
    value = value.empty() ? "unknown" : printable(value);
  }
  facts.vulnerabilities = read_vulnerabilities(machine);
  return facts;
}

}  // namespace bootsift
