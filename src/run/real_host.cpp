#include "run/real_host.hpp"

#include <algorithm>

#include "bench/session.hpp"
#include "bench/settle.hpp"
#include "bench/tuning.hpp"
#include "boot/kernels.hpp"
#include "boot/last_words.hpp"
#include "boot/notices.hpp"
#include "boot/reboot.hpp"
#include "boot/service.hpp"
#include "kbuild/build_shell.hpp"
#include "kbuild/builder.hpp"
#include "kernel/pti.hpp"
#include "plan/shell.hpp"
#include "run/forecast.hpp"
#include "run/hooks.hpp"
#include "run/rescue.hpp"
#include "run/store.hpp"
#include "run/variables.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

/// A benchmark's name as a file name. The number keeps two apart that differ only in punctuation.
std::string folder_name(const std::string& name, std::size_t index) {
  std::string folder = name.substr(0, 60);
  std::ranges::replace_if(folder, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return fmt::format("{}-{}", index + 1, folder);
}

std::optional<std::string> replaced_image(const Kernel& kernel) {
  if (!is_present(kernel.image) || fingerprint_of(kernel.image) == kernel.fingerprint) {
    return std::nullopt;
  }
  return fmt::format("{} was replaced during the run, and is no longer the same kernel", kernel.image);
}

std::optional<bool> read_pti(const Machine& machine) {
  if (read_architecture(machine) == "aarch64") {
    return kpti_in_force(machine.fact("/sys/devices/system/cpu/vulnerabilities/meltdown").value_or(""),
                         read_kernel_log(machine));
  }
  return pti_in_force(cpu_field(machine.fact("/proc/cpuinfo").value_or(""), "flags"));
}

}  // namespace

