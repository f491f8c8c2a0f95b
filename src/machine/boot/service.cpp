#include "machine/boot/service.hpp"

#include "core/base/embedded.hpp"
#include "core/base/error.hpp"
#include "machine/boot/start_order.hpp"
#include "machine/system/process.hpp"
#include "machine/system/seal.hpp"
#include "machine/system/signals.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {
namespace {

constexpr const char* arrival_sign = "/run/bootsift/arrived";
constexpr const char* init_script = "/etc/init.d/bootsift";

constexpr const char* openrc_link = "/etc/runlevels/default/bootsift";
constexpr const char* start_order = "/etc/init.d/.depend.start";

/// Debian keeps sysvinit's directories under OpenRC too.
bool runs_openrc(const Machine& machine) {
  return machine.has("/etc/runlevels/default") && (machine.has("/run/openrc") || !machine.has("/etc/rc2.d"));
}

/// The links that are run at boot: sysvinit's, or failing those BusyBox's own.
Strings start_links(const Machine& machine) {
  Strings links;
  for (const char* const level : {"2", "3", "4", "5"}) {
    if (const std::string directory = fmt::format("/etc/rc{}.d", level); machine.has(directory)) {
      links.push_back(directory + "/S99bootsift");
      // insserv numbers the links anew whenever a package is installed.
      for (const auto& name : machine.list(directory)) {
        if (matches_glob("S[0-9][0-9]bootsift", name)) {
          links.back() = fmt::format("{}/{}", directory, name);
        }
      }
    }
  }
  if (links.empty() && contains(machine.fact("/etc/init.d/rcS").value_or(""), "/etc/init.d/S")) {
    links.emplace_back("/etc/init.d/S99bootsift");
  }
  return links;
}

void edit_start_order(const Machine& machine, std::string (*edit)(std::string_view, const std::string&)) {
  if (const auto order = read_if_present(machine.path(start_order))) {
    write_if_changed(machine.path(start_order), edit(*order, "bootsift"));
  }
}

constexpr std::string_view made_directory = "# Made for it: ";

/// The directories that a unit's text says were made for the links to it.
Strings directories_made_for(const fs::path& file) {
  Strings directories;
  for (const auto& line : split(read_fact(file).value_or(""), "\n")) {
    if (line.starts_with(made_directory)) {
      directories.push_back(line.substr(made_directory.size()));
    }
  }
  return directories;
}

std::string owners_file_refusal(const fs::path& file) {
  return fmt::format(
      "{} is not bootsift's, or has been edited, and the boot service would replace it. If it runs `bootsift "
      "resume` at each boot, set [boot] service = \"none\". If not, move it away.",
      file.string());
}

}  // namespace

