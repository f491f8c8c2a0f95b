#include "run/check/proposal.hpp"

#include <algorithm>
#include <random>
#include <ranges>
#include <set>

#include "core/base/error.hpp"
#include "core/state/forecast.hpp"
#include "core/state/profiling.hpp"
#include "machine/boot/safety.hpp"
#include "machine/boot/service.hpp"
#include "machine/loaders/detect.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/loaders/modules.hpp"
#include "machine/profile/profiler.hpp"
#include "machine/system/account.hpp"
#include "machine/system/mounts.hpp"
#include "run/check/build_checks.hpp"
#include "run/check/encryption.hpp"
#include "run/check/expectation.hpp"
#include "run/check/flag_checks.hpp"
#include "run/check/hazards.hpp"
#include "run/check/plan_checks.hpp"
#include "run/check/subjects.hpp"
#include "run/store/run_reader.hpp"

namespace bootsift {
namespace {

/// Nothing if there is none to use, which is then among the refusals.
std::unique_ptr<Loader> inspected_loader(const Machine& machine, const Plan& plan, Proposal& proposal) {
  try {
    BootSettings& settings = proposal.plan.boot;
    const Detection found = settings.method == Method::automatic
                                ? detect_loader(machine)
                                : Detection{settings.method, "the plan says so"};
    proposal.spec.method = settings.method = found.method;
    proposal.method_reason = found.reason;
    if (!is_among(settings.method, {Method::grub, Method::bls}) && !settings.watchdog_start.empty()) {
      proposal.findings.refusals.push_back(
          fmt::format("{} cannot start a watchdog. Remove watchdog_start.", spelling(settings.method)));
    }
    if (settings.method == Method::tryboot && machine.is_real() && !machine.runs_systemd() &&
        settings.reboot.empty()) {
      proposal.findings.refusals.emplace_back(
          "without systemd, bootsift cannot pass the flag `tryboot` to a reboot. Give [boot] reboot a "
          "command that "
          "does so when BOOTSIFT_TRYBOOT is 1.");
    }
    if (settings.method == Method::kexec && !settings.reboot.empty()) {
      proposal.findings.notes.emplace_back(
          "The plan's `reboot` must start the loaded kernel when BOOTSIFT_KEXEC is 1.");
    }
    auto loader = make_loader(machine, settings, plan.origin);
    loader->inspect(proposal.findings);
    return loader;
  } catch (const Error& error) {
    const bool needs_root = machine.is_real() && ::geteuid() != 0;
    proposal.findings.refusals.push_back(
        error.what() +
        std::string(needs_root ? "\nThe boot loader's files may be root's alone. Run this with sudo." : ""));
    return nullptr;
  }
}

void inspect_machine(const Machine& machine, const BootSettings& settings, Findings& findings) {
  Service(machine, settings).inspect(findings);
  findings.files.push_back(machine.name_of(machine.state_directory()).string() + "/");
  inspect_encryption(machine, findings);
  for (const auto& wait : findings.waits_for_person) {
    if (settings.attended) {
      findings.not_survived.push_back("every boot: " + wait);
    } else {
      findings.refusals.push_back(wait +
                                  ", or set [boot] attended = true if someone will be at the machine.");
    }
  }
}

void inspect_configs(const Machine& machine, const RunSpec& spec, const Loader* loader, Findings& findings) {
  const std::string longest_marker = "9999-99999-" + spec.token;
  const std::vector<MenuEntry> menu = readable_entries(machine, spec.method);
  Strings seen;
  for (const auto& config : spec.configs) {
    if (loader != nullptr) {
      loader->inspect({config.kernel, trial_line(spec.recipe, config.flags, longest_marker)}, findings);
    }
    if (has_kept_kernel(config)) {
      continue;
    }
    if (const std::string files = config.kernel.image + join(config.kernel.initrds, " ");
        !is_one_of(files, seen)) {
      seen.push_back(files);
      auto fault = broken_file(config.kernel);
      if (!fault) {
        fault = cut_initrd(config.kernel);
      }
      if (fault) {
        findings.refusals.push_back(*fault + ". Install that kernel again, or take it out of the plan.");
      }
      for (const auto& initrd : config.kernel.initrds) {
        require_lasting(machine, initrd, "an initrd", findings);
      }
      require_lasting(machine, config.kernel.image, "a kernel", findings);
      if (const auto missing = missing_modules(machine, spec.home, config.kernel.release)) {
        findings.refusals.push_back(*missing + ".");
      }
      inspect_modules(machine, config.kernel.release, findings);
      inspect_signature(machine, spec.method, menu, config.kernel, findings);
      inspect_deployment(machine, spec, menu, config.kernel, findings);
    }
  }
}

void choose_profiled(const Machine& machine, const Plan& plan, Proposal& proposal) {
  std::vector<std::size_t> loads;
  for (std::size_t index = 0; index < plan.benchmarks.size(); ++index) {
    if (!plan.benchmarks[index].probe && !plan.benchmarks[index].is_test) {
      loads.push_back(index);
    }
  }
  if (!plan.measure.profile.value_or(machine.is_real()) || loads.empty()) {
    return;
  }
  const auto fault = why_perf_fails(plan.origin.env.at("PATH"));
  if (!fault) {
    proposal.spec.profiled = loads;
  } else if (plan.measure.profile.has_value()) {
    proposal.findings.refusals.push_back(*fault + ". Mend that, or remove [measure] profile = true.");
  } else {
    proposal.findings.notes.push_back(fmt::format("There will be no profiles, since {}.", *fault));
  }
}

/// Another kernel may have what this one lacks, and then the trial tells.
void inspect_sysctls(const Machine& machine, const RunSpec& spec, Findings& findings) {
  std::set<std::string> paths;
  for (const auto& config : spec.configs) {
    for (const auto& sysctl : config.sysctls) {
      if (sysctls_of_line(config.flags).contains(sysctl.path)) {
        add_once(findings.refusals,
                 fmt::format("{} is set both by a flag and by [matrix.sysctl]. Remove one of them.",
                             sysctl.name()));
      }
      if (config.kernel.release == machine.release() && paths.insert(sysctl.path).second &&
          !machine.has("/proc/sys/" + sysctl.path)) {
        findings.refusals.push_back(
            fmt::format("this kernel has no sysctl {}. Check the name with `sysctl -a`, and load its module "
                        "at boot if it has one.",
                        sysctl.name()));
      }
    }
  }
}

void count_boots(const Plan& plan, Proposal& proposal) {
  constexpr int bisection_cap = 1000;
  RunSpec& spec = proposal.spec;
  const auto configs = static_cast<std::int64_t>(spec.configs.size());
  constexpr int boot_home = 1;
  if (spec.bisect) {
    proposal.most_boots = proposal.boots =
        usual_bisection_trials(*spec.bisect) + most_profile_trials(spec) + boot_home;
    spec.max_reboots = plan.measure.max_reboots.value_or(bisection_cap);
    return;
  }
  const Goal goal = make_goal(plan.measure, spec.benchmarks);
  proposal.boots = static_cast<int>(configs * goal.boots) + boot_home;
  proposal.most_boots = static_cast<int>(configs * goal.most_boots()) + most_profile_trials(spec) + boot_home;
  // Room for every trial to be tried twice, and for every benchmark to crash every config twice.
  const auto roomy = 2 * proposal.most_boots + 4 * configs * std::ssize(spec.benchmarks) + 20;
  spec.max_reboots =
      plan.measure.max_reboots.value_or(static_cast<int>(std::min<std::int64_t>(roomy, 1'000'000)));
}

void estimate_time(Proposal& proposal) {
  const State fresh{.spec = proposal.spec};
  const Duration builds = proposal.build_time.value_or(BuildTime{}).total;
  proposal.time = builds + time_for_trials(fresh, proposal.boots - 1);
  proposal.most_time = builds + time_for_trials(fresh, proposal.most_boots - 1);
  const auto& deadline = proposal.spec.deadline;
  if (deadline && proposal.spec.not_before.value_or(wall_clock()) + proposal.time > *deadline) {
    proposal.findings.cautions.push_back(
        fmt::format("the plan cannot fit before its deadline, {}: it needs at least {}. It will stop early, "
                    "with fewer boots. Use fewer configs or benchmarks, or a later deadline",
                    format_time(*deadline), format_duration(proposal.time)));
  }
}

LineRecipe recipe_for(const Machine& machine, const Plan& plan, const RunSpec& spec, Findings& findings) {
  Words varied;
  for (const auto& config : spec.configs) {
    varied.insert(varied.end(), config.flags.begin(), config.flags.end());
  }
  Words common = safety_flags(machine, plan.boot, spec.home.line, varied);
  if (plan.measure.hold_timers) {
    std::ranges::copy(timer_masks(machine), std::back_inserter(common));
  }
  LineRecipe recipe = make_recipe(spec.home.line, plan.remove, varied, common);
  for (const auto& word : spec.home.line) {
    if (!is_one_of(word, recipe.inherited) && !is_removed(word, plan.remove)) {
      add_once(findings.notes,
               fmt::format("'{}' on the home line fights a flag under test, and is dropped from "
                           "every config.",
                           word));
    }
  }
  return recipe;
}

}  // namespace

Home find_home(const Machine& machine) {
  const Words line = parse_words(machine.command_line());
  const auto marker = last_value(line, marker_name);
  if (!marker) {
    return {machine.release(), owners_words(line), uses_modules(machine)};
  }
  const RunReader reader(machine);
  const int run = run_of_marker(*marker).value_or(0);
  if (std::ranges::count(reader.runs(), run) > 0) {
    if (const RunSpec spec = reader.load(run).spec; marker->ends_with(spec.token)) {
      return spec.home;
    }
  }
  throw Error(
      "this boot is a trial of a run that is no longer stored, so the machine's own flags are not known. "
      "Reboot to go home first.");
}

Proposal propose(const Machine& machine, const Plan& plan, std::optional<Timestamp> not_before) {
  Proposal proposal{.spec = {.name = plan.name,
                             .home = find_home(machine),
                             .measure = plan.measure,
                             .token = fmt::format("{:08x}", std::random_device()()),
                             .reader = sudo_user(),
                             .build_patience = plan.build.patience},
                    .plan = {.origin = plan.origin,
                             .boot = plan.boot,
                             .build = plan.build,
                             .benchmarks = plan.benchmarks,
                             .hooks = plan.hooks}};
  RunSpec& spec = proposal.spec;
  Findings& findings = proposal.findings;
  if (spec.reader) {
    proposal.plan.build.ssh_user = name_of_user(*spec.reader).value_or("");
  }

  const auto loader = inspected_loader(machine, plan, proposal);
  inspect_machine(machine, plan.boot, findings);

  resolve_subjects(machine, plan, proposal);
  inspect_builds(machine, plan, proposal);
  spec.not_before = not_before;
  spec.deadline = parse_moment(plan.measure.deadline, not_before.value_or(wall_clock()));
  spec.expected = expectation_for(machine, plan);
  if (plan.bisect && plan.bisect->ignores_benchmarks) {
    findings.warnings.emplace_back(
        "[bisect] names no benchmark, so bad means \"does not boot\", and none will be run");
  }
  if (spec.configs.size() == 1) {
    findings.warnings.emplace_back("the plan has one config, so there is nothing to compare it with");
  }
  for (const auto& benchmark : plan.benchmarks) {
    spec.benchmarks.push_back(benchmark.name);
    if (benchmark.sweep) {
      spec.sweeps[benchmark.name] = *benchmark.sweep;
    }
  }
  spec.recipe = recipe_for(machine, plan, spec, findings);
  inspect_survival(machine, plan.boot, spec.recipe, findings);
  inspect_flags(machine, plan, spec, findings);
  inspect_sysctls(machine, spec, findings);
  inspect_plan(machine, plan, findings);
  inspect_configs(machine, spec, loader.get(), findings);

  choose_profiled(machine, plan, proposal);
  count_boots(plan, proposal);
  estimate_time(proposal);
  spec.warnings = findings.warnings;
  return proposal;
}

void share_deadline(std::vector<Proposal>& proposals) {
  std::optional<Timestamp> end;
  for (const auto& proposal : proposals) {
    end = std::max(end, proposal.spec.deadline);
  }
  if (!end || proposals.size() < 2) {
    return;
  }
  SharedDeadline shared{*end};
  for (auto& proposal : std::views::reverse(proposals)) {
    RunSpec& spec = proposal.spec;
    spec.deadline = spec.deadline.value_or(*end);
    spec.shared_deadline = shared;
    const bool is_timed = std::ranges::count(spec.expected.benchmarks, std::optional<Duration>()) == 0;
    // How long a search or a build takes is too much of a guess to give its time away.
    const bool is_bounded = is_timed && !spec.bisect && std::ranges::none_of(spec.configs, has_kept_kernel);
    constexpr int allowance = 2;
    shared.later_needs.push_back(is_bounded ? std::optional(allowance * proposal.most_time) : std::nullopt);
  }
}

}  // namespace bootsift