RealHost::RealHost(const Machine& machine, Plan plan, fs::path run_directory, Observer& observer)
    : machine_(machine),
      plan_(std::move(plan)),
      directory_(std::move(run_directory)),
      observer_(observer),
      now_{machine.boot_id(), machine.release(), parse_words(machine.command_line())} {
  if (!last_value(now_.line, marker_name)) {
    return;
  }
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

std::optional<event::Withdrawn> RealHost::check_files(const State& state, std::size_t config) {
  check_for_stop();
  const Kernel& kernel = state.evidence.configs.at(config).kernel;
  if (const auto fault = broken_file(kernel)) {
    return event::Withdrawn{config, ConfigStatus::failed_to_boot, "it cannot boot: " + *fault};
  }
  if (const auto fault = replaced_image(kernel)) {
    return event::Withdrawn{config, ConfigStatus::mismatch, *fault};
  }
  return std::nullopt;
}

event::Verified RealHost::inspect(const State& state) {
  // The facts are to be those under which the benchmarks will run.
  const Tuned tuned(machine_, state.spec.measure.tuning);
  // An upgrade between arming and booting can keep the release's name.
  const Kernel& kernel = state.evidence.configs.at(state.boot.trial.value().trial.config).kernel;
  return {.facts = read_facts(machine_, plan_.origin.directory),
          .pti = read_pti(machine_),
          .mismatch = replaced_image(kernel).value_or("")};
}

event::Readied RealHost::ready(const State& state, Recorder& recorder) {
  // The [[config]] rows are the last of the run's first configs.
  const std::size_t row = state.boot.trial->trial.config + plan_.rows.size() - state.spec.configs.size();
  if (row < plan_.rows.size() && !plan_.rows[row].setup.empty()) {
    Command command = plan_command(plan_.origin, plan_.rows[row].setup, run_variables(state), 10min);
    command.leave_background = true;
    if (const Outcome outcome = run(command); !outcome.succeeded()) {
      return {"its `setup` " + outcome.describe()};
    }
  }
  if (!wait_for_quiet(machine_, std::min(state.spec.measure.settle, time_available(state, wall_clock())))) {
    recorder.record(
        event::Warned{"in some boots the machine was still busy when `settle` ran out. Find what runs "
                      "after a boot, or raise [measure] settle"});
  }
  return {};
}

event::BenchmarkEnded RealHost::measure(const State& state, Recorder& recorder) {
  const std::size_t index = state.boot.open_benchmark.value();
  const Benchmark& benchmark = plan_.benchmarks.at(index);
  const std::string folder = folder_name(benchmark.name, index);
  const auto taken = state.boot.samples.find(index);
  const Tuning& tuning = state.spec.measure.tuning;
  const auto is_long = state.is_long.find(index);
  const Session session{
      .origin = plan_.origin,
      .variables = run_variables(state),
      .logs = directory_ / "output" / fmt::format("boot-{}", state.reboots) / folder,
      .scratch = directory_ / "scratch" / folder,
      .needs_init = !state.initialised_benchmarks.contains(index),
      .samples_taken = taken == state.boot.samples.end() ? 0 : taken->second,
      .is_long = is_long == state.is_long.end() ? std::nullopt : std::optional(is_long->second),
      .cpus = tuning.cpus,
      .time_limit = time_available(state, wall_clock()),
      .before_execution = [&] { drop_caches(machine_, tuning); },
      .on_initialised = [&] { recorder.record(event::Initialised{}); },
      .on_sample = [&](const Sample& sample) { recorder.record_sample(sample); }};
  const Tuned tuned(machine_, tuning);
  const DisturbanceMeter meter(machine_);
  const SessionFailure failure = run_session(benchmark, session).value_or(SessionFailure{});
  for (const auto& disturbance : meter.disturbances()) {
    recorder.record(
        event::Warned{fmt::format("under {}, {}", session.variables.at("BOOTSIFT_CONFIG"), disturbance)});
  }
  return {failure.reason, failure.trouble};
}

std::optional<event::BuildEnded> RealHost::build(const State& state) {
  const auto [config, from_scratch] = state.boot.open_build.value();
  const Duration available = time_available(state, wall_clock());
  try {
    const Build built = build_kernel(machine_, plan_,
                                     {.spec = state.evidence.configs.at(config).build.value(),
                                      .inputs = directory_ / "inputs",
                                      .log = build_log(directory_, config),
                                      .from_scratch = from_scratch,
                                      .limit = std::min(plan_.build.timeout, available)});
    Kernel kernel{.release = trim(read_file(built.directory / "release")),
                  .image = (built.directory / "vmlinuz").string(),
                  .fingerprint = fingerprint_of(built.directory / "vmlinuz")};
    if (const auto fault = broken_file(kernel)) {
      remove_path(built.directory);
      throw BuildFault("{}", *fault);
    }
    if (is_present(built.directory / "initrd")) {
      kernel.initrds = with_microcode({(built.directory / "initrd").string()},
                                      readable_entries(machine_, plan_.boot.method));
    }
    if (const auto fault = broken_file(kernel)) {
      // The build is sound, so this is the microcode of the default entry, and no fault of the source.
      throw Error("{}. Mend the default boot entry, and run `bootsift continue`.", *fault);
    }
    return event::BuildEnded{"", kernel, built.identity, built.was_kept};
  } catch (const BuildTimeout& timeout) {
    return available < plan_.build.timeout ? std::nullopt : std::optional(event::BuildEnded{timeout.what()});
  } catch (const BuildFault& fault) {
    return event::BuildEnded{fault.what()};
  }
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
  write_ticket(machine_, plan_);
  note_crash_records(machine_);
}

void RealHost::announce_reboot(const State& state) {
  if (plan_.boot.grace > 0ms) {
    const std::string message =
        fmt::format("run {} ({}) reboots this machine in {}. To stop it: sudo bootsift pause", state.id,
                    state.spec.name, format_duration(plan_.boot.grace));
    observer_.say(message);
    tell_everyone(machine_, "bootsift: " + message);
  }
  sleep_for(plan_.boot.grace);
}

void RealHost::reboot() { request_reboot(machine_, plan_.boot, plan_.origin); }

}  // namespace bootsift
