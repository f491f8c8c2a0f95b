#include "run/check/plan_checks.hpp"

#include <fmt/format.h>

#include "machine/bench/tuning.hpp"
#include "machine/boot/service.hpp"
#include "machine/plan/requirements.hpp"
#include "machine/system/account.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

/// Root will run what it finds there after the next boot, with nobody watching.
void require_guarded(const Machine& machine, const fs::path& directory, std::string_view what,
                     Findings& findings) {
  boost::system::error_code unknown;
  const bool open_to_all =
      is_present(directory) && (fs::status(directory, unknown).permissions() & fs::others_write) != 0;
  if (machine.is_real() && (open_to_all || is_within(directory, "/tmp"))) {
    add_once(findings.refusals,
             fmt::format("{} is {}, where any user can put programs for root to run. Use a directory "
                         "of your own.",
                         what, directory.string()));
  }
}

/// A benchmark's own commands have `requires`, and a build's run in a checkout that is not there yet.
void inspect_commands(const Plan& plan, Findings& findings) {
  std::vector<std::pair<std::string, std::string>> commands{
      {"[boot] arm", plan.boot.arm},
      {"[boot] disarm", plan.boot.disarm},
      {"[boot] armed", plan.boot.armed},
      {"[boot] reboot", plan.boot.reboot},
      {"[boot] watchdog_stop", plan.boot.watchdog_stop}};
  for (const auto& [name, command] : plan.hooks.commands) {
    commands.emplace_back("[hooks] " + name, command);
  }
  for (const auto& benchmark : plan.benchmarks) {
    if (benchmark.is_test) {
      commands.emplace_back("[bisect] test", benchmark.command);
    }
  }
  for (const auto& row : plan.rows) {
    commands.emplace_back("[[config]] setup", row.setup);
  }
  for (const auto& [key, command] : commands) {
    if (const auto program = missing_program(command, plan.origin)) {
      add_once(findings.refusals,
               fmt::format(
                   "{} runs {}, which is missing or not executable. Paths start from the plan's directory. "
                   "Install it, or change the plan.",
                   key, *program));
    }
  }
}

}  // namespace

void require_lasting(const Machine& machine, const fs::path& path, std::string_view what,
                     Findings& findings) {
  const auto mount = mount_of(machine, path);
  if (machine.is_real() &&
      (is_within(path, "/tmp") || (mount && is_one_of(mount->type, {"tmpfs", "ramfs"})))) {
    add_once(findings.refusals,
             fmt::format("{} is in {}, which a reboot would wipe. Move it to a directory that "
                         "lasts, such as your home.",
                         what, path.string()));
  }
}

void inspect_plan(const Machine& machine, const Plan& plan, Findings& findings) {
  inspect_commands(plan, findings);
  require_lasting(machine, plan.origin.directory, "the plan", findings);
  require_lasting(machine, own_binary().parent_path(), "bootsift", findings);
  if (!plan.build.repo.empty()) {
    require_lasting(machine, plan.build.repo, "the repository", findings);
  }
  for (const auto& fault : tuning_faults(machine, plan.measure.tuning)) {
    findings.refusals.push_back(fault);
  }
  require_lasting(machine, machine.state_directory(), "the state", findings);
  require_guarded(machine, own_binary().parent_path(), "bootsift's directory", findings);
  require_guarded(machine, plan.origin.directory, "the plan's directory", findings);
  for (const auto& directory : split(plan.origin.env.at("PATH"), ":")) {
    require_guarded(machine, directory, "a directory on the PATH", findings);
  }
  for (const auto& benchmark : plan.benchmarks) {
    if (const auto refusal = missing_program_refusal(benchmark, plan.origin)) {
      findings.refusals.push_back(*refusal);
    }
    if (!benchmark.user.empty() && !find_account(benchmark.user)) {
      findings.refusals.push_back(
          fmt::format("the benchmark '{}' is to run as '{}', and there is no such user. Add "
                      "the user, or change the plan.",
                      benchmark.name, benchmark.user));
    }
  }
}

}  // namespace bootsift
