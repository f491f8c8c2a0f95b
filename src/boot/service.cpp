#include "boot/service.hpp"

#include <ranges>

#include "system/embedded.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

constexpr const char* arrival_sign = "/run/bootsift/arrived";
constexpr const char* init_script = "/etc/init.d/bootsift";

/// The directories whose links are run at boot: sysvinit's, OpenRC's, or failing those BusyBox's own.
Strings start_links(const Machine& machine) {
  Strings links;
  for (const char* const level : {"2", "3", "4", "5"}) {
    if (const std::string directory = fmt::format("/etc/rc{}.d", level); machine.has(directory)) {
      links.push_back(directory + "/S99bootsift");
    }
  }
  if (machine.has("/etc/runlevels/default")) {
    links.emplace_back("/etc/runlevels/default/bootsift");
  }
  if (links.empty() && contains(machine.fact("/etc/init.d/rcS").value_or(""), "/etc/init.d/S")) {
    links.emplace_back("/etc/init.d/S99bootsift");
  }
  return links;
}

}  // namespace

Service::Service(const Machine& machine, const BootSettings& settings)
    : machine_(machine),
      boot_limit_(settings.limits_boot_time() ? std::optional(settings.timeout) : std::nullopt) {
  const bool chosen = settings.service != "auto";
  if (chosen ? settings.service == "systemd" : machine.runs_systemd()) {
    kind_ = Kind::systemd;
  } else if (settings.service != "none" && !start_links(machine).empty()) {
    kind_ = Kind::init;
  } else if (settings.service == "none" || !machine.is_real()) {
    kind_ = Kind::none;
  }
}

std::vector<Service::File> Service::files(const Machine& machine, Kind kind,
                                          std::optional<Duration> boot_limit) {
  const auto text = [&](const std::string& name) {
    return fill_template(embedded_files().at("hooks/" + name),
                         {{"BINARY", own_binary().string()},
                          {"SECONDS", fmt::format("{:.0f}", to_seconds(boot_limit.value_or(0s)))}});
  };
  std::vector<File> all;
  const auto add_unit = [&](const std::string& name, std::string_view wanted_by) {
    const fs::path units = "/etc/systemd/system";
    all.push_back({units / name, text(name)});
    for (const auto& target : split(wanted_by)) {
      all.push_back({units / (target + ".target.wants") / name, "../" + name, true});
    }
  };
  if (kind == Kind::systemd) {
    add_unit("bootsift-awake.service", "");
    add_unit("bootsift.service", "multi-user");
    if (boot_limit) {
      add_unit("bootsift-guard.service", "");
      add_unit("bootsift-guard.timer", "sysinit emergency rescue");
    }
  } else if (kind == Kind::init) {
    all.push_back({init_script, text("bootsift.init")});
    for (const auto& link : start_links(machine)) {
      all.push_back(
          {link, fs::path(init_script).lexically_relative(fs::path(link).parent_path()).string(), true});
    }
  }
  return all;
}

void Service::inspect(Findings& findings) const {
  for (const auto& file : files(machine_, kind_, boot_limit_)) {
    if (!file.is_link) {
      findings.files.push_back(file.path.string());
    }
  }
  if (kind_ == Kind::missing) {
    findings.refusals.emplace_back(
        "found neither systemd nor /etc/rc2.d, so nothing would carry on after a reboot. Have the machine's "
        "start-up run `bootsift resume`, and set [boot] service = \"none\".");
  }
  if (const std::string binary = own_binary().string();
      kind_ != Kind::none && binary.find_first_of("\"'\\$%`\n") != std::string::npos) {
    findings.refusals.push_back(
        fmt::format("the boot service cannot name {}. Move bootsift to a path without "
                    "quotes, backslashes, $ or %.",
                    binary));
  }
}

void Service::enable() const {
  // An earlier run in the queue may have had a time limit that this one must not.
  for (const auto& file : boot_limit_ ? std::vector<File>{} : files(machine_, kind_, 0s)) {
    if (contains(file.path.string(), "bootsift-guard")) {
      remove_path(machine_.place_of(file.path));
    }
  }
  for (const auto& file : files(machine_, kind_, boot_limit_)) {
    if (file.is_link) {
      make_symlink(file.content, machine_.place_of(file.path));
    } else {
      write_file(machine_.place_of(file.path), file.content, kind_ == Kind::init ? 0755 : 0644);
    }
  }
  if (can_launch() && kind_ == Kind::systemd) {
    run_checked(tool({"systemctl", "daemon-reload"}), "systemctl daemon-reload");
  }
}

bool Service::can_launch() const {
  return machine_.is_real() && (kind_ == Kind::systemd || kind_ == Kind::init);
}

void Service::launch() const {
  // The unit's ordering is for boots. Here it could make bootsift wait for whoever called bootsift.
  Command command = kind_ == Kind::systemd
                        ? tool({"systemctl", "restart", "--job-mode=ignore-dependencies", "bootsift.service"})
                        : tool({init_script, "start"});
  command.leave_background = true;
  run_checked(command, "starting the boot service");
}

void Service::prove() const {
  if (!can_launch()) {
    return;
  }
  remove_path(machine_.path(arrival_sign));
  launch();
  for (const Stopwatch stopwatch; !machine_.has(arrival_sign); sleep_for(20ms)) {
    if (stopwatch.elapsed() > 45s) {
      throw Error(
          "the boot service cannot run {}, so the run would stop after its first reboot. See {}. Installing "
          "bootsift with `cmake --install` puts it where services may run it.",
          own_binary().string(), kind_ == Kind::systemd ? "`journalctl -u bootsift`" : "the console");
    }
  }
}

void Service::disable(const Machine& machine) {
  for (const Kind kind : {Kind::systemd, Kind::init}) {
    const auto all = files(machine, kind, 0s);
    for (const auto& file : std::views::reverse(all)) {
      boost::system::error_code not_a_link;
      // A link that leads elsewhere is the owner's, from `systemctl enable` on the installed unit.
      if (const fs::path target = fs::read_symlink(machine.place_of(file.path), not_a_link);
          not_a_link || target == file.content) {
        remove_path(machine.place_of(file.path));
      }
      // A system has no directory for these two targets until something hooks into them.
      if (is_one_of(file.path.parent_path().stem().string(), {"emergency.target", "rescue.target"})) {
        ::rmdir(machine.path(file.path.parent_path()).c_str());  // Only succeeds if it is now empty.
      }
    }
  }
}

void Service::note_arrival(const Machine& machine) {
  if (machine.is_real()) {
    write_file(machine.path(arrival_sign), "");
  }
}

}  // namespace bootsift
