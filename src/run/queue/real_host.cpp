#include "run/queue/real_host.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/state/forecast.hpp"
#include "core/state/variables.hpp"
#include "machine/bench/settle.hpp"
#include "machine/bench/tuning.hpp"
#include "machine/boot/last_words.hpp"
#include "machine/boot/notices.hpp"
#include "machine/boot/reboot.hpp"
#include "machine/boot/safety.hpp"
#include "machine/boot/service.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/plan/shell.hpp"
#include "machine/probes/built_ins.hpp"
#include "machine/probes/facts.hpp"
#include "machine/system/signals.hpp"
#include "run/queue/benchmark_turn.hpp"
#include "run/queue/building.hpp"
#include "run/queue/hooks.hpp"
#include "run/queue/inspection.hpp"
#include "run/queue/program_watch.hpp"
#include "run/queue/rescue.hpp"
#include "run/store/run_files.hpp"
#include "run/store/store.hpp"

namespace bootsift {

RealHost::RealHost(const Machine& machine, StoredPlan plan, const State& state, Observer& observer)
    : machine_(machine),
      plan_(std::move(plan)),
      directory_(run_directory(machine, state.id)),
      observer_(observer),
      now_{machine.boot_id(), machine.release(), parse_words(machine.command_line())},
      uptime_(read_uptime(machine)) {
  if (!last_value(now_.line, marker_name)) {
    return;
  }
  restore_safety_settings(machine_, state.spec.recipe.safety);
  now_.must_arm_at_home = plan_.boot.arms_through_firmware() && !can_write_efi_variables(machine_);
  if (!plan_.boot.watchdog_stop.empty()) {
    if (const Outcome outcome = run(plan_command(plan_.origin, plan_.boot.watchdog_stop, {}, 1min));
        !outcome.succeeded()) {
      observer_.say("warning: watchdog_stop " + outcome.describe());
    }
  }
  if (plan_.boot.watchdog) {
    watchdog_.emplace(machine_, plan_.boot.watchdog_timeout);
  }
}

Now RealHost::look() {
  now_.time = wall_clock();
  return now_;
}

void RealHost::sleep(Duration duration) { sleep_for(duration); }

Loader& RealHost::loader() {
  if (!loader_) {
    loader_ = make_loader(machine_, plan_.boot, plan_.origin);
  }
  return *loader_;
}

Disarmed RealHost::disarm() {
  has_tidied_ = false;
  const Disarmed known = disarm_and_confirm(loader());
  has_tidied_ = true;
  return known;
}

std::optional<event::Withdrawn> RealHost::check_files(const State& state, ConfigId config,
                                                      Recorder& recorder) {
  check_for_stop();
  if (auto withdrawn = check_kernel_files(state, config, recorder)) {
    return withdrawn;
  }
  return bring_own_modules(machine_, state, config);
}

event::Verified RealHost::inspect(const State& state) {
  if (const auto mismatch = kernel_mismatch(machine_, state)) {
    return {.mismatch = *mismatch};
  }
  if (const auto mismatch = build_mismatch(machine_, plan_, trial_config(state))) {
    return {.mismatch = *mismatch};
  }
  const bool ends_here = state.boot.trial.value().trial.benchmarks.empty();
  return ends_here ? read_back_trial(machine_, state, plan_.origin.directory) : event::Verified{};
}

std::optional<std::string> RealHost::run_config_setup(const std::string& script, const State& state,
                                                      Recorder& recorder) {
  std::vector<ProgramWatch> watches;
  for (const std::size_t benchmark : state.boot.trial.value().trial.benchmarks) {
    watches.emplace_back(plan_, state, benchmark, recorder).begin_preparing();
  }
  Command command = plan_command(plan_.origin, script, run_variables(state), 10min);
  command.leave_background = true;
  const Outcome outcome = run(command);
  std::ranges::for_each(watches, &ProgramWatch::end_preparing);
  return outcome.succeeded() ? std::nullopt : std::optional("its `setup` " + outcome.describe());
}

event::Readied RealHost::ready(const State& state, Recorder& recorder) {
  if (const auto setup = plan_.setups.find(trial_config(state).id); setup != plan_.setups.end()) {
    if (const auto failure = run_config_setup(setup->second, state, recorder)) {
      return {*failure};
    }
  }
  // First, so that the machine settles under them. Again afterwards, since the boot may not have been over.
  if (const auto fault = set_sysctls(machine_, trial_config(state).sysctls)) {
    return {.found = event::Verified{.mismatch = *fault}};
  }
  if (!wait_for_quiet(machine_, std::min(state.spec.measure.settle, time_available(state, wall_clock())))) {
    recorder.record(
        event::Warned{"in some boots the machine was still busy when `settle` ran out. Find what runs "
                      "after a boot, or raise [measure] settle"});
  }
  set_sysctls(machine_, trial_config(state).sysctls);
  return {.found = read_back_trial(machine_, state, plan_.origin.directory)};
}

Event RealHost::measure(const State& state, Recorder& recorder) {
  return BenchmarkTurn(machine_, plan_, state, state.boot.open_benchmark.value(), recorder, uptime_)
      .measure();
}

event::ProfileEnded RealHost::profile(const State& state, std::size_t benchmark, Recorder& recorder) {
  return BenchmarkTurn(machine_, plan_, state, benchmark, recorder, uptime_).profile();
}

std::vector<LogAlarm> RealHost::keep_kernel_log(const State& state) {
  std::string log = read_kernel_log(machine_);
  try {
    const fs::path file = boot_output(directory_, state.reboots) / "kernel.log";
    const std::string earlier = read_if_present(file).value_or("");
    log = extended_log(earlier, log);
    if (log != earlier) {
      write_file(file, log);
    }
  } catch (const Error& error) {
    observer_.say(fmt::format("warning: the kernel's log was not kept: {}", error.what()));
  }
  return log_alarms(log, to_integer(machine_.fact("/proc/sys/kernel/tainted").value_or("")).value_or(0));
}

std::optional<event::BuildEnded> RealHost::build(const State& state) {
  return run_open_build(machine_, plan_, state);
}

std::string RealHost::last_words(const State& state) {
  return take_last_words(machine_, state.lost_trial.value().marker,
                         directory_ / "output" / fmt::format("last-words-{}.txt", state.reboots));
}

std::optional<std::string> RealHost::hook(const State& state, const std::string& name,
                                          const Variables& variables) {
  return run_hook(plan_, state, directory_, name, variables);
}

void RealHost::prepare_to_arm(const State& state) {
  if (state.armings == 0) {
    // The run before it in the queue may have had other settings.
    Service(machine_, plan_.boot).enable();
  }
  has_tidied_ = false;
  write_ticket(machine_, plan_.ticket());
  note_crash_records(machine_);
}

void RealHost::announce_reboot(const State& state) {
  if (plan_.boot.grace > 0ms) {
    const std::string message =
        fmt::format("run {} reboots this machine in {}. To stop it: sudo bootsift pause", state.id,
                    format_duration(plan_.boot.grace));
    observer_.say(message);
    tell_everyone(machine_, "bootsift: " + message);
  }
  sleep_for(plan_.boot.grace);
}

void RealHost::reboot(Destination destination) {
  request_reboot(machine_, plan_.boot, plan_.origin, destination,
                 [&](const std::string& news) { observer_.say(news); });
}

}  // namespace bootsift