Service::Service(const Machine& machine, const BootSettings& settings)
    : machine_(machine),
      boot_limit_(settings.limits_boot_time() ? std::optional(settings.timeout) : std::nullopt) {
  const bool detects_systemd = settings.service == ServiceChoice::automatic && machine.runs_systemd();
  if (settings.service == ServiceChoice::systemd || detects_systemd) {
    kind_ = Kind::systemd;
  } else if (settings.service != ServiceChoice::none && runs_openrc(machine)) {
    kind_ = Kind::openrc;
  } else if (settings.service != ServiceChoice::none && !start_links(machine).empty()) {
    kind_ = Kind::init;
  } else if (settings.service == ServiceChoice::none || !machine.is_real()) {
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
    File& unit = all.emplace_back(File{units / name, text(name)});
    for (const auto& target : split(wanted_by)) {
      unit.links.push_back(units / (target + ".target.wants") / name);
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
    const Strings links = start_links(machine);
    all.push_back({init_script, text("bootsift.init"), {links.begin(), links.end()}});
  } else if (kind == Kind::openrc) {
    all.push_back({init_script, text("bootsift.openrc"), {openrc_link}});
  }
  return all;
}

void Service::inspect(Findings& findings) const {
  for (const auto& file : files(machine_, kind_, boot_limit_)) {
    findings.files.push_back(file.path.string());
    if (is_owners(machine_.place_of(file.path))) {
      findings.refusals.push_back(owners_file_refusal(file.path));
    }
  }
  if (kind_ == Kind::init && machine_.has(start_order)) {
    findings.files.emplace_back(start_order);
  }
  if (kind_ == Kind::missing) {
    findings.refusals.emplace_back(
        "found neither systemd, OpenRC nor /etc/rc2.d, so nothing would carry on after a reboot. Have the "
        "machine's "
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

void Service::install(const File& file) const {
  const fs::path place = machine_.place_of(file.path);
  if (is_owners(place)) {
    throw Error("{}", owners_file_refusal(file.path));
  }
  Strings made = directories_made_for(place);
  for (const auto& link : file.links) {
    if (!machine_.has(link.parent_path())) {
      add_once(made, link.parent_path().string());
    }
  }
  std::string text = file.text;
  for (const auto& directory : made) {
    text += fmt::format("{}{}\n", made_directory, directory);
  }
  write_file(place, sealed(text), kind_ == Kind::systemd ? 0644 : 0755);
  for (const auto& link : file.links) {
    // One that is there already may be the owner's, from `systemctl enable` on the installed unit.
    if (!has_entry(machine_.place_of(link))) {
      make_symlink(file.path.lexically_relative(link.parent_path()), machine_.place_of(link));
    }
  }
}

void Service::uninstall(const Machine& machine, const File& file) {
  const fs::path place = machine.place_of(file.path);
  remove_unfinished_write(place);
  if (!is_sealed(place)) {
    return;
  }
  for (const auto& link : file.links) {
    boost::system::error_code not_a_link;
    if (fs::read_symlink(machine.place_of(link), not_a_link) ==
        file.path.lexically_relative(link.parent_path())) {
      remove_file(machine.place_of(link));
    }
  }
  for (const auto& directory : directories_made_for(place)) {
    remove_if_empty(machine.place_of(directory));
  }
  remove_file(place);
}

void Service::enable() const {
  if (!boot_limit_) {
    // An earlier run in the queue may have had a time limit that this one must not.
    for (const auto& file : files(machine_, kind_, 0s)) {
      if (file.path.stem() == "bootsift-guard") {
        uninstall(machine_, file);
      }
    }
  }
  for (const auto& file : files(machine_, kind_, boot_limit_)) {
    install(file);
  }
  if (kind_ == Kind::init) {
    edit_start_order(machine_, with_service_last);
  }
  if (can_launch() && kind_ == Kind::systemd) {
    run_checked(tool({"systemctl", "daemon-reload"}), "systemctl daemon-reload");
  }
}

bool Service::can_launch() const {
  return machine_.is_real() && kind_ != Kind::none && kind_ != Kind::missing;
}

void Service::launch() const {
  // The unit's ordering is for boots. Here it could make bootsift wait for whoever called bootsift.
  Command command = kind_ == Kind::systemd
                        ? tool({"systemctl", "restart", "--job-mode=ignore-dependencies", "bootsift.service"})
                    : kind_ == Kind::openrc ? tool({init_script, "--nodeps", "zap", "start"})
                                            : tool({init_script, "start"});
  command.leave_background = true;
  run_checked(command, "starting the boot service");
}

void Service::prove() const {
  if (!can_launch()) {
    return;
  }
  remove_file(machine_.path(arrival_sign));
  launch();
  constexpr auto longest_wait = 45s;
  for (const Stopwatch stopwatch; !machine_.has(arrival_sign); sleep_for(20ms)) {
    if (stopwatch.elapsed() > longest_wait) {
      throw Error(
          "the boot service cannot run {}, so the run would stop after its first reboot. See {}. Installing "
          "bootsift with `cmake --install` puts it where services may run it.",
          own_binary().string(), kind_ == Kind::systemd ? "`journalctl -u bootsift`" : "the console");
    }
  }
}

void Service::disable(const Machine& machine) {
  if (is_in_trial(machine)) {
    return;
  }
  if (is_sealed(machine.place_of(init_script))) {
    edit_start_order(machine, without_service);
  }
  std::vector<File> all = files(machine, Kind::systemd, 0s);
  // The two scripts have one name.
  File& script = all.emplace_back(files(machine, Kind::init, 0s).front());
  script.links.emplace_back(openrc_link);
  for (const auto& file : all) {
    uninstall(machine, file);
  }
}

void Service::seal_existing_files() const {
  for (const auto& file : files(machine_, kind_, boot_limit_)) {
    if (const fs::path place = machine_.place_of(file.path); is_readable(place) && !is_sealed(place)) {
      write_file(place, sealed(read_file(place)));
    }
  }
}

void Service::note_arrival(const Machine& machine) {
  if (machine.is_real()) {
    write_file(machine.path(arrival_sign), "");
  }
}

}  // namespace bootsift
